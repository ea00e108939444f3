//! The tables within a workbook or an archive.

mod catalog;
mod listing;
mod part;

pub(crate) use catalog::Catalog;
pub(crate) use part::Part;
