//! Where a table is: in a file, on standard input, in a saved copy, or in a workbook or an archive.

mod catalog;
mod listing;
mod part;
mod saved;
mod source;

pub(crate) use catalog::Catalog;
pub(crate) use part::Part;
pub(crate) use saved::Saved;
pub(crate) use source::Source;
