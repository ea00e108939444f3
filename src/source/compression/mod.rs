//! Compressed streams, which are known by their first bytes and not by their names.

mod gzip;
mod zstd;

use std::io::{self, BufReader, Read};
use std::sync::{Arc, Mutex, PoisonError};

use bzip2::bufread::MultiBzDecoder;
use lzma_rust2::XzReader;

use super::Refusal;
use super::expansion::Expansion;
use gzip::Gunzip;
use zstd::Unzstd;

/// The memory for a decoder's window, which is also the most that `ruzstd` takes.
const MAX_WINDOW_MIB: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

impl Compression {
    /// The compression of a stream that starts with `head`.
    pub(crate) fn of(head: &[u8]) -> Option<Compression> {
        match head {
            // A stream may be cut off within its signature.
            [0x1F] | [0x1F, 0x8B, ..] => Some(Compression::Gzip),
            [0x28, 0xB5] | [0x28, 0xB5, 0x2F] | [0x28, 0xB5, 0x2F, 0xFD, ..] => {
                Some(Compression::Zstd)
            }
            // A frame to be skipped, as `pzstd` writes first.
            [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Compression::Zstd),
            [b'B', b'Z', b'h', b'1'..=b'9', rest @ ..] => {
                let starts = |magic: &[u8]| rest.starts_with(magic) || magic.starts_with(rest);
                (starts(b"1AY&SY") || starts(b"\x17rE8P\x90")).then_some(Compression::Bzip2)
            }
            [0xFD, b'7', ..] => (head.starts_with(b"\xFD7zXZ") || b"\xFD7zXZ".starts_with(head))
                .then_some(Compression::Xz),
            _ => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Compression::Gzip => "gzip",
            Compression::Zstd => "zstd",
            Compression::Bzip2 => "bzip2",
            Compression::Xz => "xz",
        }
    }

    /// Damage to the stream is a [`Refusal`].
    pub(crate) fn unpack<'a>(self, input: impl Read + Send + 'a) -> Box<dyn Read + Send + 'a> {
        let intake = Arc::<Mutex<Intake>>::default();
        let input =
            BufReader::with_capacity(64 << 10, Packed { input, intake: Arc::clone(&intake) });
        let decoder: Box<dyn Read + Send> = match self {
            Compression::Gzip => Box::new(Gunzip::new(input)),
            Compression::Zstd => Box::new(Unzstd::new(input)),
            Compression::Bzip2 => Box::new(MultiBzDecoder::new(input)),
            Compression::Xz => {
                Box::new(XzReader::new_mem_limit(input, true, (MAX_WINDOW_MIB + 1) << 10))
            }
        };
        Box::new(Unpacked { compression: self, decoder, intake, len: 0 })
    }
}

/// What a decoder has taken in. Decoders word their errors differently, so this is what tells a
/// failed read or a cut-off file from a damaged one.
#[derive(Default)]
struct Intake {
    len: u64,
    has_ended: bool,
    failure: Option<io::Error>,
}

struct Packed<R> {
    input: R,
    intake: Arc<Mutex<Intake>>,
}

impl<R: Read> Read for Packed<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let outcome = self.input.read(out);
        let mut intake = self.intake.lock().unwrap_or_else(PoisonError::into_inner);
        match outcome {
            Ok(len) => {
                intake.len += len as u64;
                intake.has_ended = len == 0;
                Ok(len)
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Err(error),
            Err(error) => {
                intake.failure = Some(error);
                Err(io::ErrorKind::Other.into())
            }
        }
    }
}

struct Unpacked<'a> {
    compression: Compression,
    decoder: Box<dyn Read + Send + 'a>,
    intake: Arc<Mutex<Intake>>,
    len: u64,
}

impl Read for Unpacked<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let (outcome, name) = (self.decoder.read(out), self.compression.name());
        let mut intake = self.intake.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(failure) = intake.failure.take() {
            return Err(failure);
        }
        self.len += outcome.as_ref().map_or(0, |&len| len as u64);
        Expansion::WHOLE.check(intake.len, self.len)?;
        let article = if self.compression == Compression::Xz { "an" } else { "a" };
        let refusal = match outcome {
            Ok(len) => return Ok(len),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Err(error),
            Err(error) if error.kind() == io::ErrorKind::OutOfMemory => Refusal::TooLarge(format!(
                "its {name} window needs more than {MAX_WINDOW_MIB} MiB; to check it, unpack it first"
            )),
            Err(_) if intake.has_ended => {
                Refusal::NotATable(format!("{article} {name} file that is cut off"))
            }
            Err(error) => Refusal::NotATable(format!("a damaged {name} file ({error})")),
        };
        Err(refusal.into())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use bzip2::read::BzEncoder;
    use flate2::read::GzEncoder;
    use lzma_rust2::{XzOptions, XzWriter};
    use ruzstd::encoding::{CompressionLevel, compress};

    use super::*;

    const ALL: [Compression; 4] =
        [Compression::Gzip, Compression::Zstd, Compression::Bzip2, Compression::Xz];
    const TEXT: &[u8] = b"id,name\n1,oak\n2,elm\n3,ash\n";

    fn pack(compression: Compression, text: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        match compression {
            Compression::Gzip => {
                _ = GzEncoder::new(text, Default::default()).read_to_end(&mut packed)
            }
            Compression::Bzip2 => {
                _ = BzEncoder::new(text, Default::default()).read_to_end(&mut packed)
            }
            Compression::Zstd => compress(text, &mut packed, CompressionLevel::Fastest),
            Compression::Xz => {
                let mut writer = XzWriter::new(&mut packed, XzOptions::with_preset(1)).unwrap();
                writer.write_all(text).unwrap();
                writer.finish().unwrap();
            }
        }
        packed
    }

    fn unpack(packed: &[u8]) -> Result<Vec<u8>, String> {
        let mut text = Vec::new();
        let outcome =
            Compression::of(packed).ok_or("unknown")?.unpack(packed).read_to_end(&mut text);
        outcome.map(|_| text).map_err(|error| Refusal::within(&error).unwrap().to_string())
    }

    #[test]
    fn every_frame_is_read() {
        for compression in ALL {
            let frames = [TEXT, b"", b"4,yew\n"].map(|text| pack(compression, text)).concat();
            assert_eq!(unpack(&frames), Ok([TEXT, b"4,yew\n"].concat()), "{compression:?}");
        }
        let skipped =
            [b"\x50\x2A\x4D\x18\x02\0\0\0ab", &pack(Compression::Zstd, TEXT)[..]].concat();
        assert_eq!(unpack(&skipped), Ok(TEXT.to_vec()));
    }

    #[test]
    fn a_cut_within_any_frame_fails() {
        for compression in ALL {
            let frame = pack(compression, TEXT);
            let twice = frame.repeat(2);
            for len in (4..twice.len()).filter(|&len| len != frame.len()) {
                let outcome = unpack(&twice[..len]);
                assert!(
                    outcome.as_ref().is_err_and(|why| why.ends_with("cut off")),
                    "{compression:?} {len} {outcome:?}"
                );
            }
        }
    }

    #[test]
    fn no_changed_byte_changes_the_text_unseen() {
        for compression in ALL {
            let frame = pack(compression, TEXT);
            for at in 0..frame.len() {
                let mut changed = frame.clone();
                changed[at] ^= 0x10;
                assert!(unpack(&changed).map_or(true, |text| text == TEXT), "{compression:?} {at}");
            }
        }
    }

    #[test]
    fn absurd_growth_is_refused() {
        let bomb = pack(Compression::Bzip2, &[b'\n'; 1 << 20]).repeat(2000);
        let mut unpacked = Unpacked {
            compression: Compression::Bzip2,
            decoder: Box::new(MultiBzDecoder::new(&bomb[..])),
            intake: Arc::default(),
            len: (1 << 30) - 100,
        };
        let error = io::copy(&mut unpacked, &mut io::sink()).unwrap_err();
        assert!(matches!(Refusal::within(&error), Some(Refusal::TooLarge(_))));
    }
}
