//! Lists the members of a zip archive.

use std::io;
use std::sync::Arc;

use super::directory::{Directory, from_zip};
use super::{Content, Member, names};
use crate::cancel::Cancel;
use crate::source::expansion::Budget;
use crate::source::stored::StoredFile;

const MAX_LINK_BYTES: u64 = 4096;

pub(super) fn members(
    file: Arc<StoredFile>,
    budget: &mut Budget,
    cancel: &Cancel,
) -> io::Result<Vec<Member>> {
    let directory = Arc::new(Directory::open(file, cancel)?);
    let mut members = Vec::new();
    for index in 0..directory.entries.len() {
        let entry = directory.entries.entry(index).map_err(from_zip)?;
        if entry.is_dir() {
            continue;
        }
        let name = names::plain(&entry.name().map_err(from_zip)?);
        let content = match budget.allow_member(entry.size()) {
            Err(error) => Content::Unreadable(error.into()),
            Ok(()) => {
                budget.spend(entry.size())?;
                let is_link = entry.is_symlink() && entry.size() <= MAX_LINK_BYTES;
                match is_link.then(|| directory.read(index, |link| io::read_to_string(link))) {
                    Some(Ok(Ok(target))) => Content::Link(names::link_target(&name, &target)),
                    _ => Content::Zipped(Arc::clone(&directory), index),
                }
            }
        };
        let is_in_code_page = str::from_utf8(entry.name_raw()).is_err();
        members.push(Member { name, is_in_code_page, content });
    }
    Ok(members)
}
