//! Finds the number of a given rank among more than fit in memory, without sorting them.
//!
//! A pass over the numbers takes a sample of those within a window. The sample gives a far narrower
//! window for the next pass, until the numbers within it all fit.

use std::cmp::Ordering;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use crate::spill::{Disk, Log, Reader, Record, decode, encode};
use crate::value::{Decimal, Small};

/// Numbers are written in lists of this many.
pub(super) const AT_ONCE: usize = 1024;

#[derive(Serialize, Deserialize)]
enum Numbers {
    /// The mantissas are the record's key, as they lie in memory.
    SameExponent(i32),
    Small(Vec<Small>),
    /// Each mantissa with its scale.
    Any(Vec<(BigInt, i64)>),
}

pub(super) struct SpilledRanks {
    log: Log,
    /// Takes the log's place, once all numbers are there.
    numbers: Option<Reader>,
    pub len: usize,
    sample_len: usize,
    /// The passes so far, which may serve another rank too. The first has no bounds.
    passes: Vec<Pass>,
}

/// What lies between two numbers. A bound that is absent is infinitely far.
struct Pass {
    bounds: [Option<Decimal>; 2],
    /// How many numbers lie below the low bound, at it, between the two, and at the high bound.
    counts: [usize; 4],
    /// Of those between, in order.
    sample: Vec<Decimal>,
    room: usize,
    random: fastrand::Rng,
}

impl SpilledRanks {
    pub(super) fn on(disk: &Disk) -> SpilledRanks {
        // A pass may hold four samples' worth, with those of earlier passes.
        let sample_len = (disk.buffer_bytes() / (4 * size_of::<Decimal>())).clamp(256, 1 << 20);
        SpilledRanks { log: Log::on(disk), numbers: None, len: 0, sample_len, passes: Vec::new() }
    }

    pub(super) fn add_mantissas(&mut self, exponent: i32, mantissas: &[i64]) {
        self.len += mantissas.len();
        let mut note = Vec::new();
        encode(&Numbers::SameExponent(exponent), &mut note);
        for some in mantissas.chunks(AT_ONCE) {
            self.log.push_record(Record { key: bytemuck::cast_slice(some), note: &note });
        }
    }

    pub(super) fn add_small(&mut self, numbers: &[Small]) {
        self.len += numbers.len();
        numbers.chunks(AT_ONCE).for_each(|some| self.log.push(&Numbers::Small(some.to_vec())));
    }

    pub(super) fn add_any(&mut self, numbers: &[Decimal]) {
        self.len += numbers.len();
        let parts = |number: &Decimal| number.big().into_bigint_and_scale();
        for some in numbers.chunks(AT_ONCE) {
            self.log.push(&Numbers::Any(some.iter().map(parts).collect()));
        }
    }

    /// `rank` counts from 0. `None` if the disk has failed.
    pub(super) fn select(&mut self, rank: usize) -> Option<Decimal> {
        if let Some(Ok(number)) = self.passes.last().map(|last| last.select(rank)) {
            return Some(number);
        }
        if self.passes.is_empty() {
            let whole = self.pass([None, None])?;
            self.passes.push(whole);
        }
        self.passes.truncate(1);
        loop {
            match self.passes.last()?.select(rank) {
                Ok(number) => return Some(number),
                Err(bounds) => {
                    self.passes.truncate(1);
                    let narrower = self.pass(bounds)?;
                    self.passes.push(narrower);
                }
            }
        }
    }

    fn pass(&mut self, bounds: [Option<Decimal>; 2]) -> Option<Pass> {
        let log = &mut self.log;
        let mut lists = self.numbers.get_or_insert_with(|| std::mem::take(log).read()).clone();
        let (room, random) = (self.sample_len, fastrand::Rng::new());
        let mut pass = Pass { bounds, counts: [0; 4], sample: Vec::new(), room, random };
        while let Some(list) = lists.next() {
            match decode(list.note) {
                Numbers::SameExponent(exponent) => pass.add_mantissas(exponent, list.key),
                Numbers::Small(all) => all.into_iter().for_each(|it| pass.add(Decimal::Small(it))),
                Numbers::Any(all) => all.into_iter().for_each(|(mantissa, scale)| {
                    pass.add(Decimal::Big(BigDecimal::new(mantissa, scale)));
                }),
            }
        }
        pass.sample.sort_unstable();
        lists.disk()?.check().is_ok().then_some(pass)
    }
}

impl Pass {
    /// If the bounds have the same exponent, whole numbers tell where each lies.
    fn add_mantissas(&mut self, exponent: i32, bytes: &[u8]) {
        let mantissas = bytes.as_chunks().0.iter().copied().map(i64::from_ne_bytes);
        let number = |mantissa| Decimal::Small(Small { mantissa, exponent });
        let bound = |at: usize, far| match self.bounds[at] {
            Some(Decimal::Small(bound)) if bound.exponent == exponent => Some(bound.mantissa),
            Some(_) => None,
            None => Some(far),
        };
        let (Some(low), Some(high)) = (bound(0, i64::MIN), bound(1, i64::MAX)) else {
            return mantissas.for_each(|mantissa| self.add(number(mantissa)));
        };
        self.counts[0] += mantissas.clone().filter(|&mantissa| mantissa < low).count();
        // One comparison, with an outcome that the processor can predict.
        for mantissa in mantissas.filter(|it| it.wrapping_sub(low) as u64 <= high.abs_diff(low)) {
            if mantissa == low || mantissa == high {
                self.add(number(mantissa));
            } else {
                self.add_between(number(mantissa));
            }
        }
    }

    #[inline]
    fn add(&mut self, number: Decimal) {
        let [low, high] = &self.bounds;
        let place = match low.as_ref().map_or(Ordering::Greater, |low| number.cmp(low)) {
            Ordering::Less => 0,
            Ordering::Equal => 1,
            Ordering::Greater => {
                match high.as_ref().map_or(Ordering::Less, |high| number.cmp(high)) {
                    Ordering::Less => return self.add_between(number),
                    Ordering::Equal => 3,
                    Ordering::Greater => return,
                }
            }
        };
        self.counts[place] += 1;
    }

    #[inline(always)]
    fn add_between(&mut self, number: Decimal) {
        self.counts[2] += 1;
        if self.sample.len() < self.room {
            self.sample.push(number);
        } else if let Some(kept) = self.sample.get_mut(self.random.usize(..self.counts[2])) {
            *kept = number;
        }
    }

    /// The number of that rank, or else the bounds for a pass that comes closer to it.
    fn select(&self, rank: usize) -> Result<Decimal, [Option<Decimal>; 2]> {
        let ([low, high], [below, at_low, between, at_high]) = (self.bounds.clone(), self.counts);
        let Some(rank) = rank.checked_sub(below) else { return Err([None, low]) };
        let Some(rank) = rank.checked_sub(at_low) else { return low.ok_or([None, None]) };
        if rank >= between + at_high {
            return Err([high, None]);
        } else if rank >= between {
            return high.ok_or([None, None]);
        } else if self.sample.len() == between {
            return Ok(self.sample[rank].clone());
        }
        // Four standard deviations of where the rank falls in a sample.
        let (len, margin) = (self.sample.len(), 2 * self.sample.len().isqrt());
        let place = (rank as u128 * len as u128 / between as u128) as usize;
        let sampled = |at: Option<usize>| self.sample.get(at?).cloned();
        Err([sampled(place.checked_sub(margin)).or(low), sampled(Some(place + margin)).or(high)])
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::cancel::Cancel;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        fn it_agrees_with_sorting(
            mut numbers in (1..100_000_i64).prop_flat_map(|most| vec((0..most).prop_map(|it| it.isqrt() - 20), 1..4000)),
            places in vec(any::<prop::sample::Index>(), 5),
            cut: prop::sample::Index,
        ) {
            let mut ranks = SpilledRanks::on(&Disk::new(1, false, &Cancel::new()));
            let (whole, rest) = numbers.split_at(cut.index(numbers.len()));
            ranks.add_mantissas(0, whole);
            ranks.add_mantissas(-1, &Vec::from_iter(rest.iter().map(|number| number * 10)));
            numbers.sort_unstable();
            for rank in places.iter().map(|place| place.index(numbers.len())) {
                let expected = Decimal::Small(Small { mantissa: numbers[rank], exponent: 0 });
                prop_assert_eq!(ranks.select(rank), Some(expected));
            }
        }
    }
}
