//! Counts numbers in narrow bins, which double in width when a number falls outside them.

/// Numbers are shrunk by this, so that the bins of the widest range still fit in a float.
const SHRINK: f64 = 1.0 / 16.0;

pub(super) struct Bins {
    /// An even number of them.
    counts: Vec<u64>,
    start: f64,
    /// The inverse of a bin's width.
    scale: f64,
}

impl Bins {
    /// `low` and `high` are the range that is known so far.
    pub(super) fn new(room: usize, low: f64, high: f64) -> Bins {
        let len = room.next_multiple_of(2);
        let (low, high) = (low.max(f64::MIN) * SHRINK, high.min(f64::MAX) * SHRINK);
        let span = if high > low { high - low } else { f64::EPSILON * low.abs().max(1.0) };
        let scale = (len as f64 / span).clamp(f64::MIN_POSITIVE, f64::MAX);
        Bins { counts: vec![0; len], start: low.min(high), scale }
    }

    #[inline]
    pub(super) fn add(&mut self, number: f64, times: u64) {
        while number.is_finite() && self.start.is_finite() {
            let place = (number * SHRINK - self.start) * self.scale;
            match self.counts.get_mut(place as usize) {
                Some(count) if place >= 0.0 => return *count += times,
                _ => self.widen(place < 0.0),
            }
        }
    }

    #[cold]
    fn widen(&mut self, is_downward: bool) {
        let len = self.counts.len();
        self.counts = self.counts.chunks(2).map(|pair| pair[0] + pair[1]).collect();
        self.counts.resize(len, 0);
        if is_downward {
            self.counts.rotate_right(len / 2);
            self.start -= len as f64 / self.scale;
        }
        self.scale /= 2.0;
    }

    /// About how many numbers are below `edge`, given that all lie from `low` to `high`.
    pub(super) fn count_below(&self, edge: f64, (low, high): (f64, f64)) -> u64 {
        let place = |number: f64| (number * SHRINK - self.start) * self.scale;
        let (edge, low, high) = (place(edge), place(low), place(high));
        let below = self.counts.iter().enumerate().map(|(at, &count)| {
            let (from, to) = (low.max(at as f64), high.min(at as f64 + 1.0));
            if edge <= from {
                0
            } else if edge >= to {
                count
            } else {
                (count as f64 * (edge - from) / (to - from)).round() as u64
            }
        });
        below.sum()
    }

    pub(super) fn width(&self) -> f64 {
        1.0 / self.scale / SHRINK
    }

    pub(super) fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&self.counts[..])
    }
}
