//! The members of zip and tar archives.

mod budget;
mod names;
mod spool;
mod tar;
mod zip;

use std::collections::HashMap;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub(super) use budget::Budget;
use spool::Spool;

use super::refusal::{SharedError, unsupported};
use super::stored::StoredFile;
use super::{Compression, Refusal};
use crate::cancel::Cancel;
use crate::paths::is_zip_name;
use crate::words::quoted;

/// How many links in a row are followed.
const MAX_LINKS: usize = 8;

/// A file in an archive.
pub(super) struct Member {
    pub name: String,
    /// Whether the name is not stored as UTF-8, so that `name` may spell it wrongly.
    pub is_in_code_page: bool,
    pub content: Content,
}

/// Where the bytes of a member are.
#[derive(Clone)]
pub(super) enum Content {
    Zipped(Arc<zip::Directory>, usize),
    /// In a tar that is not compressed.
    Plain(Arc<StoredFile>, Range<u64>),
    /// In a compressed tar. The range is that in the spool.
    Spooled(Arc<Spool>, Range<u64>),
    /// In the member that has this name.
    Link(String),
    Unreadable(SharedError),
}

/// The files in the archive that is called `name`, apart from what tools leave there.
pub(super) fn members(
    file: Arc<StoredFile>,
    name: &Path,
    budget: &mut Budget,
    cancel: &Cancel,
) -> io::Result<Vec<Member>> {
    let head = file.head()?;
    let compression = Compression::of(&head);
    let is_tar = compression.is_some() || head.get(257..262) == Some(b"ustar");
    let outcome = if !is_tar && (head.starts_with(b"PK") || is_zip_name(name)) {
        zip::members(file, budget, cancel)
    } else {
        tar::members(file, compression, budget, cancel)
    };
    let mut members = match outcome {
        // Such as a Git LFS pointer, or the page of a download that failed.
        Err(_) if !is_tar && is_text(&head) => {
            let start = quoted(head.split(|&byte| byte == b'\n').next().unwrap_or_default());
            let what = format!("text that is named like an archive, and starts with {start}");
            return Err(Refusal::NotATable(what).into());
        }
        outcome => outcome?,
    };
    follow_links(&mut members);
    members.retain(|member| !names::is_litter(&member.name));
    Ok(members)
}

fn is_text(head: &[u8]) -> bool {
    head.len() > 2 && head.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
}

fn follow_links(members: &mut [Member]) {
    let is_link = |member: &Member| matches!(member.content, Content::Link(_));
    if !members.iter().any(is_link) {
        return;
    }
    let places: HashMap<String, usize> =
        members.iter().enumerate().map(|(at, member)| (member.name.clone(), at)).collect();
    for at in 0..members.len() {
        for _ in 0..MAX_LINKS {
            let Content::Link(target) = &members[at].content else { break };
            let Some(&target) = places.get(target) else { break };
            members[at].content = members[target].content.clone();
        }
    }
}

impl Content {
    pub(super) fn read<T>(
        &self,
        cancel: &Cancel,
        read: impl FnOnce(&mut (dyn Read + Send)) -> T,
    ) -> io::Result<T> {
        match self {
            Content::Zipped(directory, index) => directory.read(*index, read),
            Content::Plain(file, range) => Ok(read(&mut section(file.open()?, range)?)),
            Content::Spooled(spool, range) => Ok(read(&mut section(spool.open(cancel)?, range)?)),
            Content::Link(_) => Err(unsupported("it is a link to no file in its archive")),
            Content::Unreadable(error) => Err(error.get()),
        }
    }
}

fn section<R: Read + Seek>(mut file: R, range: &Range<u64>) -> io::Result<impl Read + use<R>> {
    file.seek(SeekFrom::Start(range.start))?;
    let len = range.end - range.start;
    Ok(Exact { input: file.take(len), left: len })
}

/// Holds a member to the size that it declares, since the limits were checked against that.
struct Exact<R> {
    input: R,
    left: u64,
}

impl<R: Read> Read for Exact<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = self.input.read(out)?;
        match self.left.checked_sub(len as u64) {
            Some(left) if len > 0 || left == 0 || out.is_empty() => self.left = left,
            _ => return Err(damaged("a member is not as long as it says")),
        }
        Ok(len)
    }
}

fn damaged(why: impl std::fmt::Display) -> io::Error {
    Refusal::NotATable(format!("an archive that is damaged or cut off ({why})")).into()
}

/// Blames the archive for a decoder's error, unless the cause is already known.
fn from_decoder(error: io::Error) -> io::Error {
    let is_known = error.raw_os_error().is_some() || Refusal::within(&error).is_some();
    if is_known { error } else { damaged(error) }
}
