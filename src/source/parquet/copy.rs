//! Writes some rows of a file as a new one. Values and levels are copied as they are stored, so the
//! schema stays the same and nothing passes through text.

use std::fs::File;
use std::io;

use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use super::errors::guarded;
use super::file::ParquetFile;
use super::leaf::Leaf;
use crate::source::ContainerLimits;
use crate::source::shared_file::SharedFile;

/// `keeps` is asked about rows by their place, from 0.
pub(crate) fn copy_rows(
    from: File,
    keeps: impl Fn(usize) -> bool,
    to: &File,
    limits: &ContainerLimits,
) -> io::Result<()> {
    let len = from.metadata()?.len();
    let file = ParquetFile::open(SharedFile::new(from, len), limits)?;
    let schema = file.metadata.file_metadata().schema_descr().root_schema_ptr();
    let mut writer = guarded(|| SerializedFileWriter::new(to, schema, properties(&file).into()))?;
    let mut end = 0;
    for group in file.metadata.row_groups() {
        let start = end;
        end += group.num_rows() as usize;
        if !(start..end).any(&keeps) {
            continue;
        }
        let mut group_writer = writer.next_row_group()?;
        for column in 0..group.num_columns() {
            let mut column_writer = group_writer.next_column()?.expect("the schemas are the same");
            let (mut reader, mut row) = (file.row_group(group, column..column + 1)?, start);
            let chunk = group.column(column);
            let mut leaf =
                Leaf::new(chunk.column_descr_ptr(), Box::new(reader.pages(chunk, None)?))?;
            while let rows @ 1.. = reader.next_batch([&mut leaf])? {
                limits.cancel.check_io()?;
                let verdicts = Vec::from_iter((row..row + rows).map(&keeps));
                for run in verdicts.chunk_by(|a, b| a == b) {
                    if run[0] {
                        leaf.copy_rows(run.len(), &mut column_writer)?;
                    } else {
                        leaf.skip_rows(run.len());
                    }
                }
                row += rows;
            }
            guarded(|| column_writer.close())?;
        }
        guarded(|| group_writer.close())?;
    }
    guarded(|| writer.close()).map(drop)
}

/// Keeps each column's codec, and the metadata in which Arrow and pandas note their own types.
fn properties(file: &ParquetFile) -> WriterProperties {
    let notes = file.metadata.file_metadata().key_value_metadata().cloned();
    let mut builder = WriterProperties::builder().set_key_value_metadata(notes);
    for chunk in file.metadata.row_groups().iter().take(1).flat_map(|group| group.columns()) {
        builder = builder.set_column_compression(chunk.column_path().clone(), chunk.compression());
    }
    builder.build()
}
