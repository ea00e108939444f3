//! Files that can share a check, and what they have shown.

use std::path::PathBuf;

use super::amounts::Amounts;
use super::evidence::Evidence;
use super::matrix::Properties;
use super::sample::{FileSample, PLACING_OPTIONS};
use crate::batch::Setup;
use crate::engine::Options;
use crate::error::Error;
use crate::paths::shown;
use crate::read::ReadOptions;
use crate::source::{Catalog, Source};
use crate::value::Unit;

/// The first rows of more files add little. All files are profiled, and checked.
const SAMPLED_FILES: usize = 20;
/// A table with fewer rows says too little by itself of how its columns relate.
const FEW_ROWS: u64 = 400;

/// What all files of a group have shown.
pub(crate) struct Study {
    pub samples: Vec<FileSample>,
    pub evidence: Evidence,
    /// Of each column, if the files hold amounts. They have been taken off the cells.
    pub units: Vec<Option<Unit>>,
    /// The options that the files were read with.
    flags: ReadOptions,
}

impl Study {
    /// Samples those of `versions` that have today's columns, if today's rows are few.
    pub(crate) fn sample_earlier(
        &self,
        versions: impl Iterator<Item = Source>,
        options: &Options,
    ) -> Vec<FileSample> {
        let wanted = if self.evidence.all_rows < FEW_ROWS { SAMPLED_FILES } else { 0 };
        let read = |source| FileSample::read(&source, &self.flags, &self.units, true, options).ok();
        let today = &self.samples[0];
        let samples = versions.take(wanted).filter_map(read).map(|(sample, _)| sample);
        samples
            .filter(|sample| (sample.width, &sample.names) == (today.width, &today.names))
            .collect()
    }
}

#[derive(Default)]
pub(crate) struct Group {
    pub paths: Vec<PathBuf>,
    /// Of the first files, as far as there was room.
    pub(super) samples: Vec<FileSample>,
    /// Of the files that have been read so far, also those past the samples.
    pub(super) evidence: Option<Evidence>,
    /// The reading options on which all files agree.
    pub options: Vec<(&'static str, String)>,
    /// Whether a file that takes such options has been added.
    pub(super) has_text: bool,
    pub matrix: Option<Properties>,
}

impl Group {
    /// Keeps what the file has shown, if there is `room`. Returns the memory that this took.
    pub(super) fn add_file(
        &mut self,
        path: PathBuf,
        read: (FileSample, Evidence),
        room: usize,
    ) -> usize {
        self.agree_with(&read.0.options);
        let needs_room = self.samples.len() < SAMPLED_FILES;
        let is_kept = self.files_studied() == self.paths.len() && (room > 0 || !needs_room);
        let bytes = if is_kept && needs_room { read.0.bytes + read.1.memory() } else { 0 };
        if is_kept {
            self.add(read);
        }
        self.paths.push(path);
        bytes
    }

    /// Keeps the options that one more file shares. One that names its columns takes none, and has no say.
    fn agree_with(&mut self, options: &[(&'static str, String)]) {
        if options.is_empty() {
            return;
        } else if !std::mem::replace(&mut self.has_text, true) {
            self.options = options.into();
        }
        let is_placing = |(name, _): &&(&str, String)| PLACING_OPTIONS.contains(name);
        if !self.options.iter().filter(is_placing).eq(options.iter().filter(is_placing)) {
            // Each table must then be found by the guesses, which these two would turn off.
            self.options.retain(|(name, value)| {
                *name != "header-rows" && (*name, value.as_str()) != ("header", "true")
            });
        }
        self.options.retain(|option| options.contains(option));
    }

    fn files_studied(&self) -> usize {
        self.evidence.as_ref().map_or(0, |evidence| evidence.files)
    }

    fn add(&mut self, (sample, evidence): (FileSample, Evidence)) {
        if self.samples.len() < SAMPLED_FILES {
            self.samples.push(sample);
        }
        match &mut self.evidence {
            Some(all) => all.merge(&evidence),
            None => self.evidence = Some(evidence),
        }
    }

    /// Reads the files for which there was no room at first, and hands over what all have shown.
    pub(super) fn study(
        &mut self,
        setup: &Setup,
        amounts: Option<&Amounts>,
    ) -> Result<Study, Error> {
        let Setup { origins, options, .. } = setup;
        let flags = amounts.map_or(origins.flags.clone(), |amounts| amounts.flags(&origins.flags));
        let units = amounts.map_or(Vec::new(), |amounts| amounts.units.clone());
        let mut catalog = Catalog::new(options.container_limits());
        for at in self.files_studied()..self.paths.len() {
            let source = catalog.find(&self.paths[at]).ok();
            let is_kept = self.samples.len() < SAMPLED_FILES;
            let read = source
                .and_then(|file| FileSample::read(&file, &flags, &units, is_kept, options).ok());
            options.cancel.check()?;
            let first = self.samples.first().filter(|_| self.matrix.is_none());
            let read =
                read.filter(|(sample, _)| first.is_none_or(|first| first.width == sample.width));
            self.add(read.ok_or_else(|| changed(&shown(&self.paths[at])))?);
        }
        let evidence = self.evidence.take().expect("a group has a file");
        Ok(Study { samples: std::mem::take(&mut self.samples), evidence, units, flags })
    }

    /// Studies the files a second time if they turn out to hold amounts.
    pub(crate) fn study_with_amounts(&mut self, setup: &Setup) -> Result<Study, Error> {
        let plain = self.study(setup, None)?;
        let amounts =
            self.matrix.is_none().then(|| Amounts::find(&plain.samples, &setup.origins.flags));
        let Some(amounts) = amounts.flatten() else { return Ok(plain) };
        let again = self.study(setup, Some(&amounts)).ok();
        setup.options.cancel.check()?;
        // In another notation, a file's table might be found elsewhere. Its amounts then stay text.
        let again = again.filter(|again| again.samples[0].width == plain.samples[0].width);
        let Some(again) = again else { return Ok(plain) };
        for (name, value) in amounts.options() {
            self.options.retain(|(other, _)| *other != name);
            self.options.push((name, value));
        }
        Ok(again)
    }
}

pub(crate) fn changed(path: &str) -> Error {
    Error::Usage(format!("{path} changed while it was being read"))
}
