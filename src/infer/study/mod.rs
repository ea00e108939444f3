//! Reads the files, and sorts them into groups that can share a check. It knows no rule.

mod amounts;
mod evidence;
mod folders;
mod group;
mod matrix;
mod profiler;
mod sample;
mod scattered;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

pub(super) use evidence::{
    ColumnEvidence, ENOUGH_ROWS, Evidence, MAX_CHOICES, MAX_NEAR_MISSES, SURE_CELLS, count_of,
    is_near_miss,
};
pub(super) use folders::undated;
pub(super) use group::{Group, Study, changed};
pub(super) use matrix::{Grid, Properties};
use rayon::prelude::*;
pub(super) use sample::{FileSample, MAX_MARKERS, is_code, markers, missing};

use crate::batch::Setup;
use crate::error::Error;
use crate::paths::{RULES_FILE, file_on_disk, shown, without_dots};
use crate::result::{FileResult, Severity};
use crate::rules::encoding::NOT_UTF8;
use crate::walk::{Job, Walk, Work};

const FILES_A_THREAD: usize = 8;
/// Past this, samples are dropped, and read again when their group's turn comes.
const KEPT_SAMPLE_BYTES: usize = 16 << 20;

/// What the files of a group have in common, beside their row labels.
#[derive(PartialEq, Eq, Hash)]
enum GroupKey {
    Table { names: Option<Vec<String>>, width: usize },
    Matrix { properties: Properties, is_named: bool },
}

/// What has no say in the rules.
#[derive(Default)]
pub(super) struct LeftOut {
    pub files: Vec<BadFile>,
    /// The folders that the rules would not reach.
    pub folders: BTreeSet<PathBuf>,
}

/// A file that is malformed or unreadable.
pub(super) struct BadFile {
    pub path: String,
    pub fault: String,
    pub is_not_utf8: bool,
}

impl BadFile {
    fn new(path: &Path, result: &FileResult) -> BadFile {
        let first = result.findings.iter().find(|finding| finding.severity == Severity::Error);
        let message = first.map_or(result.error().unwrap_or(""), |finding| &finding.message);
        let line = first.and_then(|finding| finding.place.line);
        let fault = line.map_or(message.into(), |line| format!("line {line}: {message}"));
        BadFile { path: shown(path), fault, is_not_utf8: message.starts_with(NOT_UTF8) }
    }
}

pub(super) fn groups(setup: &Setup, path: &Path) -> Result<(Vec<Group>, LeftOut), Error> {
    let mut walk = Walk::new(&[path.into()], &setup.selection, &setup.options, &setup.origins)?;
    let (mut groups, mut left_out) = (Vec::new(), LeftOut::default());
    let (mut by_key, mut room) = (HashMap::new(), KEPT_SAMPLE_BYTES);
    loop {
        let jobs = std::iter::from_fn(|| walk.next().transpose())
            .take(FILES_A_THREAD * rayon::current_num_threads());
        let mut jobs = jobs.collect::<Result<Vec<_>, _>>()?;
        if jobs.is_empty() {
            break;
        }
        jobs.retain(|job| {
            let apart = folder_apart(file_on_disk(job.source.name()), &without_dots(path));
            left_out.folders.extend(apart.map(Into::into));
            apart.is_none()
        });
        let read: Vec<_> = jobs.into_par_iter().map(|job| read(job, room > 0, setup)).collect();
        setup.options.cancel.check()?;
        for (path, outcome) in read {
            let read = outcome.map_err(|bad| left_out.files.push(bad));
            let Ok((matrix, sample, evidence)) = read else { continue };
            let key = match matrix {
                Some(properties) => {
                    GroupKey::Matrix { properties, is_named: sample.names.is_some() }
                }
                None => GroupKey::Table { names: sample.names.clone(), width: sample.width },
            };
            let at = *by_key.entry((key, sample.has_labels)).or_insert_with(|| {
                groups.push(Group { matrix, ..Group::default() });
                groups.len() - 1
            });
            room = room.saturating_sub(groups[at].add_file(path, (sample, evidence), room));
        }
    }
    let split = groups.into_par_iter().map(|group| folders::split(group, setup));
    Ok((split.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect(), left_out))
}

/// The highest folder between `top` and `file` that has rules of its own, or is another repository.
fn folder_apart<'a>(file: &'a Path, top: &Path) -> Option<&'a Path> {
    let depth = file.strip_prefix(top).ok()?.components().count();
    let between = file.ancestors().take(depth).skip(1);
    between
        .filter(|folder| [RULES_FILE, ".git"].iter().any(|name| folder.join(name).exists()))
        .last()
}

type Sampled = Result<(Option<Properties>, FileSample, Evidence), BadFile>;

/// Unless the sample `may_be_kept`, it only has to tell the file's group.
fn read(Job { source, work, .. }: Job, may_be_kept: bool, setup: &Setup) -> (PathBuf, Sampled) {
    let outcome = match work {
        Work::Done(result) => Err(result),
        Work::Check(_) | Work::Deleted(..) => {
            FileSample::read(&source, &setup.origins.flags, &[], may_be_kept, &setup.options)
        }
    };
    let sampled = outcome.map(|(sample, evidence)| (Properties::of(&sample), sample, evidence));
    let sampled = sampled.map_err(|result| BadFile::new(source.name(), &result));
    (source.into_name(), sampled)
}
