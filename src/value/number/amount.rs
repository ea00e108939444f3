//! Numbers with text around them, such as `$640.00`, `($25.00)` and `95 %`.

use std::ops::Range;

use super::Notation;
use crate::value::Value;

/// A cell cut into its number and what stands around it.
pub(crate) struct Amount<'a> {
    before: &'a str,
    after: &'a str,
    /// Where the number lies, without its sign.
    pub digits: Range<usize>,
}

impl<'a> Amount<'a> {
    /// `None` if `text` has no digit, or if a part of the number would be cut off with the text.
    pub(crate) fn find(text: &'a [u8], point: u8) -> Option<Amount<'a>> {
        let text = str::from_utf8(text).ok()?;
        let mut from = text.find(|c: char| c.is_ascii_digit())?;
        let to = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        if !ends_in_abbreviation(&text[..from]) {
            from -= usize::from(text[..from].ends_with(['.', ',', point.into()]));
        }
        let (before, after) = (&text[..from], &text[to..]);
        // `5½` is not 5, but `5 m²` is.
        let is_digit = |c: char| c.is_numeric() && !"¹²³₂".contains(c);
        if before.contains(is_digit) || after.contains(is_digit) {
            return None;
        }
        Some(Amount { before, after, digits: from..to })
    }

    /// The number with its sign. `text` is what this amount was found in.
    pub(crate) fn value(&self, text: &[u8], notation: Notation) -> Option<Value> {
        signed_value(text, self.digits.clone(), self.is_negative()?, notation)
    }

    /// `None` if the sign is in doubt.
    fn is_negative(&self) -> Option<bool> {
        let has = |signs: &[char]| self.before.contains(signs) || self.after.contains(signs);
        // A credit is negative in a ledger and positive on a bank statement. A triangle is a
        // minus in Japan, and a rise elsewhere.
        if has_side_of_account(self.before)
            || has_side_of_account(self.after)
            || has(&['▲', '△', '▼', '▽'])
        {
            return None;
        }
        let is_in_angles = self.before.starts_with('<') && self.after.ends_with('>');
        let count = leading_minus_signs(self.before)
            + trailing_minus_signs(self.after)
            + usize::from(self.is_in_parentheses()?)
            + usize::from(is_in_angles);
        match count {
            0 => Some(false),
            1 if !has(&['+']) => Some(true),
            _ => None,
        }
    }

    /// True for `(5)`, false for `5 (net)`, and `None` for `(5`.
    fn is_in_parentheses(&self) -> Option<bool> {
        let left_open = |text: &str| {
            text.matches(['(', '（']).count() as isize - text.matches([')', '）']).count() as isize
        };
        match (left_open(self.before), left_open(self.after)) {
            (0, 0) => Some(false),
            (1, -1) => Some(true),
            _ => None,
        }
    }
}

/// The number that lies at `digits` in `text`, with a sign that stands elsewhere.
pub(super) fn signed_value(
    text: &[u8],
    digits: Range<usize>,
    is_negated: bool,
    notation: Notation,
) -> Option<Value> {
    Some(match notation.parse(&text[digits.clone()])? {
        Value::Number(number) if is_negated => Value::Number(number.negated()),
        Value::Long { point, .. } => {
            Value::Long { from: digits.start as u32, to: digits.end as u32, point, is_negated }
        }
        value => value,
    })
}

/// Whether `text` is an amount such as `5 CR` or `(-5)`.
pub(crate) fn has_doubtful_sign(text: &str) -> bool {
    Amount::find(text.as_bytes(), b'.').is_some_and(|amount| amount.is_negative().is_none())
}

/// The point of `Rs.95` or `S/.95` belongs to the currency, unlike that of `$.95`.
pub(super) fn ends_in_abbreviation(text: &str) -> bool {
    text.strip_suffix('.')
        .is_some_and(|word| word.ends_with(|c: char| c.is_alphabetic() || c == '/'))
}

fn has_side_of_account(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic())
        .any(|word| word.eq_ignore_ascii_case("cr") || word.eq_ignore_ascii_case("dr"))
}

/// The hyphen, the minus sign, and the dashes that are typed for them.
pub(crate) fn is_minus(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{2796}' | '\u{fe63}' | '\u{ff0d}')
}

/// The text on either side of each dash.
fn around_dashes(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.match_indices(is_minus).map(|(at, dash)| (&text[..at], &text[at + dash.len()..]))
}

fn joins_words(left: &str, right: &str) -> bool {
    left.ends_with(char::is_alphabetic) && right.starts_with(char::is_alphabetic)
}

fn leading_minus_signs(before: &str) -> usize {
    around_dashes(before).filter(|(left, right)| !joins_words(left, right)).count()
}

fn trailing_minus_signs(after: &str) -> usize {
    let is_sign = |&(left, right): &(&str, &str)| {
        // `5,-` and `5/-` are whole amounts, and `5-year` is a word.
        let is_no_cents = matches!(left.trim_end_matches(is_minus), "." | "," | "/" | ":");
        !is_no_cents && !joins_words(left, right) && !right.starts_with(char::is_lowercase)
    };
    around_dashes(after).filter(is_sign).count()
}
