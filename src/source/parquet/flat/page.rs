//! Takes the values of one page, whatever their encoding.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Encoding, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::ParquetError;
use parquet::schema::types::ColumnDescriptor;

use super::plain::{Plain, ValueType};
use crate::source::parquet::errors::ensure;
use crate::source::parquet::leaf::Leaf;
use crate::source::parquet::values::WRONG_LENGTH;

/// Values that are in the page itself, and not in a dictionary.
pub(super) enum OwnValues {
    Plain(Bytes),
    /// The crate decodes all other encodings.
    Encoded(Leaf),
}

impl OwnValues {
    /// `data` has been checked to hold `count` values.
    pub(super) fn new(
        data: Bytes,
        count: u32,
        encoding: Encoding,
        column: &ColumnDescriptor,
    ) -> io::Result<OwnValues> {
        let is_plain = match column.physical_type() {
            Type::BOOLEAN => false,
            // Some writers put a length before each of these.
            Type::FIXED_LEN_BYTE_ARRAY => {
                data.len() as u64 == u64::from(count) * column.type_length() as u64
            }
            _ => true,
        };
        if encoding == Encoding::PLAIN && is_plain {
            return Ok(OwnValues::Plain(data));
        }
        let page = Page::DataPageV2 {
            buf: data,
            num_values: count,
            encoding,
            num_nulls: 0,
            num_rows: count,
            def_levels_byte_len: 0,
            rep_levels_byte_len: 0,
            is_compressed: false,
            statistics: None,
        };
        let required = ColumnDescriptor::new(column.self_type_ptr(), 0, 0, column.path().clone());
        Leaf::new(Arc::new(required), Box::new(OnePage(Some(page)))).map(OwnValues::Encoded)
    }

    pub(super) fn take(&mut self, count: usize, of: ValueType) -> io::Result<Plain> {
        match self {
            OwnValues::Plain(page) => Ok(Plain::split_from(page, count, of)),
            OwnValues::Encoded(leaf) => {
                leaf.read(count, false)?;
                leaf.skip_rows(count);
                let plain = Plain::collect((0..count).map(|at| leaf.value(at)), of);
                let is_whole = of.width.is_none_or(|width| plain.bytes.len() == count * width);
                ensure(is_whole, WRONG_LENGTH).map(|()| plain)
            }
        }
    }
}

struct OnePage(Option<Page>);

impl Iterator for OnePage {
    type Item = Result<Page, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageReader for OnePage {
    fn get_next_page(&mut self) -> Result<Option<Page>, ParquetError> {
        Ok(self.0.take())
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>, ParquetError> {
        Err(ParquetError::General("pages are read in order".into()))
    }

    fn skip_next_page(&mut self) -> Result<(), ParquetError> {
        self.get_next_page().map(drop)
    }
}
