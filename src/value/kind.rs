//! Column types.

use std::fmt;
use std::sync::Arc;

use super::{Cell, DateFormat, Form, Notation, Unit, Value, Zone};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// A number if it is one, or else text.
    Untyped,
    /// Like `Untyped`, but ISO dates are dates: what an order rule needs.
    Sortable,
    Text,
    /// Text with its outer spaces.
    Verbatim,
    /// Any number with a whole value, such as `12.0`.
    Integer,
    Number,
    /// Table Schema's integer or number, in the field's own notation.
    Standard {
        integer: bool,
        notation: Notation,
        bare: bool,
    },
    /// An integer or a number that may have a unit, and an accountant's sign.
    Measured {
        integer: bool,
        unit: Unit,
    },
    Boolean,
    Moment(Option<Form>, DateFormat),
    /// Such as `25:15:00`.
    Duration,
    Custom(Arc<Custom>),
}

/// A type that is rare enough to be read through a function pointer.
pub(crate) struct Custom {
    /// What a cell should be, such as "an e-mail address".
    pub description: String,
    pub parse: Box<ParseFn>,
    /// Whether it is a boolean with its own words for true and false.
    pub is_boolean: bool,
}

type ParseFn = dyn Fn(&str) -> Option<Value> + Send + Sync;

/// Two custom types are equal if their descriptions are, so a description must name all that sets
/// its type apart.
impl PartialEq for Custom {
    fn eq(&self, other: &Custom) -> bool {
        self.description == other.description
    }
}

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.description)
    }
}

impl Kind {
    /// What a cell of this kind is, such as "a number".
    pub(crate) fn describe(&self) -> String {
        let plain = match self {
            Kind::Untyped | Kind::Sortable | Kind::Text | Kind::Verbatim => "text",
            Kind::Integer | Kind::Standard { integer: true, .. } => "an integer",
            Kind::Number | Kind::Standard { .. } => "a number",
            Kind::Measured { integer, unit } => {
                let noun = if *integer { "an integer" } else { "a number" };
                return match unit.text() {
                    "" => noun.into(),
                    unit => format!("{noun} in {unit}"),
                };
            }
            Kind::Boolean => "true or false",
            Kind::Duration => "a duration such as 25:15:00",
            Kind::Custom(custom) => &custom.description,
            Kind::Moment(form, spelling) => {
                let (noun, sample) = match form {
                    Some(Form::Date) => ("a date", "2024-01-31"),
                    Some(Form::Time) => ("a time", "14:30:00"),
                    Some(Form::DateTime) => ("a date and time", "2024-01-31T14:30:00"),
                    None => ("a date or a time", "2024-01-31"),
                };
                return match spelling.format() {
                    Some(format) => format!("{noun} in the format {format}"),
                    None => format!("{noun} such as {sample}"),
                };
            }
        };
        plain.into()
    }

    /// Whether no rule gives the column a type.
    #[inline]
    pub(crate) fn is_untyped(&self) -> bool {
        matches!(self, Kind::Untyped | Kind::Sortable)
    }

    /// The zone of a column of local times.
    pub(crate) fn zone(&self) -> Option<&Zone> {
        if let Kind::Moment(_, format) = self { format.zone() } else { None }
    }

    /// A date that a rule names, in the zone of the cells that it is compared with.
    pub(crate) fn localize<'a>(&self, literal: Cell<'a>) -> Cell<'a> {
        match self.zone() {
            Some(zone) => Cell { value: zone.localize(literal.value), ..literal },
            None => literal,
        }
    }

    /// Whether this is one of Table Schema's types.
    pub(crate) fn is_from_schema(&self) -> bool {
        match self {
            Kind::Verbatim | Kind::Standard { .. } | Kind::Custom(_) => true,
            Kind::Moment(_, DateFormat::Standard) => true,
            Kind::Moment(_, DateFormat::Pattern(pattern)) => pattern.is_from_schema,
            _ => false,
        }
    }

    /// Whether a rule that needs `need` can work on cells of this kind.
    pub(crate) fn serves(&self, need: &Kind) -> bool {
        match need {
            Kind::Number => matches!(
                self,
                Kind::Number | Kind::Integer | Kind::Standard { .. } | Kind::Measured { .. }
            ),
            Kind::Moment(..) => matches!(self, Kind::Moment(..) | Kind::Duration),
            Kind::Sortable => !matches!(self, Kind::Untyped),
            _ => true,
        }
    }
}
