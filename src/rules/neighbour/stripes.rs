//! A shortcut for the small grids that the built-in rule is mostly given. Guessing their layout and
//! setting up their check would cost more than reading them.

use std::cmp::Ordering;

use crate::engine::Passed;
use crate::read::Limits;
use crate::value::Notation;

/// Passes a `text` that is one line of plain numbers again and again, if each number differs from
/// the next. Anything else is left to the engine, which is the only one to find faults.
pub(crate) fn pass_stripes(text: &[u8], delimiter: u8, limits: &Limits) -> Option<Passed> {
    let line = &text[..=memchr::memchr(b'\n', text)?];
    let row = line.strip_suffix(b"\r\n").unwrap_or(&line[..line.len() - 1]);
    let rows = text.len().div_ceil(line.len());
    // The last line may lack its end.
    let is_repeated = text[line.len()..] == text[..text.len() - line.len()]
        && [0, row.len()].contains(&(text.len() % line.len()));
    if !is_repeated || rows < 2 || line.len() > limits.row_bytes {
        return None;
    }
    let (mut columns, mut left) = (0, None);
    for cell in row.split(|&byte| byte == delimiter) {
        // A number with an exponent may be an id that a spreadsheet has rounded, which gets a warning.
        if !cell.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-')) {
            return None;
        }
        let value = Notation::POINT.parse(cell)?;
        if left.is_some_and(|left| value.quick_order(&left).is_none_or(Ordering::is_eq)) {
            return None;
        }
        (columns, left) = (columns + 1, Some(value));
    }
    (columns <= limits.columns).then_some(Passed { rows: rows as u64, columns: columns as u64 })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::sync::Arc;

    use proptest::prelude::*;
    use proptest::test_runner::TestRunner;

    use super::*;
    use crate::engine::{Plan, Settings, check};
    use crate::rules::TABLE_RULES;
    use crate::testing::seeded;

    /// Mostly stripes, some of them with one byte changed or cut off.
    fn grid() -> impl Strategy<Value = (bool, Vec<u8>)> {
        let cell = prop_oneof![
            12 => "[0-9]",
            4 => "-?[0-9]{1,3}(\\.[05]{1,3})?|20[12][0-9]",
            2 => "-?[0-9]{0,22}\\.?[0-9]{0,3}|1\\.23457E\\+11|-0|1-2-3|1\\.2\\.3|1,5| 1|\"1\"",
        ];
        let shape = (any::<bool>(), prop::bool::weighted(0.9), 1..6_usize, "\n|\n|\n|\r\n|\r");
        let change = prop::option::weighted(0.2, (any::<usize>(), "[0-9,.\n\r\t;]"));
        let cut = prop_oneof![3 => Just(0), 1 => 1..4_usize];
        (prop::collection::vec(cell, 1..6), shape, change, cut).prop_map(
            |(cells, (is_tsv, fits_name, rows, end), change, cut)| {
                let line = cells.join(if is_tsv == fits_name { "\t" } else { "," }) + &end;
                let mut text = line.repeat(rows).into_bytes();
                if let Some((at, byte)) = change {
                    let at = at % text.len();
                    text[at] = byte.as_bytes()[0];
                }
                text.truncate(text.len().saturating_sub(cut));
                (is_tsv, text)
            },
        )
    }

    #[test]
    fn the_shortcut_gives_what_the_engine_gives() {
        let built_in = vec![Arc::new(super::super::built_in())];
        let plain = Plan::new(TABLE_RULES, Default::default(), built_in);
        let quick = Plan { shortcut: Some(pass_stripes), ..plain.clone() };
        let taken = Cell::new(0);
        let limits = prop_oneof![4 => Just((1000, 1000)), 1 => (1..12_usize, 1..5_usize)];
        let cases = (grid(), any::<bool>(), limits);
        let compare =
            |((is_tsv, text), compares_text, (row_bytes, columns)): ((_, Vec<u8>), _, _)| {
                let limits = Limits { row_bytes, columns, ..Limits::default() };
                let settings = Settings { compares_text, limits, ..Settings::default() };
                let (name, delimiter) = if is_tsv { ("a.tsv", b'\t') } else { ("a.csv", b',') };
                let result = |plan| check(&mut &text[..], name.as_ref(), plan, &settings, &mut []);
                prop_assert_eq!(result(&quick), result(&plain), "{:?}", str::from_utf8(&text));
                taken.set(
                    taken.get() + u32::from(pass_stripes(&text, delimiter, &limits).is_some()),
                );
                Ok(())
            };
        TestRunner::new(seeded(20_000)).run(&cases, compare).unwrap();
        assert!(taken.get() > 2000, "{taken:?}");
    }
}
