//! Hands the crate's column reader one checked page after another.
//!
//! The crate has a reader of pages too, but that allocates what a header claims, unpacks gzip and
//! Brotli without a bound, and passes on pages that make the decoders panic.

use std::io::{self, BufReader, Read, Seek, SeekFrom, Take};
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, Encoding, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::ColumnDescPtr;

use super::budget::Budget;
use super::encodings::{check_levels, check_values, deltas_to_plain, take_sized};
use super::errors::{damaged, ensure, too_large};
use super::header::{Header, PageKind, encoding};
use super::{codecs, footer};
use crate::source::refusal::unsupported;
use crate::source::shared_file::SharedFile;

/// Enough for most headers. What is larger is read past the buffer.
const BUFFER_BYTES: usize = 512;
/// Some writers miscount the unpacked size of a column, so a page may always claim this much.
const PLAUSIBLE_PAGE_BYTES: i64 = 16 << 20;

/// The pages of one column in one row group.
pub(super) struct Pages {
    input: Take<BufReader<SharedFile>>,
    column: ColumnDescPtr,
    codec: Compression,
    max_unpacked_len: i64,
    values_left: u64,
    budget: Arc<Budget>,
    /// What has been spent on the last page, unless that is the dictionary, which stays.
    cost: u64,
}

impl Pages {
    pub(super) fn new(
        mut file: SharedFile,
        chunk: &ColumnChunkMetaData,
        budget: Arc<Budget>,
    ) -> io::Result<Pages> {
        let place = footer::pages_of(chunk);
        file.seek(SeekFrom::Start(place.start))?;
        Ok(Pages {
            input: BufReader::with_capacity(BUFFER_BYTES, file).take(place.end - place.start),
            column: chunk.column_descr_ptr(),
            codec: chunk.compression(),
            max_unpacked_len: chunk.uncompressed_size().max(PLAUSIBLE_PAGE_BYTES),
            values_left: chunk.num_values() as u64,
            budget,
            cost: 0,
        })
    }

    fn next_page(&mut self) -> io::Result<Option<Page>> {
        while self.values_left > 0 {
            self.budget.retire(std::mem::take(&mut self.cost));
            let header = Header::read(&mut self.input)?;
            let packed = self.read_packed(&header)?;
            match header.kind {
                PageKind::Dictionary => return self.dictionary(&header, packed).map(Some),
                PageKind::Data | PageKind::DataV2 if header.values > 0 => {
                    return self.data(&header, packed).map(Some);
                }
                // The crate would take a page without values for the column's end.
                _ => {}
            }
        }
        Ok(None)
    }

    fn spend(&mut self, bytes: u64) -> io::Result<()> {
        self.cost += bytes;
        self.budget.spend(bytes)
    }

    fn allocate(&mut self, len: u32) -> io::Result<Vec<u8>> {
        self.spend(len.into())?;
        let mut bytes = Vec::new();
        bytes
            .try_reserve_exact(len as usize)
            .map_err(|_| too_large("a page does not fit in memory"))?;
        bytes.resize(len as usize, 0);
        Ok(bytes)
    }

    fn read_packed(&mut self, header: &Header) -> io::Result<Vec<u8>> {
        let fits = u64::from(header.packed_len) <= self.input.limit()
            && i64::from(header.unpacked_len) <= self.max_unpacked_len;
        ensure(fits, "a page is larger than its column")?;
        let mut packed = self.allocate(header.packed_len)?;
        self.input.read_exact(&mut packed)?;
        if let Some(checksum) = header.checksum {
            let mut crc = flate2::Crc::new();
            crc.update(&packed);
            ensure(crc.sum() == checksum, "a page does not match its checksum")?;
        }
        Ok(packed)
    }

    /// The first `plain_len` bytes are not compressed.
    fn unpack(&mut self, header: &Header, packed: Vec<u8>, plain_len: u32) -> io::Result<Vec<u8>> {
        let fits = plain_len <= header.packed_len.min(header.unpacked_len);
        ensure(fits, "a page's levels are longer than the page")?;
        if self.codec == Compression::UNCOMPRESSED || header.is_stored_plainly {
            return Ok(packed);
        }
        let mut page = self.allocate(header.unpacked_len)?;
        let (levels, values) = page.split_at_mut(plain_len as usize);
        levels.copy_from_slice(&packed[..levels.len()]);
        let is_whole =
            values.is_empty() || codecs::unpack(self.codec, &packed[levels.len()..], values);
        ensure(is_whole, "a page cannot be decompressed")?;
        Ok(page)
    }

    fn dictionary(&mut self, header: &Header, packed: Vec<u8>) -> io::Result<Page> {
        let page = self.unpack(header, packed, 0)?;
        check_values(&page, Encoding::PLAIN, &self.column, header.values)?;
        self.spend(u64::from(header.values) * self.bytes_a_value())?;
        self.cost = 0;
        Ok(Page::DictionaryPage {
            buf: Bytes::from(page),
            num_values: header.values,
            encoding: encoding(header.encoding)?,
            is_sorted: false,
        })
    }

    /// Both versions are handed on as the second, which says more of what the page holds.
    fn data(&mut self, header: &Header, packed: Vec<u8>) -> io::Result<Page> {
        let left = self.values_left.checked_sub(header.values.into());
        self.values_left =
            left.ok_or_else(|| damaged("a column has more values than it claims"))?;
        let (mut page, repetitions_len, definitions_len) = if header.kind == PageKind::DataV2 {
            let levels_len = header.repetitions_len + header.definitions_len;
            let page = self.unpack(header, packed, levels_len)?;
            (page, header.repetitions_len as usize, header.definitions_len as usize)
        } else {
            let page = self.unpack(header, packed, 0)?;
            self.without_level_lengths(header, page)?
        };
        let (repetitions, rest) = page.split_at(repetitions_len);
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
            page.truncate(repetitions_len + definitions_len);
            encoding = Encoding::PLAIN;
        } else if encoding == Encoding::DELTA_BINARY_PACKED
            && self.column.physical_type() == Type::INT32
        {
            self.spend(8 * u64::from(present))?;
            let plain = deltas_to_plain(values, present)?;
            page.truncate(repetitions_len + definitions_len);
            page.extend(plain);
            encoding = Encoding::PLAIN;
        } else {
            if matches!(encoding, Encoding::DELTA_LENGTH_BYTE_ARRAY | Encoding::DELTA_BYTE_ARRAY) {
                // All lengths are decoded at once.
                self.spend(8 * u64::from(present))?;
            }
            let copied = check_values(values, encoding, &self.column, present)?;
            self.spend(copied)?;
        }
        Ok(Page::DataPageV2 {
            buf: Bytes::from(page),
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

    /// In the first version, each kind of level comes after its length. This takes those out.
    fn without_level_lengths(
        &self,
        header: &Header,
        mut page: Vec<u8>,
    ) -> io::Result<(Vec<u8>, usize, usize)> {
        let mut take_length = |at: usize, max_level: i16, encoding: i32| {
            if max_level == 0 {
                return Ok(0);
            } else if encoding != Encoding::RLE as i32 {
                return Err(unsupported("its levels have an obsolete or unknown encoding"));
            }
            let len = take_sized(&mut &page[at..])?.len();
            page.drain(at..at + 4);
            Ok(len)
        };
        let column = &self.column;
        let repetitions = take_length(0, column.max_rep_level(), header.repetition_encoding)?;
        let definitions =
            take_length(repetitions, column.max_def_level(), header.definition_encoding)?;
        Ok((page, repetitions, definitions))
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
