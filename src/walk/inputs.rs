//! All that the results of a run depend on. Two machines that agree on it can share the run.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Selection, Walk};
use crate::config::RuleOrigins;
use crate::engine::Options;
use crate::error::Error;
use crate::paths::{file_on_disk, shown};
use crate::source::Source;
use crate::versions::Bases;

#[derive(Default, Serialize)]
pub(crate) struct Inputs {
    /// Tables, rules and whatever they refer to, present or not.
    #[serde(skip)]
    pub files: BTreeSet<PathBuf>,
    bases: Bases,
    /// The files whose previous version has another path, each with that path.
    old_paths: BTreeMap<String, String>,
}

impl Inputs {
    /// Opens workbooks and archives, and reads no table.
    pub(crate) fn of(
        paths: &[PathBuf],
        selection: &Selection,
        options: &Options,
        origins: &RuleOrigins,
    ) -> Result<Inputs, Error> {
        let mut inputs = Inputs::default();
        Walk::new(paths, selection, options, origins)?.dry_run(|path, _| {
            inputs.add(path);
            Ok(())
        })?;
        let (mut walk, mut tables) = (Walk::new(paths, selection, options, origins)?, Vec::new());
        let preview = walk.preview(|table| {
            tables.push(table);
            Ok(())
        })?;
        // A deleted table is among the failures, and has a past too.
        tables.extend(preview.failures.into_iter().map(Source::File));
        let mut datasets = HashSet::new();
        for table in &tables {
            inputs.add(table.name());
            let Ok(program) = walk.resolver.plan(table.name())? else { continue };
            let resolver = &mut walk.resolver;
            for other in walk.lookups.compared_with(resolver, table, &program, &mut datasets)? {
                inputs.add(other.name());
            }
            for place in program.plan.siblings().flat_map(|sibling| sibling.places(table.name())) {
                inputs.add(&place);
            }
            let Some(previous) = walk.versions.find((table, false), &program, resolver)? else {
                continue;
            };
            if let Some(old) = previous.past.and_then(|past| past.ok()?.file)
                && old.path != previous.file
            {
                inputs.add(&old.path);
                inputs.old_paths.insert(shown(&previous.file), shown(&old.path));
            }
            for (before, _) in previous.series.into_iter().filter_map(|(_, before)| before.ok()?) {
                inputs.add(before.name());
            }
        }
        inputs.files.extend(walk.resolver.schema_files().cloned());
        inputs.bases = walk.versions.into_bases();
        Ok(inputs)
    }

    pub(crate) fn add(&mut self, path: &Path) {
        self.files.insert(file_on_disk(path).into());
    }
}
