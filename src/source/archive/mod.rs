//! The members of zip and tar archives.

mod directory;
mod errors;
mod member;
mod names;
mod spool;
mod tar;
mod zip;

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

pub(super) use member::{Content, Member};

use super::expansion::Budget;
use super::stored::StoredFile;
use super::{Compression, Refusal};
use crate::cancel::Cancel;
use crate::paths::is_zip_name;
use crate::words::quoted;

/// How many links in a row are followed.
const MAX_LINKS: usize = 8;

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
