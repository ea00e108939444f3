//! A Parquet file whose footer has been read.

use std::io::{self, Seek, SeekFrom};
use std::ops::Range;

use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};

use super::footer;
use super::group::RowGroup;
use crate::source::ContainerLimits;
use crate::source::shared_file::SharedFile;

/// Even the smallest `--max-memory` leaves room for the pages of an ordinary file.
const MIN_MEMORY: usize = 128 << 20;

pub(super) struct ParquetFile {
    pub len: u64,
    pub metadata: ParquetMetaData,
    pub max_memory: usize,
    file: SharedFile,
}

impl ParquetFile {
    pub(super) fn open(mut file: SharedFile, limits: &ContainerLimits) -> io::Result<ParquetFile> {
        let len = file.seek(SeekFrom::End(0))?;
        let max_memory = limits.max_memory.max(MIN_MEMORY);
        let metadata = footer::read(file.clone(), len, max_memory)?;
        Ok(ParquetFile { len, metadata, max_memory, file })
    }

    pub(super) fn read(
        &self,
        group: &RowGroupMetaData,
        leaves: Range<usize>,
    ) -> io::Result<RowGroup> {
        RowGroup::open(&self.file, group, leaves, self.max_memory)
    }
}
