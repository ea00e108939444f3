//! JSON lines to chunks of whole lines. The file is read twice, since its last line may bring a column.

use std::sync::Arc;

use serde::de::IgnoredAny;

use crate::read::decode::{SAMPLE_BYTES, Text};
use crate::read::lines::first_line;
use crate::read::split::json::{self, Columns, Gaps, Keys};
use crate::read::{Block, Buffer, Expectation, Layout, Limits, Stop, sniff};
use crate::source::{Rereadable, changed};
use crate::words::describe_size;

/// Absent keys take no room in a file, and are cells all the same. Beyond this many cells,
const FREE_CELLS: u64 = 100_000_000;
/// a table may have this many for each byte of its text.
const CELLS_A_BYTE: u64 = 100;

/// The first pass shares chunks of this size among threads, and gives each at least a quarter.
const SHARED_BYTES: usize = 1 << 20;

pub(super) struct JsonReader<'a> {
    chunks: Chunks<'a>,
    columns: Arc<Columns>,
}

impl<'a> JsonReader<'a> {
    /// `ahead` is scratch space.
    pub(super) fn open(
        file: &Rereadable,
        expected: &Expectation<'a>,
        ahead: &'a mut Buffer,
    ) -> Result<JsonReader<'a>, Stop> {
        let unseen = Expectation { transcript: None, ..*expected };
        let columns =
            Chunks::open(file, &unseen, ahead).and_then(|chunks| find_columns(chunks, expected));
        let columns = columns.map_err(|stop| match stop {
            Stop::NotCsv(what) => Stop::NotJsonLines(what),
            other => other,
        })?;
        Ok(JsonReader { chunks: Chunks::open(file, expected, ahead)?, columns: columns.into() })
    }

    pub(super) fn layout(&self) -> Layout {
        let named = Layout::named(&self.columns.names);
        Layout { is_json_lines: true, header: named.header.filter(|_| named.width > 0), ..named }
    }

    pub(super) fn text(&self) -> &Text<'a> {
        &self.chunks.text
    }

    pub(super) fn has_more(&self) -> bool {
        self.chunks.has_more()
    }

    /// Loads `block` with about `bytes` of the next lines, or with the reason why there are none.
    pub(super) fn next(&mut self, block: &mut Block, bytes: usize) {
        // Short lines may have many absent keys, so the cells are bounded too.
        let lines = bytes / self.columns.names.len().max(1);
        match self.chunks.next(bytes, lines.max(1)) {
            Ok(chunk) => block.load_json(chunk, &self.columns),
            Err(stop) => {
                block.load_json(b"", &self.columns);
                block.stop = Some(if let Stop::Io(_) = stop { stop } else { changed().into() });
            }
        }
        (block.encoding, block.notes) = (self.chunks.text.encoding, None);
        block.is_last = !self.has_more();
    }
}

fn find_columns(mut chunks: Chunks, expected: &Expectation) -> Result<Columns, Stop> {
    chunks.text.fill(chunks.ahead, SAMPLE_BYTES);
    if let Some(what) = other_document(chunks.ahead, chunks.text.has_ended()) {
        return Err(Stop::NotJsonLines(what.into()));
    }
    let (mut keys, limits) = (Keys::new(expected.options.keeps_empty_objects), chunks.limits);
    let (mut gaps, mut lines, mut bytes) = (Gaps::default(), 0, 0);
    while chunks.has_more() {
        let size = if bytes < SHARED_BYTES as u64 { SAMPLE_BYTES } else { SHARED_BYTES };
        let chunk = chunks.next(size, usize::MAX).map_err(|stop| match stop {
            Stop::RowTooLong => too_long(lines + 1, &limits),
            other => other,
        })?;
        bytes += chunk.len() as u64;
        let parts = chunk.len().div_ceil(SHARED_BYTES / 4).min(expected.threads);
        for (skipped, mut rest) in json::skim(chunk, parts, &keys, &gaps, &limits) {
            lines += skipped;
            while !rest.is_empty() {
                lines += 1;
                let next = keys.add_line(chunk, rest.start, &mut gaps, &limits)?;
                rest.start = next.ok_or_else(|| too_long(lines, &limits))?;
            }
        }
    }
    let columns = keys.into_columns();
    let width = columns.names.len() as u64;
    if lines.saturating_mul(width) > FREE_CELLS.max(bytes.saturating_mul(CELLS_A_BYTE)) {
        return Err(Stop::TooLarge(format!(
            "its {lines} lines have {width} different keys, and hardly any in common; if the keys are data, such as ids, write them as values"
        )));
    }
    Ok(columns)
}

fn too_long(line: u64, limits: &Limits) -> Stop {
    let limit = describe_size(limits.row_bytes);
    Stop::TooLarge(format!("line {line} is longer than {limit}; raise --max-row-bytes"))
}

/// What a file that starts with `sample` is, if it would be a fault on every line.
fn other_document(sample: &[u8], is_whole: bool) -> Option<&'static str> {
    let text = sample.trim_ascii();
    let is_array = match text.first()? {
        b'[' => true,
        b'{' => false,
        _ => return sniff::document(text, is_whole),
    };
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    let first = match values.next()? {
        Ok(_) => &text[..values.byte_offset()],
        Err(error) if error.is_eof() && !is_whole => text,
        Err(_) => return None,
    };
    let has_breaks = first_line(first).1 < first.len();
    if is_array {
        (has_breaks || first.len() == text.len())
            .then_some("one JSON array; `jq -c '.[]'` puts each of its items on a line")
    } else {
        has_breaks.then_some("JSON whose objects take several lines; `jq -c .` puts each on one")
    }
}

/// One pass over the file.
struct Chunks<'a> {
    text: Text<'a>,
    /// Text that has been read. The first `taken` bytes have been handed out.
    ahead: &'a mut Buffer,
    taken: usize,
    limits: Limits,
}

impl<'a> Chunks<'a> {
    fn open(
        file: &Rereadable,
        expected: &Expectation<'a>,
        ahead: &'a mut Buffer,
    ) -> Result<Chunks<'a>, Stop> {
        ahead.set_len(0);
        let text = Text::open(file.clone(), None, expected, ahead)?;
        Ok(Chunks { text, ahead, taken: 0, limits: expected.limits })
    }

    fn has_more(&self) -> bool {
        !self.text.has_ended() || self.taken < self.ahead.len() || self.text.failure.is_some()
    }

    /// About `bytes` in at most `lines` whole lines.
    fn next(&mut self, mut bytes: usize, lines: usize) -> Result<&[u8], Stop> {
        loop {
            if self.ahead.len() - self.taken <= bytes && !self.text.has_ended() {
                self.ahead.remove(0..std::mem::take(&mut self.taken));
                self.text.fill(self.ahead, bytes + 1);
            }
            if let Some(stop) = self.text.failure.take() {
                return Err(stop);
            }
            let rest = &self.ahead[self.taken..];
            let is_all = rest.len() <= bytes;
            let Some(whole) = is_all.then_some(rest.len()).or_else(|| whole_lines(rest, bytes))
            else {
                // A byte order mark is not counted.
                if bytes > self.limits.row_bytes + 3 {
                    return Err(Stop::RowTooLong);
                }
                bytes += bytes.clamp(1, 16 << 20);
                continue;
            };
            let (start, len) = (self.taken, first_lines(&rest[..whole], lines));
            self.taken += len;
            return Ok(&self.ahead[start..self.taken]);
        }
    }
}

/// The length of the lines that end within `bytes`. `text` is longer, so a CRLF is never parted.
fn whole_lines(text: &[u8], bytes: usize) -> Option<usize> {
    let end = memchr::memrchr2(b'\n', b'\r', &text[..bytes])?;
    Some(end + first_line(&text[end..]).1)
}

/// The length of the first `count` lines.
fn first_lines(text: &[u8], count: usize) -> usize {
    // Counting one byte is far quicker than visiting each of two.
    let ends = |end| memchr::memchr_iter(end, text).count();
    if count >= text.len() || count > ends(b'\n') + ends(b'\r') {
        return text.len();
    }
    let mut ends = memchr::memchr2_iter(b'\n', b'\r', text);
    ends.nth(count - 1).map_or(text.len(), |end| end + first_line(&text[end..]).1)
}
