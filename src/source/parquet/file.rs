//! A Parquet file whose footer has been read.

use std::io::{self, Seek, SeekFrom};
use std::ops::Range;

use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};

use super::footer;
use super::group::RowGroup;
use crate::source::ContainerLimits;
use crate::source::shared_file::{SharedFile, changed};
use crate::source::stamp::Stamp;

/// Even the smallest `--max-memory` leaves room for the pages of an ordinary file.
const MIN_MEMORY: usize = 128 << 20;

pub(super) struct ParquetFile {
    pub len: u64,
    pub metadata: ParquetMetaData,
    pub max_memory: usize,
    file: SharedFile,
    stamp: Option<Stamp>,
}

impl ParquetFile {
    pub(super) fn open(mut file: SharedFile, limits: &ContainerLimits) -> io::Result<ParquetFile> {
        let (len, stamp) = (file.seek(SeekFrom::End(0))?, file.stamp()?);
        let max_memory = limits.max_memory.max(MIN_MEMORY);
        let metadata = footer::read(file.clone(), len, max_memory)?;
        Ok(ParquetFile { len, metadata, max_memory, file, stamp })
    }

    /// A file that was rewritten may have given pages of both versions.
    pub(super) fn confirm_unchanged(&self) -> io::Result<()> {
        if self.file.stamp()? == self.stamp { Ok(()) } else { Err(changed()) }
    }

    pub(super) fn row_group(
        &self,
        group: &RowGroupMetaData,
        leaves: Range<usize>,
    ) -> io::Result<RowGroup> {
        let (chunks, rows) = (&group.columns()[leaves], group.num_rows() as u64);
        RowGroup::open(self.file.clone(), chunks, rows, self.max_memory)
    }
}
