//! Something after a value that the others do without: the unit of `12 oz.`, or the marks of `Lyon??`.

use crate::audit::doubt::{Cells, Doubt, cells};
use crate::audit::stretch::{Distinct, StretchColumn};
use crate::profile::Letters;
use crate::read::{Class, classify};
use crate::value::trim;
use crate::words::quoted;

/// With fewer plain cells for each such one, the column is meant to hold both.
const CELLS_AN_EXTRA: u64 = 10;
/// More cells with a single mark are a convention, such as a footnote.
const MAX_SINGLE_MARKS: u64 = 5;
const MAX_UNIT_BYTES: usize = 12;
const SURENESS: f64 = 0.93;

/// A value, and its two parts.
struct Extended<'a> {
    value: Distinct<'a>,
    stem: &'a [u8],
    extra: &'a [u8],
}

fn total(found: &[Extended]) -> u64 {
    found.iter().map(|it| it.value.count).sum()
}

pub(super) fn units(at: usize, column: &StretchColumn) -> Vec<Doubt> {
    let numbers = column.cells_of(Class::Number);
    if 2 * numbers < column.filled() {
        return Vec::new();
    }
    let found: Vec<Extended> = column.values_of(Class::Name).filter_map(with_unit).collect();
    if total(&found) * CELLS_AN_EXTRA > numbers {
        return Vec::new();
    }
    let doubt = |it: &Extended| {
        let (unit, numbers) = (quoted(it.extra), cells(numbers));
        let claim = format!("has {unit} after its number, but {numbers} are plain numbers");
        // The unit may be another than the column's, unless the column has that very amount.
        let is_known = column.find(it.stem).is_some_and(|plain| plain.count > 1);
        Doubt::new(at, Cells::Values(vec![it.value.id]), claim, SURENESS)
            .suggesting(is_known.then_some(it.stem))
    };
    found.iter().map(doubt).collect()
}

/// One letter makes a code, such as `12A`, and `10 or more` is the end of a scale.
fn with_unit(value: Distinct) -> Option<Extended> {
    let (stem, extra) = value.text.split_at(value.text.iter().rposition(u8::is_ascii_digit)? + 1);
    let is_unit = (2..=MAX_UNIT_BYTES).contains(&extra.len())
        && trim(extra).first().is_some_and(u8::is_ascii_alphabetic)
        && trim(extra).iter().all(|byte| byte.is_ascii_alphabetic() || b"./".contains(byte))
        && (extra[0] == b' ' || extra.iter().any(u8::is_ascii_lowercase));
    let extra = trim(extra);
    (is_unit && classify(stem) == Class::Number).then_some(Extended { value, stem, extra })
}

pub(super) fn marks(at: usize, column: &StretchColumn) -> Vec<Doubt> {
    let with_signs = column.values_of(Class::Name).filter(|it| it.letters.has(Letters::SIGN));
    let mut found: Vec<Extended> = with_signs.filter_map(with_marks).collect();
    let plain = column.filled() - total(&found);
    // Stars in several lengths rate something.
    let is_scale =
        found.iter().any(|it| it.extra == b"**") && found.iter().any(|it| it.extra == b"*");
    if total(&found) * CELLS_AN_EXTRA > plain || is_scale {
        return Vec::new();
    }
    let are_few = total(&found) <= MAX_SINGLE_MARKS;
    let is_known = |it: &Extended| column.find(it.stem).is_some_and(|plain| plain.count > 1);
    found.retain(|it| match it.extra {
        [_] => are_few && is_known(it),
        // Free text asks questions.
        [b'?', ..] => it.stem.is_empty() || is_known(it),
        _ => true,
    });
    let doubt = |it: &Extended| {
        let (marks, plain) = (quoted(it.extra), cells(plain));
        let claim = if it.stem.is_empty() {
            format!("is only marks, but {plain} have a value")
        } else {
            format!("ends in {marks}, but {plain} have no such mark")
        };
        Doubt::new(at, Cells::Values(vec![it.value.id]), claim, SURENESS)
            .suggesting((!it.stem.is_empty()).then_some(it.stem))
    };
    found.iter().map(doubt).collect()
}

/// What people add to a value that they are not sure of, or have a note on.
fn with_marks(value: Distinct) -> Option<Extended> {
    let marks = value.text.iter().rev().take_while(|byte| b"*?".contains(byte)).count();
    let (stem, extra) = value.text.split_at(value.text.len() - marks);
    // In `**bold**` and `4111 **** ****` they are part of the text.
    (marks > 0 && !stem.contains(&b'*')).then(|| Extended { value, stem: trim(stem), extra })
}
