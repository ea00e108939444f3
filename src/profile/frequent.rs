//! The frequent ones among the values that came too late to be kept.
//!
//! This is the Space-Saving algorithm, run on small buckets so that a value costs one hash and a
//! look at four slots. A value that has over a quarter of its bucket's cells is sure to be found.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::read::Class;
use crate::words::{SHOWN, shorten};

const SLOTS: usize = 4;

pub(super) struct FrequentValues {
    buckets: Vec<[Slot; SLOTS]>,
    /// For each slot.
    texts: Vec<(Vec<u8>, Class)>,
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
            texts: vec![(Vec::new(), Class::Empty); buckets * SLOTS],
        }
    }

    /// Takes a value that so many cells have.
    #[inline(never)]
    pub(super) fn add(&mut self, text: &[u8], class: Class, times: u64) {
        let hash = super::numbers::mix(FixedState::default().hash_one(text));
        let at = (((hash >> 32) * self.buckets.len() as u64) >> 32) as usize;
        let bucket = &mut self.buckets[at];
        if let Some(slot) = bucket.iter_mut().find(|slot| slot.hash == hash) {
            slot.weight += times;
            slot.count += times;
            return;
        }
        let place = (0..SLOTS).min_by_key(|&place| bucket[place].weight).unwrap_or(0);
        bucket[place] = Slot { hash, weight: bucket[place].weight + times, count: times };
        let (own_text, own_class) = &mut self.texts[at * SLOTS + place];
        *own_class = class;
        if text.len() <= SHOWN {
            text.clone_into(own_text);
        } else {
            *own_text = shorten(text, SHOWN).into();
        }
    }

    /// Each with a count that may be too low.
    pub(super) fn values(&self) -> impl Iterator<Item = (&[u8], Class, u64)> {
        let slots = self.buckets.iter().flatten().zip(&self.texts);
        slots
            .filter(|(slot, _)| slot.count > 0)
            .map(|(slot, (text, class))| (&text[..], *class, slot.count))
    }

    pub(super) fn memory(&self) -> usize {
        self.texts.len() * (size_of::<Slot>() + size_of::<(Vec<u8>, Class)>())
    }
}
