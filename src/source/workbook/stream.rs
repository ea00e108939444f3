//! Hands on the rows of a sheet, once its width and its merges are known.
//!
//! The width is known only after the last cell, since the size that a sheet declares may be wrong.
//! So the rows are held until then. A sheet that is too large to hold is only measured, and then
//! read again on a thread of its own.

use std::io;
use std::sync::{Arc, mpsc};
use std::thread;

use super::bounds;
use super::merges::Merges;
use super::rows::{RowWriter, SheetReader, SheetShape};
use crate::cancel::Cancel;
use crate::source::{Cells, ContainerLimits, Rows, Sheet};

/// How many blocks the second reading may be ahead of the stream.
const BLOCKS_AHEAD: usize = 4;

type BlockSupply = Box<dyn Iterator<Item = io::Result<Rows>> + Send>;

pub(super) fn open(
    book: Arc<dyn SheetReader>,
    sheet: usize,
    file_len: u64,
    limits: &ContainerLimits,
) -> io::Result<Cells> {
    let limits = ContainerLimits { cancel: limits.cancel.child(), ..*limits };
    let cancel = limits.cancel.clone();
    let reading = SheetReading { book, sheet, file_len, limits };
    let (mut shape, held) = reading.hold()?;
    let (width, margin) = (shape.width as usize, shape.first_column.unwrap_or(0) as usize);
    let merges = Merges::new(std::mem::take(&mut shape.merges), width);
    let sheet = Sheet { margin: margin as u64, last_rows: shape.last_rows[margin..].to_vec() };
    let blocks: BlockSupply = match held {
        Some(blocks) if !shape.has_mixed_dates() => Box::new(blocks.into_iter().map(Ok)),
        _ => reading.spawn(shape)?,
    };
    let mut stream =
        SheetStream { blocks, width, margin, merges, block: Rows::default(), taken: 0, cancel };
    let blocks = Box::new(std::iter::from_fn(move || stream.next_rows().transpose()));
    Ok(Cells { width: width - margin, sheet: Some(sheet), blocks })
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
        mut emit: impl FnMut(Rows) -> io::Result<()>,
    ) -> io::Result<SheetShape> {
        let mut emit = |block| self.limits.cancel.check_io().and_then(|()| emit(block));
        let mut rows = RowWriter::new(shape, self.file_len, &mut emit);
        self.book.read(self.sheet, &mut rows, &self.limits)?;
        rows.finish()
    }

    /// The sheet's shape, and its rows if they fit in memory.
    fn hold(&self) -> io::Result<(SheetShape, Option<Vec<Rows>>)> {
        let mut held = Some(Vec::new());
        let mut bytes = 0_usize;
        let shape = self.run(SheetShape::default(), |mut block| {
            bytes = bytes.saturating_add(block.memory());
            if bytes > bounds::max_held(&self.limits) {
                held = None;
            }
            if let Some(held) = &mut held {
                block.shrink_to_fit();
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
    width: usize,
    /// The empty columns on the left, which are cut off.
    margin: usize,
    merges: Merges,
    block: Rows,
    /// How many rows of `block` have been handed on.
    taken: usize,
    cancel: Cancel,
}

impl SheetStream {
    /// The next rows, with their merged cells marked and their margin cut off. There may be fewer
    /// than `block` has, since a merge widens the rows that it covers.
    fn next_rows(&mut self) -> io::Result<Option<Rows>> {
        self.cancel.check_io()?;
        if self.taken == self.block.len() {
            let Some(block) = self.blocks.next().transpose()? else { return Ok(None) };
            if self.margin == 0 && self.merges.are_behind() && self.fits(&block) {
                return Ok(Some(block));
            }
            (self.block, self.taken) = (block, 0);
        }
        let (mut rows, mut cells) = (Rows::default(), Vec::new());
        while self.taken < self.block.len() && !rows.is_full() {
            cells.extend(self.block.row(self.taken));
            if cells.len() > self.width {
                return Err(io::Error::other("it was changed while it was being read"));
            }
            self.merges.mark(&mut cells);
            cells.drain(..).skip(self.margin).for_each(|cell| rows.push(cell));
            rows.end_row();
            self.taken += 1;
        }
        Ok(Some(rows))
    }

    fn fits(&self, block: &Rows) -> bool {
        (0..block.len()).all(|row| block.row(row).len() <= self.width)
    }
}

impl Drop for SheetStream {
    /// Ends the thread of a second reading, even while it passes cells that hold nothing.
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
