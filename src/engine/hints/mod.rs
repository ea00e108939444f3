//! Likely causes of near misses. A hint never changes a verdict.

mod cell;
mod characters;
mod dates;
mod numbers;

pub(crate) use cell::{is_rounded_id, of_cell};
use characters::{code_point, is_invisible};
pub(crate) use dates::clock_change;
use numbers::not_a_number;

use crate::read::{Class, Layout, classify};
use crate::value::{Cell, Kind, trim};

/// Why two cells that should be equal may not be.
pub(crate) fn near_miss(a: Cell, b: Cell, layout: &Layout) -> Option<String> {
    let (left, right) = (short_text(a.text())?, short_text(b.text())?);
    if left.to_lowercase() == right.to_lowercase() {
        return Some("they differ only in letter case".into());
    }
    let visible = |text: &str| text.replace(is_invisible, "").replace(' ', "");
    if let Some(hidden) = left.chars().chain(right.chars()).find(|&c| is_invisible(c))
        && visible(left) == visible(right)
    {
        return Some(format!("they differ only by an invisible character, {}", code_point(hidden)));
    }
    if a.value.is_number() != b.value.is_number() {
        let text = if a.value.is_number() { right } else { left };
        return not_a_number(text, layout).or_else(|| characters::foreign_digit(text));
    }
    let fields = |text: &str| {
        let mut fields: Vec<u64> = text
            .split(|c: char| !c.is_ascii_digit())
            .filter_map(|digits| digits.parse().ok())
            .collect();
        fields.sort_unstable();
        fields
    };
    let shape = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "0");
    if [left, right].iter().all(|text| classify(text.as_bytes()) == Class::Date)
        && shape(left) != shape(right)
        && fields(left) == fields(right)
    {
        return Some("this may be one date in two spellings; dates are compared as text unless they have a `type`".into());
    }
    [left, right]
        .into_iter()
        .filter(|text| classify(text.as_bytes()) == Class::Number && !a.value.is_number())
        .find_map(|text| not_a_number(text, layout))
}

pub(crate) fn totals_row(first_cell: &[u8]) -> Option<&'static str> {
    let word = short_text(trim(first_cell))?.trim_end_matches(':').to_lowercase();
    let is_total =
        ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "average", "mean"]
            .contains(&word.as_str());
    is_total.then_some("this looks like a totals row; if it is the last row, use --skip-footer 1")
}

/// Why a cell among numbers may not have been read as one, or what is hidden in it.
pub(crate) fn of_stray(cell: Cell, layout: &Layout) -> Option<String> {
    let text = short_text(cell.text())?;
    characters::invisible(text)
        .or_else(|| not_a_number(text, layout).filter(|_| classify(cell.text()) == Class::Number))
}

/// Hints are about short cells, and must not cost much on long ones.
fn short_text(text: &[u8]) -> Option<&str> {
    if text.len() <= 1000 { str::from_utf8(text).ok() } else { None }
}

/// Why a cell may not be of its column's type.
pub(crate) fn wrong_type(kind: &Kind, cell: Cell, layout: &Layout) -> Option<String> {
    if classify(cell.text()) == Class::Marker {
        let key = if kind.is_from_schema() { "missingValues" } else { "missing" };
        return Some(format!("if it stands for no value, list it in `{key}`"));
    }
    let text = short_text(cell.text())?;
    let of_the_type = || match kind {
        Kind::Integer => numbers::not_an_integer(text, layout),
        Kind::Number => not_a_number(text, layout),
        Kind::Measured { integer, unit } => numbers::not_measured(text, *integer, unit, layout),
        Kind::Standard { integer, bare, .. } => numbers::not_standard(text, *integer, *bare),
        Kind::Moment(form, format) => {
            dates::not_a_date(text, *form, format.spelling(), kind.is_from_schema())
        }
        _ => None,
    };
    let of_a_character = || characters::foreign_digit(text).or_else(|| characters::invisible(text));
    // A no-break space between groups of digits calls for an option, not for its removal.
    if numbers::has_spaced_groups(text) || numbers::unit_of(text).is_some() {
        of_the_type().or_else(of_a_character)
    } else {
        of_a_character().or_else(of_the_type)
    }
}
