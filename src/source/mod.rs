//! Where a table comes from: files, standard input, compressed streams, archives and workbooks.
//!
//! Each yields an [`Input`]: bytes, typed [`Cells`] or [`Columns`]. [`Opener::read`] decides which.

mod archive;
mod cells;
#[cfg_attr(not(feature = "parquet"), allow(dead_code))]
mod columns;
mod compression;
mod digest;
mod expansion;
mod formats;
mod git;
mod input;
mod limits;
mod location;
#[cfg(feature = "parquet")]
mod parquet;
mod refusal;
mod shared_file;
mod stamp;
mod stored;
mod workbook;

pub(crate) use cells::{CellKind, Cells, Formatting, Rows, Sheet, TypedCell};
#[cfg(feature = "parquet")]
use columns::Dictionary;
pub(crate) use columns::{Batch, Column, Columns, Entries, ReadAhead};
pub(crate) use compression::Compression;
pub(crate) use digest::{Algorithm, Digest};
pub(crate) use formats::Input;
pub(crate) use git::Repository;
pub(crate) use input::Opener;
pub(crate) use limits::ContainerLimits;
pub(crate) use location::{Catalog, Part, Saved, Source};
#[cfg(feature = "parquet")]
pub(crate) use parquet::copy_rows as copy_parquet_rows;
pub(crate) use refusal::Refusal;
pub(crate) use shared_file::{Rereadable, changed};

#[cfg(test)]
mod tests;
