//! Short globs that tell groups of files apart, and take in tomorrow's files of the same kind.
//!
//! Each group gets the widest globs that match no file of another: its whole folder, or else the
//! words that its names share, or else each series of names with its dates and numbers left open.

mod candidates;
mod heirs;
mod pieces;
mod spelling;
#[cfg(test)]
mod tests;
mod today;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use pieces::{NamePiece, PieceKind};
use spelling::{Leeway, Varying};
use today::TodaysFiles;

use crate::paths::split_part;

/// A year, a month and a day.
const MOST_KEPT: usize = 3;

/// The paths are relative to the rules file. A list may end in globs that start with `!`.
pub(super) fn for_groups(groups: &[Vec<PathBuf>]) -> Vec<Vec<String>> {
    let mut search = GlobSearch { today: TodaysFiles::new(groups), split_series: HashSet::new() };
    let mut globs: Vec<Vec<String>> =
        groups.iter().enumerate().map(|(group, paths)| search.for_group(group, paths)).collect();
    if !search.split_series.is_empty() {
        heirs::hand_down(&search.split_series, groups, &search.today, &mut globs);
    }
    globs
}

/// Whether a path has a date or a hash in it, and so names one delivery of many.
pub(super) fn is_dated(path: &Path) -> bool {
    const PERIODS: [&str; 7] = ["day", "week", "wk", "kw", "month", "quarter", "q"];
    let path = path.to_string_lossy();
    let mut pieces = pieces::cut(&path);
    pieces.retain(|piece| piece.kind != PieceKind::Gap);
    let is_number = |piece: &NamePiece| piece.kind == PieceKind::Number;
    let is_period = |piece: &NamePiece| PERIODS.contains(&&*piece.text.to_lowercase());
    pieces.iter().any(|piece| {
        piece.is_date()
            || piece.kind == PieceKind::Hash
            || (is_number(piece) && piece.text.len() >= 6)
    }) || pieces.windows(2).any(|pair| is_period(&pair[0]) && is_number(&pair[1]))
        || pieces.windows(3).any(|three| three.iter().all(is_number))
}

/// A glob that is the same for paths that differ only in their dates and numbers.
fn series_of(path: &Path) -> String {
    spelling::glob(path, Varying::All, Leeway::SameStart)
}

fn sort_into_series<'a>(paths: &[&'a Path], varying: Varying) -> BTreeMap<String, Vec<&'a Path>> {
    let mut by_series: BTreeMap<String, Vec<&Path>> = BTreeMap::new();
    for &path in paths {
        by_series.entry(spelling::glob(path, varying, Leeway::SameStart)).or_default().push(path);
    }
    by_series
}

struct GlobSearch<'a> {
    today: TodaysFiles<'a>,
    /// The series that several groups share, so that a date or a number had to be spelled out.
    split_series: HashSet<String>,
}

impl GlobSearch<'_> {
    fn for_group(&mut self, group: usize, paths: &[PathBuf]) -> Vec<String> {
        // The glob of a sheet or a member names its file too, so that the walk opens it.
        let (mut rest, plain): (Vec<&Path>, Vec<&Path>) =
            paths.iter().map(PathBuf::as_path).partition(|path| split_part(path).is_some());
        let mut globs = BTreeSet::new();
        if !plain.is_empty() {
            match self.today.first_fit(group, &plain, candidates::for_all(&plain)) {
                Some(for_all) => globs.extend(for_all),
                None => rest.extend(&plain),
            }
        }
        let is_alone = candidates::is_alone_at_the_top(&plain);
        for (series, paths) in sort_into_series(&rest, Varying::All) {
            globs.extend(self.for_series(group, series, &paths, is_alone));
        }
        globs.into_iter().collect()
    }

    fn for_series(
        &mut self,
        group: usize,
        series: String,
        paths: &[&Path],
        is_alone: bool,
    ) -> Vec<String> {
        let mut fit = |varying| {
            self.today.first_fit(group, paths, candidates::for_series(paths, varying, is_alone))
        };
        let is_dated = pieces::cut(&paths[0].to_string_lossy()).iter().any(NamePiece::is_date);
        if let Some(globs) = fit(Varying::All).or_else(|| is_dated.then(|| fit(Varying::Dates))?) {
            return globs;
        }
        self.split_series.insert(series);
        self.for_stretch(group, paths, 1)
    }

    /// Spells out the first `kept` numbers, and more where that is not enough. So a series is cut
    /// into whole years, whole months and single days.
    fn for_stretch(&mut self, group: usize, paths: &[&Path], kept: usize) -> Vec<String> {
        let varying = if kept > MOST_KEPT { Varying::Nothing } else { Varying::After(kept) };
        let mut globs = Vec::new();
        for paths in sort_into_series(paths, varying).into_values() {
            let is_alone = candidates::is_alone_at_the_top(&paths);
            let candidates = candidates::for_series(&paths, varying, is_alone);
            globs.extend(match self.today.first_fit(group, &paths, candidates) {
                Some(fit) => fit,
                None if kept <= MOST_KEPT => self.for_stretch(group, &paths, kept + 1),
                None => paths.iter().map(|path| self.today.exact_glob(path)).collect(),
            });
        }
        globs
    }
}
