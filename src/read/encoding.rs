//! The encoding that a file is read in.

use std::borrow::Cow;

use encoding_rs::{Encoding, REPLACEMENT, UTF_8};

/// Stands for ASCII, which encoding_rs takes to be Windows-1252. No label that we accept leads to
/// this encoding, and its decoder is never run.
pub(super) static ASCII: &Encoding = REPLACEMENT;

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
