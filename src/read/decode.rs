//! Any supported input to UTF-8 text.
//!
//! A byte order mark decides the encoding, then the options, and otherwise it is UTF-8.
//! Bad bytes are never repaired. In UTF-8 they stay as they are, and in other encodings they
//! become [`BAD`], so that splitting finds them in their cells either way.

use std::io::{self, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::encoding::ASCII;
use super::{Buffer, Expectation, Stop, TextEncoding, WrongEncoding, sniff};
use crate::cancel::Cancel;
use crate::error::Error;
use crate::source::Compression;

/// How much of a file its guesses rest on.
pub(super) const SAMPLE_BYTES: usize = 64 << 10;

/// A byte that is never valid in UTF-8.
const BAD: u8 = 0xFF;

pub(super) struct Text<'a> {
    input: Box<dyn Read + Send + 'a>,
    has_input: bool,
    /// For an encoding other than UTF-8 and ASCII, until all is decoded. With the bytes that wait.
    decoding: Option<(Box<Decoder>, Buffer)>,
    /// Why the input ended early. The text before that point is delivered first.
    pub failure: Option<Stop>,
    pub encoding: TextEncoding,
    pub compression: Option<Compression>,
    cancel: &'a Cancel,
}

impl<'a> Text<'a> {
    /// Starts reading into `buffer`, which is empty.
    pub(super) fn open(
        input: impl Read + Send + 'a,
        stated: Option<&'static Encoding>,
        &Expectation { cancel, transcript, .. }: &Expectation<'a>,
        buffer: &mut Buffer,
    ) -> Result<Text<'a>, Stop> {
        let mut text = Text {
            input: Box::new(input),
            has_input: true,
            decoding: None,
            failure: None,
            encoding: TextEncoding::default(),
            compression: None,
            cancel,
        };
        text.read(buffer, SAMPLE_BYTES + 1);
        if text.failure.is_none()
            && let Some(compression) = Compression::of(buffer)
        {
            let rest = text.input.take(if text.has_input { u64::MAX } else { 0 });
            let input = compression.unpack(Cursor::new(buffer.to_vec()).chain(rest));
            text = Text { input, has_input: true, compression: Some(compression), ..text };
            buffer.set_len(0);
            text.read(buffer, SAMPLE_BYTES + 1);
        }
        if let Some(stop) = text.failure.take() {
            return Err(stop);
        }
        if let Some(again) = Compression::of(buffer) {
            return Err(Stop::NotCsv(format!("compressed with {} twice", again.name())));
        }
        if let Some(other) = sniff::signature(buffer) {
            return Err(Stop::NotCsv(other.into()));
        }
        if let Some(transcript) = transcript {
            text.input = transcript.follow(buffer, text.input);
        }
        // The mark of UTF-32LE starts with that of UTF-16LE.
        if buffer.starts_with(b"\xFF\xFE\0\0") || buffer.starts_with(b"\0\0\xFE\xFF") {
            return Err(Stop::Encoding(WrongEncoding::Utf32));
        }
        let (encoding, mark_len) =
            Encoding::for_bom(buffer).unwrap_or((stated.unwrap_or(UTF_8), 0));
        text.encoding = TextEncoding { encoding, is_marked: mark_len > 0 };
        buffer.remove(0..mark_len);
        if encoding == ASCII {
            keep_to_ascii(buffer);
        } else if encoding != UTF_8 {
            let decoder = Box::new(encoding.new_decoder_without_bom_handling());
            let mut raw = Buffer::default();
            raw.extend(buffer);
            buffer.set_len(0);
            text.decoding = Some((decoder, raw));
        }
        Ok(text)
    }

    pub(super) fn has_ended(&self) -> bool {
        !self.has_input && self.decoding.is_none()
    }

    /// Appends text until `buffer` holds at least `len` bytes, or there is no more.
    pub(super) fn fill(&mut self, buffer: &mut Buffer, len: usize) {
        while buffer.len() < len && !self.has_ended() {
            if let Some((decoder, raw)) = self.decoding.take() {
                self.decode(decoder, raw, buffer);
            } else {
                let from = buffer.len();
                self.read(buffer, len);
                if self.encoding.encoding == ASCII {
                    keep_to_ascii(&mut buffer[from..]);
                }
            }
        }
    }

    fn read(&mut self, buffer: &mut Buffer, len: usize) {
        if self.cancel.is_cancelled() {
            self.has_input = self.fail(io::Error::other(Error::Cancelled));
        } else if self.has_input {
            self.has_input =
                buffer.fill(&mut self.input, len).unwrap_or_else(|error| self.fail(error));
        }
    }

    fn fail(&mut self, error: io::Error) -> bool {
        self.failure = Some(error.into());
        false
    }

    fn decode(&mut self, mut decoder: Box<Decoder>, mut raw: Buffer, buffer: &mut Buffer) {
        self.read(&mut raw, SAMPLE_BYTES);
        let mut rest = &raw[..];
        loop {
            let room = buffer.spare(rest.len() * 3 + 16);
            let (result, read, written) =
                decoder.decode_to_utf8_without_replacement(rest, room, !self.has_input);
            buffer.set_len(buffer.len() + written);
            rest = &rest[read..];
            match result {
                DecoderResult::InputEmpty => break,
                DecoderResult::Malformed(..) => buffer.extend(&[BAD]),
                DecoderResult::OutputFull => {}
            }
        }
        if self.has_input {
            raw.set_len(0);
            self.decoding = Some((decoder, raw));
        }
    }
}

fn keep_to_ascii(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = if byte.is_ascii() { *byte } else { BAD };
    }
}
