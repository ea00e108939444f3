//! The directory of a zip archive, by which its members are read in place.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use zip::read::ZipArchiveMetadata;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive, ZipReadOptions};

use super::errors::{damaged, from_decoder};
use crate::cancel::Cancel;
use crate::source::Refusal;
use crate::source::expansion::Exact;
use crate::source::refusal::unsupported;
use crate::source::shared_file::SharedFile;
use crate::source::stored::StoredFile;

const METHODS: [CompressionMethod; 4] = [
    CompressionMethod::Stored,
    CompressionMethod::Deflated,
    CompressionMethod::Deflate64,
    CompressionMethod::Bzip2,
];
const LOCAL_SIGNATURE: &[u8] = b"PK\x03\x04";
const LOCAL_HEADER_BYTES: usize = 30;
const CENTRAL_HEADER_BYTES: usize = 46;
/// The sizes and checksum that may follow a member's data.
const MAX_DESCRIPTOR_BYTES: u64 = 24;

/// An archive's directory, which all of its members share.
pub(crate) struct Directory {
    file: Arc<StoredFile>,
    pub(super) entries: Arc<ZipArchiveMetadata>,
}

impl Directory {
    pub(super) fn open(file: Arc<StoredFile>, cancel: &Cancel) -> io::Result<Directory> {
        let bytes = SharedFile::new(file.open()?, file.len());
        let zip = ZipArchive::new(BufReader::new(bytes.clone())).map_err(from_zip)?;
        if zip.has_duplicate_names() {
            return Err(damaged("two members have the same name"));
        }
        let directory = Directory { file, entries: zip.metadata() };
        directory.confirm(bytes, zip.central_directory_start(), cancel)?;
        Ok(directory)
    }

    /// The directory has no checksum, so it is held against the members' own headers. The zip
    /// crate's check for this also refuses harmless differences, such as in a member's time.
    fn confirm(&self, mut bytes: SharedFile, start: u64, cancel: &Cancel) -> io::Result<()> {
        let mut entries = (0..self.entries.len())
            .map(|index| self.entries.entry(index).map_err(from_zip))
            .collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(|entry| entry.header_start());
        let mut end = 0;
        for entry in entries {
            cancel.check_io()?;
            confirm_gap(&mut bytes, end, entry.header_start())?;
            let local = read_at(&mut bytes, entry.header_start(), LOCAL_HEADER_BYTES)?;
            let local_name = read_on(&mut bytes, field(&local, 26))?;
            let central = read_at(&mut bytes, entry.central_header_start(), CENTRAL_HEADER_BYTES)?;
            let central_name = read_on(&mut bytes, field(&central, 28))?;
            if !local.starts_with(LOCAL_SIGNATURE) || !is_same_name(&local_name, &central_name) {
                return Err(damaged("its directory does not match its members"));
            }
            let header_len = (LOCAL_HEADER_BYTES + local_name.len() + field(&local, 28)) as u64;
            end = (entry.header_start() + header_len).saturating_add(entry.compressed_size());
        }
        confirm_gap(&mut bytes, end, start)
    }

    pub(super) fn read<T>(
        &self,
        index: usize,
        read: impl FnOnce(&mut (dyn Read + Send)) -> T,
    ) -> io::Result<T> {
        let entry = self.entries.entry(index).map_err(from_zip)?;
        if entry.encrypted() {
            return Err(Refusal::NotATable("an encrypted member of a zip archive".into()).into());
        } else if !METHODS.contains(&entry.compression()) {
            let method = entry.compression();
            return Err(unsupported(format!("gridcheck cannot read its zip method, {method}")));
        }
        let (left, mut file) = (entry.size(), self.file.open()?);
        let member = entry.with_reader(&mut file, ZipReadOptions::new()).map_err(from_zip)?;
        Ok(read(&mut Exact { input: member, left, blame: from_decoder }))
    }
}

/// Checks what lies between the end of one member and the start of the next.
fn confirm_gap(bytes: &mut SharedFile, from: u64, to: u64) -> io::Result<()> {
    // Overlapping members let a small archive hold the same data many times over.
    let len = to.checked_sub(from).ok_or_else(|| damaged("its members overlap"))?;
    if len > MAX_DESCRIPTOR_BYTES {
        let start = read_at(bytes, from, MAX_DESCRIPTOR_BYTES as usize + LOCAL_SIGNATURE.len())?;
        if memchr::memmem::find(&start, LOCAL_SIGNATURE).is_some() {
            return Err(damaged("a member is missing from its directory"));
        }
    }
    Ok(())
}

/// Some writers give the two headers different slashes, or different code pages.
fn is_same_name(one: &[u8], other: &[u8]) -> bool {
    let is_slash = |byte: &u8| b"/\\".contains(byte);
    let is_same = |(a, b): (&u8, &u8)| {
        a == b || (is_slash(a) && is_slash(b)) || (!a.is_ascii() && !b.is_ascii())
    };
    one.len() == other.len() && one.iter().zip(other).all(is_same)
}

fn read_at(bytes: &mut SharedFile, start: u64, len: usize) -> io::Result<Vec<u8>> {
    bytes.seek(SeekFrom::Start(start))?;
    read_on(bytes, len)
}

fn read_on(bytes: &mut SharedFile, len: usize) -> io::Result<Vec<u8>> {
    let mut buffer = vec![0; len];
    bytes.read_exact(&mut buffer).map_err(from_decoder)?;
    Ok(buffer)
}

/// The 16-bit length at byte `at` of a header.
fn field(header: &[u8], at: usize) -> usize {
    u16::from_le_bytes([header[at], header[at + 1]]).into()
}

pub(super) fn from_zip(error: ZipError) -> io::Error {
    match error {
        ZipError::Io(error) => from_decoder(error),
        ZipError::UnsupportedArchive(why) => {
            unsupported(format!("it is zipped in a way that gridcheck cannot read ({why})"))
        }
        other => damaged(other),
    }
}
