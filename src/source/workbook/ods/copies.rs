//! Keeps the sheets that lie far into `content.xml`.
//!
//! A zipped part can only be unpacked from its start. To do that for each of many sheets would take
//! quadratic time, so one pass packs each such sheet on its own.

use std::collections::HashMap;
use std::io::{self, Read};
use std::ops::Range;

use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;

use crate::source::limits::ContainerLimits;
use crate::source::workbook::bounds;

/// To unpack this many bytes takes about as long as to parse one.
const UNPACKED_PER_PARSED: u64 = 8;

/// Whether it takes longer to get to the sheet at `bytes` than to read it.
pub(super) fn is_far(bytes: &Range<u64>) -> bool {
    bytes.start / UNPACKED_PER_PARSED > bytes.end - bytes.start
}

/// By the places of their sheets.
pub(super) struct SheetCopies(HashMap<usize, Vec<u8>>);

impl SheetCopies {
    /// Copies the sheets that are far, as long as there is memory for them.
    pub(super) fn read<'a>(
        part: &mut dyn Read,
        sheets: impl Iterator<Item = &'a Range<u64>>,
        limits: &ContainerLimits,
    ) -> io::Result<SheetCopies> {
        let mut copies = HashMap::new();
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        let (mut offset, mut kept) = (0, 0);
        for (sheet, bytes) in sheets.enumerate().filter(|(_, bytes)| is_far(bytes)) {
            io::copy(&mut part.take(bytes.start - offset), &mut io::sink())?;
            io::copy(&mut part.take(bytes.end - bytes.start), &mut encoder)?;
            let mut copy = encoder.reset(Vec::new())?;
            copy.shrink_to_fit();
            (offset, kept) = (bytes.end, kept + copy.len());
            if kept > bounds::max_loaded(limits) {
                break;
            }
            copies.insert(sheet, copy);
        }
        Ok(SheetCopies(copies))
    }

    pub(super) fn open(&self, sheet: usize) -> Option<impl Read> {
        self.0.get(&sheet).map(|copy| DeflateDecoder::new(&copy[..]))
    }
}
