//! The zip archive that holds the parts of an `.xlsx`, `.xlsb` or `.ods`.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};

use quick_xml::events::BytesStart;
use zip::ZipArchive;
use zip::result::ZipError;

use super::errors::{self, damaged};
use super::xml::XmlCursor;
use crate::cancel::Cancel;
use crate::source::expansion::{Exact, Expansion};
use crate::source::shared_file::SharedFile;

pub(super) struct ZipPackage {
    archive: ZipArchive<SharedFile>,
    /// Each part's place in the archive, by its [`plain_name`].
    parts: HashMap<String, usize>,
}

/// Part names ignore case, and some writers use backslashes or a leading slash.
pub(super) fn plain_name(name: &str) -> String {
    name.replace('\\', "/").trim_start_matches('/').to_ascii_lowercase()
}

impl ZipPackage {
    /// Fails if a part is encrypted, or if the parts would unpack to too much.
    pub(super) fn open(file: File) -> io::Result<ZipPackage> {
        let len = file.metadata()?.len();
        let mut archive = ZipArchive::new(SharedFile::new(file, len)).map_err(from_zip)?;
        if archive.has_duplicate_names() {
            return Err(damaged("two parts have the same name"));
        }
        let mut parts = HashMap::new();
        let mut unpacked = 0_u64;
        for index in 0..archive.len() {
            let part = archive.by_index_raw(index).map_err(from_zip)?;
            if part.encrypted() {
                return Err(errors::encrypted());
            }
            unpacked = unpacked.saturating_add(part.size());
            Expansion::WORKBOOK.check(part.compressed_size(), part.size())?;
            Expansion::WORKBOOK.check(len, unpacked)?;
            let name = plain_name(&String::from_utf8_lossy(part.name_raw()));
            if parts.insert(name, index).is_some() {
                return Err(damaged("two parts have the same name"));
            }
        }
        Ok(ZipPackage { archive, parts })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.parts.contains_key(&plain_name(name))
    }

    /// Calls `read` with the unpacked bytes of a part.
    pub(super) fn read_part<T>(
        &self,
        name: &str,
        cancel: &Cancel,
        read: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> io::Result<T> {
        let Some(&index) = self.parts.get(&plain_name(name)) else {
            return Err(damaged(format!("its part {name} is missing")));
        };
        let mut archive = self.archive.clone();
        let part = archive.by_index(index).map_err(from_zip)?;
        let part = Exact { left: part.size(), input: part, blame: errors::from_decoder };
        read(&mut Cancellable(part, cancel))
    }

    /// [`XmlCursor::each_tag`] for a part.
    pub(super) fn each_tag(
        &self,
        name: &str,
        cancel: &Cancel,
        visit: impl FnMut(&BytesStart, usize) -> io::Result<()>,
    ) -> io::Result<()> {
        self.read_part(name, cancel, |part| XmlCursor::new(part).each_tag(visit))
    }
}

fn from_zip(error: ZipError) -> io::Error {
    match error {
        ZipError::Io(error) => errors::from_decoder(error),
        other => damaged(other),
    }
}

struct Cancellable<'a, R>(R, &'a Cancel);

impl<R: Read> Read for Cancellable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check_io()?;
        self.0.read(buffer)
    }
}
