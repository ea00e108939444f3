//! When a series has changed its columns, its next file is most like its newest one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::pieces::{NamePiece, cut};
use super::series_of;
use super::today::TodaysFiles;
use crate::paths::Globs;

/// Past this many globs, the older files are too varied to be one series.
const MOST_TAKEN_BACK: usize = 100;

/// Gives each of the `split` series to the group of its newest file. The globs of the other groups
/// are taken back with `!`.
pub(super) fn hand_down(
    split: &HashSet<String>,
    groups: &[Vec<PathBuf>],
    today: &TodaysFiles,
    globs: &mut [Vec<String>],
) {
    let own_globs = globs.to_vec();
    for (series, heir) in heirs(groups).into_iter().filter(|(series, _)| split.contains(series)) {
        let Ok(compiled) = Globs::new(&[&series]) else { continue };
        let others: Vec<(&Path, usize)> = today
            .near(&series)
            .filter(|&(path, group)| group != heir && compiled.matches(path))
            .collect();
        if others.is_empty() || others.iter().any(|(path, _)| series_of(path) != series) {
            continue;
        }
        let older: BTreeSet<usize> = others.iter().map(|&(_, group)| group).collect();
        let taken_back: Vec<&String> = older.iter().flat_map(|&at| &own_globs[at]).collect();
        if taken_back.len() > MOST_TAKEN_BACK {
            continue;
        }
        let mut widened = vec![series.clone()];
        // What the series' own glob covers need not be named again.
        if !groups[heir].iter().all(|path| compiled.matches(path)) {
            widened.splice(..0, globs[heir].iter().cloned());
        }
        widened.extend(taken_back.iter().map(|glob| format!("!{glob}")));
        // Exclusions go last, since the last glob that matches decides.
        widened.sort_by_key(|glob| glob.starts_with('!'));
        if Globs::new(&widened).is_ok_and(|all| groups[heir].iter().all(|path| all.matches(path))) {
            globs[heir] = widened;
        }
    }
}

/// Each series that has an order, and the group of its newest file.
fn heirs(groups: &[Vec<PathBuf>]) -> BTreeSet<(String, usize)> {
    let mut newest: HashMap<String, (Vec<u64>, usize)> = HashMap::new();
    for (group, paths) in groups.iter().enumerate() {
        for path in paths {
            let Some(place) = place_in_series(path) else { continue };
            let known = newest.entry(series_of(path)).or_default();
            if place > known.0 {
                *known = (place, group);
            }
        }
    }
    newest.into_iter().map(|(series, (_, group))| (series, group)).collect()
}

/// The numbers of a path, if the first is a year or a version. `table2` is no successor of `table1`.
fn place_in_series(path: &Path) -> Option<Vec<u64>> {
    let text = path.to_string_lossy();
    let pieces = cut(&text);
    let first = pieces.iter().position(NamePiece::changes)?;
    let is_version = first > 0 && pieces[first - 1].text.eq_ignore_ascii_case("v");
    if !is_version && !pieces[first].starts_with_year() {
        return None;
    }
    pieces.iter().filter(|piece| piece.changes()).map(|piece| piece.text.parse().ok()).collect()
}
