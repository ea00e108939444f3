//! Pairs the tables at two paths.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::comparer::{Comparer, Each, Found};
use super::result::DiffSummary;
use super::version::{Version, why_unread};
use crate::batch::Setup;
use crate::config::{Resolver, RuleOrigins};
use crate::engine::Options;
use crate::error::Error;
use crate::paths::{file_on_disk, shown, unpacked, without_dots};
use crate::source::{Saved, Source};
use crate::walk::{Job, Walk, Work, protect_inputs};

/// The tables at one PATH, by their paths within it.
type Tables = BTreeMap<PathBuf, Found>;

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
    let (olds, news) = (list(old, setup, options)?, list(new, setup, options)?);
    let is_lone = |tables: &Tables| tables.contains_key(Path::new(""));
    let pairs = if olds.is_empty() && news.is_empty() {
        return refuse("hold no table; --include takes other names");
    } else if !old.is_dir() && !new.is_dir() && olds.len() == 1 && news.len() == 1 {
        vec![(olds.into_values().next(), news.into_values().next())]
    } else if is_lone(&olds) || is_lone(&news) {
        return refuse("are one table and several; name one, as in data/a.csv or book.xlsx#Sheet1");
    } else {
        by_path(olds, news)
    };
    let mut comparer = Comparer::new(setup, options, key, each)?;
    pairs.into_iter().try_for_each(|(old, new)| comparer.add(old, new))?;
    Ok(comparer.summary)
}

/// A file that has only been compressed or unpacked keeps its partner.
fn by_path(mut olds: Tables, news: Tables) -> Vec<(Option<Found>, Option<Found>)> {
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
    if let Some(frame) = options.frame_in(root) {
        let table = version(Source::Stdin(frame.name.clone()), &frame.name)?;
        return Ok([(PathBuf::new(), table)].into());
    } else if let Some(copy) = copy_of_stream(root, options)? {
        let table = version(Source::Saved(copy.into()), root)?;
        return Ok([(PathBuf::new(), table)].into());
    }
    // A walk would also yield the frame that stands for the other version.
    let options = &Options { frames: Default::default(), ..options.clone() };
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
        }
        // A file that the rules expect and the folder lacks is simply not there.
        if file_on_disk(&path).symlink_metadata().is_ok() {
            found.insert(within(&path), Err((shown(&path), why()?)));
        }
    }
    Ok(found)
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

/// A pipe can be read only once.
fn copy_of_stream(path: &Path, options: &Options) -> io::Result<Option<Saved>> {
    let stream: Box<dyn io::Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else if path.metadata().is_ok_and(|kind| !kind.is_file() && !kind.is_dir()) {
        Box::new(File::open(path)?)
    } else {
        return Ok(None);
    };
    Saved::new(path, stream, &options.cancel).map(Some)
}
