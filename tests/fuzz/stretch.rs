//! Long inputs from short ones. A fuzzer would never find its way past a block of 64 KiB by itself.

const BLOCK_BYTES: usize = 64 << 10;

/// A text with two `0xFE` bytes is a head, a body and a tail. The body is repeated to fill two
/// blocks, and the tail comes once near the end of each. Any other text stays as it is.
pub fn stretch(text: &[u8]) -> Vec<u8> {
    let parts: Vec<&[u8]> = text.splitn(3, |&byte| byte == 0xFE).collect();
    let [head, body @ [_, _, ..], tail] = parts[..] else { return text.into() };
    let mut long = head.to_vec();
    for end in [BLOCK_BYTES, 2 * BLOCK_BYTES] {
        while long.len() + tail.len() / 2 + body.len() < end {
            long.extend(body);
        }
        long.extend(tail);
    }
    long.extend(body.repeat(3));
    long
}
