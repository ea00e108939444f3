//! Reads some columns of one row group side by side, in batches.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};

use super::budget::Budget;
use super::leaf::Leaf;
use super::pages::Pages;
use crate::source::shared_file::SharedFile;

const MAX_BATCH_ROWS: u64 = 1024;
/// A batch of wide rows has fewer, to stay near this size.
const BATCH_BYTES: u64 = 4 << 20;
/// The most that a decoded value and its levels take.
const BYTES_AN_ENTRY: u64 = 36;
/// About what the decoders of one column take.
const BYTES_A_LEAF: u64 = 8 << 10;

pub(super) struct RowGroup {
    pub leaves: Vec<Leaf>,
    rows_left: u64,
    batch_rows: u64,
    budget: Arc<Budget>,
}

impl RowGroup {
    pub(super) fn open(
        file: &SharedFile,
        group: &RowGroupMetaData,
        leaves: Range<usize>,
        max_memory: usize,
    ) -> io::Result<RowGroup> {
        let (chunks, rows) = (&group.columns()[leaves], group.num_rows() as u64);
        let budget = Arc::new(Budget::new(max_memory));
        budget.spend(chunks.len() as u64 * BYTES_A_LEAF)?;
        let leaf = |chunk: &ColumnChunkMetaData| {
            let pages = Pages::new(file.clone(), chunk, Arc::clone(&budget))?;
            Leaf::new(chunk.column_descr_ptr(), pages)
        };
        let leaves = chunks.iter().map(leaf).collect::<io::Result<_>>()?;
        // These sizes only tune the batch. The budget counts what the pages really hold.
        let bytes = chunks.iter().map(|chunk| {
            let entries = (chunk.num_values() as u64).saturating_mul(BYTES_AN_ENTRY);
            entries.saturating_add(chunk.uncompressed_size() as u64)
        });
        let row_bytes = bytes.fold(0, u64::saturating_add) / rows.max(1);
        let batch_rows = (BATCH_BYTES / row_bytes.max(1)).clamp(1, MAX_BATCH_ROWS);
        Ok(RowGroup { leaves, rows_left: rows, batch_rows, budget })
    }

    /// Returns how many rows the leaves now hold, which is 0 at the end.
    pub(super) fn next_batch(&mut self) -> io::Result<usize> {
        let rows = self.rows_left.min(self.batch_rows) as usize;
        self.rows_left -= rows as u64;
        self.budget.start_batch();
        if rows > 0 {
            self.leaves.iter_mut().try_for_each(|leaf| leaf.read(rows, self.rows_left == 0))?;
        }
        Ok(rows)
    }
}
