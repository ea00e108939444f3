//! The values that a detector may have to report.

use super::day_shape::DayShape;
use crate::audit::stretch::Distinct;
use crate::profile::ColumnProfile;
use crate::words::{SHOWN, shorten};

/// More cells than this with the same fault may be a convention.
const FEW: u64 = 5;

/// Looks for one kind of damage in one column. Its counts go on from stretch to stretch.
pub(super) trait Detector {
    /// Takes each different value of a stretch, after `profile` has taken all its cells.
    fn see(&mut self, cell: &Observed, profile: &ColumnProfile);

    /// Runs after each stretch. `name` is the column's, or empty.
    fn judge(&self, name: &str, profile: &ColumnProfile) -> Vec<Claim>;
}

pub(super) struct Observed<'a> {
    pub value: Distinct<'a>,
    pub day: Option<DayShape>,
    /// The number of its stretch.
    pub stretch: usize,
}

impl<'a> std::ops::Deref for Observed<'a> {
    type Target = Distinct<'a>;

    fn deref(&self) -> &Distinct<'a> {
        &self.value
    }
}

/// How many cells are of some kind, and their values in the last stretch that had any.
#[derive(Clone, Default)]
pub(super) struct Suspects {
    pub count: u64,
    pub example: String,
    pub stretch: usize,
    pub ids: Vec<u32>,
}

impl Suspects {
    #[inline]
    pub(super) fn add(&mut self, cell: &Observed) {
        if self.count == 0 {
            self.example = shorten(cell.text, SHOWN);
        }
        self.count += cell.count;
        self.move_on_to(cell.stretch);
        self.ids.push(cell.id);
    }

    pub(super) fn merge(&mut self, other: &Suspects) {
        self.count += other.count;
        self.move_on_to(other.stretch);
        if other.stretch == self.stretch {
            self.ids.extend(&other.ids);
        }
    }

    fn move_on_to(&mut self, stretch: usize) {
        if stretch > self.stretch {
            self.stretch = stretch;
            self.ids.clear();
        }
    }

    pub(super) fn are_many(&self) -> bool {
        self.count > FEW
    }

    /// Whether there are some, and at least `factor` times as many `others`.
    pub(super) fn are_outnumbered(&self, others: u64, factor: u64) -> bool {
        self.count > 0 && self.count * factor <= others
    }

    /// `claim` follows a cell's name, as in `"x" in "price" is not a number`.
    pub(super) fn claim(&self, claim: impl Into<String>, hint: Option<&'static str>) -> Claim {
        Claim {
            suspects: self.clone(),
            claim: claim.into(),
            hint,
            mend: None,
            is_convention: false,
        }
    }
}

/// What is wrong with some cells, with its evidence.
pub(super) struct Claim {
    pub suspects: Suspects,
    pub claim: String,
    pub hint: Option<&'static str>,
    pub mend: Option<Mend>,
    /// Whether the doubt is about the column's habit, and not about each of those cells.
    pub is_convention: bool,
}

/// Gives what a value should be, if that can be told.
pub(super) type Mend = Box<dyn Fn(&str) -> Option<String>>;
