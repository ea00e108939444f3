//! Reads the footer, which holds the schema and says where each column of each row group lies.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use parquet::file::metadata::ParquetStatisticsPolicy::SkipAll;
use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader,
};

use super::errors::{damaged, ensure, guarded, too_large};
use super::thrift::{STRUCT, Thrift};
use crate::source::Refusal;
use crate::source::refusal::unsupported;
use crate::source::shared_file::SharedFile;

const MAGIC: &[u8] = b"PAR1";
const ENCRYPTED_MAGIC: &[u8] = b"PARE";
const LFS_POINTER: &[u8] = b"version https://git-lfs";
/// The footer's length, and the magic again.
const TAIL_BYTES: u64 = 8;
/// How deep a schema may nest. A list takes two levels.
const MAX_DEPTH: usize = 100;
/// About what the crate keeps for each struct of the footer, and for each step of a column's path.
const BYTES_A_STRUCT: u64 = 128;
const BYTES_A_STEP: u64 = 32;
const LZO: i32 = 3;
const LAST_CODEC: i32 = 7;

pub(super) fn read(
    mut file: SharedFile,
    len: u64,
    max_memory: usize,
) -> io::Result<ParquetMetaData> {
    let mut head = Vec::new();
    file.rewind()?;
    file.by_ref().take(LFS_POINTER.len() as u64).read_to_end(&mut head)?;
    if head == LFS_POINTER {
        return Err(Refusal::NotATable(
            "a Git LFS pointer (`git lfs pull` fetches the data)".into(),
        )
        .into());
    } else if head.starts_with(ENCRYPTED_MAGIC) {
        return Err(encrypted());
    }
    ensure(MAGIC.starts_with(&head[..head.len().min(4)]), "it does not start as Parquet does")?;
    let cut_short = "its end is missing, as when it is cut short or still being written";
    ensure(len >= 4 + TAIL_BYTES, cut_short)?;
    let mut tail = [0; TAIL_BYTES as usize];
    file.seek(SeekFrom::Start(len - TAIL_BYTES))?;
    file.read_exact(&mut tail)?;
    ensure(tail.ends_with(MAGIC), cut_short)?;
    let footer_len = u64::from(u32::from_le_bytes([tail[0], tail[1], tail[2], tail[3]]));
    ensure(4 + footer_len + TAIL_BYTES <= len, "its footer is longer than the file")?;
    check_memory(footer_len, max_memory)?;

    let (start, mut footer) = (len - TAIL_BYTES - footer_len, vec![0; footer_len as usize]);
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut footer)?;
    check_memory(look_over(&footer)?, max_memory)?;
    let options = ParquetMetaDataOptions::new()
        .with_column_stats_policy(SkipAll)
        .with_size_stats_policy(SkipAll)
        .with_encoding_stats_policy(SkipAll);
    let metadata =
        guarded(|| ParquetMetaDataReader::decode_metadata_with_options(&footer, Some(&options)))?;
    check_row_groups(&metadata, start)?;
    Ok(metadata)
}

/// Where a column's pages lie. Some writers give the offset 0 to a page that is not there.
pub(super) fn pages_of(chunk: &ColumnChunkMetaData) -> Range<u64> {
    let offsets = [chunk.dictionary_page_offset().unwrap_or(0), chunk.data_page_offset()];
    let start = offsets.into_iter().filter(|&offset| offset > 0).min().unwrap_or(0) as u64;
    start..start.saturating_add(chunk.compressed_size() as u64)
}

fn encrypted() -> io::Error {
    unsupported("it is an encrypted Parquet file")
}

fn check_memory(bytes: u64, max_memory: usize) -> io::Result<()> {
    if bytes > max_memory as u64 {
        let most = max_memory >> 20;
        return Err(too_large(format!(
            "its footer needs more than {most} MiB; raise --max-memory"
        )));
    }
    Ok(())
}

/// Finds what the crate would overflow its stack on, or mistake for damage. Returns about the
/// memory that it needs for the footer. The ids are those of `FileMetaData` in `parquet.thrift`.
fn look_over(footer: &[u8]) -> io::Result<u64> {
    let (mut thrift, mut path_bytes) = (Thrift::new(footer), None);
    thrift.fields(STRUCT, |thrift, id, kind| match (id, path_bytes) {
        (2, None) => look_over_schema(thrift, kind).map(|bytes| path_bytes = Some(bytes)),
        (4, Some(_)) => thrift.items(kind, |thrift, kind| look_for_codec(thrift, kind, &[1, 3, 4])),
        (2 | 4, _) => Err(damaged("its schema is out of place")),
        (8, _) if kind == STRUCT => Err(encrypted()),
        _ => thrift.skip(kind),
    })?;
    Ok(path_bytes.unwrap_or(0).saturating_add(thrift.structs * BYTES_A_STRUCT))
}

/// Returns the bytes in the paths of all fields.
fn look_over_schema(thrift: &mut Thrift<&[u8]>, kind: u8) -> io::Result<u64> {
    // For each open group, how many fields are still to come, and the bytes of its path.
    let (mut groups, mut total) = (Vec::<(u32, u64)>::new(), 0u64);
    thrift.items(kind, |thrift, kind| {
        let (mut name_len, mut children) = (0, 0);
        thrift.fields(kind, |thrift, id, kind| match id {
            4 => thrift.string_len(kind).map(|len| name_len = len),
            5 => thrift.count(kind).map(|count| children = count),
            1..=9 => thrift.int(kind).map(drop),
            10 => thrift.fields(kind, |thrift, id, kind| {
                // The crate cannot build a `FILE` without fields.
                ensure(id != 19 || children > 0, "a group has no fields")?;
                thrift.skip(kind)
            }),
            _ => thrift.skip(kind),
        })?;
        while groups.pop_if(|(left, _)| *left == 0).is_some() {}
        let mut path = name_len + BYTES_A_STEP;
        if let Some((left, above)) = groups.last_mut() {
            *left -= 1;
            path += *above;
        }
        total = total.saturating_add(path);
        groups.push((children, path));
        if groups.len() > MAX_DEPTH {
            return Err(too_large(format!("its schema nests more than {MAX_DEPTH} deep")));
        }
        Ok(())
    })?;
    Ok(total)
}

/// `path` has the ids that lead to the codec: a row group's columns, their metadata, and its codec.
fn look_for_codec(thrift: &mut Thrift<&[u8]>, kind: u8, path: &[i64]) -> io::Result<()> {
    thrift.fields(kind, |thrift, id, kind| match path {
        _ if id != path[0] => thrift.skip(kind),
        [_] => match thrift.int(kind)? {
            LZO => Err(unsupported("it is compressed with LZO, which gridcheck does not read")),
            0..=LAST_CODEC => Ok(()),
            codec => Err(unsupported(format!("it is compressed with the unknown codec {codec}"))),
        },
        [_, _] => look_for_codec(thrift, kind, &path[1..]),
        _ => thrift.items(kind, |thrift, kind| look_for_codec(thrift, kind, &path[1..])),
    })
}

fn check_row_groups(metadata: &ParquetMetaData, footer_start: u64) -> io::Result<()> {
    let (mut rows, mut places) = (0, Vec::new());
    for group in metadata.row_groups() {
        ensure(group.num_rows() >= 0, "a size is negative")?;
        rows += i128::from(group.num_rows());
        for chunk in group.columns() {
            if chunk.file_path().is_some_and(|path| !path.is_empty()) {
                return Err(unsupported("its columns are stored in other files"));
            }
            let is_list = chunk.column_descr().max_rep_level() > 0 && group.num_rows() > 0;
            let values = chunk.num_values();
            let fits = values == group.num_rows() || (is_list && values > group.num_rows());
            ensure(fits, "its columns disagree on the number of rows")?;
            places.extend((values > 0).then(|| pages_of(chunk)));
        }
    }
    let claimed = metadata.file_metadata().num_rows();
    if rows != claimed.into() {
        return Err(damaged(format!("it claims {claimed} rows, and its row groups {rows}")));
    }
    places.sort_unstable_by_key(|place| place.start);
    let mut end = MAGIC.len() as u64;
    for place in places {
        ensure(end <= place.start && place.end <= footer_start, "a column is out of place")?;
        end = place.end;
    }
    Ok(())
}
