//! Which of 64 bytes are delimiters, quotes and line ends, as one bit a byte.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Masks {
    pub delimiter: u64,
    pub quote: u64,
    pub lf: u64,
    pub cr: u64,
}

impl Masks {
    #[inline(always)]
    fn by(delimiter: u8, quote: u8, find: impl Fn(u8) -> u64) -> Masks {
        Masks { delimiter: find(delimiter), quote: find(quote), lf: find(b'\n'), cr: find(b'\r') }
    }

    /// For any processor: eight bytes at a time, in an ordinary register.
    #[inline(always)]
    pub(super) fn portable(bytes: &[u8; 64], delimiter: u8, quote: u8) -> Masks {
        const EACH: u64 = u64::MAX / 255;
        const LOW_BITS: u64 = EACH * 0x7F;
        Masks::by(delimiter, quote, |wanted| {
            bytes.as_chunks::<8>().0.iter().rev().fold(0, |mask, word| {
                let difference = u64::from_le_bytes(*word) ^ (EACH * u64::from(wanted));
                let is_zero = !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
                // The multiplication gathers each byte's top bit in the top byte.
                mask << 8 | (is_zero >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
            })
        })
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    #[inline]
    pub(super) fn avx2(bytes: &[u8; 64], delimiter: u8, quote: u8) -> Masks {
        use std::arch::x86_64::{
            _mm256_cmpeq_epi8, _mm256_movemask_epi8, _mm256_set_epi64x, _mm256_set1_epi8,
        };

        // This compiles to two plain loads, and needs no pointer.
        let word = |at: usize| i64::from_le_bytes(bytes.as_chunks::<8>().0[at]);
        let low = _mm256_set_epi64x(word(3), word(2), word(1), word(0));
        let high = _mm256_set_epi64x(word(7), word(6), word(5), word(4));
        Masks::by(delimiter, quote, |wanted| {
            let wanted = _mm256_set1_epi8(wanted as i8);
            let find =
                |half| u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(half, wanted)) as u32);
            find(high) << 32 | find(low)
        })
    }
}
