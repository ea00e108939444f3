//! Finds the ends of lines in bytes that have not been decoded.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

/// How many bytes are counted at once. The count must fit a byte.
const STRETCH: usize = 128;

/// How an encoding writes CR and LF. Outside UTF-16, neither is ever part of another character.
#[derive(Clone, Copy, Debug)]
pub(super) struct LineEnds {
    pub cr: &'static [u8],
    pub lf: &'static [u8],
}

impl LineEnds {
    pub(super) fn of(encoding: &'static Encoding) -> LineEnds {
        if encoding == UTF_16LE {
            LineEnds { cr: b"\r\0", lf: b"\n\0" }
        } else if encoding == UTF_16BE {
            LineEnds { cr: b"\0\r", lf: b"\0\n" }
        } else {
            LineEnds { cr: b"\r", lf: b"\n" }
        }
    }

    /// Passes up to `wanted` line ends. Returns the bytes that takes, and how many ends there were.
    pub(super) fn pass(self, text: &[u8], wanted: u64) -> (usize, u64) {
        let (mut at, mut passed) = (0, 0);
        if self.lf.len() > 1 {
            while passed < wanted && at < text.len() {
                let (unit, rest) = text[at..].split_at(2.min(text.len() - at));
                passed +=
                    u64::from(unit == self.lf || (unit == self.cr && !rest.starts_with(self.lf)));
                at += unit.len();
            }
            return (at, passed);
        }
        while wanted - passed > 1
            && let Some(stretch) = text[at..].first_chunk()
            && let ends = count_ends(stretch)
            && passed + ends < wanted
        {
            (at, passed) = (at + STRETCH, passed + ends);
        }
        while passed < wanted {
            let Some(end) = memchr::memchr2(b'\n', b'\r', &text[at..]) else {
                return (text.len(), passed);
            };
            at += end + 1 + usize::from(text[at + end..].starts_with(b"\r\n"));
            passed += 1;
        }
        (at, passed)
    }

    /// How the first line of `text` ends.
    pub(super) fn first(self, text: &[u8]) -> &'static str {
        let line = &text[..self.pass(text, 1).0];
        match line.strip_suffix(self.lf) {
            Some(rest) if rest.ends_with(self.cr) => "\r\n",
            None if line.ends_with(self.cr) => "\r",
            _ => "\n",
        }
    }
}

/// Like [`LineEnds::pass`] for the copy of typed cells, in which a break within quotes ends no line.
pub(super) fn pass_rows(csv: &[u8], wanted: u64, is_in_quotes: &mut bool) -> (usize, u64) {
    let mut passed = 0;
    for at in memchr::memchr2_iter(b'\n', b'"', csv) {
        *is_in_quotes ^= csv[at] == b'"';
        passed += u64::from(csv[at] == b'\n' && !*is_in_quotes);
        if passed == wanted {
            return (at + 1, passed);
        }
    }
    (csv.len(), passed)
}

/// The last byte only shows what follows the stretch. With no branch, this compiles to SIMD.
fn count_ends(stretch: &[u8; STRETCH + 1]) -> u64 {
    let pairs = stretch.iter().zip(&stretch[1..]);
    let ends = pairs.map(|(&byte, &next)| (byte == b'\n') | ((byte == b'\r') & (next != b'\n')));
    ends.map(u8::from).sum::<u8>().into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn stretches_count_as_single_lines_do(text in "[ab\r\n]{0,600}", wanted in 0..300u64) {
            let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let (len, passed) = LineEnds::of(encoding_rs::UTF_8).pass(text.as_bytes(), wanted);
            prop_assert_eq!((2 * len, passed), LineEnds::of(UTF_16LE).pass(&wide, wanted));
        }
    }
}
