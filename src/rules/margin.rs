//! How far something may change: by a number, or by a percentage of what it was.

use std::fmt;

use bigdecimal::{BigDecimal, ToPrimitive};

use crate::document::{Mistake, Node};
use crate::result::{Need, Overrun, Scale};
use crate::value::Decimal;

#[derive(Clone, Debug)]
pub(crate) enum Margin {
    Number(Decimal),
    Percent(Decimal),
}

impl Margin {
    pub(super) fn read(node: &Node) -> Result<Margin, Mistake> {
        let text = node.scalar()?;
        let digits = text.strip_suffix('%');
        match Decimal::parse(digits.unwrap_or(text).trim()) {
            Some(number) if number < Decimal::ZERO => Err(node.mistake("this cannot be negative")),
            Some(number) if digits.is_some() => Ok(Margin::Percent(number)),
            Some(number) => Ok(Margin::Number(number)),
            None => Err(node
                .mistake("this is neither a number nor a percentage")
                .help("write 5 or \"2%\"")),
        }
    }

    /// Refuses `0.02`, which could be meant as a share.
    pub(super) fn read_count(node: &Node) -> Result<Margin, Mistake> {
        match Margin::read(node)? {
            Margin::Number(number) if !number.big().is_integer() => Err(node
                .mistake("a count is a whole number")
                .help("write a share as a percentage, such as \"2%\"")),
            margin => Ok(margin),
        }
    }

    /// An `amount` of something that was `old`, in this margin's unit.
    pub(super) fn in_unit(&self, amount: f64, old: f64) -> f64 {
        match self {
            Margin::Number(_) => amount,
            Margin::Percent(_) => 100.0 * amount / old.abs(),
        }
    }

    /// How far such an `amount` lies beyond this margin.
    pub(super) fn overrun(&self, scale: Scale, amount: f64, old: f64, is_max: bool) -> Need {
        let (Margin::Number(limit) | Margin::Percent(limit)) = self;
        let limit = limit.big().to_f64().unwrap_or(0.0);
        Need::Bound(Overrun::new(scale, self.in_unit(amount, old), limit, is_max))
    }

    /// As a number, for something that was `old`.
    pub(super) fn of(&self, old: impl Into<BigDecimal>) -> BigDecimal {
        match self {
            Margin::Number(number) => number.big(),
            Margin::Percent(percent) => {
                percent.big() * old.into().abs() * BigDecimal::new(1.into(), 2)
            }
        }
    }
}

impl fmt::Display for Margin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Margin::Number(number) => write!(f, "{number}"),
            Margin::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}
