//! The fast way to split a chunk: 64 bytes at a time, for text whose quoting is regular.
//!
//! It reports no faults. At the first irregular quote it gives up, and `general` takes the chunk.

use super::block::{Cells, Span};
use super::masks::Masks;
use super::{Buffer, Syntax};

/// The cells whose spans must be mended after the scan.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    quoted: Vec<u32>,
    with_doubled_quotes: Vec<u32>,
    has_crlf: bool,
}

/// Splits `text[..len]`, which ends with a line end and holds no NUL. Returns whether it could.
pub(super) fn split(
    text: &mut Buffer,
    len: usize,
    syntax: &Syntax,
    max_columns: usize,
    cells: &mut Cells,
    scratch: &mut Scratch,
) -> bool {
    let Some(delimiter) = syntax.simple_delimiter() else { return false };
    // With no quote, one that the text cannot hold serves as well.
    let scan =
        Scan { text: &text[..len], delimiter, quote: syntax.quote.unwrap_or(0), max_columns };
    let quote = scan.quote;
    let is_regular = scan.on_this_processor(cells, scratch);
    if is_regular {
        scratch.mend(text, quote, cells);
    }
    is_regular
}

pub(super) struct Scan<'a> {
    pub text: &'a [u8],
    pub delimiter: u8,
    pub quote: u8,
    pub max_columns: usize,
}

impl Scan<'_> {
    pub(super) fn on_this_processor(&self, cells: &mut Cells, scratch: &mut Scratch) -> bool {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt")
        {
            // SAFETY: the processor has every feature that `with_avx2` is compiled for.
            #[allow(unsafe_code)]
            return unsafe { self.with_avx2(cells, scratch) };
        }
        self.portably(cells, scratch)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn with_avx2(&self, cells: &mut Cells, scratch: &mut Scratch) -> bool {
        self.run(cells, scratch, |bytes| Masks::avx2(bytes, self.delimiter, self.quote))
    }

    pub(super) fn portably(&self, cells: &mut Cells, scratch: &mut Scratch) -> bool {
        self.run(cells, scratch, |bytes| Masks::portable(bytes, self.delimiter, self.quote))
    }

    #[inline(always)]
    fn run(
        &self,
        cells: &mut Cells,
        scratch: &mut Scratch,
        masks_of: impl Fn(&[u8; 64]) -> Masks,
    ) -> bool {
        scratch.quoted.clear();
        scratch.with_doubled_quotes.clear();
        let (whole, rest) = self.text.as_chunks::<64>();
        // The filler is neither a quote nor a delimiter, since those are ASCII.
        let mut last = [0xFF; 64];
        last[..rest.len()].copy_from_slice(rest);

        // What the top bit of each mask was in the 64 bytes before.
        let (mut was_inside, mut was_cr, mut was_boundary, mut was_close) =
            (0u64, 0u64, 1u64, 0u64);
        let (mut base, mut cell_start, mut record_start, mut all_crlf) = (0u32, 0u32, 0u32, 0u64);
        for bytes in whole.iter().chain([&last]) {
            let Masks { delimiter, quote, lf, cr } = masks_of(bytes);
            let crlf = lf & (cr << 1 | was_cr);
            let line_ends = (lf | cr) & !crlf;
            let inside = if quote == 0 { 0 } else { prefix_xor(quote) } ^ was_inside.wrapping_neg();
            let ends = (delimiter | line_ends) & !inside;
            let boundary = (delimiter | lf | cr) & !inside;
            let first = cells.spans.len() as u32;
            let cell_at = |bit: u32| first + (ends & !(u64::MAX << bit)).count_ones();

            let (opens, closes) = (quote & inside, quote & !inside);
            let after_close = closes << 1 | was_close;
            if quote | inside | was_close != 0 {
                let after_boundary = boundary << 1 | was_boundary;
                if opens & !(after_boundary | after_close) | after_close & !(boundary | quote) != 0
                {
                    return false;
                }
                scratch.quoted.extend(bits(opens & after_boundary).map(cell_at));
                scratch.with_doubled_quotes.extend(bits(opens & after_close).map(cell_at));
                cells.breaks.extend(bits(line_ends & inside).map(cell_at));
            }
            cells.spans.extend(bits(ends).map(|bit| {
                let end = base + bit;
                Span { start: std::mem::replace(&mut cell_start, end + 1), end }
            }));
            if cells.spans.len() - record_start as usize > self.max_columns {
                return false;
            }
            cells.starts.extend(bits(line_ends & !inside).map(|bit| {
                record_start = cell_at(bit) + 1;
                record_start
            }));
            (was_inside, was_cr, was_boundary, was_close) =
                (inside >> 63, cr >> 63, boundary >> 63, closes >> 63);
            all_crlf |= crlf;
            base += 64;
        }
        scratch.has_crlf = all_crlf != 0;
        was_inside == 0
    }
}

impl Scratch {
    fn mend(&mut self, text: &mut Buffer, quote: u8, cells: &mut Cells) {
        if self.has_crlf {
            for &first in &cells.starts[..cells.starts.len() - 1] {
                let start = &mut cells.spans[first as usize].start;
                *start += u32::from(text[..=*start as usize].ends_with(b"\r\n"));
            }
        }
        for &cell in &self.quoted {
            let span = &mut cells.spans[cell as usize];
            *span = Span { start: span.start + 1, end: span.end - 1 };
        }
        self.with_doubled_quotes.dedup();
        for &cell in &self.with_doubled_quotes {
            let span = &mut cells.spans[cell as usize];
            // The closing quote is copied along, and stays just past the cell.
            let start = text.len();
            let copy = text.extend_from_within(span.start as usize..span.end as usize + 1);
            let (mut from, mut to) = (0, 0);
            while from < copy.len() {
                copy[to] = copy[from];
                (from, to) = (from + 1 + usize::from(copy[from] == quote), to + 1);
            }
            *span = Span { start: start as u32, end: (start + to - 1) as u32 };
        }
    }
}

/// The positions of the set bits, lowest first. Its length is known, so `extend` reserves once.
#[inline(always)]
fn bits(mut mask: u64) -> impl Iterator<Item = u32> {
    (0..mask.count_ones()).map(move |_| {
        let bit = mask.trailing_zeros();
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// Sets the bits from each odd quote up to the next one: those inside quotes.
#[inline(always)]
fn prefix_xor(mask: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].iter().fold(mask, |mask, shift| mask ^ mask << shift)
}
