//! A hint for the rules that compare two cells.

use super::characters::{self, code_point, is_invisible, short_text};
use super::types::not_a_number;
use crate::read::{Class, Layout, classify};
use crate::value::Cell;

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
        let runs = text.split(|c: char| !c.is_ascii_digit());
        let mut fields: Vec<u64> = runs.filter_map(|digits| digits.parse().ok()).collect();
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
