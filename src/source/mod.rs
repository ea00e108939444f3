//! Where a table comes from: files, standard input, compressed streams, archives and workbooks.
//!
//! Each yields an [`Input`]: bytes, or typed [`Cells`]. [`Opener::read`] decides which.

mod archive;
mod cells;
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

pub(crate) use cells::{CellKind, Cells, Formatting, Input, Rows, Sheet, TypedCell};
pub(crate) use compression::Compression;
pub(crate) use digest::{Algorithm, Digest};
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
