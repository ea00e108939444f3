//! Whole numbers that lie close together, as most ids do, in one bit each.

/// A set takes at most this many bits for each number, which is less than a hash table would.
const MOST_BITS_EACH: u64 = 128;

pub(super) struct WholeSet {
    lowest: i64,
    bits: Vec<u64>,
}

impl WholeSet {
    /// `for_each` goes through the numbers, and is called twice. `None` if it fails, there are no
    /// numbers, or they are too far apart.
    pub(super) fn of(
        for_each: impl Fn(&mut dyn FnMut(i64)) -> Option<()>,
        most_bytes: Option<usize>,
    ) -> Option<WholeSet> {
        let (mut lowest, mut highest, mut count) = (i64::MAX, i64::MIN, 0);
        for_each(&mut |number| {
            (lowest, highest, count) = (lowest.min(number), highest.max(number), count + 1)
        })?;
        let span = highest.abs_diff(lowest);
        if span / MOST_BITS_EACH > count || most_bytes.is_some_and(|most| span / 8 > most as u64) {
            return None;
        }
        let mut bits = vec![0; (span / 64) as usize + 1];
        for_each(&mut |number| {
            let offset = number.abs_diff(lowest);
            bits[(offset / 64) as usize] |= 1 << (offset % 64);
        })?;
        Some(WholeSet { lowest, bits })
    }

    #[inline]
    pub(super) fn has(&self, number: i64) -> bool {
        let offset = number.abs_diff(self.lowest);
        let word = usize::try_from(offset / 64).ok().and_then(|at| self.bits.get(at));
        number >= self.lowest && word.is_some_and(|word| word >> (offset % 64) & 1 == 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;
    use crate::value::{Cell, Notation};

    fn set_of(numbers: &[i64]) -> Option<WholeSet> {
        let for_each = |each: &mut dyn FnMut(i64)| {
            numbers.iter().copied().for_each(each);
            Some(())
        };
        WholeSet::of(for_each, None)
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn it_agrees_with_the_keys_of_cells(
            numbers in vec(-130..130_i64, 2..60),
            asked in vec("-?[0-9]{1,3}(\\.[05]0{0,20})?(e-?[012]|e1[0-9])?", 50),
        ) {
            let key = |text: &str| {
                let mut key = Vec::new();
                Cell::untyped(text.as_bytes(), Notation::POINT).write_key(&mut key);
                key
            };
            let set = set_of(&numbers).unwrap();
            let keys = Vec::from_iter(numbers.iter().map(|number| key(&number.to_string())));
            for text in asked {
                let whole = Cell::untyped(text.as_bytes(), Notation::POINT).value.whole_key();
                prop_assert_eq!(whole.is_some_and(|whole| set.has(whole)), keys.contains(&key(&text)));
            }
        }
    }

    #[test]
    fn scattered_numbers_get_no_set() {
        assert!(set_of(&[i64::MIN, i64::MAX]).is_none());
    }
}
