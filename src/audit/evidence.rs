//! The cells that a doubt is about, and the words for its evidence.

use super::day_shape::DayShape;
use crate::engine::RowBatch;
use crate::profile::ColumnProfile;
use crate::read::{Class, Position};
use crate::words::{SHOWN, counted, shorten, with_separators, words_of};

/// Up to this many cells with the same fault each get a warning. More get one between them.
pub(super) const MAX_LISTED: usize = 5;

/// Looks for one kind of damage in the cells of one column, in memory that does not grow with the rows.
pub(super) trait Detector {
    /// Takes each cell that is not empty, after `profile` has.
    fn see(&mut self, cell: &Observed, profile: &ColumnProfile);

    /// Runs after the last row. `name` is the column's, or empty.
    fn judge(&self, name: &str, profile: &ColumnProfile) -> Vec<Claim>;
}

/// A cell as it is read.
pub(super) struct Observed<'a> {
    pub raw: &'a [u8],
    /// Without outer spaces, and never empty.
    pub text: &'a [u8],
    pub class: Class,
    /// 0 unless that is its class.
    pub number: f64,
    pub day: Option<DayShape>,
    pub batch: &'a RowBatch<'a>,
    pub row: usize,
    pub column: usize,
}

impl Observed<'_> {
    pub(super) fn position(&self) -> Position {
        self.batch.position(self.row, self.column)
    }

    pub(super) fn is_digits(&self) -> bool {
        self.text.iter().all(u8::is_ascii_digit)
    }
}

/// How many cells are of some kind, and the first of them.
#[derive(Clone, Default)]
pub(super) struct Suspects {
    pub count: u64,
    pub first: Vec<(Position, String)>,
}

impl Suspects {
    #[inline]
    pub(super) fn add(&mut self, cell: &Observed) {
        self.count += 1;
        if self.first.len() < MAX_LISTED {
            self.first.push((cell.position(), shorten(cell.text, SHOWN)));
        }
    }

    pub(super) fn merge(&mut self, other: &Suspects) {
        self.count += other.count;
        self.first.extend_from_slice(&other.first);
        self.first.sort_by_key(|(position, _)| position.row);
        self.first.truncate(MAX_LISTED);
    }

    /// Whether they are too many to get a warning each.
    pub(super) fn are_many(&self) -> bool {
        self.count > MAX_LISTED as u64
    }

    /// Whether there are some, and at least `factor` times as many `others`.
    pub(super) fn are_outnumbered(&self, others: u64, factor: u64) -> bool {
        self.count > 0 && self.count * factor <= others
    }

    /// `claim` follows a cell's name, as in `"x" in "price" is not a number`.
    pub(super) fn claim(&self, claim: impl Into<String>, hint: Option<&'static str>) -> Claim {
        Claim { suspects: self.clone(), claim: claim.into(), hint }
    }
}

/// What is wrong with some cells, with its evidence.
pub(super) struct Claim {
    pub suspects: Suspects,
    pub claim: String,
    pub hint: Option<&'static str>,
}

/// Such as `1 cell` or `4,210 cells`.
pub(super) fn cells(count: u64) -> String {
    with_separators(&counted(count, "cell"))
}

/// Whether any word of a column's name, such as `zipCode` or `item_id`, is one of `words`.
pub(super) fn has_word(name: &str, words: &[&str]) -> bool {
    let is_wanted = |word: &String| word.split(char::is_numeric).any(|part| words.contains(&part));
    words_of(name).iter().any(is_wanted)
}

#[test]
fn counts_have_their_thousands_marked() {
    let texts = [1, 999, 4210, 1_234_567].map(cells);
    assert_eq!(texts, ["1 cell", "999 cells", "4,210 cells", "1,234,567 cells"]);
}
