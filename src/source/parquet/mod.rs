//! Parquet files, as batches of columns.
//!
//! ```text
//! footer ─▶ row group ─▶ checked pages ─┬─▶ flat: one value a row ───────────┬─▶ batches
//!                                       └─▶ leaves ─▶ nested: lists and maps ┘
//! ```
//!
//! The `parquet` crate parses the footer, decodes lists, maps and the rarer encodings, and writes
//! files. It trusts the sizes and counts that it is given, so [`footer`] and [`pages`] check those
//! first.

mod batches;
mod budget;
mod copy;
mod encodings;
mod errors;
mod file;
mod flat;
mod footer;
mod group;
mod leaf;
mod nested;
mod pages;
mod schema;
mod thrift;
mod times;
mod values;

use std::io;
use std::sync::Arc;

pub(crate) use copy::copy_rows;

use super::shared_file::SharedFile;
use super::{Columns, ContainerLimits};

pub(super) fn read<'a>(file: SharedFile, limits: &ContainerLimits) -> io::Result<Columns<'a>> {
    let file = file::ParquetFile::open(file, limits)?;
    let (names, columns): (Vec<_>, _) =
        schema::columns(file.metadata.file_metadata().schema()).into_iter().unzip();
    let (len, rows) = (file.len, file.metadata.file_metadata().num_rows() as u64);
    let backlog = Arc::<pages::Backlog>::default();
    let batches = Box::new(batches::Batches::new(file, columns, Arc::clone(&backlog)));
    Ok(Columns { names, len, rows, batches, read_ahead: Arc::new(move || backlog.work_off()) })
}

#[test]
fn a_file_that_is_written_to_while_it_is_read_is_an_error() {
    use parquet::file::writer::SerializedFileWriter;

    let schema = parquet::schema::parser::parse_message_type("message m { required int32 a; }");
    let file = tempfile::tempfile().unwrap();
    let writer = SerializedFileWriter::new(&file, schema.unwrap().into(), Arc::default());
    writer.unwrap().close().unwrap();
    let limits = ContainerLimits { max_memory: 0, cancel: crate::cancel::Cancel::new() };
    let shared = SharedFile::new(file.try_clone().unwrap(), file.metadata().unwrap().len());
    let open = || read(shared.clone(), &limits).unwrap().batches;
    assert!(open().next().is_none());
    let mut batches = open();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(batches.next().unwrap().unwrap_err().to_string().contains("changed"));
}
