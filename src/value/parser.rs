//! Reads one cell as a value of its column's type. `column` has the shortcuts for many cells.

use std::cmp::Ordering;

use super::number::Amount;
use super::time::parse_duration;
use super::{Cell, DateFormat, Kind, Missing, Notation, Value, trim};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parser<'a> {
    pub kind: &'a Kind,
    pub missing: &'a Missing,
    pub notation: Notation,
}

impl Parser<'_> {
    pub(crate) fn parse(&self, raw: &[u8]) -> Value {
        let value = self.parse_as_spelled(raw);
        let is_marker = self.has_numeric_markers()
            && self.numeric_markers().any(|marker| self.is_number(value, raw, &marker));
        if is_marker { Value::Missing } else { value }
    }

    /// Whether `-9999` also marks `-9999.0`. Table Schema compares its markers as strings.
    #[inline]
    pub(super) fn has_numeric_markers(&self) -> bool {
        self.missing.has_digits && !matches!(self.kind, Kind::Text) && !self.kind.is_from_schema()
    }

    /// The markers that are numbers, in the file's notation or else with a decimal point.
    pub(super) fn numeric_markers(&self) -> impl Iterator<Item = Cell<'_>> {
        let texts = self.missing.texts().map(str::as_bytes);
        // `000` and `-0` are codes. As numbers they would hide every true zero.
        texts.filter(|raw| !matches!(*raw, [b'0', b'0'..=b'9', ..] | b"-0")).filter_map(|raw| {
            let value = self.notation.parse(raw).or_else(|| Notation::POINT.parse(raw))?;
            Some(Cell { value, raw })
        })
    }

    /// Whether the cell `raw`, which was read as `value`, is equal to `number`.
    #[inline]
    pub(super) fn is_number(&self, value: Value, raw: &[u8], number: &Cell) -> bool {
        match (value, number.value) {
            (Value::Number(a), Value::Number(b)) => a.compare(b).is_eq(),
            (Value::Long { .. } | Value::Invalid, _) => {
                Cell::untyped(raw, self.notation).equals(*number, None)
            }
            _ => false,
        }
    }

    /// Markers match here only by their spelling.
    pub(super) fn parse_as_spelled(&self, raw: &[u8]) -> Value {
        let text = if matches!(self.kind, Kind::Verbatim) { raw } else { trim(raw) };
        // A Table Schema's markers keep their spaces.
        if self.missing.contains(if self.kind.is_from_schema() { raw } else { text }) {
            return Value::Missing;
        }
        let value = match self.kind {
            Kind::Untyped => self.notation.parse(text).or(Some(Value::Text)),
            Kind::Sortable => self
                .notation
                .parse(text)
                .or_else(|| DateFormat::Iso.parse(text, None))
                .or(Some(Value::Text)),
            Kind::Text => Some(Value::Text),
            Kind::Verbatim => Some(Value::Verbatim),
            Kind::Integer => {
                self.notation.parse(text).filter(|&value| Cell { value, raw }.is_integer())
            }
            Kind::Number => self.notation.parse(text),
            Kind::Standard { integer, notation, bare } => {
                parse_standard(text, *integer, *notation, *bare)
            }
            Kind::Measured { integer, unit } => unit
                .parse(text, self.notation)
                .filter(|&value| !integer || Cell { value, raw }.is_integer()),
            Kind::Boolean => parse_boolean(text).map(Value::Boolean),
            Kind::Moment(form, format) => format.parse(text, *form),
            Kind::Duration => parse_duration(text),
            Kind::Custom(custom) => str::from_utf8(raw).ok().and_then(&custom.parse),
        };
        value.unwrap_or(Value::Invalid)
    }
}

impl Kind {
    /// Reads a value that a rule names, such as a bound.
    pub(crate) fn parse_literal<'a>(&self, text: &'a str) -> Cell<'a> {
        let parser = Parser { kind: self, missing: &Missing::NONE, notation: Notation::POINT };
        Cell { value: parser.parse(text.as_bytes()), raw: text.as_bytes() }
    }
}

pub(crate) fn parse_boolean(text: &[u8]) -> Option<bool> {
    let is = |word: &[u8], digit: &[u8]| text.eq_ignore_ascii_case(word) || text == digit;
    if is(b"true", b"1") { Some(true) } else { is(b"false", b"0").then_some(false) }
}

fn parse_standard(text: &[u8], integer: bool, notation: Notation, bare: bool) -> Option<Value> {
    let specials =
        [("nan", None), ("inf", Some(Ordering::Greater)), ("-inf", Some(Ordering::Less))];
    if !integer
        && let Some((_, side)) =
            specials.iter().find(|(name, _)| text.eq_ignore_ascii_case(name.as_bytes()))
    {
        return Some(Value::NotFinite(*side));
    }
    let has_fraction = |&byte: &u8| {
        byte == b'e'
            || byte == b'E'
            || (byte == notation.point && notation.thousands != Some(byte.into()))
    };
    let reading = Notation { point: if integer { 0 } else { notation.point }, ..notation };
    let (digits, value) = if bare {
        (text, reading.parse(text)?)
    } else {
        let amount = Amount::find(text, notation.point)?;
        (&text[amount.digits.clone()], amount.value(text, reading)?)
    };
    if integer && digits.iter().any(has_fraction) { None } else { Some(value) }
}
