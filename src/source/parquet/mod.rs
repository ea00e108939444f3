//! Parquet files, as typed cells.
//!
//! ```text
//! footer ─▶ schema ─▶ the table's columns ──────────────────────────────┐
//!    └────▶ row group ─▶ checked pages ─▶ leaves, decoded in batches ─▶ rows
//! ```
//!
//! The `parquet` crate parses the footer, decodes the pages and writes files. It trusts the sizes
//! and counts that it is given, so [`footer`] and [`pages`] check those first.

mod budget;
mod codecs;
mod copy;
mod encodings;
mod errors;
mod file;
mod footer;
mod group;
mod header;
mod leaf;
mod nested;
mod pages;
mod rows;
mod schema;
mod thrift;
mod times;
mod values;

use std::io;

pub(crate) use copy::copy_rows;

use super::shared_file::SharedFile;
use super::{Cells, ContainerLimits};

pub(super) fn read(file: SharedFile, limits: &ContainerLimits) -> io::Result<Cells> {
    let file = file::ParquetFile::open(file, limits)?;
    let (names, columns): (Vec<_>, _) =
        schema::columns(file.metadata.file_metadata().schema()).into_iter().unzip();
    let blocks = Box::new(rows::Blocks::new(file, columns));
    Ok(Cells { width: names.len(), names: Some(names), sheet: None, blocks })
}
