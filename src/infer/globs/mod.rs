//! Short globs that tell groups of files apart, and take in tomorrow's files of the same kind.
//!
//! Each file gets the widest glob that matches no file of another group: its whole folder, or else
//! the words that its group's names share, or else its name with dates and numbers left open.

mod columns;
mod spelling;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

pub(super) use columns::of_columns;
pub(super) use spelling::is_dated;
use spelling::{Detail, Open, date, extension, glob, is_lasting, literal, shared_words};

use crate::paths::{Globs, shown, split_part};

/// A year, a month and a day.
const MOST_KEPT: usize = 3;
/// Past this many globs, the older files are too varied to be one series.
const MOST_NEGATED: usize = 100;

/// The paths are relative to the rules file.
pub(super) fn for_groups(groups: &[Vec<PathBuf>]) -> Vec<Vec<String>> {
    let mut search = Search { groups, ..Search::default() };
    for (group, paths) in groups.iter().enumerate() {
        for path in paths {
            search.group_of.insert(path, group);
            search.steps.extend(shown(path).split(['/', '#']).map(|step| (step.into(), &**path)));
        }
    }
    search.steps.sort_unstable();
    let split = Vec::from_iter(groups.iter().flat_map(|paths| search.choose(paths)));
    for series in by_series(&split, Open::All) {
        if !search.widen_newest(&series, Open::All) {
            for series in by_series(&series, Open::Dates) {
                search.widen_newest(&series, Open::Dates);
            }
        }
    }
    (0..groups.len()).map(|group| search.list(group)).collect()
}

fn by_series<'a>(paths: &[&'a Path], open: Open) -> impl Iterator<Item = Vec<&'a Path>> + use<'a> {
    let mut series: BTreeMap<String, Vec<&Path>> = BTreeMap::new();
    for &path in paths {
        series.entry(glob(path, open, Detail::FirstDigit)).or_default().push(path);
    }
    series.into_values()
}

#[derive(Default)]
struct Search<'a> {
    groups: &'a [Vec<PathBuf>],
    group_of: HashMap<&'a Path, usize>,
    /// Each name in each path, sorted, so that a glob is tried only on files that it may match.
    steps: Vec<(String, &'a Path)>,
    /// What each glob that has been tried matches.
    tried: HashMap<String, HashSet<&'a Path>>,
    /// The glob of a file, if it matches no file of another group.
    exact: HashMap<&'a Path, String>,
    /// The glob of any other file. What else it matches must be taken back with `!`.
    wide: HashMap<&'a Path, String>,
}

impl<'a> Search<'a> {
    /// Gives a glob to each file of a group. Returns those whose series goes on in another group.
    fn choose(&mut self, paths: &'a [PathBuf]) -> Vec<&'a Path> {
        // The glob of a sheet or a member names its file too, so that the walk opens it.
        let (mut rest, plain): (Vec<&Path>, Vec<&Path>) =
            paths.iter().map(PathBuf::as_path).partition(|path| split_part(path).is_some());
        if !plain.is_empty() && !self.try_folder(&plain) {
            rest.extend(plain);
        }
        let mut split = Vec::new();
        for series in by_series(&rest, Open::All) {
            let is_open = self.try_series(&series, Open::All)
                || (is_dated(series[0]) && self.try_series(&series, Open::Dates));
            if !is_open {
                self.narrow(&series, 1);
                split.extend(series);
            }
        }
        split
    }

    fn try_folder(&mut self, paths: &[&'a Path]) -> bool {
        let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
        let mut folders = paths[0].ancestors().skip(1).filter(holds_all);
        let folder = folders.find(|folder| is_lasting(folder)).unwrap_or(Path::new(""));
        let is_flat = paths.iter().all(|path| path.parent() == Some(folder));
        let start = match literal(folder) {
            top if top.is_empty() => top,
            folder => folder + if is_flat { "/" } else { "/**/" },
        };
        let mut names = std::iter::once("*".into()).chain(shared_words(paths));
        names.any(|name| self.try_globs(paths, |path| format!("{start}{name}{}", extension(path))))
    }

    fn try_series(&mut self, paths: &[&'a Path], open: Open) -> bool {
        let details = [Detail::Extension, Detail::Words, Detail::FirstDigit, Detail::AllDigits];
        details.into_iter().any(|detail| self.try_globs(paths, |path| glob(path, open, detail)))
    }

    /// Spells out `kept` numbers, or more: a series is cut into whole years, whole months and days.
    fn narrow(&mut self, paths: &[&'a Path], kept: usize) {
        for paths in by_series(paths, Open::After(kept)) {
            if self.try_series(&paths, Open::After(kept)) {
                continue;
            } else if kept < MOST_KEPT {
                self.narrow(&paths, kept + 1);
                continue;
            }
            for path in paths {
                // Even `/a.csv` matches `a.csv.gz`.
                if !self.try_globs(&[path], |path| literal(path)) {
                    self.wide.insert(path, format!("/{}", literal(path)));
                }
            }
        }
    }

    /// Keeps these globs for files of one group if they are exact, perhaps with a leading `/`.
    fn try_globs(&mut self, paths: &[&'a Path], spell: impl Fn(&Path) -> String) -> bool {
        let (first, group) = (paths[0], self.group_of[paths[0]]);
        let is_at_the_top = split_part(first).map_or(first, |(file, _)| file).iter().count() == 1;
        // A lone file says nothing of its folder: it may have been named among others.
        let is_alone =
            is_at_the_top && self.groups[group].len() == 1 && split_part(first).is_none();
        if is_alone && spell(first) == format!("*{}", extension(first)) {
            return false;
        }
        for anchor in if is_at_the_top { &["", "/"][..] } else { &[""] } {
            let globs = Vec::from_iter(paths.iter().map(|path| anchor.to_string() + &spell(path)));
            if paths.iter().zip(&globs).all(|(path, glob)| self.matches(glob).contains(path))
                && self.strays(group, &globs).next().is_none()
            {
                self.exact.extend(paths.iter().copied().zip(globs));
                return true;
            }
        }
        false
    }

    /// Gives tomorrow's files of a series to the group of its newest file, if there is just one.
    fn widen_newest(&mut self, series: &[&'a Path], open: Open) -> bool {
        let Some(newest) = series.iter().filter_map(|path| date(path)).max() else { return false };
        let latest = series.iter().filter(|path| date(path).as_ref() == Some(&newest));
        let groups = BTreeSet::from_iter(latest.map(|path| self.group_of[path]));
        let Some(&group) = groups.first().filter(|_| groups.len() == 1) else { return false };
        let own = Vec::from_iter(series.iter().filter(|path| self.group_of[*path] == group));
        let name = glob(series[0], open, Detail::FirstDigit);
        for detail in [Detail::FirstDigit, Detail::AllDigits] {
            let globs = Vec::from_iter(own.iter().map(|path| glob(path, open, detail)));
            let strays = Vec::from_iter(self.strays(group, &globs));
            let is_in_series = |path: &&Path| glob(path, open, Detail::FirstDigit) == name;
            let negated: Option<HashSet<_>> =
                strays.iter().map(|path| self.exact.get(path)).collect();
            if strays.iter().all(is_in_series)
                && negated.is_some_and(|all| all.len() <= MOST_NEGATED)
            {
                own.iter().for_each(|path| _ = self.exact.remove(*path));
                self.wide.extend(own.into_iter().copied().zip(globs));
                return true;
            }
        }
        false
    }

    /// A file that a `!` takes back does not count as unmatched, so another check must take it. For
    /// that, only exact globs are negated, and each list has its exact globs last, where they decide.
    fn list(&mut self, group: usize) -> Vec<String> {
        let paths = self.groups[group].iter().map(PathBuf::as_path);
        let mut globs = distinct(paths.clone().filter_map(|path| self.wide.get(path)));
        let strays = Vec::from_iter(self.strays(group, &globs));
        let negated = distinct(strays.iter().filter_map(|path| self.exact.get(path)));
        globs.extend(negated.iter().map(|glob| format!("!{glob}")));
        globs.extend(distinct(paths.filter_map(|path| self.exact.get(path))));
        globs
    }

    /// The files of other groups that `globs` match.
    fn strays(&mut self, group: usize, globs: &[String]) -> impl Iterator<Item = &'a Path> {
        let globs = distinct(globs);
        globs.iter().for_each(|glob| _ = self.matches(glob));
        let matches = globs.into_iter().flat_map(|glob| &self.tried[&glob]).copied();
        let group_of = &self.group_of;
        matches.filter(move |path| group_of[path] != group)
    }

    fn matches(&mut self, glob: &str) -> &HashSet<&'a Path> {
        self.tried.entry(glob.into()).or_insert_with(|| {
            let Ok(compiled) = Globs::new(&[glob]) else { return HashSet::new() };
            let ranges = glob.split(['/', '#']).map(plain_start).map(|start| {
                let rest = &self.steps[self.steps.partition_point(|(step, _)| **step < *start)..];
                &rest[..rest.partition_point(|(step, _)| step.starts_with(start))]
            });
            let near = ranges.min_by_key(|steps| steps.len()).unwrap_or_default();
            let before_dot = glob.split('.').next().unwrap_or_default();
            let word = plain_start(before_dot.rsplit_terminator('*').next().unwrap_or_default());
            let paths = near.iter().map(|&(_, path)| path);
            paths
                .filter(|path| path.to_string_lossy().contains(word) && compiled.matches(path))
                .collect()
        })
    }
}

/// What a path must hold as it stands here. An extension may be in any letter case.
fn plain_start(glob: &str) -> &str {
    glob.split(['*', '?', '[', ']', '{', '\\', '.', '/']).next().unwrap_or_default()
}

fn distinct<'a>(globs: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    BTreeSet::from_iter(globs).into_iter().cloned().collect()
}
