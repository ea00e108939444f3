//! The header of a page. The ids are those of `PageHeader` in `parquet.thrift`.

use std::io::{self, Read};

use parquet::basic::Encoding;

use crate::source::parquet::errors::damaged;
use crate::source::parquet::thrift::{FALSE, STRUCT, Thrift};
use crate::source::refusal::unsupported;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum PageKind {
    #[default]
    Data,
    Index,
    Dictionary,
    /// Its levels are never compressed, and the header has their lengths.
    DataV2,
}

#[derive(Default)]
pub(super) struct Header {
    pub kind: PageKind,
    pub unpacked_len: u32,
    pub packed_len: u32,
    pub checksum: Option<u32>,
    /// With the nulls.
    pub values: u32,
    pub encoding: i32,
    pub definition_encoding: i32,
    pub repetition_encoding: i32,
    pub definitions_len: u32,
    pub repetitions_len: u32,
    pub is_stored_plainly: bool,
}

impl Header {
    pub(super) fn read(input: impl Read) -> io::Result<Header> {
        let mut header = Header::default();
        Thrift::new(input).fields(STRUCT, |thrift, id, kind| {
            match id {
                1 => header.kind = page_kind(thrift.int(kind)?)?,
                2 => header.unpacked_len = thrift.count(kind)?,
                3 => header.packed_len = thrift.count(kind)?,
                4 => header.checksum = Some(thrift.int(kind)? as u32),
                5 | 7 | 8 => header.read_details(thrift, id, kind)?,
                _ => thrift.skip(kind)?,
            }
            Ok(())
        })?;
        Ok(header)
    }

    /// An index is not. Nor is a page without values, which the crate would take for the column's end.
    pub(super) fn is_needed(&self) -> bool {
        self.kind == PageKind::Dictionary || (self.kind != PageKind::Index && self.values > 0)
    }

    /// Reads the struct that only one kind of page has.
    fn read_details(
        &mut self,
        thrift: &mut Thrift<impl Read>,
        of: i64,
        kind: u8,
    ) -> io::Result<()> {
        thrift.fields(kind, |thrift, id, kind| {
            match (of, id) {
                (_, 1) => self.values = thrift.count(kind)?,
                (5 | 7, 2) | (8, 4) => self.encoding = thrift.int(kind)?,
                (5, 3) => self.definition_encoding = thrift.int(kind)?,
                (5, 4) => self.repetition_encoding = thrift.int(kind)?,
                (8, 5) => self.definitions_len = thrift.count(kind)?,
                (8, 6) => self.repetitions_len = thrift.count(kind)?,
                (8, 7) => self.is_stored_plainly = kind == FALSE,
                _ => thrift.skip(kind)?,
            }
            Ok(())
        })
    }
}

fn page_kind(number: i32) -> io::Result<PageKind> {
    match number {
        0 => Ok(PageKind::Data),
        1 => Ok(PageKind::Index),
        2 => Ok(PageKind::Dictionary),
        3 => Ok(PageKind::DataV2),
        _ => Err(damaged("a page is of no known kind")),
    }
}

pub(super) fn encoding(number: i32) -> io::Result<Encoding> {
    let known = Encoding::VARIANTS.iter().find(|&&encoding| encoding as i32 == number);
    known.copied().ok_or_else(|| unsupported(format!("it has the unknown encoding {number}")))
}
