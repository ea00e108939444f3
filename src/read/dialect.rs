//! How a file was read, as its result says it.

use std::borrow::Cow;

use encoding_rs::{Encoding, REPLACEMENT, UTF_8};

use super::Layout;
use crate::result::Dialect;
use crate::source::Compression;

/// Stands for ASCII, which encoding_rs takes to be Windows-1252. No label that we accept leads to
/// this encoding, and its decoder is never run.
pub(super) static ASCII: &Encoding = REPLACEMENT;

/// The encoding that a file is read in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextEncoding {
    pub encoding: &'static Encoding,
    /// Whether it comes from a byte order mark.
    pub is_marked: bool,
}

impl Default for TextEncoding {
    fn default() -> TextEncoding {
        TextEncoding { encoding: UTF_8, is_marked: false }
    }
}

impl TextEncoding {
    pub(crate) fn name(self) -> Cow<'static, str> {
        if self.encoding == UTF_8 {
            "utf-8".into()
        } else if self.encoding == ASCII {
            "ascii".into()
        } else {
            self.encoding.name().to_lowercase().into()
        }
    }
}

pub(super) fn describe(
    layout: &Layout,
    encoding: TextEncoding,
    compression: Option<Compression>,
) -> Dialect {
    let header_line = layout
        .header
        .as_ref()
        .map(|header| header.position.line)
        .filter(|&line| line > 0)
        .unwrap_or(u64::MAX);
    Dialect {
        delimiter: match layout.syntax.delimiter.as_bytes() {
            b"," => ",".into(),
            b"\t" => "\t".into(),
            other => String::from_utf8_lossy(other).into_owned().into(),
        },
        encoding: encoding.name(),
        header: layout.header.is_some(),
        row_labels: layout.has_labels,
        skipped_lines: header_line.min(layout.origin.line) - 1,
        header_rows: Some(layout.header_rows).filter(|&rows| rows > 1),
        skipped_after_header: layout.skipped_after_header,
        skipped_footer: 0,
        compression: compression.map(|kind| kind.name().into()),
        decimal: (layout.notation.point == b',').then_some(','),
        dropped_columns: layout.padding as u64,
        guessed: layout.guessed.iter().copied().map(Into::into).collect(),
    }
}
