//! The value of a typed cell. How a file spells its dates, numbers and gaps is about text, and
//! says nothing of a cell that knows what it is.

use std::borrow::Cow;

use jiff::civil::Time;

use crate::source::CellKind;
use crate::value::{DateFormat, Form, Kind, LocalFormat, Notation, Parser, Value};

impl CellKind {
    /// The value of a cell of this kind, in a column that `parser` reads.
    #[inline]
    pub(crate) fn parse(self, raw: &[u8], parser: Parser) -> Value {
        self.own_value(raw, parser).unwrap_or_else(|| parser.parse(raw))
    }

    /// Whether no cell of this kind has a [value of its own](Self::own_value).
    #[inline]
    pub(super) fn reads_as_text(self, parser: Parser) -> bool {
        match self {
            CellKind::Text | CellKind::UnsavedFormula => true,
            CellKind::Number => {
                parser.notation.point == b'.' && !matches!(parser.kind, Kind::Standard { .. })
            }
            CellKind::Null | CellKind::Boolean | CellKind::Date => false,
        }
    }

    /// `None` if the cell reads as its text does.
    pub(super) fn own_value(self, raw: &[u8], parser: Parser) -> Option<Value> {
        match (self, parser.kind) {
            _ if self.reads_as_text(parser) => None,
            (CellKind::Null, _) => Some(Value::Missing),
            (CellKind::Number, &Kind::Standard { integer, bare, .. }) => {
                let kind = &Kind::Standard { integer, bare, notation: Notation::POINT };
                Some(Parser { kind, ..parser }.parse(raw))
            }
            (CellKind::Number, _) => {
                // A marker such as `-9,5` is in the file's notation.
                Some(match parser.parse(&self.in_notation(raw, parser.notation)) {
                    Value::Missing => Value::Missing,
                    _ => Parser { notation: Notation::POINT, ..parser }.parse(raw),
                })
            }
            (CellKind::Boolean, Kind::Custom(custom)) if custom.is_boolean => {
                Some(Parser { kind: &Kind::Boolean, ..parser }.parse(raw))
            }
            // A date that is spelled as its column asks need not be read twice.
            (CellKind::Date, Kind::Moment(form, DateFormat::Iso))
                if (*form == Some(Form::DateTime)) == (raw.len() > "2024-01-31".len()) =>
            {
                None
            }
            (CellKind::Date, Kind::Moment(form, format)) => {
                date(raw, *form, format).filter(|_| parser.parse(raw) != Value::Missing)
            }
            _ => None,
        }
    }

    /// The cell as a text file in `notation` would spell it.
    #[inline]
    pub(crate) fn in_notation(self, raw: &[u8], notation: Notation) -> Cow<'_, [u8]> {
        if self != CellKind::Number || notation.point == b'.' {
            return Cow::Borrowed(raw);
        }
        raw.iter().map(|&byte| if byte == b'.' { notation.point } else { byte }).collect()
    }
}

/// `None` if the cell is not of that `form`. A day and its midnight are the same, and a day may
/// have another time only if `format` has room for one.
fn date(iso: &[u8], form: Option<Form>, format: &DateFormat) -> Option<Value> {
    let value = DateFormat::Iso.parse(iso, None)?;
    let fits = match (form, value) {
        (Some(Form::Date), Value::Date(moment, offset)) => {
            moment.local(offset)?.time() == Time::midnight()
                || (format.format().is_some()
                    && format.spelling().clone().for_form(Some(Form::Time)).is_ok())
        }
        (Some(Form::DateTime), Value::Date(..)) | (Some(Form::Time), Value::Time(_)) => true,
        _ => form.is_none(),
    };
    match format.zone() {
        _ if !fits => None,
        None => Some(value),
        Some(zone) if form == Some(Form::Date) => Some(zone.localize(value)),
        Some(zone) => {
            let local = LocalFormat { spelling: DateFormat::Iso, zone: zone.clone() };
            Some(DateFormat::Local(local.into()).parse(iso, None).unwrap_or(Value::Invalid))
        }
    }
}
