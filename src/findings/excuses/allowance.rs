//! What `allow` says: how many rows may fail.

/// One `allow` key.
#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    /// Unique within its rules file.
    pub id: usize,
    pub limit: RowLimit,
    /// As the rules file spells it.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RowLimit {
    Count(u64),
    Billionths(u64),
}

impl RowLimit {
    pub(crate) const BILLION: u64 = 1_000_000_000;

    /// How many rows may fail in a file of `rows`.
    pub(super) fn of(self, rows: u64) -> u64 {
        match self {
            RowLimit::Count(count) => count,
            RowLimit::Billionths(share) => {
                (u128::from(rows) * u128::from(share) / u128::from(RowLimit::BILLION)) as u64
            }
        }
    }
}
