//! Reads the keys of the tables that lie beside the one that is checked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Lookups;
use super::cache::{KnownSibling, Siblings};
use super::collector::Extract;
use super::key_texts::Room;
use crate::config::{Resolver, RulesFile};
use crate::engine::Program;
use crate::error::Error;
use crate::keys::KeySet;
use crate::paths::{as_part, file_on_disk};
use crate::plan::{Lookup, Selector, Sibling, Wanted};
use crate::source::{Catalog, Refusal, Source};

impl Lookups<'_> {
    /// `program` with the keys of the siblings of `source`, or why it cannot be checked.
    pub(super) fn with_siblings(
        &mut self,
        resolver: &mut Resolver,
        source: &Source,
        program: Arc<Program>,
    ) -> Result<Result<Arc<Program>, String>, Error> {
        if program.plan.siblings().next().is_none() {
            return Ok(Ok(program));
        }
        let Some(rules) = resolver.rules_over(source.name())? else { return Ok(Ok(program)) };
        let table = resolver.absolute(source.name());
        let home = as_part(&table).map_or(table.parent().unwrap_or(&table), |(file, _)| file);
        let mut siblings = match self.siblings.take() {
            Some(siblings) if siblings.home == home => siblings,
            _ => {
                let catalog = Catalog::new(self.options.container_limits());
                Siblings { home: home.into(), catalog, known: Vec::new() }
            }
        };
        let with_keys = |sibling: &Arc<Sibling>| {
            let keys = self.keys_beside(&table, sibling, &rules, &mut siblings);
            let keys = keys.map_err(|why| format!("{} cannot be used: {why}", sibling.name))?;
            Ok((Arc::clone(sibling), keys))
        };
        let found: Result<Vec<_>, String> = program.plan.siblings().map(with_keys).collect();
        self.siblings = Some(siblings);
        Ok(found.map(|keys| {
            let mut own = Program::clone(&program);
            own.plan.sibling_keys = keys;
            Arc::new(own)
        }))
    }

    fn keys_beside(
        &self,
        table: &Path,
        sibling: &Arc<Sibling>,
        rules: &RulesFile,
        Siblings { catalog, known, .. }: &mut Siblings,
    ) -> Result<Arc<KeySet>, String> {
        let places = sibling.places(table);
        let is_its = |known: &KnownSibling| Arc::ptr_eq(&known.sibling, sibling);
        if let Some(known) = known.iter().find(|known| is_its(known) && known.places == places) {
            return known.keys.clone();
        }
        known.retain(|known| !is_its(known));
        let keys = self.read_first(&places, sibling, rules, catalog).map(Arc::new);
        known.push(KnownSibling { sibling: Arc::clone(sibling), places, keys: keys.clone() });
        keys
    }

    /// The keys at the first of `places` that has a table. If none has, the set is of no file.
    fn read_first(
        &self,
        places: &[PathBuf],
        sibling: &Sibling,
        rules: &RulesFile,
        catalog: &mut Catalog,
    ) -> Result<KeySet, String> {
        for path in places {
            let columns = sibling.columns.iter().map(|name| Selector::parse(name)).collect();
            let lookup = Lookup {
                wanted: vec![Wanted::Keys(columns, Arc::default())],
                condition: sibling.condition.clone(),
                ..rules.lookup_of(path.clone())
            };
            let mut reading = self.flags.or(&lookup.options);
            let source = if self.options.frames.contains_key(path) {
                reading = self.frame_options(&reading);
                Source::Stdin(path.clone())
            } else if let Some(source) = find(path, catalog)? {
                source
            } else {
                continue;
            };
            // A sibling's keys are dropped with its folder, so they have room of their own.
            let (run, room) = ((self.options, self.threads), &mut Room::new(self.options));
            let read = Extract::read(&source, &reading, &lookup, None, run, room)?;
            return Ok(KeySet::new(read.keys(&lookup, self.options.compares_text)));
        }
        Ok(KeySet::default())
    }
}

/// `None` if there is no such table.
fn find(path: &Path, catalog: &mut Catalog) -> Result<Option<Source>, String> {
    let file = file_on_disk(path);
    if !file.try_exists().map_err(|error| error.to_string())? {
        return Ok(None);
    } else if !file.is_file() {
        return Err("it is not a file".into());
    }
    match catalog.find(path) {
        Ok(source) => Ok(Some(source)),
        Err(error) if matches!(Refusal::within(&error), Some(Refusal::Absent(_))) => Ok(None),
        Err(error) => Err(error.to_string()),
    }
}
