//! Counts a column's different values.

use std::collections::TryReserveError;

use super::room;
use crate::engine::RowBatch;
use crate::keys::{ByteList, KeyList, KeyTable};
use crate::spill::{ByKey, Disk};
use crate::value::Value;

/// A number, a date or a short text, packed into two fields, and a letter that says which it is.
type Brief = (u64, u32, u8);

const MOST_RECENT: usize = 1 << 14;

pub(super) struct Distinct {
    /// Counting stops here, so that a `min` alone takes little time and memory.
    enough: u64,
    seen: KeyTable,
    /// A cache of values that have been counted, so that most repeats need no key. Its length is a
    /// power of two.
    recent: Vec<Brief>,
    /// Takes the place of `seen`, until its keys are counted.
    spilled: Option<ByKey>,
    counted_on_disk: u64,
}

impl Distinct {
    pub(super) fn new(enough: Option<u64>) -> Distinct {
        Distinct {
            enough: enough.unwrap_or(u64::MAX),
            seen: KeyTable::default(),
            recent: vec![Brief::default(); 16],
            spilled: None,
            counted_on_disk: 0,
        }
    }

    pub(super) fn add(&mut self, batch: &RowBatch, column: usize) -> Result<(), TryReserveError> {
        if self.has_enough() {
            return Ok(());
        }
        // The table grows by doubling.
        room::expect(self.memory(), self.memory().saturating_mul(2))?;
        let mut list = KeyList::default();
        list.fill(|keys| self.push_keys(batch, column, keys));
        if let Some(spilled) = &mut self.spilled {
            list.keys().for_each(|key| spilled.push(key, &()));
            return Ok(());
        }
        self.seen.add_each(&list, |_, _| {});
        let slots = (8 * self.seen.len().min(MOST_RECENT / 8)).next_power_of_two();
        self.recent.resize(self.recent.len().max(slots), Brief::default());
        Ok(())
    }

    /// Pushes the keys of the values that may be new.
    fn push_keys(&mut self, batch: &RowBatch, column: usize, keys: &mut ByteList) {
        for (row, value) in batch.values(column).iter().enumerate() {
            let brief = match *value {
                Value::Missing | Value::Invalid => continue,
                Value::Number(number) => {
                    Some((number.mantissa as u64, number.exponent as u32, b'n'))
                }
                Value::Date(moment, _) => Some((moment.seconds as u64, moment.nanos, b'd')),
                _ => batch
                    .word(row, column)
                    .map(|word| (word, batch.raw(row, column).len() as u32, b't')),
            };
            if !brief.is_some_and(|brief| self.is_recent(brief)) {
                keys.push_with(|key| batch.cell(row, column).write_key(key));
            }
        }
    }

    /// Whether `brief` is in the cache. It is put there in any case.
    #[inline]
    fn is_recent(&mut self, brief: Brief) -> bool {
        let hash = brief.0.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let slot = hash >> (64 - self.recent.len().trailing_zeros());
        std::mem::replace(&mut self.recent[slot as usize], brief) == brief
    }

    fn has_enough(&self) -> bool {
        self.counted_on_disk + self.seen.len() as u64 >= self.enough
    }

    /// Runs after the last row.
    pub(super) fn count(&mut self) -> u64 {
        if let Some(spilled) = self.spilled.take() {
            spilled.for_each(|_, is_first| self.counted_on_disk += u64::from(is_first));
        }
        self.enough.min(self.counted_on_disk + self.seen.len() as u64)
    }

    pub(super) fn spill(&mut self, disk: &Disk) {
        if self.has_enough() {
            (self.seen, self.counted_on_disk) = (KeyTable::default(), self.enough);
        } else if self.spilled.is_none() {
            let spilled = self.spilled.insert(ByKey::on(disk));
            std::mem::take(&mut self.seen).keys().for_each(|key| spilled.push(key, &()));
        }
    }

    pub(super) fn memory(&self) -> usize {
        self.seen.memory() + size_of_val(&self.recent[..])
    }
}
