//! Files that can share a check, and what they have shown.

use std::path::PathBuf;

use super::amounts::Amounts;
use super::evidence::Evidence;
use super::matrix::Properties;
use super::sample::{FileSample, PLACING_OPTIONS};
use crate::batch::Setup;
use crate::error::Error;
use crate::paths::shown;
use crate::source::Catalog;
use crate::value::Unit;

/// The first rows of more files add little. All files are profiled, and checked.
const SAMPLED_FILES: usize = 20;
/// Past this, a group's samples are dropped, and read again when its turn comes.
const KEPT_SAMPLE_BYTES: usize = 16 << 20;

pub(crate) struct Group {
    pub paths: Vec<PathBuf>,
    /// Of the first files, as far as there was room.
    samples: Vec<FileSample>,
    /// Of the files that have been read so far. Once there are enough samples, further files add
    /// only to this.
    evidence: Option<Evidence>,
    /// The reading options on which all files agree.
    pub options: Vec<(&'static str, String)>,
    pub matrix: Option<Properties>,
    amounts: Option<Amounts>,
}

impl Group {
    /// Nothing has been read of `paths` yet.
    pub(super) fn new(
        paths: Vec<PathBuf>,
        options: Vec<(&'static str, String)>,
        matrix: Option<Properties>,
    ) -> Group {
        Group { paths, samples: Vec::new(), evidence: None, options, matrix, amounts: None }
    }

    /// Keeps what the file has shown, if there is room. `kept_bytes` counts for all groups.
    pub(super) fn add_file(
        &mut self,
        path: PathBuf,
        sample: FileSample,
        evidence: Evidence,
        kept_bytes: &mut usize,
    ) {
        self.agree_with(&sample.options);
        let is_next = self.files_studied() == self.paths.len();
        if is_next && self.samples.len() == SAMPLED_FILES {
            self.add(sample, evidence);
        } else if is_next && *kept_bytes < KEPT_SAMPLE_BYTES {
            *kept_bytes += sample.bytes + evidence.memory();
            self.add(sample, evidence);
        }
        self.paths.push(path);
    }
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

    /// The unit of each column, if the files hold amounts.
    pub(crate) fn units(&self) -> &[Option<Unit>] {
        self.amounts.as_ref().map_or(&[], |amounts| &amounts.units)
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
        let told = &setup.origins.flags;
        let flags = self.amounts.as_ref().map_or_else(|| told.clone(), |it| it.flags(told));
        let mut catalog = Catalog::new(setup.settings.container_limits());
        for at in self.files_studied()..self.paths.len() {
            let path = &self.paths[at];
            let source = catalog.find(path).ok();
            let read = source.and_then(|source| {
                FileSample::read(&source, &flags, self.units(), &setup.settings).ok()
            });
            setup.settings.cancel.check()?;
            let read = read.filter(|(sample, _)| {
                let first = self.samples.first();
                first.is_none_or(|first| self.matrix.is_some() || first.width == sample.width)
            });
            let (sample, evidence) = read.ok_or_else(|| changed(&shown(path)))?;
            self.add(sample, evidence);
        }
        let evidence = self.evidence.take().expect("a group has a file");
        Ok((std::mem::take(&mut self.samples), evidence))
    }

    /// Studies the files a second time if they turn out to hold amounts.
    pub(crate) fn study_with_amounts(
        &mut self,
        setup: &Setup,
    ) -> Result<(Vec<FileSample>, Evidence), Error> {
        let (samples, evidence) = self.study(setup)?;
        if self.matrix.is_none() {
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

pub(crate) fn changed(path: &str) -> Error {
    Error::Usage(format!("{path} changed while it was being read"))
}
