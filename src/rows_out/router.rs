//! Gives each table its outputs, and removes those that no table has any more.

use std::path::{Path, PathBuf};

use super::claims::{Claims, Owner};
use super::destinations::Destinations;
use super::folders::{Folder, OutputFolders, Place, unusable};
use super::names::{name_of, with_ending};
use super::record::{JOURNAL, Kind, LOCK};
use super::stale::Seen;
use super::target::Target;
use crate::atomic::AtomicFile;
use crate::config::RuleOrigins;
use crate::engine::Options;
use crate::error::Error;
use crate::paths::{Format, absolute, shown};
use crate::presence::Finder;
use crate::source::Source;
use crate::walk::{Selection, Walk};

pub(crate) struct Router {
    cwd: PathBuf,
    folders: Vec<Folder>,
    claims: Claims,
}

impl Router {
    /// Makes sure that the outputs keep clear of the inputs and of each other, and only then
    /// writes to the folders. It also keeps the run's walk out of them.
    pub(crate) fn open(
        folders: &OutputFolders,
        baseline: Option<&Path>,
        paths: &[PathBuf],
        selection: &mut Selection,
        options: &Options,
        origins: &RuleOrigins,
    ) -> Result<Router, Error> {
        if options.fail_fast {
            return Err(Error::Usage("a run that writes rows out cannot fail fast".into()));
        }
        let places = folders.places()?;
        let hidden = Place::tables_within(&places, paths, selection, options, origins)?;
        selection.reports.0.extend(places.iter().map(|place| place.real.clone()));

        let (cwd, mut claims) = (std::env::current_dir()?, Claims::default());
        for file in places.iter().flat_map(|place| [JOURNAL, LOCK].map(|own| place.real.join(own)))
        {
            claims.claim(file, &Owner::Other("the record of the outputs"))?;
        }
        let reports = folders.reports.iter().map(|path| (path.as_path(), "a report"));
        for (path, what) in reports.chain(baseline.map(|path| (path, "the baseline"))) {
            claims.claim(absolute(&cwd, &AtomicFile::destination(path)), &Owner::Other(what))?;
        }
        let roots = paths.iter().chain(&selection.listed).map(|root| absolute(&cwd, root));
        let mut seen = Seen { roots: roots.collect(), ..Seen::default() };
        let preview = Walk::new(paths, selection, options, origins)?.preview(|source| {
            let (name, owner) = (name_of(&source, &cwd), Owner::Table(source.name().into()));
            seen.leaves.extend(table_of(&source, &cwd));
            let mut files = places.iter().map(|place| place.real.join(place.kind.file_name(&name)));
            files.try_for_each(|file| claims.claim(file, &owner))
        })?;
        seen.leaves.extend(preview.failures.iter().map(|path| absolute(&cwd, path)));
        seen.containers.extend(preview.containers.iter().map(|path| absolute(&cwd, path)));

        let router = Router { cwd, folders: Folder::open_all(places, &hidden)?, claims };
        router.remove_stale(&seen, &mut Finder::new(options.container_limits()))?;
        Ok(router)
    }

    /// An output whose name is claimed is left to its table, which may be in another shard.
    fn remove_stale(&self, seen: &Seen, finder: &mut Finder) -> Result<(), Error> {
        for Folder { given, kind, record } in &self.folders {
            for entry in record.entries().iter().filter(|entry| entry.kind == *kind) {
                let (name, Some(table)) = (entry.output.path(), &entry.table) else { continue };
                if !self.claims.has(&record.folder.join(name))
                    && seen.outdates(&absolute(&record.folder, table.path()), finder)
                {
                    record.remove(name).map_err(|error| {
                        let name = shown(given.join(name));
                        Error::Usage(format!(
                            "{name} is out of date, but cannot be removed: {error}"
                        ))
                    })?;
                }
            }
        }
        Ok(())
    }

    /// For a table that is to be read.
    pub(crate) fn route(&mut self, source: &Source) -> Result<Destinations, Error> {
        let (targets, owner) = (self.targets(source), Owner::Table(source.name().into()));
        // It may have appeared since the run began.
        for target in &targets {
            self.claims.claim(target.scratch().join(&target.name), &owner)?;
        }
        Ok(Destinations::new(targets, true))
    }

    /// For a result that has no table behind it. Another table may have its names.
    pub(crate) fn route_failure(&self, source: &Source) -> Destinations {
        let (targets, owner) = (self.targets(source), Owner::Table(source.name().into()));
        let is_own = |to: &Target| self.claims.is_held_by(&to.scratch().join(&to.name), &owner);
        let has_names = targets.iter().all(is_own);
        Destinations::new(targets, has_names)
    }

    fn targets(&self, source: &Source) -> Vec<Target> {
        let (name, table) = (name_of(source, &self.cwd), table_of(source, &self.cwd));
        let target = |folder: &Folder| Target {
            folder: folder.clone(),
            name: folder.kind.file_name(&name),
            table: table.clone(),
        };
        self.folders.iter().map(target).collect()
    }

    pub(crate) fn close(self) -> Result<(), Error> {
        let mut folders = self.folders;
        folders.sort_by(|a, b| a.record.folder.cmp(&b.record.folder));
        folders.dedup_by(|a, b| a.record.folder == b.record.folder);
        for Folder { given, record, .. } in folders {
            record.close().map_err(|error| unusable(&given, &error))?;
        }
        Ok(())
    }
}

impl Kind {
    fn file_name(self, table: &Path) -> PathBuf {
        let ending = match self {
            Kind::Marked => ".xlsx",
            // Bad rows are delimited text, whatever their table is.
            Kind::BadRows if Format::of(table).is_some() => ".csv",
            _ => "",
        };
        with_ending(table, ending)
    }
}

/// Standard input has no file whose absence could outdate its outputs.
fn table_of(source: &Source, cwd: &Path) -> Option<PathBuf> {
    (!matches!(source, Source::Stdin(_))).then(|| absolute(cwd, source.name()))
}
