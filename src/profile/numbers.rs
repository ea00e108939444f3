//! The numbers of a column: the extremes exactly, and the rest by a sample.

/// Enough to see past a few placeholders, such as -9999 and -999.
const EXTREMES: usize = 4;

#[derive(Clone)]
pub(crate) struct NumberProfile {
    pub count: u64,
    pub integers: u64,
    lowest: Extremes,
    /// Negated.
    highest: Extremes,
    /// Each number with a pseudo-random rank. All numbers of rank `level` and above are kept, so
    /// the sample is the same in whatever order profiles are merged.
    sample: Vec<(f64, u8)>,
    level: u8,
    room: usize,
}

impl NumberProfile {
    pub(super) fn new(room: usize) -> NumberProfile {
        NumberProfile {
            count: 0,
            integers: 0,
            lowest: Extremes::default(),
            highest: Extremes::default(),
            sample: Vec::new(),
            level: 0,
            room,
        }
    }

    /// Takes numbers, each with the count of its cells. Those cells must be [offered](Self::offer) too.
    #[inline]
    pub(super) fn add_values(
        &mut self,
        values: impl DoubleEndedIterator<Item = (f64, u64)> + Clone,
    ) {
        for (number, times) in values.clone() {
            let is_integer = number == number as i64 as f64 || number.abs() > 1e18;
            self.count += times;
            self.integers += times * u64::from(is_integer);
            self.lowest.add(number, times);
        }
        // Many columns rise. From the end, few of their numbers are the highest so far.
        values.rev().for_each(|(number, times)| self.highest.add(-number, times));
    }

    /// Gives a cell its chance to be in the sample.
    #[inline]
    pub(super) fn offer(&mut self, number: f64, row: u64) {
        // The number is part of the hash, so that many short files do not all offer the same rows.
        let rank = mix(row ^ number.to_bits().rotate_left(17)).leading_zeros() as u8;
        if rank >= self.level {
            self.sample.push((number, rank));
            self.thin_out();
        }
    }

    fn thin_out(&mut self) {
        while self.sample.len() > self.room {
            self.level += 1;
            self.sample.retain(|&(_, rank)| rank >= self.level);
        }
    }

    pub(super) fn merge(&mut self, other: &NumberProfile) {
        self.count += other.count;
        self.integers += other.integers;
        other.lowest.0.iter().for_each(|&(number, times)| self.lowest.add(number, times));
        other.highest.0.iter().for_each(|&(number, times)| self.highest.add(number, times));
        self.level = self.level.max(other.level);
        self.sample.extend(&other.sample);
        self.sample.retain(|&(_, rank)| rank >= self.level);
        self.thin_out();
    }

    /// For a number that has been added: whether it is among the lowest or the highest few.
    #[inline]
    pub(crate) fn is_extreme(&self, number: f64) -> bool {
        !(self.lowest.is_past(number) && self.highest.is_past(-number))
    }

    /// The lowest few numbers, from the lowest up, each with its count.
    pub(crate) fn lowest(&self) -> impl Iterator<Item = (f64, u64)> {
        self.lowest.0.iter().copied()
    }

    /// The highest few numbers, from the highest down, each with its count.
    pub(crate) fn highest(&self) -> impl Iterator<Item = (f64, u64)> {
        self.highest.0.iter().map(|&(number, times)| (-number, times))
    }

    pub(super) fn range(&self) -> Option<(f64, f64)> {
        Some((self.lowest().next()?.0, self.highest().next()?.0))
    }

    /// Whether the sample holds every number.
    pub(super) fn is_whole(&self) -> bool {
        self.level == 0
    }

    /// `None` if the sample has no number but those that are `left_out`.
    pub(crate) fn quantiles(&self, left_out: &[f64]) -> Option<Quantiles> {
        let numbers = self.sample.iter().map(|&(number, _)| number);
        let mut sorted: Vec<f64> = numbers.filter(|number| !left_out.contains(number)).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        (!sorted.is_empty()).then_some(Quantiles { sorted })
    }

    pub(super) fn memory(&self) -> usize {
        (self.sample.capacity() + 2 * EXTREMES) * size_of::<(f64, u8)>()
    }
}

/// All numbers of a short column, or a fair sample of a long one.
pub(crate) struct Quantiles {
    /// Never empty.
    pub sorted: Vec<f64>,
}

impl Quantiles {
    /// The number below which `share` of them lie.
    pub(crate) fn at(&self, share: f64) -> f64 {
        let place = share.clamp(0.0, 1.0) * (self.sorted.len() - 1) as f64;
        let (below, above) = (self.sorted[place as usize], self.sorted[place.ceil() as usize]);
        if below == above { below } else { below * (1.0 - place.fract()) + above * place.fract() }
    }
}

/// The lowest different numbers, sorted, with their counts.
#[derive(Clone, Default)]
struct Extremes(Vec<(f64, u64)>);

impl Extremes {
    #[inline]
    fn is_past(&self, number: f64) -> bool {
        self.0.get(EXTREMES - 1).is_some_and(|&(last, _)| number > last)
    }

    #[inline]
    fn add(&mut self, number: f64, times: u64) {
        if self.is_past(number) {
            return;
        }
        if let Some((_, count)) = self.0.iter_mut().find(|(kept, _)| *kept == number) {
            return *count += times;
        }
        let mut carried = (number, times);
        for kept in self.0.iter_mut().filter(|(kept, _)| *kept > number) {
            std::mem::swap(kept, &mut carried);
        }
        if self.0.len() < EXTREMES {
            self.0.push(carried);
        }
    }
}

/// The last step of SplitMix64.
pub(super) fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB)
}
