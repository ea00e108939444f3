//! Zip archives, whose members are read in place.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipError;

use super::Refusal;
use super::shared_file::SharedFile;

/// Any member may unpack to this many bytes.
const FREE_BYTES: u64 = 1 << 30;
/// A larger one may be this many times as large as its archive.
const MAX_EXPANSION: u64 = 200;

/// An archive's directory, which all of its members share.
pub(crate) struct Archive {
    zip: ZipArchive<SharedFile>,
    len: u64,
}

impl Archive {
    /// Also gives each file's name, and its place in the directory.
    pub(super) fn open(path: &Path) -> io::Result<(Archive, Vec<(String, usize)>)> {
        let file = File::open(path)?;
        let len = file.metadata()?.len();
        let mut zip = ZipArchive::new(SharedFile::new(file, len)).map_err(from_zip)?;
        if zip.has_duplicate_names() {
            return Err(damaged("two members have the same name"));
        }
        let (mut members, mut names, mut packed) = (Vec::new(), HashSet::new(), 0_u64);
        for index in 0..zip.len() {
            let member = zip.by_index_raw(index).map_err(from_zip)?;
            packed = packed.saturating_add(member.compressed_size());
            let name = plain_name(&member.name().map_err(from_zip)?);
            if member.is_dir() || name.split('/').any(|step| step == "__MACOSX") {
                continue;
            } else if !names.insert(name.clone()) {
                return Err(damaged("two members have the same name"));
            }
            members.push((name, index));
        }
        // Overlapping members let a small archive hold the same data many times over.
        if packed > len {
            return Err(damaged("its members overlap"));
        }
        Ok((Archive { zip, len }, members))
    }

    pub(super) fn read<T>(
        &self,
        index: usize,
        read: impl FnOnce(&mut (dyn Read + Send)) -> T,
    ) -> io::Result<T> {
        let mut zip = self.zip.clone();
        let member = zip.by_index(index).map_err(from_zip)?;
        let size = member.size();
        if size > FREE_BYTES.max(self.len.saturating_mul(MAX_EXPANSION)) {
            let why = format!(
                "it unpacks to {} MiB, out of all proportion to its archive; to check it, unpack it first",
                size >> 20
            );
            return Err(Refusal::TooLarge(why).into());
        }
        Ok(read(&mut Member { member, left: size }))
    }
}

/// With `/` between its steps. `..` is spelled out, so that no path leads out of the archive.
fn plain_name(name: &str) -> String {
    let steps = name.split(['/', '\\']).filter(|step| !["", "."].contains(step));
    steps.map(|step| if step == ".." { "%2E%2E" } else { step }).collect::<Vec<_>>().join("/")
}

fn damaged(why: impl std::fmt::Display) -> io::Error {
    Refusal::NotATable(format!("a zip archive that is damaged or cut off ({why})")).into()
}

fn from_zip(error: ZipError) -> io::Error {
    let refusal = |what: String| Refusal::NotATable(what).into();
    match error {
        ZipError::Io(error) if error.raw_os_error().is_some() => error,
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) | ZipError::InvalidPassword => {
            refusal("an encrypted member of a zip archive".into())
        }
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            refusal(format!("zipped in a way that gridcheck cannot read ({error})"))
        }
        other => damaged(other),
    }
}

/// Holds a member to the size that it declares, since the limit was checked against that.
struct Member<R> {
    member: R,
    left: u64,
}

impl<R: Read> Read for Member<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.member.read(out).map_err(|error| from_zip(error.into()))?;
        match self.left.checked_sub(len as u64) {
            Some(left) if len > 0 || left == 0 || out.is_empty() => self.left = left,
            _ => return Err(damaged("a member is not as long as it says")),
        }
        Ok(len)
    }
}
