//! Levels and the places of dictionary entries, which are stored in runs: one number repeated, or
//! groups of eight that are packed to a few bits each.

use std::io;

use bytes::{Buf, Bytes};

use crate::source::parquet::encodings::{TOO_FEW, little_endian};
use crate::source::parquet::errors::ensure;
use crate::source::parquet::thrift::varint;

/// A group of the widest numbers, and room to load a word at the last of them.
const WINDOW_BYTES: usize = 40;

pub(super) struct Runs {
    data: Bytes,
    /// In bits.
    width: usize,
    /// The number that the current run repeats, unless it is packed.
    repeated: Option<u32>,
    /// How many numbers of that run are left.
    left: u64,
    /// What was unpacked and not yet asked for.
    spare: Vec<u32>,
}

impl Runs {
    pub(super) fn new(data: Bytes, width: u8) -> io::Result<Runs> {
        ensure(width <= 32, "a page's numbers are too wide")?;
        Ok(Runs { data, width: width.into(), repeated: None, left: 0, spare: Vec::new() })
    }

    pub(super) fn take(&mut self, count: usize) -> io::Result<Vec<u32>> {
        let mut numbers = Vec::with_capacity(count + 8);
        numbers.append(&mut self.spare);
        while numbers.len() < count {
            let wanted = count - numbers.len();
            if self.left == 0 {
                self.start_run()?;
            } else if let Some(number) = self.repeated {
                let len = self.left.min(wanted as u64);
                numbers.resize(numbers.len() + len as usize, number);
                self.left -= len;
            } else {
                let len = self.left.min(wanted.next_multiple_of(8) as u64) as usize;
                self.unpack(len, &mut numbers);
            }
        }
        self.spare.extend(numbers.drain(count..));
        Ok(numbers)
    }

    fn start_run(&mut self) -> io::Result<()> {
        ensure(!self.data.is_empty(), TOO_FEW)?;
        let mut rest = &self.data[..];
        let head = varint(&mut rest)?;
        if head & 1 == 1 {
            // Some writers end the last group early.
            let stored = (rest.len() as u64 * 8).checked_div(self.width as u64).unwrap_or(u64::MAX);
            (self.repeated, self.left) = (None, (head >> 1).saturating_mul(8).min(stored));
        } else {
            let len = self.width.div_ceil(8);
            ensure(head > 0 && len <= rest.len(), TOO_FEW)?;
            let number = little_endian(&rest[..len]);
            ensure(number >> self.width == 0, "a page's numbers are too wide")?;
            (self.repeated, self.left, rest) = (Some(number as u32), head >> 1, &rest[len..]);
        }
        self.data.advance(self.data.len() - rest.len());
        Ok(())
    }

    /// `len` is a number of whole groups, or all that the run has left.
    fn unpack(&mut self, len: usize, numbers: &mut Vec<u32>) {
        let start = numbers.len();
        numbers.resize(start + len.next_multiple_of(8), 0);
        let groups = numbers[start..].as_chunks_mut().0;
        // With a constant width, each number is one load, one shift and one mask.
        macro_rules! by_width {
            ($($width:literal)*) => {
                match self.width {
                    $($width => unpack_groups(&self.data, $width, groups),)*
                    width => unpack_groups(&self.data, width, groups),
                }
            };
        }
        by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14);
        numbers.truncate(start + len);
        self.data.advance((len.div_ceil(8) * self.width).min(self.data.len()));
        self.left -= len as u64;
    }
}

#[inline(always)]
fn unpack_groups(packed: &[u8], width: usize, groups: &mut [[u32; 8]]) {
    let mut padded = [0; WINDOW_BYTES];
    for (at, group) in groups.iter_mut().enumerate() {
        let rest = &packed[at * width..];
        let window = match rest.first_chunk::<WINDOW_BYTES>() {
            Some(window) => window,
            None => {
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        for (at, number) in group.iter_mut().enumerate() {
            let word = window[at * width / 8..].first_chunk().map_or(0, |&w| u64::from_le_bytes(w));
            *number = (word >> (at * width % 8) & ((1 << width) - 1)) as u32;
        }
    }
}

#[test]
fn packed_numbers_of_every_width_are_read_in_any_steps_and_no_further() {
    let mut random = fastrand::Rng::with_seed(1);
    for width in 1..=32 {
        let numbers = Vec::from_iter((0..203).map(|_| random.u32(..) >> (32 - width)));
        // One packed run, whose last group ends early.
        let mut data = vec![0; 1 + (numbers.len() * width).div_ceil(8)];
        data[0] = (26 << 1) | 1;
        for bit in 0..numbers.len() * width {
            data[1 + bit / 8] |= ((numbers[bit / width] >> (bit % width) & 1) as u8) << (bit % 8);
        }
        let mut runs = Runs::new(data.into(), width as u8).unwrap();
        for part in numbers.chunks(random.usize(1..70)) {
            assert_eq!(runs.take(part.len()).unwrap(), part, "{width}");
        }
        assert!(runs.take(6).is_err());
    }
}
