//! What a rules file would have to say for a violation to pass.
//!
//! A rule gives its finding a [`Breach`] if good data may have outgrown it. A finding without one is
//! a fault. `init --update` and the hint that mentions it both ask [`Breaches::obstacle`].

use std::collections::BTreeMap;

/// A figure that is this many times off is more likely a mistake than growth.
const FAR: f64 = 20.0;
/// A figure for a whole table moves less than a cell does.
const OTHER_MAGNITUDE: f64 = 10.0;
/// More new values than this in one file are no categories.
const MAX_NEW_VALUES: usize = 50;

/// A value in a rules file, or a whole check.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Setting {
    /// Where its span starts.
    pub at: usize,
    /// Whether it stands in a file that the rules file extends.
    pub is_extended: bool,
}

impl Setting {
    pub(crate) fn needs(self, need: Need) -> Breach {
        let doubt = if let Need::Bound(overrun) = &need { overrun.doubt() } else { None };
        Breach { setting: self, need, doubt, column: 0, rows: 1, rows_in_allowance: 0 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Breach {
    pub setting: Setting,
    pub need: Need,
    /// Why it looks like a fault all the same.
    pub doubt: Option<&'static str>,
    /// From 1, and 0 for none.
    pub column: u64,
    /// How many rows it stands for.
    pub rows: u64,
    /// How many rows fail under the `allow` that covers it, whichever rule they break.
    pub rows_in_allowance: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Need {
    Bound(Overrun),
    /// More items in a list, each with the number of its cells.
    Values(BTreeMap<String, u64>),
    /// `number` in place of `integer`.
    Decimals,
    /// An exception to a relation between cells.
    Exception {
        /// A relation that would hold.
        weaker: Option<&'static str>,
        /// The `max-change` or `max-decrease` that would do. For a number that must not fall, it is a percentage.
        change: Option<f64>,
    },
    /// A column in the check, before the `next` one that it names.
    Column {
        name: String,
        next: Option<String>,
    },
    /// That the column of this name may be absent.
    Optional(String),
    /// The check's columns in this order.
    Order(Vec<String>),
    /// That a file is no longer expected.
    Absence,
    /// A check for the table.
    Check,
}

/// A figure beyond its `limit`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Overrun {
    pub scale: Scale,
    pub figure: f64,
    pub limit: f64,
    pub is_max: bool,
    /// The bound on the other side.
    pub opposite: Option<f64>,
}

/// What a figure measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    /// A number in a cell.
    Cell,
    /// The year of a date in a cell.
    Year,
    /// The characters in a cell.
    Length,
    /// A mean or a median.
    Level,
    Spread,
    /// In percent, however the rules file spells it.
    Share,
    Distinct,
    /// A number of rows, columns or files.
    Size,
    /// A move since the previous version, in the unit of its limit.
    Move,
    /// The same, where it cannot be more than 100%.
    Part,
}

impl Overrun {
    pub(crate) fn new(scale: Scale, figure: f64, limit: f64, is_max: bool) -> Overrun {
        Overrun { scale, figure, limit, is_max, opposite: None }
    }

    fn doubt(&self) -> Option<&'static str> {
        let &Overrun { figure, limit, opposite, .. } = self;
        let distance = (figure - limit).abs();
        let is_far = match self.scale {
            Scale::Cell | Scale::Length => {
                let width = (limit - opposite.unwrap_or(0.0)).abs();
                !figure.is_finite() || (width > 0.0 && distance > FAR * width)
            }
            Scale::Year => distance > FAR,
            Scale::Level | Scale::Spread | Scale::Size => is_other_magnitude(figure, limit),
            Scale::Share | Scale::Distinct | Scale::Move | Scale::Part => false,
        };
        is_far.then_some("it lies so far out that it looks like a mistake")
    }
}

/// Whether one number looks like the other in another unit.
pub(crate) fn is_other_magnitude(a: f64, b: f64) -> bool {
    a != 0.0 && b != 0.0 && !(1.0 / OTHER_MAGNITUDE..=OTHER_MAGNITUDE).contains(&(a / b).abs())
}

impl Need {
    pub(crate) const EXCEPTION: Need = Need::Exception { weaker: None, change: None };

    fn scale(&self) -> Option<Scale> {
        if let Need::Bound(overrun) = self { Some(overrun.scale) } else { None }
    }

    /// Whether it comes from the table as a whole, which any fault may distort.
    fn is_of_whole_table(&self) -> bool {
        match self {
            Need::Bound(Overrun { scale, .. }) => {
                !matches!(scale, Scale::Cell | Scale::Year | Scale::Length)
            }
            Need::Exception { .. } | Need::Check => true,
            _ => false,
        }
    }
}

impl Breach {
    pub(crate) fn doubted(self, is_in_doubt: bool, why: &'static str) -> Breach {
        Breach { doubt: is_in_doubt.then_some(why).or(self.doubt), ..self }
    }

    /// What tells it from the other breaches of its setting.
    pub(crate) fn subject(&self) -> &str {
        match &self.need {
            Need::Column { name, .. } | Need::Optional(name) => name,
            Need::Bound(Overrun { is_max: true, .. }) => "max",
            _ => "",
        }
    }

    fn is_like(&self, other: &Breach) -> bool {
        (self.column == other.column || !matches!(self.need, Need::Bound(_)))
            && std::mem::discriminant(&self.need) == std::mem::discriminant(&other.need)
            && (self.setting, self.subject(), self.doubt.is_some())
                == (other.setting, other.subject(), other.doubt.is_some())
    }

    /// Makes it ask for enough to settle `other` too.
    pub(crate) fn absorb(&mut self, other: Breach) {
        self.rows += other.rows;
        self.rows_in_allowance = self.rows_in_allowance.max(other.rows_in_allowance);
        match (&mut self.need, other.need) {
            (Need::Bound(own), Need::Bound(more)) if (more.figure > own.figure) == own.is_max => {
                *own = more;
            }
            (Need::Values(own), Need::Values(more)) => {
                for (value, count) in more {
                    if own.len() <= MAX_NEW_VALUES {
                        *own.entry(value).or_default() += count;
                    }
                }
            }
            (
                Need::Exception { weaker, change },
                Need::Exception { weaker: also, change: more },
            ) => {
                *weaker = weaker.filter(|_| *weaker == also);
                *change = change.zip(more).map(|(own, more)| own.max(more));
            }
            _ => {}
        }
    }
}

/// All breaches of one table, in memory that grows with its rules and not with its rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Breaches {
    by_setting: BTreeMap<usize, Vec<Breach>>,
    pub has_faults: bool,
    pub is_of_empty_table: bool,
}

impl Breaches {
    /// Takes one violation. A row that has a fault teaches nothing.
    pub(crate) fn add(&mut self, breach: Option<&Breach>, is_in_faulty_row: bool) {
        self.has_faults |= breach.is_none_or(|breach| breach.doubt.is_some());
        if let Some(breach) = breach.filter(|_| !is_in_faulty_row) {
            self.insert(breach.clone());
        }
    }

    pub(crate) fn insert(&mut self, breach: Breach) {
        let known = self.by_setting.entry(breach.setting.at).or_default();
        match known.iter_mut().find(|known| known.is_like(&breach)) {
            Some(known) => known.absorb(breach),
            None => known.push(breach),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Breach> {
        self.by_setting.values().flatten()
    }

    /// What keeps `init --update` from settling a breach in this table.
    pub(crate) fn obstacle(&self, breach: &Breach) -> Option<&'static str> {
        let mut merged = self.by_setting.get(&breach.setting.at).into_iter().flatten();
        let has_many_values = |own: &Breach| match &own.need {
            Need::Values(values) => own.is_like(breach) && values.len() > MAX_NEW_VALUES,
            _ => false,
        };
        let is_shifted = |own: &Breach| {
            own.column == breach.column
                && own.doubt.is_some()
                && own.need.scale().is_some_and(|scale| scale != Scale::Cell)
        };
        if breach.doubt.is_some() {
            breach.doubt
        } else if self.is_of_empty_table {
            Some("nothing is learned from an empty table")
        } else if merged.any(has_many_values) {
            Some("the column has too many new values for a list")
        } else if breach.need.scale() == Some(Scale::Cell) && self.iter().any(is_shifted) {
            Some("the whole column has moved so far that its unit may have changed")
        } else if self.has_faults && breach.need.is_of_whole_table() {
            Some("the faults of this table may be the cause, so they come first")
        } else if breach.setting.is_extended {
            Some("the rule stands in an extended file, which others may share")
        } else {
            None
        }
    }
}
