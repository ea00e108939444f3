//! Paces the reading of some columns of one row group, side by side.

use std::io;
use std::sync::Arc;

use parquet::file::metadata::ColumnChunkMetaData;

use super::budget::Budget;
use super::leaf::Leaf;
use super::pages::{Backlog, Pages};
use crate::source::shared_file::SharedFile;

const MAX_BATCH_ROWS: u64 = 2048;
/// A batch of wide rows has fewer, to stay near the size of a core's cache.
const BATCH_BYTES: u64 = 1 << 20;
/// But each column costs something in each batch, so it has this many if they fit a few times that.
const FEW_ROWS: u64 = 64;
/// The most that a decoded value and its levels take.
const BYTES_AN_ENTRY: u64 = 36;
/// About what the decoders of one column take.
const BYTES_A_LEAF: u64 = 8 << 10;

pub(super) struct RowGroup {
    pub rows_left: u64,
    batch_rows: u64,
    file: SharedFile,
    budget: Arc<Budget>,
}

impl RowGroup {
    pub(super) fn open(
        file: SharedFile,
        chunks: &[ColumnChunkMetaData],
        rows: u64,
        max_memory: usize,
    ) -> io::Result<RowGroup> {
        let budget = Arc::new(Budget::new(max_memory));
        budget.spend(chunks.len() as u64 * BYTES_A_LEAF)?;
        // These sizes only tune the batch. The budget counts what the pages really hold.
        let bytes = chunks.iter().map(|chunk| {
            let entries = (chunk.num_values() as u64).saturating_mul(BYTES_AN_ENTRY);
            entries.saturating_add(chunk.uncompressed_size() as u64)
        });
        let row_bytes = bytes.fold(0, u64::saturating_add) / rows.max(1);
        let fitting = BATCH_BYTES / row_bytes.max(1);
        let least = (4 * BATCH_BYTES / row_bytes.max(1)).clamp(1, FEW_ROWS);
        Ok(RowGroup {
            rows_left: rows,
            batch_rows: fitting.clamp(least, MAX_BATCH_ROWS),
            file,
            budget,
        })
    }

    pub(super) fn pages(
        &self,
        chunk: &ColumnChunkMetaData,
        backlog: Option<Arc<Backlog>>,
    ) -> io::Result<Pages> {
        Pages::new(self.file.clone(), chunk, Arc::clone(&self.budget), backlog)
    }

    /// Returns how many rows the `leaves` now hold, which is 0 at the end.
    pub(super) fn next_batch<'a>(
        &mut self,
        leaves: impl IntoIterator<Item = &'a mut Leaf>,
    ) -> io::Result<usize> {
        let rows = self.rows_left.min(self.batch_rows) as usize;
        self.rows_left -= rows as u64;
        self.budget.start_batch();
        if rows > 0 {
            leaves.into_iter().try_for_each(|leaf| leaf.read(rows, self.rows_left == 0))?;
        }
        Ok(rows)
    }
}
