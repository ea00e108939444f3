//! Any supported input to UTF-8 text.
//!
//! Bad bytes are never repaired. In UTF-8 they stay as they are, and in other encodings they
//! become [`BAD`], so that splitting finds them in their cells either way.

use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::dialect::{ASCII, name_of};
use super::{Buffer, Expectation, Input, ReadOptions, Stop, sniff};
use crate::cancel::Cancel;
use crate::error::Error;
use crate::source::Compression;

/// How much of a file its guesses rest on.
pub(super) const SAMPLE_BYTES: usize = 64 << 10;

/// A byte that is never valid in UTF-8.
const BAD: u8 = 0xFF;

enum State {
    /// All ASCII so far. The last bytes are kept, because the start of a word helps to guess its
    /// encoding.
    Undecided([u8; 8]),
    Utf8,
    Ascii,
    Decoding(Box<Decoder>, Buffer),
}

pub(super) struct Text<'a> {
    input: Box<dyn Read + Send + 'a>,
    has_input: bool,
    state: State,
    /// Why the input ended early. The text before that point is delivered first.
    pub failure: Option<Stop>,
    pub encoding: &'static Encoding,
    pub is_guessed: bool,
    pub compression: Option<Compression>,
    cancel: &'a Cancel,
}

impl<'a> Text<'a> {
    /// Starts reading into `buffer`, which is empty.
    pub(super) fn open(
        input: Input<'a>,
        &Expectation { options, cancel, transcript, .. }: &Expectation<'a>,
        buffer: &mut Buffer,
    ) -> Result<Text<'a>, Stop> {
        let state = State::Undecided([b' '; 8]);
        let mut text = Text {
            input: Box::new(input),
            has_input: true,
            state,
            failure: None,
            encoding: UTF_8,
            is_guessed: false,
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
        match choose_encoding(buffer, options)? {
            Some(encoding) if encoding == UTF_8 => text.state = State::Utf8,
            Some(encoding) if encoding == ASCII => {
                (text.state, text.encoding) = (State::Ascii, ASCII);
                keep_to_ascii(buffer);
            }
            Some(encoding) => text.start_decoding(encoding, buffer, 0),
            None => text.settle(buffer, 0),
        }
        Ok(text)
    }

    pub(super) fn has_ended(&self) -> bool {
        !self.has_input && !matches!(self.state, State::Decoding(..))
    }

    /// Appends text until `buffer` holds at least `len` bytes, or there is no more.
    pub(super) fn fill(&mut self, buffer: &mut Buffer, len: usize) {
        while buffer.len() < len && !self.has_ended() {
            match std::mem::replace(&mut self.state, State::Utf8) {
                State::Decoding(decoder, raw) => self.decode(decoder, raw, buffer),
                state => {
                    self.state = state;
                    let from = buffer.len();
                    self.read(buffer, len);
                    if matches!(self.state, State::Ascii) {
                        keep_to_ascii(&mut buffer[from..]);
                    }
                    self.settle(buffer, from);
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

    /// Lets the first byte above ASCII in `buffer[from..]` decide between UTF-8 and a legacy encoding.
    fn settle(&mut self, buffer: &mut Buffer, from: usize) {
        let State::Undecided(before) = &mut self.state else { return };
        // Folding whole stretches together is several times faster than a search that can stop at any byte.
        let is_ascii =
            |stretch: &&[u8; 512]| stretch.iter().fold(0, |all, byte| all | byte).is_ascii();
        let at = from + 512 * buffer[from..].as_chunks().0.iter().take_while(is_ascii).count();
        let at = at + Encoding::ascii_valid_up_to(&buffer[at..]);
        let kept = before.len().min(at - from);
        before.rotate_left(kept);
        before[8 - kept..].copy_from_slice(&buffer[at - kept..at]);
        if at == buffer.len() {
            return;
        }
        let before = *before;
        self.state = State::Utf8;
        self.read(buffer, at + 4);
        if buffer[at..buffer.len().min(at + 4)]
            .utf8_chunks()
            .next()
            .is_some_and(|chunk| !chunk.valid().is_empty())
        {
            return;
        }
        self.read(buffer, at + SAMPLE_BYTES);
        let evidence = &buffer[at..buffer.len().min(at + SAMPLE_BYTES)];
        if sniff::is_binary(evidence) {
            (self.failure, self.has_input) = (Some(Stop::NotCsv(sniff::BINARY.into())), false);
            return buffer.set_len(at);
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&before, false);
        detector.feed(evidence, false);
        self.is_guessed = true;
        self.start_decoding(detector.guess(None, Utf8Detection::Deny), buffer, at);
    }

    /// Takes back `buffer[from..]`, to be decoded.
    fn start_decoding(&mut self, encoding: &'static Encoding, buffer: &mut Buffer, from: usize) {
        let mut raw = Buffer::default();
        raw.extend(&buffer[from..]);
        buffer.set_len(from);
        self.encoding = encoding;
        self.state = State::Decoding(Box::new(encoding.new_decoder_without_bom_handling()), raw);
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
            self.state = State::Decoding(decoder, raw);
        }
    }
}

fn keep_to_ascii(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = if byte.is_ascii() { *byte } else { BAD };
    }
}

/// The encoding that the options or the first bytes call for. Removes a byte order mark.
fn choose_encoding(
    head: &mut Buffer,
    options: &ReadOptions,
) -> Result<Option<&'static Encoding>, Stop> {
    // The mark of UTF-32LE starts with that of UTF-16LE.
    if head.starts_with(b"\xFF\xFE\0\0") || head.starts_with(b"\0\0\xFE\xFF") {
        return Err(Stop::Encoding(
            "the file is in UTF-32, which cannot be read; save it as UTF-8".into(),
        ));
    }
    let told = options.encoding.or(options.is_strict().then_some(UTF_8));
    let is_utf16 = |encoding: &Encoding| encoding == UTF_16LE || encoding == UTF_16BE;
    let Some((marked, mark_len)) = Encoding::for_bom(head) else {
        return Ok(told.or_else(|| unmarked_utf16(head)));
    };
    match told {
        // The label `utf-16` leaves the byte order to the mark.
        Some(told) if told != marked && !(is_utf16(told) && is_utf16(marked)) => {
            let (marked, told) = (name_of(marked), name_of(told));
            Err(Stop::Encoding(format!(
                "the file is to be read as {told}, but is marked as {marked}; use --encoding {marked}"
            )))
        }
        _ => {
            head.remove(0..mark_len);
            Ok(Some(marked))
        }
    }
}

/// Mostly Latin text in UTF-16 has a zero in every other byte, and no control characters.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    memchr::memchr(0, head)?;
    let (pairs, _) = head.as_chunks::<2>();
    let is_text = |unit: fn([u8; 2]) -> u16| {
        let units = pairs.iter().map(|&pair| unit(pair));
        units.clone().filter(|&unit| unit < 0x100).count() * 2 > pairs.len()
            && units.clone().all(|unit| unit >= 0x20 || matches!(unit, 9 | 10 | 13))
    };
    if is_text(u16::from_le_bytes) {
        Some(UTF_16LE)
    } else {
        is_text(u16::from_be_bytes).then_some(UTF_16BE)
    }
}
