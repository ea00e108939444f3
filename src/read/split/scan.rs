//! The fast way to split a chunk: 64 bytes at a time, for text whose quoting is not broken.
//!
//! The only flaw that it reports is a stray quote. At any other it gives up, and `general` takes
//! the chunk.

use super::masks::{self, acting_escapes, bits, prefix_xor};
use super::{Buffer, Cells, Flaw, Mends, Span, Syntax};

/// Splits `text[..len]`, which ends with a line end and holds no NUL. Returns whether it could.
pub(crate) fn split(
    text: &mut Buffer,
    len: usize,
    syntax: &Syntax,
    max_columns: usize,
    cells: &mut Cells,
    mends: &mut Mends,
) -> bool {
    let Some(delimiter) = syntax.simple_delimiter() else { return false };
    let scan = Scan { text: &text[..len], syntax, delimiter, max_columns };
    let is_regular = scan.on_this_processor(cells, mends);
    if is_regular {
        mends.apply(text, syntax, cells);
    }
    is_regular
}

pub(crate) struct Scan<'a> {
    pub text: &'a [u8],
    pub syntax: &'a Syntax,
    pub delimiter: u8,
    pub max_columns: usize,
}

impl Scan<'_> {
    pub(crate) fn on_this_processor(&self, cells: &mut Cells, mends: &mut Mends) -> bool {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt")
        {
            // SAFETY: the processor has every feature that `with_avx2` is compiled for.
            #[allow(unsafe_code)]
            return unsafe { self.with_avx2(cells, mends) };
        }
        self.portably(cells, mends)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn with_avx2(&self, cells: &mut Cells, mends: &mut Mends) -> bool {
        self.with(cells, mends, |bytes, wanted| masks::avx2(bytes, wanted))
    }

    pub(crate) fn portably(&self, cells: &mut Cells, mends: &mut Mends) -> bool {
        self.with(cells, mends, masks::portable)
    }

    /// The loop is compiled twice, so that most files pay nothing for comments and escapes.
    #[inline(always)]
    fn with(
        &self,
        cells: &mut Cells,
        mends: &mut Mends,
        find: impl Fn(&[u8; 64], u8) -> u64,
    ) -> bool {
        mends.clear();
        if self.syntax.comment.is_some() || self.syntax.escape.is_some() {
            self.run::<true>(cells, mends, find)
        } else {
            self.run::<false>(cells, mends, find)
        }
    }

    #[inline(always)]
    fn run<const HAS_MARKS: bool>(
        &self,
        cells: &mut Cells,
        mends: &mut Mends,
        find: impl Fn(&[u8; 64], u8) -> u64,
    ) -> bool {
        // NUL stands in for a mark that the dialect lacks, since the text holds none.
        let quote_byte = self.syntax.quote.unwrap_or(0);
        let escape_byte = self.syntax.escape.unwrap_or(0);
        let comment_byte = self.syntax.comment.map_or(0, |mark| mark.as_bytes()[0]);
        let (whole, rest) = self.text.as_chunks::<64>();
        // The filler is no mark, since UTF-8 never uses it.
        let mut last = [0xFF; 64];
        last[..rest.len()].copy_from_slice(rest);

        // What the top bit of each mask was in the 64 bytes before.
        let (mut was_inside, mut was_cr, mut was_boundary, mut was_close) =
            (0u64, 0u64, 1u64, 0u64);
        let (mut was_escape, mut was_break, mut was_comment) = (0u64, 1u64, 0u64);
        let (mut base, mut cell_start, mut record_start, mut all_crlf) = (0u32, 0u32, 0u32, 0u64);
        for bytes in whole.iter().chain([&last]) {
            let (mut delimiter, mut quote) = (find(bytes, self.delimiter), find(bytes, quote_byte));
            let (lf, cr) = (find(bytes, b'\n'), find(bytes, b'\r'));
            let crlf = lf & (cr << 1 | was_cr);
            let line_ends = (lf | cr) & !crlf;
            let (mut escapes, mut comment_ends) = (0, 0);
            if HAS_MARKS {
                escapes = acting_escapes(find(bytes, escape_byte), was_escape);
                let escaped = escapes << 1 | was_escape;
                quote &= !escaped;
                let marks = find(bytes, comment_byte) & ((lf | cr) << 1 | was_break);
                let mut comments = if was_comment == 0 { 0 } else { rest_of_line(0, line_ends) };
                for bit in bits(marks) {
                    let quotes_before = (quote & !comments & !(u64::MAX << bit)).count_ones();
                    if u64::from(quotes_before % 2) == was_inside
                        && self.syntax.is_comment(self.text, (base + bit) as usize)
                    {
                        comments |= rest_of_line(bit, line_ends);
                    }
                }
                (was_escape, was_break) = (escapes >> 63, (lf | cr) >> 63);
                (was_comment, comment_ends) = ((comments & !line_ends) >> 63, comments & line_ends);
                delimiter &= !(escaped | comments);
                (quote, escapes) = (quote & !comments, escapes & !comments);
            }
            let (mut inside, mut strays) = (was_inside.wrapping_neg(), 0);
            if quote != 0 {
                inside ^= prefix_xor(quote);
                let may_open = (delimiter | lf | cr | quote) << 1 | was_boundary | was_close;
                if quote & inside & !may_open != 0 {
                    let after_boundary = (delimiter | lf | cr) << 1 | was_boundary;
                    strays = self.strays(base, quote, after_boundary, was_inside, was_close);
                }
                if strays != 0 {
                    // Comments and escapes were found as if every quote opened or closed a cell.
                    if HAS_MARKS {
                        return false;
                    }
                    quote &= !strays;
                    inside = prefix_xor(quote) ^ was_inside.wrapping_neg();
                }
            }
            let ends = (delimiter | line_ends) & !(inside | comment_ends);
            let boundary = (delimiter | lf | cr) & !inside;
            let first = cells.spans.len() as u32;
            let cell_at = |bit: u32| first + (ends & !(u64::MAX << bit)).count_ones();

            let (opens, closes) = (quote & inside, quote & !inside);
            if quote | inside | was_close | escapes | strays != 0 {
                let after_close = closes << 1 | was_close;
                let doubled = if self.syntax.double_quote { opens & after_close } else { 0 };
                let loose_opens = opens & !(boundary << 1 | was_boundary | doubled);
                let loose_closes = after_close & !(boundary | doubled);
                if loose_opens | loose_closes != 0 {
                    if !self.end_cells(base, loose_closes) {
                        return false;
                    }
                    mends.padded.extend(bits(loose_opens | loose_closes).map(cell_at));
                }
                mends.quoted.extend(bits(opens & !doubled).map(cell_at));
                mends.escaped.extend(bits(doubled | escapes).map(cell_at));
                cells.flaws.extend(bits(strays).map(|bit| (cell_at(bit), Flaw::StrayQuote)));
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
                // A comment is a record with no cells.
                record_start = cell_at(bit) + (!comment_ends >> bit & 1) as u32;
                record_start
            }));
            if comment_ends != 0 {
                let after = bits(comment_ends).map(|bit| (cell_at(bit), base + bit + 1));
                mends.after_comments.extend(after);
            }
            (was_inside, was_cr, was_boundary, was_close) =
                (inside >> 63, cr >> 63, boundary >> 63, closes >> 63);
            all_crlf |= crlf;
            base += 64;
        }
        cells.flaws.dedup();
        mends.has_crlf = all_crlf != 0;
        was_inside == 0
    }

    /// The `quotes` that lie within an unquoted cell, as in `5" nail`. The masks tell what is known
    /// without a look at the text.
    #[inline(never)]
    fn strays(
        &self,
        base: u32,
        quotes: u64,
        after_boundary: u64,
        was_inside: u64,
        was_close: u64,
    ) -> u64 {
        let (mut strays, mut is_inside) = (0, was_inside != 0);
        let mut may_open = after_boundary | was_close;
        for bit in bits(quotes) {
            if is_inside {
                (is_inside, may_open) = (false, may_open | 2 << bit);
            } else if may_open >> bit & 1 == 1
                || self.syntax.starts_cell(self.text, (base + bit) as usize)
            {
                is_inside = true;
            } else {
                strays |= 1 << bit;
            }
        }
        strays
    }

    /// Whether only padding lies between each of these bytes and the end of its cell.
    #[inline(never)]
    fn end_cells(&self, base: u32, after_quotes: u64) -> bool {
        let (text, syntax) = (self.text, self.syntax);
        bits(after_quotes).all(|bit| {
            syntax.padded_quotes
                && syntax.is_boundary(text[syntax.after_padding(text, (base + bit) as usize)])
        })
    }
}

/// The bits from `start` up to and with the next line end, or to the top if there is none.
#[inline(always)]
fn rest_of_line(start: u32, line_ends: u64) -> u64 {
    let later = line_ends & u64::MAX << start;
    (later ^ later.wrapping_sub(1)) & u64::MAX << start
}
