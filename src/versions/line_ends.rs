//! Gives an old file the line ends of the new one. With `core.autocrlf`, git stores CRLF as LF, also
//! within quoted cells, which would then look edited.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use memchr::{memchr, memchr_iter, memchr2};

use crate::cancel::Cancel;
use crate::source::Saved;

/// As much of a file as git looks at to tell text from other data.
const START_BYTES: u64 = 8000;

pub(super) fn like(new: &Path, old: Saved, cancel: &Cancel) -> io::Result<Saved> {
    let mut start = Vec::new();
    old.open()?.take(START_BYTES).read_to_end(&mut start)?;
    if memchr2(0, b'\r', &start).is_some() || !new.is_file() || !has_only_crlf(new)? {
        return Ok(old);
    }
    let input = Crlf { input: BufReader::new(old.open()?), last: 0 };
    Saved::new(&old.name, input, cancel)
}

fn has_only_crlf(file: &Path) -> io::Result<bool> {
    let (mut input, mut last, mut has_any) = (BufReader::new(File::open(file)?), 0, false);
    while let block @ &[.., end] = input.fill_buf()? {
        for at in memchr_iter(b'\n', block) {
            if at.checked_sub(1).map_or(last, |before| block[before]) != b'\r' {
                return Ok(false);
            }
            has_any = true;
        }
        let len = block.len();
        input.consume(len);
        last = end;
    }
    Ok(has_any)
}

/// Puts a CR before each LF that has none.
struct Crlf<R> {
    input: R,
    last: u8,
}

impl<R: BufRead> Read for Crlf<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < out.len()
            && let block @ &[first, ..] = self.input.fill_buf()?
        {
            if first == b'\n' && self.last != b'\r' {
                out[filled] = b'\r';
                filled += 1;
            } else {
                let line = memchr(b'\n', &block[1..]).map_or(block, |at| &block[..=at]);
                let len = (&line[..]).read(&mut out[filled..])?;
                self.input.consume(len);
                filled += len;
            }
            self.last = out[filled - 1];
        }
        Ok(filled)
    }
}
