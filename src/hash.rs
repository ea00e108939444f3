//! A hash that is the same on every machine and in every release: shards and fingerprints rest on it.

/// 64-bit FNV-1a, with its high half folded into the low one, which alone mixes poorly.
pub(crate) fn stable(bytes: &[u8]) -> u64 {
    let hash = bytes.iter().fold(0xCBF2_9CE4_8422_2325_u64, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
    });
    hash ^ hash >> 32
}

#[test]
fn it_never_changes() {
    // FNV-1a of "a" is published as AF63DC4C8601EC8C.
    assert_eq!(stable(b"a"), 0xAF63_DC4C_8601_EC8C ^ 0xAF63_DC4C);
}
