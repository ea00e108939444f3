//! Gives all rows of a sheet one width.
//!
//! The width is known only after the last cell, since the size that a sheet declares may be wrong.
//! So the rows are held until then, and padded on their way out. A sheet that is too large to hold
//! is only measured, and then read again on a thread of its own.

use std::io::{self, Cursor, Read};
use std::sync::{Arc, mpsc};
use std::thread;

use super::rows::{RowBlock, RowWriter, SheetReader, SheetShape, push_commas};
use super::{bounds, errors};
use crate::cancel::Cancel;
use crate::source::limits::ContainerLimits;

/// How many blocks the second reading may be ahead of the stream.
const BLOCKS_AHEAD: usize = 4;

type BlockSupply = Box<dyn Iterator<Item = io::Result<RowBlock>> + Send>;

pub(super) fn open(
    book: Arc<dyn SheetReader>,
    sheet: usize,
    file_len: u64,
    limits: &ContainerLimits,
) -> io::Result<(Box<dyn Read + Send>, u64)> {
    let limits = ContainerLimits { cancel: limits.cancel.child(), ..*limits };
    let cancel = limits.cancel.clone();
    let reading = SheetReading { book, sheet, file_len, limits };
    let (shape, held) = reading.hold()?;
    let (width, margin) = (shape.width, shape.first_column.unwrap_or(0));
    let blocks: BlockSupply = match held {
        Some(blocks) if !shape.has_mixed_dates() => Box::new(blocks.into_iter().map(Ok)),
        _ => reading.spawn(shape)?,
    };
    let (block, ready) = Default::default();
    let stream =
        SheetStream { blocks, width, margin, block, taken: 0, ready, failure: None, cancel };
    Ok((Box::new(stream), margin))
}

struct SheetReading {
    book: Arc<dyn SheetReader>,
    sheet: usize,
    file_len: u64,
    limits: ContainerLimits,
}

impl SheetReading {
    fn run(
        &self,
        shape: SheetShape,
        mut emit: impl FnMut(RowBlock) -> io::Result<()>,
    ) -> io::Result<SheetShape> {
        let mut emit = |block| self.limits.cancel.check_io().and_then(|()| emit(block));
        let mut rows = RowWriter::new(shape, self.file_len, &mut emit);
        self.book.read(self.sheet, &mut rows, &self.limits)?;
        rows.finish()
    }

    /// The sheet's shape, and its rows if they fit in memory.
    fn hold(&self) -> io::Result<(SheetShape, Option<Vec<RowBlock>>)> {
        let mut held = Some(Vec::new());
        let mut bytes = 0_usize;
        let shape = self.run(SheetShape::default(), |mut block| {
            bytes = bytes.saturating_add(block.bytes.len());
            if bytes > bounds::max_held(&self.limits) {
                held = None;
            }
            if let Some(held) = &mut held {
                block.bytes.shrink_to_fit();
                held.push(block);
            }
            Ok(())
        })?;
        Ok((shape, held))
    }

    /// Reads the sheet again. The thread sends `None` at the end, so that a thread that dies is not
    /// taken for the end of the sheet.
    fn spawn(self, shape: SheetShape) -> io::Result<BlockSupply> {
        let (sender, receiver) = mpsc::sync_channel(BLOCKS_AHEAD);
        thread::Builder::new().name("sheet".into()).spawn(move || {
            let send = |block| sender.send(Some(Ok(block))).map_err(|_| stopped());
            let _ = sender.send(self.run(shape, send).err().map(Err));
        })?;
        let receive = move || receiver.recv().unwrap_or_else(|_| Some(Err(stopped())));
        Ok(Box::new(std::iter::from_fn(receive).fuse()))
    }
}

fn stopped() -> io::Error {
    io::Error::other("the reading of the sheet stopped early")
}

struct SheetStream {
    blocks: BlockSupply,
    width: u64,
    /// The empty columns on the left, which are cut off.
    margin: u64,
    block: RowBlock,
    /// How many bytes of `block` have been moved to `ready`.
    taken: usize,
    ready: Cursor<Vec<u8>>,
    failure: Option<io::Error>,
    cancel: Cancel,
}

impl SheetStream {
    /// Fills `ready` with the next block, or with its next line if that needs mending. Returns
    /// false at the end of the sheet.
    fn refill(&mut self) -> io::Result<bool> {
        self.cancel.check_io()?;
        while self.taken == self.block.bytes.len() {
            let Some(block) = self.blocks.next().transpose()? else { return Ok(false) };
            (self.block, self.taken) = (block, 0);
        }
        if self.block.width > self.width {
            return Err(io::Error::other("it was changed while it was being read"));
        }
        self.ready.set_position(0);
        let ready = self.ready.get_mut();
        if self.block.width == self.width && self.margin == 0 {
            *ready = std::mem::take(&mut self.block.bytes);
            return Ok(true);
        }
        let rest = &self.block.bytes[self.taken..];
        let len = memchr::memchr(b'\n', rest).expect("a block ends with a line feed");
        ready.clear();
        if len > 0 {
            ready.extend_from_slice(&rest[len.min(self.margin as usize)..len]);
            push_commas(ready, self.width - self.block.width);
        }
        ready.push(b'\n');
        self.taken += len + 1;
        Ok(true)
    }
}

impl Read for SheetStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut len = 0;
        loop {
            if let Some(failure) = &self.failure {
                return Err(errors::copy(failure));
            }
            len += self.ready.read(&mut buffer[len..])?;
            if len == buffer.len() {
                return Ok(len);
            }
            match self.refill() {
                Ok(true) => {}
                Ok(false) => return Ok(len),
                Err(error) => self.failure = Some(error),
            }
        }
    }
}

impl Drop for SheetStream {
    /// Ends the thread of a second reading, even while it passes cells that hold nothing.
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
