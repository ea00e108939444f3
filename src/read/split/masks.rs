//! Masks over 64 bytes of text, with one bit a byte.

/// The bytes that are `wanted`, on any processor: eight at a time, in an ordinary register.
#[inline(always)]
pub(super) fn portable(bytes: &[u8; 64], wanted: u8) -> u64 {
    const EACH: u64 = u64::MAX / 255;
    const LOW_BITS: u64 = EACH * 0x7F;
    bytes.as_chunks::<8>().0.iter().rev().fold(0, |mask, word| {
        let difference = u64::from_le_bytes(*word) ^ (EACH * u64::from(wanted));
        let is_zero = !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
        // The multiplication gathers each byte's top bit in the top byte.
        mask << 8 | (is_zero >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
pub(super) fn avx2(bytes: &[u8; 64], wanted: u8) -> u64 {
    use std::arch::x86_64::{
        _mm256_cmpeq_epi8, _mm256_movemask_epi8, _mm256_set_epi64x, _mm256_set1_epi8,
    };

    // This compiles to two plain loads, and needs no pointer.
    let word = |at: usize| i64::from_le_bytes(bytes.as_chunks::<8>().0[at]);
    let low = _mm256_set_epi64x(word(3), word(2), word(1), word(0));
    let high = _mm256_set_epi64x(word(7), word(6), word(5), word(4));
    let wanted = _mm256_set1_epi8(wanted as i8);
    let find = |half| u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(half, wanted)) as u32);
    find(high) << 32 | find(low)
}

/// The positions of the set bits, lowest first. Its length is known, so `extend` reserves once.
#[inline(always)]
pub(super) fn bits(mut mask: u64) -> impl Iterator<Item = u32> {
    (0..mask.count_ones()).map(move |_| {
        let bit = mask.trailing_zeros();
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// Sets the bits from each odd quote up to the next one: those inside quotes.
#[inline(always)]
pub(super) fn prefix_xor(mask: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].iter().fold(mask, |mask, shift| mask ^ mask << shift)
}

/// The escapes that are not themselves escaped. `first` is 1 if the first byte is escaped.
#[inline(always)]
pub(super) fn acting_escapes(escapes: u64, first: u64) -> u64 {
    bits(escapes).fold(0, |acting, bit| acting | (1 << bit & !(acting << 1 | first)))
}
