//! Why a cell that looks like a number was not read as one.

use crate::read::{Class, Layout, classify};
use crate::rules::characters::{self, code_point};
use crate::value::{Notation, Unit, has_doubtful_sign, is_minus};

/// A space stands for the no-break spaces too.
const GROUP_MARKS: [char; 6] = [',', '.', ' ', '\'', '’', '_'];

const DOUBTFUL_SIGN: &str = "its sign is in doubt; write a negative amount as -5, 5- or (5)";

fn reads(point: u8, thousands: Option<char>, text: &str) -> bool {
    Notation::new(point, thousands).parse(text.as_bytes()).is_some()
}

fn thousands_flag(mark: char) -> String {
    if mark == ' ' { "--thousands space".into() } else { format!("--thousands \"{mark}\"") }
}

pub(super) fn has_spaced_groups(text: &str) -> bool {
    reads(b'.', Some(' '), text) || reads(b',', Some(' '), text)
}

pub(crate) fn not_a_number(text: &str, layout: &Layout) -> Option<String> {
    let Notation { point, thousands, .. } = layout.notation;
    if reads(point, thousands, text) {
        return None;
    }
    if point == b',' && layout.is_guess("decimal") && reads(b'.', None, text) {
        return Some("a decimal comma was guessed for this file; --decimal point or --thousands \".\" says otherwise".into());
    }
    if let Some(hint) = other_notation(text, point).or_else(|| other_minus(text)) {
        Some(hint)
    } else if reads(point, thousands, &text.replace(characters::is_invisible, "")) {
        characters::invisible(text)
    } else {
        needs_unit(text, layout)
    }
}

/// The unit with which `text` is a number in some notation. It is empty for `(5)`.
pub(super) fn unit_of(text: &str) -> Option<Unit> {
    let is_sign_or_space = |c: char| is_minus(c) || c.is_whitespace() || "+()".contains(c);
    let mut start = text.find(|c: char| c.is_ascii_digit())?;
    // The point of `$.5` belongs to the number, unlike that of `Rs.5`.
    if text[..start].ends_with(['.', ',']) && !text[..start - 1].ends_with(char::is_alphabetic) {
        start -= 1;
    }
    let before = text[..start].trim_matches(is_sign_or_space);
    let after = text[start..]
        .trim_start_matches(|c: char| {
            c.is_ascii_digit() || GROUP_MARKS.contains(&c) || c.is_whitespace()
        })
        .trim_matches(is_sign_or_space);
    let unit = Unit::new(if before.is_empty() { after } else { before }).ok()?;
    let is_odd = |c: char| characters::is_invisible(c) || "\"\\<>=~".contains(c);
    // `5 CR` has a sign, `<5` is a limit, and `12:30` is no measure.
    if unit.text().len() > 8
        || unit.text().contains(is_odd)
        || characters::foreign_digit(text).is_some()
        || has_doubtful_sign(text)
        || (unit.text().contains(|c: char| c.is_ascii_digit())
            && !unit.text().starts_with(char::is_alphabetic))
    {
        return None;
    }
    let bare = unit.bare(text).filter(|bare| *bare != text)?;
    (reads(b'.', None, bare) || other_notation(bare, b'.').is_some()).then_some(unit)
}

fn needs_unit(text: &str, layout: &Layout) -> Option<String> {
    let unit = unit_of(text)?;
    let advice = match unit.text() {
        "" => "if it is a negative amount, a column of numbers can have unit = \"\"".into(),
        unit => {
            format!("if {unit} is its unit, a column of numbers can have unit = \"{unit}\"")
        }
    };
    Some(match not_a_number(unit.bare(text)?, layout) {
        Some(notation) => format!("{advice}; also, {notation}"),
        None => advice,
    })
}

/// For a column that has a `unit`.
pub(super) fn not_measured(
    text: &str,
    is_integer: bool,
    unit: &Unit,
    layout: &Layout,
) -> Option<String> {
    if has_doubtful_sign(text) {
        return Some(DOUBTFUL_SIGN.into());
    }
    if let Some(other) = unit_of(text).filter(|other| other != unit && !other.text().is_empty()) {
        let (other, unit) = (other.text(), unit.text());
        return Some(format!("it has \"{other}\", and the column's `unit` is \"{unit}\""));
    }
    let bare = unit.bare(text).filter(|bare| unit_of(bare).is_none())?;
    if is_integer { not_an_integer(bare, layout) } else { not_a_number(bare, layout) }
}

/// The options under which `text` is a number, in a file whose decimal mark is `point`.
fn other_notation(text: &str, point: u8) -> Option<String> {
    let group_mark = |point: u8| {
        GROUP_MARKS
            .into_iter()
            .find(|&mark| mark != char::from(point) && reads(point, Some(mark), text))
    };
    if let Some(mark) = group_mark(point) {
        return Some(format!(
            "it seems to have thousands separators; use {}",
            thousands_flag(mark)
        ));
    }
    let (other, name) = if point == b',' { (b'.', "point") } else { (b',', "comma") };
    if reads(other, None, text) {
        return Some(format!("it seems to have a decimal {name}; use --decimal {name}"));
    }
    let flag = thousands_flag(group_mark(other)?);
    Some(format!(
        "it seems to have thousands separators and a decimal {name}; use {flag} --decimal {name}"
    ))
}

fn other_minus(text: &str) -> Option<String> {
    let sign = text.chars().next().filter(|&c| c != '-' && is_minus(c))?;
    Some(format!("its minus sign is {}, and not a hyphen", code_point(sign)))
}

pub(super) fn not_an_integer(text: &str, layout: &Layout) -> Option<String> {
    // `1.200` was read as 1.2.
    let mark = char::from(layout.notation.point);
    if is_grouped_integer(text, mark) {
        let (flag, other) = (thousands_flag(mark), if mark == '.' { "comma" } else { "point" });
        return Some(format!("if \"{mark}\" separates thousands, use {flag} --decimal {other}"));
    }
    not_a_number(text, layout)
}

fn is_grouped_integer(text: &str, mark: char) -> bool {
    // With no decimal mark, only whole numbers are read.
    let is_grouped = reads(0, Some(mark), text) && !reads(0, None, text);
    is_grouped
        && !text.trim_start_matches(['+', '-']).starts_with('0')
        && !text.contains(['e', 'E'])
}

/// For Table Schema's `integer` and `number`.
pub(super) fn not_standard(text: &str, is_integer: bool, is_bare: bool) -> Option<String> {
    if let Some(mark) = GROUP_MARKS.into_iter().find(|&mark| is_grouped_integer(text, mark)) {
        return Some(format!("if \"{mark}\" separates thousands, make it the field's `groupChar`"));
    }
    if !is_bare && has_doubtful_sign(text) {
        return Some(DOUBTFUL_SIGN.into());
    }
    if is_bare && let Some(hint) = other_minus(text) {
        return Some(hint);
    }
    let is_number = classify(text.as_bytes()) == Class::Number || has_spaced_groups(text);
    (!is_integer && is_number)
        .then(|| "see the field's `decimalChar`, `groupChar` and `bareNumber`".into())
}
