//! How many old rows each entry stands for, and which of them no new row has stood for yet.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::pair::Pair;

/// A count for each entry. Nearly all are 0 or 1, and as bits they stay in the cache.
#[derive(Clone, Default)]
pub(crate) struct Copies {
    has_any: FixedBitSet,
    /// Those beyond the first.
    further: HashMap<usize, u64>,
}

pub(crate) enum RowChange {
    Same,
    Added,
    /// With the entry that it was.
    Edited(usize),
}

impl Copies {
    #[inline]
    pub(crate) fn add(&mut self, entry: usize) {
        if entry >= self.has_any.len() {
            self.has_any.grow((entry + 1).next_power_of_two());
        }
        if self.has_any.put(entry) {
            *self.further.entry(entry).or_default() += 1;
        }
    }

    /// Returns whether there was one.
    #[inline]
    pub(crate) fn remove(&mut self, entry: usize) -> bool {
        if !self.has(entry) {
            return false;
        }
        match self.further.get_mut(&entry) {
            Some(further @ 1..) => *further -= 1,
            _ => self.has_any.remove(entry),
        }
        true
    }

    #[inline]
    pub(crate) fn has(&self, entry: usize) -> bool {
        self.has_any.contains(entry)
    }

    /// Removes the old row that a new one stands for. The new rows must come in order.
    #[inline]
    pub(crate) fn take(&mut self, pair: Pair) -> RowChange {
        match pair.entry() {
            Some(entry) if !self.remove(entry) => RowChange::Added,
            Some(entry) if pair.is_edited => RowChange::Edited(entry),
            Some(_) => RowChange::Same,
            None => RowChange::Added,
        }
    }

    /// Each entry, as often as it is counted.
    pub(crate) fn entries(&self) -> impl Iterator<Item = usize> {
        self.has_any.ones().flat_map(|entry| {
            let further = self.further.get(&entry).map_or(0, |&further| further as usize);
            std::iter::repeat_n(entry, 1 + further)
        })
    }

    pub(crate) fn total(&self) -> u64 {
        self.has_any.count_ones(..) as u64 + self.further.values().sum::<u64>()
    }

    pub(super) fn memory(&self) -> usize {
        self.has_any.len() / 8 + self.further.capacity() * size_of::<(usize, u64)>()
    }
}
