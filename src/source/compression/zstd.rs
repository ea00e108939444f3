//! zstd with any number of frames. `ruzstd` reads one, and leaves its checksum to the caller.

use std::io::{self, BufRead, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError::SkipFrame};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

pub(super) struct Unzstd<R> {
    input: R,
    frame: FrameDecoder,
    is_in_frame: bool,
    /// What the frame says it holds, less what it has given. `None` if it does not say.
    promised: Option<u64>,
}

impl<R: BufRead> Unzstd<R> {
    pub(super) fn new(input: R) -> Unzstd<R> {
        Unzstd { input, frame: FrameDecoder::new(), is_in_frame: false, promised: None }
    }

    fn start_frame(&mut self) -> io::Result<()> {
        match self.frame.reset(&mut self.input) {
            Ok(()) => {
                self.is_in_frame = true;
                self.promised = Some(self.frame.content_size()).filter(|&size| size > 0);
            }
            Err(FrameDecoderError::ReadFrameHeaderError(SkipFrame { length, .. })) => {
                let mut skipped = self.input.by_ref().take(length.into());
                if io::copy(&mut skipped, &mut io::sink())? < length.into() {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => {
                return Err(io::ErrorKind::OutOfMemory.into());
            }
            Err(error) => return Err(io::Error::other(error)),
        }
        Ok(())
    }

    fn end_frame(&mut self) -> io::Result<()> {
        self.is_in_frame = false;
        let stated = self.frame.get_checksum_from_data();
        if stated.is_some() && stated != self.frame.get_calculated_checksum() {
            return Err(io::Error::other("its checksum does not match"));
        } else if self.promised.is_some_and(|left| left != 0) {
            return Err(io::Error::other("it is not as long as it says"));
        }
        Ok(())
    }
}

impl<R: BufRead> Read for Unzstd<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            if !self.is_in_frame {
                if self.input.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                self.start_frame()?;
            } else if self.frame.can_collect() > 0 {
                let len = self.frame.read(out)?;
                self.promised = self.promised.map(|left| left.wrapping_sub(len as u64));
                return Ok(len);
            } else if self.frame.is_finished() {
                self.end_frame()?;
            } else {
                let one_block = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.input, one_block).map_err(io::Error::other)?;
            }
        }
    }
}
