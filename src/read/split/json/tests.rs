//! A line alone in its chunk is read by `serde_json`, since there are no gaps to follow. Lines that
//! share a chunk must give the same.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::line::next_line;
use super::*;
use crate::read::Limits;
use crate::read::split::{Buffer, Cells};
use crate::testing::seeded;

fn value() -> impl Strategy<Value = String> {
    let sound = r#"0 -0 12 123456789012 -1.5 2e5 1.25E-12 true false null "" "oak" "été_à_la_mer"
        "a\"b\\" "\u00e9\n" "\ud800" [] [1,{"a":"]"}] {}"#;
    let bad = r#"01 - 1. .5 1e 1e+ +1 1: nul truer "\x" "\u12g4" "open [1, [1}"#;
    let any_of = |all: &'static str| select(Vec::from_iter(all.split_whitespace()));
    let leaf = prop_oneof![20 => any_of(sound), 1 => any_of(bad)].prop_map(String::from);
    leaf.prop_recursive(2, 4, 2, |inner| prop_oneof![4 => inner.clone(), 1 => object(inner)])
}

fn object(value: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let key = select(&["a", "b", "c", "a.b", r"\u0061", "a_long_name_of_a", "a_long_name_of_b"]);
    let member = (key, prop::bool::weighted(0.1), value).prop_map(|(key, is_spaced, value)| {
        format!("\"{key}\":{}{value}", if is_spaced { " " } else { "" })
    });
    prop::collection::vec(member, 0..4).prop_map(|members| format!("{{{}}}", members.join(",")))
}

/// Some objects, and then copies of them with a byte replaced, or joined at a comma.
fn text() -> impl Strategy<Value = Vec<u8>> {
    let byte = select(&b"\"\\,:{}[ \t\r\n\0\x1F\x7F\xFF/09e.-a"[..]);
    let change = (any::<[Index; 4]>(), prop::option::of(byte), select(&["\n", "\r\n", "\r"]));
    let (objects, changes) = (object(value()), prop::collection::vec(change, 40));
    (prop::collection::vec(objects, 1..8), changes).prop_map(|(objects, changes)| {
        let mut text = (objects.join("\n") + "\n").into_bytes();
        for ([first, second, here, there], byte, end) in changes {
            let mut line = first.get(&objects).clone().into_bytes();
            if let Some(byte) = byte {
                *here.get_mut(&mut line) = byte;
            } else {
                let [head, tail] =
                    [first, second].map(|at| Vec::from_iter(at.get(&objects).split(',')));
                let parts = [&head[..=here.index(head.len())], &tail[there.index(tail.len())..]];
                line = parts.concat().join(",").into_bytes();
            }
            text.extend(line.into_iter().chain(end.bytes()));
        }
        text
    })
}

fn columns_of(chunks: &[&[u8]], keeps_empty_objects: bool) -> Columns {
    let mut keys = Keys::new(keeps_empty_objects);
    for chunk in chunks {
        let (mut gaps, limits) = (Gaps::default(), Limits::default());
        let middle = next_line(chunk, chunk.len() / 3).1;
        for chunk in [&chunk[..middle], &chunk[middle..]] {
            for (_, mut rest) in skim(chunk, chunk.len() / 200, &keys, &gaps, &limits) {
                while !rest.is_empty() {
                    let next = keys.add_line(chunk, rest.start, &mut gaps, &limits);
                    rest.start = next.unwrap().unwrap();
                }
            }
        }
    }
    keys.into_columns()
}

/// The cells of each record, and its fault.
fn records(chunk: &[u8], columns: &Columns) -> Vec<String> {
    let (mut text, mut cells, mut kinds) = (Buffer::default(), Cells::default(), Vec::new());
    text.extend(chunk);
    cells.clear();
    let faults = split(&mut text, chunk.len(), columns, &mut cells, &mut kinds);
    let cell = |cell: u32| {
        let span = cells.spans[cell as usize];
        let bytes = &text[span.start as usize..span.end as usize];
        (kinds[cell as usize], bytes.escape_ascii().to_string())
    };
    let record = |(record, ends): (u32, &[u32])| {
        let fault = faults.iter().find(|fault| fault.0 == record).map(|fault| &fault.1);
        format!("{:?} {fault:?}", Vec::from_iter((ends[0]..ends[1]).map(cell)))
    };
    (0..).zip(cells.starts.windows(2)).map(record).collect()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn following_gaps_agrees_with_the_parser(text in text(), keeps_empty_objects: bool) {
        let (mut lines, mut at) = (Vec::new(), 0);
        while at < text.len() {
            let next = next_line(&text, at).1;
            lines.push(&text[std::mem::replace(&mut at, next)..next]);
        }
        let columns = columns_of(&[&text], keeps_empty_objects);
        let plain = columns_of(&lines, keeps_empty_objects);
        prop_assert_eq!((&columns.names, &columns.of_key), (&plain.names, &plain.of_key));
        let one_by_one = Vec::from_iter(lines.iter().flat_map(|line| records(line, &plain)));
        prop_assert_eq!(records(&text, &columns), one_by_one);
    }
}
