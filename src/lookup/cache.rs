//! Fills in lookups, and keeps what it read for them, so that no file is read twice.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::collector::{Extract, distinct_keys};
use super::dataset::{Dataset, Datasets};
use super::key_scan::KeyScans;
use super::key_texts::Room;
use super::{Reports, Search};
use crate::config::{Resolver, RulesFile};
use crate::engine::{Frame, Options, Threads};
use crate::error::RulesError;
use crate::keys::{FileKeys, KeySet};
use crate::paths::shown;
use crate::plan::{Lookup, Sibling, Wanted};
use crate::read::ReadOptions;
use crate::source::{Catalog, Digest, Source};

/// The files that a run has read for the sake of others.
pub(crate) struct Lookups<'a> {
    pub(super) flags: &'a ReadOptions,
    pub(super) options: &'a Options,
    pub(super) reports: &'a Reports,
    pub threads: Threads<'a>,
    known: HashMap<PathBuf, Vec<Extract>>,
    room: Room,
    catalog: Catalog,
    pub(super) siblings: Option<Siblings>,
    pub(super) scans: HashMap<Dataset, KeyScans>,
    pub datasets: Datasets,
}

/// What has been read in one folder or archive. It is dropped when the run moves on to another.
pub(super) struct Siblings {
    /// The folder, workbook or archive on disk.
    pub home: PathBuf,
    pub catalog: Catalog,
    /// For each rule, the last sibling that it asked for.
    pub known: Vec<KnownSibling>,
}

pub(super) struct KnownSibling {
    pub sibling: Arc<Sibling>,
    pub places: Vec<PathBuf>,
    pub keys: Result<Arc<KeySet>, String>,
}

impl<'a> Lookups<'a> {
    pub(crate) fn new(
        flags: &'a ReadOptions,
        options: &'a Options,
        reports: &'a Reports,
    ) -> Lookups<'a> {
        Lookups {
            flags,
            options,
            reports,
            threads: Threads::default(),
            known: HashMap::new(),
            room: Room::new(options),
            catalog: Catalog::new(options.container_limits()),
            siblings: None,
            scans: HashMap::new(),
            datasets: Datasets::default(),
        }
    }

    /// Fills in the lookups of the rules files that `resolver` has loaded since the last call.
    pub(crate) fn catch_up(&mut self, resolver: &mut Resolver) -> Result<(), RulesError> {
        resolver.take_newly_loaded().iter().try_for_each(|rules| self.fill_all(rules))
    }

    pub(crate) fn fill_all(&mut self, rules: &RulesFile) -> Result<(), RulesError> {
        let search = Search { rules, further: &[], options: self.options, reports: self.reports };
        let matches = LazyCell::new(|| search.of_lookups());
        for (at, named) in rules.lookups.iter().enumerate() {
            let outcome = match &named.globs {
                Some(_) => {
                    let fill = || {
                        let tables = &matches.as_ref().map_err(Clone::clone)?[at];
                        self.fill_from_matches(rules, tables, &named.lookup)
                    };
                    named.lookup.outcome.get_or_init(fill).clone()
                }
                None => self.fill(&named.lookup),
            };
            outcome.map_err(|why| rules.unusable(named, &why))?;
        }
        Ok(())
    }

    /// Gathers keys from all files that match. Each has its own header and is read its own way.
    fn fill_from_matches(
        &mut self,
        rules: &RulesFile,
        tables: &[Source],
        Lookup { wanted, condition, .. }: &Lookup,
    ) -> Result<(), String> {
        if tables.is_empty() {
            return Err("no file matches".into());
        }
        let (mut keys, compares_text) = (Vec::new(), self.options.compares_text);
        for path in tables.iter().map(Source::name) {
            let lookup = Lookup {
                wanted: wanted.clone(),
                condition: condition.clone(),
                ..rules.lookup_of(path.into())
            };
            let extract = self
                .extract(path, &self.flags.or(&lookup.options), &lookup, None)
                .map_err(|why| format!("{}: {why}", shown(rules.relative(path))))?;
            keys.push(extract.keys(&lookup, compares_text));
        }
        fill_key_slots(wanted, keys);
        Ok(())
    }

    pub(super) fn fill(&mut self, lookup: &Lookup) -> Result<(), String> {
        lookup.outcome.get_or_init(|| self.fill_slots(lookup)).clone()
    }

    fn fill_slots(&mut self, lookup: &Lookup) -> Result<(), String> {
        let (mut keys, compares_text) = (Vec::new(), self.options.compares_text);
        let mut options = self.flags.or(&lookup.options);
        if lookup.wants_header() {
            options.header.get_or_insert(true);
        }
        let reads_cells = lookup.wanted.iter().any(|wanted| !matches!(wanted, Wanted::Digest(..)));
        let mut names = None;
        let tables = if reads_cells { &lookup.paths[..] } else { &[] };
        for path in tables {
            let extract = self.extract(path, &options, lookup, names.as_deref())?;
            keys.push(extract.keys(lookup, compares_text));
            names.get_or_insert_with(|| extract.names().to_vec());
        }
        fill_key_slots(&lookup.wanted, keys);
        for wanted in &lookup.wanted {
            match wanted {
                Wanted::Header(slot) => _ = slot.set(names.clone().unwrap_or_default()),
                Wanted::Keys(..) => {}
                Wanted::Digest(algorithm, slot) => {
                    let digest = Digest::of(&lookup.paths, *algorithm, &self.options.cancel);
                    _ = slot.set(digest.map_err(|error| format!("cannot be read: {error}"))?);
                }
            }
        }
        Ok(())
    }

    /// The rules may describe the file that a frame came from, and so do not set its decimal mark.
    pub(super) fn frame_options(&self, weaker: &ReadOptions) -> ReadOptions {
        let decimal = self.flags.decimal.or(Some(b'.'));
        let thousands = weaker.thousands.filter(|&mark| Some(mark) != decimal.map(char::from));
        ReadOptions { decimal, thousands, ..Frame::layout(weaker) }
    }

    /// Reads the file once, and not at all if an earlier lookup took the same from it.
    fn extract(
        &mut self,
        path: &Path,
        options: &ReadOptions,
        lookup: &Lookup,
        inherited: Option<&[String]>,
    ) -> Result<&Extract, String> {
        let is_frame = self.options.frames.contains_key(path);
        let options = if is_frame { &self.frame_options(options) } else { options };
        let extracts = self.known.entry(path.into()).or_default();
        let known = extracts.iter().position(|extract| extract.covers(options, lookup));
        if known.is_none() {
            let source = if is_frame {
                Source::Stdin(path.into())
            } else {
                self.catalog.find(path).map_err(|error| error.to_string())?
            };
            let run = (self.options, self.threads);
            extracts.push(Extract::read(&source, options, lookup, inherited, run, &mut self.room)?);
        }
        Ok(&extracts[known.unwrap_or(extracts.len() - 1)])
    }
}

/// `files` has each file's part of the [distinct keys](distinct_keys). Rules that want the same
/// columns share one set.
fn fill_key_slots(wanted: &[Wanted], files: Vec<Vec<FileKeys>>) {
    let mut files = Vec::from_iter(files.into_iter().map(Vec::into_iter));
    let mut sets = HashMap::new();
    for key in distinct_keys(wanted) {
        let parts = files.iter_mut().filter_map(Iterator::next).collect();
        sets.insert(key, Arc::new(KeySet::new(parts)));
    }
    for wanted in wanted {
        if let Wanted::Keys(columns, slot) = wanted {
            _ = slot.set(Arc::clone(&sets[&columns[..]]));
        }
    }
}
