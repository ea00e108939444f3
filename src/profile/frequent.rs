//! The frequent ones among the values that came too late to be kept.
//!
//! This is the Space-Saving algorithm, run on small buckets so that a cell costs one hash and a
//! look at four slots. A value that has over a quarter of its bucket's cells is sure to be found.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use foldhash::fast::FixedState;

use super::Meaning;
use crate::read::Class;
use crate::words::{SHOWN, shorten};

const SLOTS: usize = 4;

pub(super) struct FrequentValues {
    buckets: Vec<[Slot; SLOTS]>,
    /// For each slot. A text is copied only when it comes again, which spares a column of ids.
    texts: Vec<(String, Class)>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u64,
    /// The cells that the slot has taken, whatever their values.
    weight: u64,
    /// Those of the present value, since it took the slot.
    count: u64,
}

impl FrequentValues {
    pub(super) fn new(room: usize) -> FrequentValues {
        let buckets = room.div_ceil(SLOTS);
        FrequentValues {
            buckets: vec![Default::default(); buckets],
            texts: vec![(String::new(), Class::Empty); buckets * SLOTS],
        }
    }

    #[inline]
    pub(super) fn add(&mut self, text: &[u8], meaning: Meaning) {
        let hash = super::numbers::mix(FixedState::default().hash_one(text));
        let at = (((hash >> 32) * self.buckets.len() as u64) >> 32) as usize;
        let bucket = &mut self.buckets[at];
        if let Some(place) = bucket.iter().position(|slot| slot.hash == hash) {
            bucket[place].weight += 1;
            bucket[place].count += 1;
            if bucket[place].count == 2 {
                self.texts[at * SLOTS + place] = (shorten(text, SHOWN), meaning.class);
            }
        } else {
            // In a column of ids, no branch could guess which slot is the lightest.
            let weights = bucket.iter().map(|slot| slot.weight).enumerate();
            let (place, weight) =
                weights.fold((0, u64::MAX), |(lightest, least), (place, weight)| {
                    (select_unpredictable(weight < least, place, lightest), weight.min(least))
                });
            bucket[place] = Slot { hash, weight: weight + 1, count: 1 };
        }
    }

    /// The values that came again, each with a count that may be too low.
    pub(super) fn repeated(&self) -> impl Iterator<Item = (&str, Class, u64)> {
        let slots = self.buckets.iter().flatten().zip(&self.texts);
        slots
            .filter(|(slot, _)| slot.count >= 2)
            .map(|(slot, (text, class))| (text.as_str(), *class, slot.count))
    }

    pub(super) fn memory(&self) -> usize {
        self.texts.len() * (size_of::<Slot>() + size_of::<(String, Class)>())
    }
}
