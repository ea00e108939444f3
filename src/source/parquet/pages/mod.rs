//! Hands out one checked page after another.
//!
//! The crate has a reader of pages too, but that allocates what a header claims, unpacks gzip and
//! Brotli without a bound, and passes on pages that make the decoders panic.

mod chunk;
mod codecs;
mod header;
mod spares;

use std::io;
use std::sync::Arc;

use parquet::basic::{Encoding, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::ColumnDescPtr;

pub(super) use chunk::Backlog;
use chunk::Chunk;
use header::{Header, PageKind, encoding};

use super::budget::Budget;
use super::encodings::{check_levels, check_values, deltas_to_plain, take_sized};
use super::errors::damaged;
use crate::source::refusal::unsupported;
use crate::source::shared_file::SharedFile;

/// The pages of one column in one row group.
pub(super) struct Pages {
    chunk: Chunk,
    column: ColumnDescPtr,
    values_left: u64,
    budget: Arc<Budget>,
    /// What has been spent on the last page, unless that is the dictionary, which stays.
    cost: u64,
    /// No value that the last page holds itself has more bytes.
    pub longest: usize,
}

impl Pages {
    pub(super) fn new(
        file: SharedFile,
        chunk: &ColumnChunkMetaData,
        budget: Arc<Budget>,
        backlog: Option<Arc<Backlog>>,
    ) -> io::Result<Pages> {
        Ok(Pages {
            chunk: Chunk::open(file, chunk, backlog)?,
            column: chunk.column_descr_ptr(),
            values_left: chunk.num_values() as u64,
            budget,
            cost: 0,
            longest: 0,
        })
    }

    pub(super) fn next_page(&mut self) -> io::Result<Option<Page>> {
        while self.values_left > 0 {
            self.budget.retire(std::mem::take(&mut self.cost));
            let (header, page) = self.chunk.next(|bytes| {
                self.cost = bytes;
                self.budget.spend(bytes)
            })?;
            if header.kind == PageKind::Dictionary {
                return self.dictionary(&header, page).map(Some);
            } else if header.is_needed() {
                return self.data(&header, page).map(Some);
            }
        }
        Ok(None)
    }

    /// Counts memory that is held until the row group ends.
    pub(super) fn keep(&self, bytes: u64) -> io::Result<()> {
        self.budget.spend(bytes)
    }

    fn spend(&mut self, bytes: u64) -> io::Result<()> {
        self.cost += bytes;
        self.budget.spend(bytes)
    }

    fn check_values(&mut self, values: &[u8], encoding: Encoding, count: u32) -> io::Result<()> {
        let sizes = check_values(values, encoding, &self.column, count)?;
        self.longest = sizes.longest.max(self.column.type_length().max(0) as u64) as usize;
        self.spend(sizes.copied)
    }

    fn dictionary(&mut self, header: &Header, page: Vec<u8>) -> io::Result<Page> {
        self.check_values(&page, Encoding::PLAIN, header.values)?;
        self.spend(u64::from(header.values) * self.bytes_a_value())?;
        self.cost = 0;
        Ok(Page::DictionaryPage {
            buf: self.chunk.spares.lend(page),
            num_values: header.values,
            encoding: encoding(header.encoding)?,
            is_sorted: false,
        })
    }

    /// Both versions are handed on as the second, which says more of what the page holds.
    fn data(&mut self, header: &Header, mut page: Vec<u8>) -> io::Result<Page> {
        let left = self.values_left.checked_sub(header.values.into());
        self.values_left =
            left.ok_or_else(|| damaged("a column has more values than it claims"))?;
        let (start, repetitions_len, definitions_len) = if header.kind == PageKind::DataV2 {
            (0, header.repetitions_len as usize, header.definitions_len as usize)
        } else {
            self.remove_level_lengths(header, &mut page)?
        };
        let values_start = start + repetitions_len + definitions_len;
        let (repetitions, rest) = page[start..].split_at(repetitions_len);
        let (definitions, values) = rest.split_at(definitions_len);
        let present = match self.column.max_def_level() {
            0 => header.values,
            max => check_levels(definitions, max, header.values)?,
        };
        if let max @ 1.. = self.column.max_rep_level() {
            check_levels(repetitions, max, header.values)?;
            // One row may hold them all, and a row is decoded at once.
            self.spend(4 * u64::from(header.values) + u64::from(present) * self.bytes_a_value())?;
        }
        let mut encoding = encoding(header.encoding)?;
        if present == 0 {
            // Writers differ in what they put here, and not every decoder takes all of that.
            page.truncate(values_start);
            encoding = Encoding::PLAIN;
        } else if encoding == Encoding::DELTA_BINARY_PACKED
            && self.column.physical_type() == Type::INT32
        {
            self.spend(8 * u64::from(present))?;
            let plain = deltas_to_plain(values, present)?;
            page.truncate(values_start);
            page.extend(plain);
            encoding = Encoding::PLAIN;
        } else {
            if matches!(encoding, Encoding::DELTA_LENGTH_BYTE_ARRAY | Encoding::DELTA_BYTE_ARRAY) {
                // All lengths are decoded at once.
                self.spend(8 * u64::from(present))?;
            }
            self.check_values(values, encoding, present)?;
        }
        Ok(Page::DataPageV2 {
            buf: self.chunk.spares.lend(page).slice(start..),
            num_values: header.values,
            encoding,
            num_nulls: header.values - present,
            // Only skipping needs it.
            num_rows: 0,
            def_levels_byte_len: definitions_len as u32,
            rep_levels_byte_len: repetitions_len as u32,
            is_compressed: false,
            statistics: None,
        })
    }

    /// In the first version, each kind of level comes after its length. This moves the levels over
    /// those, and returns where they then start, and their lengths.
    fn remove_level_lengths(
        &self,
        header: &Header,
        page: &mut [u8],
    ) -> io::Result<(usize, usize, usize)> {
        let mut start = 0;
        let mut take_length = |levels_before: usize, max_level: i16, encoding: i32| {
            if max_level == 0 {
                return Ok(0);
            } else if encoding != Encoding::RLE as i32 {
                return Err(unsupported("its levels have an obsolete or unknown encoding"));
            }
            let len = take_sized(&mut &page[start + levels_before..])?.len();
            page.copy_within(start..start + levels_before, start + 4);
            start += 4;
            Ok(len)
        };
        let column = &self.column;
        let repetitions = take_length(0, column.max_rep_level(), header.repetition_encoding)?;
        let definitions =
            take_length(repetitions, column.max_def_level(), header.definition_encoding)?;
        Ok((start, repetitions, definitions))
    }

    /// Once it is decoded.
    fn bytes_a_value(&self) -> u64 {
        match self.column.physical_type() {
            Type::BOOLEAN => 1,
            Type::INT32 | Type::FLOAT => 4,
            Type::INT64 | Type::DOUBLE => 8,
            Type::INT96 => 12,
            Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY => size_of::<ByteArray>() as u64,
        }
    }
}

impl Iterator for Pages {
    type Item = Result<Page, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>, ParquetError> {
        Ok(self.next_page()?)
    }

    fn at_record_boundary(&mut self) -> Result<bool, ParquetError> {
        Ok(self.values_left == 0)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>, ParquetError> {
        Err(ParquetError::General("pages are read in order".into()))
    }

    fn skip_next_page(&mut self) -> Result<(), ParquetError> {
        self.get_next_page().map(drop)
    }
}
