//! What all tables together ask of one setting.

use crate::result::Breach;

pub(super) struct Lesson {
    /// Among the lessons of its round, in the order in which they came up.
    pub place: usize,
    /// At least one.
    pub cases: Vec<Case>,
}

/// What one table asks.
pub(super) struct Case {
    pub breach: Breach,
    pub path: String,
    /// Those of the whole table.
    pub rows: u64,
    pub has_faults: bool,
}

impl Lesson {
    /// The case for which `size` is greatest.
    pub(super) fn worst(&self, size: impl Fn(&Case) -> f64) -> &Case {
        let worst = self.cases.iter().max_by(|a, b| size(a).total_cmp(&size(b)));
        worst.expect("a lesson has a case")
    }

    /// A breach that stands for all cases.
    pub(super) fn merged(&self) -> Breach {
        let mut all = self.cases[0].breach.clone();
        self.cases[1..].iter().for_each(|case| all.absorb(case.breach.clone()));
        all
    }
}
