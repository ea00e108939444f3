//! Sorts the files into groups that can share a check.

use rayon::prelude::*;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::amounts::Amounts;
use super::evidence::Evidence;
use super::sample::PLACING_OPTIONS;
use super::{FileSample, Traits};
use crate::batch::Setup;
use crate::error::Error;
use crate::paths::{RULES_FILE, file_on_disk, shown, without_dots};
use crate::result::{FileResult, Finding, Place, Severity};
use crate::source::Catalog;
use crate::walk::{Job, Walk, Work};

/// The first rows of more files add little. All files are profiled, and checked.
const SAMPLED_FILES: usize = 20;
/// Past this, a group's samples are dropped, and read again when its turn comes.
const KEPT_SAMPLE_BYTES: usize = 16 << 20;
const FILES_A_THREAD: usize = 8;

/// Files that can share a check.
#[derive(PartialEq, Eq, Hash)]
enum GroupKey {
    Table { names: Option<Vec<String>>, width: usize, has_labels: bool },
    Matrix { traits: Traits, has_header: bool, has_labels: bool },
}

#[derive(Default)]
pub(super) struct Group {
    pub paths: Vec<PathBuf>,
    /// Of the first files, as far as there was room.
    samples: Vec<FileSample>,
    /// Of the files that have been read so far. Once there are enough samples, further files add
    /// only to this.
    evidence: Option<Evidence>,
    /// The reading options on which all files agree.
    pub options: Vec<(&'static str, String)>,
    pub traits: Option<Traits>,
    pub amounts: Option<Amounts>,
}

impl Group {
    /// Keeps the options that one more file shares.
    fn agree_with(&mut self, options: &[(&'static str, String)]) {
        let is_placing = |(name, _): &&(&str, String)| PLACING_OPTIONS.contains(name);
        if !self.options.iter().filter(is_placing).eq(options.iter().filter(is_placing)) {
            // Each table must then be found by the guesses, which these two would turn off.
            self.options.retain(|(name, value)| {
                *name != "header-rows" && (*name, value.as_str()) != ("header", "true")
            });
        }
        self.options.retain(|option| options.contains(option));
    }

    /// A group like this one, of which nothing has been read yet.
    pub(super) fn with_only(&self, paths: Vec<PathBuf>) -> Group {
        Group { paths, options: self.options.clone(), ..Group::default() }
    }

    fn files_studied(&self) -> usize {
        self.evidence.as_ref().map_or(0, |evidence| evidence.files)
    }

    fn add(&mut self, sample: FileSample, evidence: Evidence) {
        if self.samples.len() < SAMPLED_FILES {
            self.samples.push(sample);
        }
        match &mut self.evidence {
            Some(all) => all.merge(&evidence),
            None => self.evidence = Some(evidence),
        }
    }

    /// Reads the files for which there was no room at first, and hands over what all have shown.
    pub(super) fn study(&mut self, setup: &Setup) -> Result<(Vec<FileSample>, Evidence), Error> {
        let (flags, units) = match &self.amounts {
            Some(amounts) => (amounts.flags(&setup.origins.flags), amounts.units.clone()),
            None => (setup.origins.flags.clone(), Vec::new()),
        };
        let mut catalog = Catalog::new(setup.settings.container_limits());
        for at in self.files_studied()..self.paths.len() {
            let path = &self.paths[at];
            let source = catalog.find(path).ok();
            let read = source
                .and_then(|source| FileSample::read(&source, &flags, &units, &setup.settings).ok());
            setup.settings.cancel.check()?;
            let read = read.filter(|(sample, _)| {
                let first = self.samples.first();
                first.is_none_or(|first| self.traits.is_some() || first.width == sample.width)
            });
            let (sample, evidence) = read.ok_or_else(|| super::changed(&shown(path)))?;
            self.add(sample, evidence);
        }
        let evidence = self.evidence.take().expect("a group has a file");
        Ok((std::mem::take(&mut self.samples), evidence))
    }

    /// Studies the files a second time if they turn out to hold amounts.
    pub(super) fn study_with_amounts(
        &mut self,
        setup: &Setup,
    ) -> Result<(Vec<FileSample>, Evidence), Error> {
        let (samples, evidence) = self.study(setup)?;
        if self.traits.is_none() {
            self.amounts = Amounts::find(&samples, &setup.origins.flags);
        }
        if self.amounts.is_none() {
            return Ok((samples, evidence));
        }
        // In another notation, a file's table might be found elsewhere. Its amounts then stay text.
        let again = self.study(setup).ok().filter(|(again, _)| again[0].width == samples[0].width);
        setup.settings.cancel.check()?;
        if again.is_none() {
            self.amounts = None;
        }
        for (name, value) in self.amounts.iter().flat_map(Amounts::options) {
            self.options.retain(|(other, _)| *other != name);
            self.options.push((name, value));
        }
        Ok(again.unwrap_or((samples, evidence)))
    }
}

/// The files that have no say in the rules.
#[derive(Default)]
pub(super) struct LeftOut {
    /// Those that are malformed or unreadable, and why.
    pub files: Vec<(String, String)>,
    /// The folders that the rules would not reach.
    pub folders: BTreeSet<PathBuf>,
}

/// The highest folder between `top` and `file` that has rules of its own, or is another repository.
fn folder_apart<'a>(file: &'a Path, top: &Path) -> Option<&'a Path> {
    let depth = file.strip_prefix(top).ok()?.components().count();
    let between = file.ancestors().take(depth).skip(1);
    between
        .filter(|folder| [RULES_FILE, ".git"].iter().any(|name| folder.join(name).exists()))
        .last()
}
pub(super) fn find(
    setup: &Setup,
    path: &Path,
    left_out: &mut LeftOut,
) -> Result<Vec<Group>, Error> {
    let mut walk = Walk::new(&[path.into()], &setup.selection, &setup.settings, &setup.origins)?;
    let (mut groups, mut by_key, mut kept_bytes) = (Vec::<Group>::new(), HashMap::new(), 0);
    loop {
        let jobs = std::iter::from_fn(|| walk.next().transpose())
            .take(FILES_A_THREAD * rayon::current_num_threads());
        let mut jobs = jobs.collect::<Result<Vec<_>, _>>()?;
        if jobs.is_empty() {
            return Ok(groups);
        }
        jobs.retain(|job| {
            let apart = folder_apart(file_on_disk(job.source.name()), &without_dots(path));
            left_out.folders.extend(apart.map(Into::into));
            apart.is_none()
        });
        let read: Vec<_> = jobs.into_par_iter().map(|job| read(job, setup)).collect();
        setup.settings.cancel.check()?;
        for (path, outcome) in read {
            let (sample, evidence, traits) = match outcome {
                Ok(sampled) => sampled,
                Err(why) => {
                    left_out.files.push((shown(path), why));
                    continue;
                }
            };
            let at = *by_key.entry(key(&sample, &traits)).or_insert_with(|| {
                groups.push(Group { options: sample.options.clone(), traits, ..Group::default() });
                groups.len() - 1
            });
            let group = &mut groups[at];
            group.agree_with(&sample.options);
            let is_next = group.files_studied() == group.paths.len();
            if is_next && group.samples.len() == SAMPLED_FILES {
                group.add(sample, evidence);
            } else if is_next && kept_bytes < KEPT_SAMPLE_BYTES {
                kept_bytes += sample.bytes + evidence.memory();
                group.add(sample, evidence);
            }
            group.paths.push(path);
        }
    }
}

type Sampled = Result<(FileSample, Evidence, Option<Traits>), String>;

fn read(Job { source, work }: Job, setup: &Setup) -> (PathBuf, Sampled) {
    let outcome = match work {
        Work::Done(result) => Err(result),
        Work::Check(_) => FileSample::read(&source, &setup.origins.flags, &[], &setup.settings),
    };
    let sampled = outcome.map_err(|result| first_fault(&result)).map(|(sample, evidence)| {
        let traits = Traits::of(&sample);
        (sample, evidence, traits)
    });
    (source.into_name(), sampled)
}

fn first_fault(result: &FileResult) -> String {
    match result.findings.iter().find(|finding| finding.severity == Severity::Error) {
        Some(Finding { place: Place { line: Some(line), .. }, message, .. }) => {
            format!("line {line}: {message}")
        }
        Some(finding) => finding.message.clone(),
        None => result.error().unwrap_or("").into(),
    }
}

fn key(sample: &FileSample, traits: &Option<Traits>) -> GroupKey {
    let has_labels = sample.has_labels;
    match traits {
        Some(traits) => GroupKey::Matrix {
            traits: traits.clone(),
            has_header: sample.names.is_some(),
            has_labels,
        },
        None => GroupKey::Table { names: sample.names.clone(), width: sample.width, has_labels },
    }
}
