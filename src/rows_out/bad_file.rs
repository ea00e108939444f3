//! The file of bad rows. It is drafted in UTF-8, as a table's encoding may be known only at its end.

use std::io::{self, BufRead, BufReader, BufWriter, Write};

use encoding_rs::{EncoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use tempfile::NamedTempFile;

use super::target::Target;
use crate::result::WrittenFile;

const BUFFER_BYTES: usize = 32 << 10;

#[derive(Debug)]
pub(super) struct BadFile {
    target: Target,
    /// What comes before the first row.
    top: Vec<u8>,
    draft: Option<BufWriter<NamedTempFile>>,
    rows: u64,
}

impl BadFile {
    pub(super) fn new(target: Target, top: Vec<u8>) -> BadFile {
        BadFile { target, top, draft: None, rows: 0 }
    }

    pub(super) fn add(&mut self, text: &[u8], rows: usize) -> io::Result<()> {
        let draft = match &mut self.draft {
            Some(draft) => draft,
            None if rows == 0 => return Ok(()),
            none => {
                let draft =
                    none.insert(BufWriter::with_capacity(BUFFER_BYTES, self.target.draft()?));
                draft.write_all(&self.top)?;
                draft
            }
        };
        self.rows += rows as u64;
        draft.write_all(text)
    }

    /// `None` if there was no bad row.
    pub(super) fn finish(self, encoding: &'static Encoding) -> io::Result<Option<WrittenFile>> {
        let Some(draft) = self.draft else { return Ok(None) };
        let mut draft = draft.into_inner()?;
        if encoding == UTF_16LE || encoding == UTF_16BE || encoding.output_encoding() != UTF_8 {
            let text = BufReader::with_capacity(4 * BUFFER_BYTES, draft.reopen()?);
            let mut encoded = self.target.draft()?;
            transcode(text, encoding, &mut encoded)?;
            draft = encoded;
        }
        self.target.deliver(draft, self.rows).map(Some)
    }
}

fn transcode(
    mut from: impl BufRead,
    encoding: &'static Encoding,
    to: &mut impl Write,
) -> io::Result<()> {
    let (mut decoder, mut text) = (UTF_8.new_decoder_without_bom_handling(), String::new());
    // The text ends with a line end, so the decoder is left with nothing.
    while let bytes @ [_, ..] = from.fill_buf()? {
        text.clear();
        text.reserve(bytes.len() + 16);
        let (_, read, _) = decoder.decode_to_string(bytes, &mut text, false);
        from.consume(read);
        let wide = |unit: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(unit));
        if encoding == UTF_16LE {
            to.write_all(&wide(u16::to_le_bytes))?;
        } else if encoding == UTF_16BE {
            to.write_all(&wide(u16::to_be_bytes))?;
        } else {
            to.write_all(&in_legacy_encoding(&text, encoding))?;
        }
    }
    Ok(())
}

/// A character that the encoding lacks becomes `?`.
fn in_legacy_encoding(mut text: &str, encoding: &'static Encoding) -> Vec<u8> {
    let (mut encoder, mut out) = (encoding.new_encoder(), Vec::new());
    loop {
        out.reserve(text.len() + 16);
        let (result, read) =
            encoder.encode_from_utf8_to_vec_without_replacement(text, &mut out, true);
        text = &text[read..];
        match result {
            EncoderResult::InputEmpty => return out,
            EncoderResult::Unmappable(_) => out.push(b'?'),
            EncoderResult::OutputFull => {}
        }
    }
}
