//! Which files a table's keys are compared with. That follows from the table's own path, and not
//! from what else the run checks.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::lister::{is_data_name, is_hidden};
use super::outputs::Outputs;
use super::search::{Extras, Search, extension, starts_of};
use crate::config::{FileChoice, Resolver, RulesFile};
use crate::engine::Options;
use crate::paths::{Container, absolute, file_on_disk, part_path};
use crate::plan::{Check, DatasetKey};
use crate::source::{Catalog, Source};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Dataset {
    /// The parts of the resource whose first key this is.
    Parts(DatasetKey),
    /// What a search finds for the rules file in the folder `rules`.
    Found { rules: PathBuf, further: Further, extras: Extras },
}

/// Where to look besides the rules file's folder, for a table that lies outside it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Further {
    Nowhere,
    CurrentFolder,
    WalkedFolders,
}

/// The keys of a dataset, and the tables that may have them.
pub(super) struct Members {
    pub keys: Vec<DatasetKey>,
    pub tables: Vec<Source>,
    /// Keys that may also be in a file which cannot be opened, each with the reason.
    pub unread: Vec<(DatasetKey, String)>,
}

/// Tells which dataset a table belongs to.
#[derive(Default)]
pub(crate) struct Datasets {
    /// By the folder of a rules file, the folders that it and its globs start from.
    start_folders: HashMap<PathBuf, HashSet<PathBuf>>,
    outputs: Outputs,
    /// The walked folders, if the rules come from `--config` and so may lie somewhere else.
    pub further: Vec<PathBuf>,
    /// Whether the table is only in memory, and so has no folder of its own.
    pub is_in_memory: bool,
}

impl Datasets {
    /// The dataset of `source` under `rules`, or why it has none.
    pub(super) fn of(
        &mut self,
        resolver: &Resolver,
        rules: &RulesFile,
        source: &Source,
    ) -> Result<Dataset, String> {
        let dataset =
            |further, extras| Dataset::Found { rules: rules.folder.clone(), further, extras };
        if self.is_in_memory {
            return Ok(dataset(Further::Nowhere, Extras::default()));
        }
        let cwd = resolver.absolute(Path::new(""));
        let path =
            resolver.absolute(if source.is_unnamed() { Path::new("-") } else { source.name() });
        let start_folders = self.start_folders.entry(rules.folder.clone()).or_insert_with(|| {
            let starts = with_keys(rules).flat_map(|(choice, _)| starts_of(choice));
            starts
                .map(|start| absolute(&rules.folder, start))
                .chain([rules.folder.clone()])
                .collect()
        });
        let (further, top) = if let Some(start) =
            path.ancestors().find(|above| start_folders.contains(*above))
        {
            (Further::Nowhere, start)
        } else if path.starts_with(&cwd) && cwd.parent().is_some() {
            (Further::CurrentFolder, &*cwd)
        } else if let Some(walked) = self.further.iter().find(|walked| path.starts_with(walked)) {
            (Further::WalkedFolders, &**walked)
        } else {
            return Err("it lies outside both the rules file's folder and the current one, so those files are not known; run gridcheck in the folder of the data, or give that folder as the PATH".into());
        };
        // A table that a walk with no flags passes over is also compared with others like it.
        let below = path.strip_prefix(top).unwrap_or(&path);
        let is_usual =
            source.part().map_or(is_data_name(&path), |part| part.is_sheet() || part.is_table())
                || rules.names(&rules.relative(&path))
                || (matches!(source, Source::Stdin(_)) || source.is_unnamed())
                    && path.extension().is_none();
        let extras = Extras {
            hidden: is_hidden(below),
            outputs: self.outputs.has(file_on_disk(&path), top),
            extension: (!is_usual).then(|| extension(&path)),
        };
        Ok(dataset(further, extras))
    }

    pub(super) fn folders(&self, further: Further, resolver: &Resolver) -> Vec<PathBuf> {
        match further {
            Further::Nowhere => Vec::new(),
            Further::CurrentFolder => vec![resolver.absolute(Path::new(""))],
            Further::WalkedFolders => self.further.clone(),
        }
    }
}

impl Members {
    /// The parts of the resource that has `check`.
    pub(super) fn of_parts(check: &Check, options: &Options) -> Members {
        let parts = check.keys().find_map(|key| key.parts.as_deref()).unwrap_or_default();
        let mut catalog = Catalog::new(options.container_limits());
        let find = |path: &PathBuf| {
            if options.frames.contains_key(path) {
                return Source::Stdin(path.clone());
            }
            // One that cannot be opened says so when it is read.
            catalog.find(path).unwrap_or_else(|_| Source::File(path.clone()))
        };
        let tables = parts.iter().map(find).collect();
        Members { keys: check.keys().cloned().collect(), tables, unread: Vec::new() }
    }

    /// All keys of the rules file come together, so that each table is read only once.
    pub(super) fn search(search: &Search, resolver: &Resolver, extras: &Extras) -> Members {
        let rules = search.rules;
        let keys = Vec::from_iter(with_keys(rules).flat_map(|(_, check)| check.keys().cloned()));
        let found = match search.of_keys(extras) {
            Ok(found) => found,
            Err(why) => {
                let unread = keys.iter().map(|key| (key.clone(), why.clone())).collect();
                return Members { keys, tables: Vec::new(), unread };
            }
        };
        let mut unread = Vec::new();
        for (file, why) in &found.unopened {
            let (path, why) = (rules.relative(file), format!("{}: {why}", resolver.shown(file)));
            for (_, check) in with_keys(rules).filter(|(choice, _)| may_hold(choice, &path)) {
                unread.extend(check.keys().map(|key| (key.clone(), why.clone())));
            }
        }
        Members { keys, tables: found.tables, unread }
    }
}

fn with_keys(rules: &RulesFile) -> impl Iterator<Item = (&FileChoice, &Check)> {
    rules.choices().filter(|(_, check)| !check.dataset_keys.is_empty())
}

/// Whether a workbook or an archive whose parts are not known may hold a table of a check.
fn may_hold(choice: &FileChoice, file: &Path) -> bool {
    choice.matches(file)
        || choice.files.as_ref().is_some_and(|files| files.reaches_into(file))
        || choice.sheets.iter().any(|sheet| choice.matches(&part_path(file, sheet)))
        || (Container::of(file) == Some(Container::Archive)
            && starts_of(choice).iter().any(|start| file.starts_with(start)))
}
