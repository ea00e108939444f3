//! The entries of a previous version that is too large for memory.
//!
//! Which rows are equal is known only at the version's end. So each row gets a number, and an entry
//! has that of its first row.

use super::copies::Copies;
use super::pair::{Pair, RowIds};
use crate::spill::{Answers, ByKey, Dictionary, Disk, Recall, decode_first, encode, keep_first};

/// What a note starts with. The kept cells follow.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct Head {
    pub entry: u32,
    /// Whether the row is still to be added to the [`Copies`].
    pub is_uncounted: bool,
}

impl Head {
    pub(super) fn write(self, cells: &[u8], note: &mut Vec<u8>) {
        encode(&self, note);
        note.extend_from_slice(cells);
    }
}

/// While the previous version is read.
pub(super) struct Spilling {
    /// By digest if the rows have digests, and otherwise by key.
    pub entries: ByKey,
    /// Only if they have digests.
    pub keys: ByKey,
    /// The number of the next row.
    pub len: usize,
}

/// Once it has been read.
pub(crate) struct Spilled {
    entries: Dictionary,
    keys: Dictionary,
    has_digests: bool,
    pub(super) distinct_keys: usize,
    /// Whether two rows had the same entry.
    pub(super) has_repeats: bool,
}

impl Spilling {
    pub(super) fn finish(self, has_digests: bool, copies: &mut Copies) -> Spilled {
        let (mut has_repeats, mut counts) = (false, [0; 2]);
        let count_row = |first: &mut Vec<u8>, note: &[u8]| {
            has_repeats |= !first.is_empty();
            keep_first(first, note);
            if decode_first::<Head>(note).0.is_uncounted {
                copies.add(decode_first::<Head>(first).0.entry as usize);
            }
        };
        let entries = self.entries.into_dictionary(count_row, |_| counts[0] += 1);
        let keys = self.keys.into_dictionary(keep_first, |_| counts[1] += 1);
        let distinct_keys = counts[usize::from(has_digests)];
        Spilled { entries, keys, has_digests, distinct_keys, has_repeats }
    }
}

/// Asks for the old self of each new row.
pub(crate) struct PairQuestions<'a> {
    old: &'a Spilled,
    equal: Recall,
    same_key: Recall,
}

impl<'a> PairQuestions<'a> {
    pub(crate) fn new(old: &'a Spilled, disk: &Disk) -> PairQuestions<'a> {
        PairQuestions { old, equal: Recall::on(disk), same_key: Recall::on(disk) }
    }

    pub(crate) fn ask(&mut self, ids: &RowIds) {
        ids.of_entries(self.old.has_digests).keys().for_each(|id| self.equal.ask(id, &()));
        if self.old.has_digests {
            ids.keys.keys().for_each(|key| self.same_key.ask(key, &()));
        }
    }

    pub(crate) fn answer(mut self) -> PairAnswers {
        self.equal.look_up(&self.old.entries);
        self.same_key.look_up(&self.old.keys);
        let has_digests = self.old.has_digests;
        let are_keys_distinct = !if has_digests { &self.same_key } else { &self.equal }.has_repeats;
        let (equal, same_key) = (self.equal.into_answers(), self.same_key.into_answers());
        PairAnswers { has_digests, are_keys_distinct, equal, same_key }
    }
}

#[derive(Clone)]
pub(crate) struct PairAnswers {
    has_digests: bool,
    /// Whether no two new rows have the same key.
    pub are_keys_distinct: bool,
    equal: Answers,
    same_key: Answers,
}

impl PairAnswers {
    /// As [`RowIndex::find`](super::RowIndex::find), for the next rows that were asked about.
    pub(crate) fn find(&mut self, ids: &RowIds, mut each: impl FnMut(usize, Pair, &[u8])) {
        for row in 0..ids.of_entries(self.has_digests).len() {
            let (equal, same_key) = (self.equal.next(), self.same_key.next());
            if let Some((Head { entry, .. }, cells)) = equal.or(same_key).map(decode_first) {
                each(row, Pair { entry: Some(entry), is_edited: equal.is_none() }, cells);
            }
        }
    }
}
