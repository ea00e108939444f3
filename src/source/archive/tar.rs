//! Tar archives, plain or compressed. A tar has no directory, so listing it goes through all of it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use tar::{Entry, EntryType};

use super::errors::{damaged, from_decoder};
use super::spool::Spool;
use super::{Content, Member, names};
use crate::cancel::Cancel;
use crate::paths::{Container, is_table_name};
use crate::source::Compression;
use crate::source::expansion::Budget;
use crate::source::refusal::unsupported;
use crate::source::stored::{StoredFile, copy};

const BLOCK_BYTES: u64 = 512;
/// The tar crate holds a member's long name and attributes in memory.
const MAX_HEADER_BYTES: u64 = 16 << 20;
const MAX_NAME_BYTES: usize = 4096;

pub(super) fn members(
    file: Arc<StoredFile>,
    compression: Option<Compression>,
    budget: &mut Budget,
    cancel: &Cancel,
) -> io::Result<Vec<Member>> {
    let input = match compression {
        Some(compression) => Input::Compressed(compression.unpack(file.open()?)),
        None => Input::Plain(BufReader::new(file.open()?)),
    };
    let header_bytes = &Cell::new(0);
    let mut archive = tar::Archive::new(Headers { input, position: 0, header_bytes, cancel });
    // Reading on to the end finds a second tar that was joined on, and a stream's checksum.
    archive.set_ignore_zeros(true);
    let mut members = Vec::new();
    for entry in archive.entries_with_seek()? {
        cancel.check_io()?;
        let mut entry = entry.map_err(from_decoder)?;
        budget.spend(entry.size().saturating_add(header_bytes.take()))?;
        members.extend(member(&mut entry, &file, budget)?);
    }
    if header_bytes.get() < BLOCK_BYTES {
        return Err(damaged("it lacks the block of zeros that ends a tar"));
    }
    if let Some(compression) = compression {
        share_spools(&mut members, &file, compression);
    }
    Ok(members)
}

/// `None` for a folder, a device and the like.
fn member(
    entry: &mut Entry<impl Read>,
    file: &Arc<StoredFile>,
    budget: &Budget,
) -> io::Result<Option<Member>> {
    let kind = entry.header().entry_type();
    let raw_name = entry.path_bytes().into_owned();
    let raw_target = entry.link_name_bytes().unwrap_or_default().into_owned();
    if raw_name.len().max(raw_target.len()) > MAX_NAME_BYTES {
        return Err(damaged("a member's name is too long"));
    }
    let (name, target) = (names::plain(&names::decode(&raw_name)), names::decode(&raw_target));
    let content = match kind {
        EntryType::Link => Content::Link(names::plain(&target)),
        EntryType::Symlink => Content::Link(names::link_target(&name, &target)),
        EntryType::Directory | EntryType::XGlobalHeader => return Ok(None),
        EntryType::Char | EntryType::Block | EntryType::Fifo => return Ok(None),
        _ if raw_name.ends_with(b"/") => return Ok(None),
        _ if kind.is_gnu_sparse() || has_sparse_attribute(entry)? => {
            Content::Unreadable(unsupported("gridcheck cannot read a sparse file in a tar").into())
        }
        _ => match budget.allow_member(entry.size()) {
            Ok(()) => {
                let start = entry.raw_file_position();
                Content::Plain(Arc::clone(file), start..start + entry.size())
            }
            Err(error) => Content::Unreadable(error.into()),
        },
    };
    Ok(Some(Member { name, is_in_code_page: str::from_utf8(&raw_name).is_err(), content }))
}

fn has_sparse_attribute(entry: &mut Entry<impl Read>) -> io::Result<bool> {
    let mut attributes = entry.pax_extensions().map_err(from_decoder)?.into_iter().flatten();
    Ok(attributes
        .any(|found| found.is_ok_and(|found| found.key_bytes().starts_with(b"GNU.sparse"))))
}

/// Tables, containers and other files get a spool each, as most runs read only the first kind.
fn share_spools(members: &mut [Member], file: &Arc<StoredFile>, compression: Compression) {
    let mut kinds = BTreeMap::<_, (Vec<Range<u64>>, Vec<&mut Content>)>::new();
    for Member { name, content, .. } in members {
        let Content::Plain(_, range) = content else { continue };
        let name = Path::new(name);
        let kind = (is_table_name(name), Container::of(name).is_some());
        let (ranges, contents) = kinds.entry(kind).or_default();
        ranges.push(range.clone());
        contents.push(content);
    }
    for (ranges, contents) in kinds.into_values() {
        let spool = Arc::new(Spool::new(Arc::clone(file), compression, ranges.clone()));
        let mut start = 0;
        for (range, content) in ranges.into_iter().zip(contents) {
            let end = start + (range.end - range.start);
            *content = Content::Spooled(Arc::clone(&spool), start..end);
            start = end;
        }
    }
}

enum Input {
    Plain(BufReader<File>),
    Compressed(Box<dyn Read + Send>),
}

/// A tar of which the headers are read, and the members' bytes skipped.
struct Headers<'a> {
    input: Input,
    position: u64,
    /// What has been read since the last member.
    header_bytes: &'a Cell<u64>,
    cancel: &'a Cancel,
}

impl Read for Headers<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.header_bytes.get() > MAX_HEADER_BYTES {
            return Err(damaged("a member's header is too long"));
        }
        let len = match &mut self.input {
            Input::Plain(file) => file.read(out)?,
            Input::Compressed(stream) => stream.read(out)?,
        };
        self.position += len as u64;
        self.header_bytes.set(self.header_bytes.get() + len as u64);
        Ok(len)
    }
}

impl Seek for Headers<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Current(len @ 0..) = to else {
            return Err(io::ErrorKind::Unsupported.into());
        };
        match &mut self.input {
            Input::Plain(file) => file.seek_relative(len)?,
            Input::Compressed(stream) => {
                _ = copy(stream.take(len as u64), io::sink(), self.cancel)?
            }
        }
        self.position += len as u64;
        Ok(self.position)
    }
}
