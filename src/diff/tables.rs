//! Finds the tables to compare, and pairs their versions.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::compare::compare;
use super::result::{DiffSummary, TableDiff};
use super::version::{Run, Version, why_unread};
use crate::batch::Setup;
use crate::config::{Resolver, RuleOrigins};
use crate::engine::Options;
use crate::error::Error;
use crate::paths::{file_on_disk, shown, unpacked, without_dots};
use crate::source::Source;
use crate::walk::{Job, Walk, Work, protect_inputs};

type Each<'a> = &'a mut dyn FnMut(TableDiff) -> io::Result<()>;

/// A table that cannot be read has its name, and the reason.
type Found = Result<Version, (String, String)>;

/// The tables at one PATH, by their paths within it.
struct Tables {
    found: BTreeMap<PathBuf, Found>,
    /// A pipe can be read only once, so it is copied.
    _copy: Option<NamedTempFile>,
}

pub(crate) fn of_paths(
    setup: &Setup,
    key: &[String],
    (old, new): (&Path, &Path),
    each: Each,
) -> Result<DiffSummary, Error> {
    let options = &Options { fail_fast: false, ..setup.start() };
    let refuse = |why: &str| Err(Error::Usage(format!("{} and {} {why}", shown(old), shown(new))));
    if old == Path::new("-") && new == old {
        return refuse("cannot both be standard input");
    }
    protect_inputs(&[old.into(), new.into()], &setup.selection, options, &setup.origins)?;
    let (mut before, mut after) = (list(old, setup, options)?, list(new, setup, options)?);
    let (olds, news) = (std::mem::take(&mut before.found), std::mem::take(&mut after.found));
    let is_lone = |tables: &BTreeMap<PathBuf, Found>| tables.contains_key(Path::new(""));
    let pairs = if olds.is_empty() && news.is_empty() {
        return refuse("hold no table; --include takes other names");
    } else if !old.is_dir() && !new.is_dir() && olds.len() == 1 && news.len() == 1 {
        vec![(olds.into_values().next(), news.into_values().next())]
    } else if is_lone(&olds) || is_lone(&news) {
        return refuse("are one table and several; name one, as in data/a.csv or book.xlsx#Sheet1");
    } else {
        by_path(olds, news)
    };
    let pool = setup.thread_pool()?;
    let run = Run { options, threads: setup.helpers(Some(&pool)), key };
    let mut summary = DiffSummary::default();
    for (old, new) in pairs {
        let diff = match (old.transpose(), new.transpose()) {
            (Ok(old), Ok(new)) => compare(old, new, run),
            (_, Err((name, why))) => TableDiff { new: Some(name), ..failure(why) },
            (Err((name, why)), _) => TableDiff { old: Some(name), ..failure(why) },
        };
        options.cancel.check()?;
        summary.add(&diff);
        each(diff)?;
    }
    Ok(summary)
}

fn failure(why: String) -> TableDiff {
    TableDiff { error: Some(why), ..TableDiff::default() }
}

/// A file that has only been compressed or unpacked keeps its partner.
fn by_path(
    mut olds: BTreeMap<PathBuf, Found>,
    news: BTreeMap<PathBuf, Found>,
) -> Vec<(Option<Found>, Option<Found>)> {
    let with_old = |(path, new): (PathBuf, Found)| {
        let old = olds.remove(&path);
        (path, old, Some(new))
    };
    let mut pairs = Vec::from_iter(news.into_iter().map(with_old));
    let left =
        BTreeMap::from_iter(olds.keys().map(|path| (unpacked(path).into_owned(), path.clone())));
    for (path, old, _) in pairs.iter_mut().filter(|(_, old, _)| old.is_none()) {
        *old = left.get(&*unpacked(path)).and_then(|path| olds.remove(path));
    }
    pairs.extend(olds.into_iter().map(|(path, old)| (path, Some(old), None)));
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    pairs.into_iter().map(|(_, old, new)| (old, new)).collect()
}

fn list(root: &Path, setup: &Setup, options: &Options) -> Result<Tables, Error> {
    let mut resolver = Resolver::new(&setup.origins)?;
    let mut version = |source: Source, path: &Path| -> Result<Found, Error> {
        let name = shown(path);
        Ok(match resolver.plan(path)? {
            Ok(rules) => Ok(Version::new(source, name, rules)),
            Err(why) => Err((name.clone(), format!("{name}: {why}"))),
        })
    };
    if let Some(copy) = copy_of_stream(root)? {
        let table = version(Source::File(copy.path().into()), root)?;
        return Ok(Tables { found: [(PathBuf::new(), table)].into(), _copy: Some(copy) });
    }
    let (mut found, plain_root) = (BTreeMap::new(), without_dots(root));
    let within = |path: &Path| path.strip_prefix(&plain_root).unwrap_or(path).to_owned();
    let mut walk = Walk::new(&[root.into()], &setup.selection, options, &setup.origins)?;
    let preview = walk.preview(|source| {
        let path = source.name().to_owned();
        let place = match source.part() {
            Some(part) if part.file == plain_root => part.name.clone().into(),
            _ => within(&path),
        };
        found.insert(place, version(source, &path)?);
        Ok(())
    })?;
    for path in preview.failures {
        let why = || why_unopened(&path, setup, options);
        if path == plain_root {
            return Err(Error::Usage(why()?));
        // A file that the rules expect and the folder lacks is simply not there.
        } else if file_on_disk(&path).symlink_metadata().is_ok() {
            found.insert(within(&path), Err((shown(&path), why()?)));
        }
    }
    Ok(Tables { found, _copy: None })
}

fn why_unopened(path: &Path, setup: &Setup, options: &Options) -> Result<String, Error> {
    let origins = RuleOrigins { no_config: true, ..RuleOrigins::default() };
    let job = Walk::new(&[path.into()], &setup.selection, options, &origins)?.next()?;
    let why = match &job {
        Some(Job { work: Work::Done(result), .. }) => why_unread(result),
        _ => "cannot be read",
    };
    Ok(format!("{}: {why}", shown(path)))
}

fn copy_of_stream(path: &Path) -> io::Result<Option<NamedTempFile>> {
    let mut stream: Box<dyn io::Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else if path.metadata().is_ok_and(|kind| !kind.is_file() && !kind.is_dir()) {
        Box::new(File::open(path)?)
    } else {
        return Ok(None);
    };
    let mut copy = NamedTempFile::new()?;
    io::copy(&mut stream, &mut copy)?;
    Ok(Some(copy))
}
