//! Damaged JSON lines, against a parser that builds whole values.

use gridcheck::Checker;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::Value;

use crate::sandbox::{gzip, seeded};

const SOUND: &str = r#"{"id": 1, "size": {"kg": 1.5, "box": {"w": null}}, "tags": ["a", {"b": []}]}
{"name": "Zoë \"Z\" \u00e9\n", "id": -2, "ok": true, "size": 7}

{"size.kg": 0.25, "": {}, "id": 18446744073709551616}
"#;

const PIECES: [&[u8]; 16] = [
    b"",
    b"{",
    b"}",
    b"[",
    b"]",
    b"\"",
    b"\\",
    b",",
    b":",
    b"\n",
    b"\r",
    b"\0",
    b"\xFF",
    b"\\ud800",
    b"\"id\": 0,",
    b"null",
];

fn damaged(sound: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let edit = (any::<Index>(), 0..4usize, select(&PIECES[..]));
    prop::collection::vec(edit, 1..6).prop_map(move |edits| {
        let mut bytes = sound.clone();
        for (at, len, piece) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + len), piece.iter().copied());
        }
        bytes
    })
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn just_the_lines_that_are_no_objects_are_reported(bytes in damaged(SOUND.into())) {
        // A sound first line keeps the file from being taken for a document.
        let bytes = [b"{\"id\": 0}\n", &bytes[..]].concat();
        let checker = Checker::new().jobs(1).max_findings(0);
        let result = checker.check_reader("a.jsonl", &bytes[..]).unwrap();
        let lines = bytes.split(|&byte| byte == b'\n');
        let lines = lines.flat_map(|line| line.strip_suffix(b"\r").unwrap_or(line).split(|&byte| byte == b'\r'));
        for (number, line) in (1..).zip(lines) {
            let mut found = result.findings().iter().filter(|it| it.rule() == "bad-json");
            let found = found.find(|it| it.place().line() == Some(number));
            let is_sound = line.trim_ascii().is_empty()
                || serde_json::from_slice::<Value>(line).is_ok_and(|value| value.is_object());
            match found {
                Some(found) => prop_assert!(!is_sound || found.message().ends_with("twice"), "{found:?}"),
                // The escapes within a list are not looked into.
                None => prop_assert!(is_sound || line.windows(5).any(|it| it == b"\\ud80"), "line {number}"),
            }
        }
    }

    #[test]
    fn a_damaged_stream_has_all_of_its_rows_or_does_not_pass(bytes in damaged(gzip(SOUND.as_bytes()))) {
        let (checker, name) = (Checker::new().jobs(1), "a.jsonl.gz");
        let result = checker.check_reader(name, &bytes[..]).unwrap();
        prop_assert!(result.rows() == 3 || result.status() != gridcheck::Status::Pass);
    }
}
