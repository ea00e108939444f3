//! Which version of a table came after which: in a series of files, or in git.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::engine::Options;
use crate::infer::globs::is_dated;
use crate::infer::study::Group;
use crate::paths::{as_part, file_on_disk};
use crate::source::{Catalog, Source};
use crate::versions::{Committed, predecessors, recent_versions};

/// Older versions say more of how the data used to be made.
const RECENT_VERSIONS: usize = 25;
/// Of a group whose files are each changed in place, the first few stand for all.
const FOLLOWED_FILES: usize = 4;
/// Numbered files that have each been committed so often are no series.
const CHANGED_IN_PLACE: usize = 3;

pub(crate) struct History {
    pub is_series: bool,
    /// The newest first.
    pub(super) steps: Vec<Step>,
}

pub(super) struct Step {
    pub old: Table,
    pub new: Table,
}

/// One version of a table. It is opened only when its turn comes.
#[derive(Clone)]
pub(super) struct Table {
    path: PathBuf,
    /// `None` for the one on disk.
    committed: Option<Committed>,
}

impl PartialEq for Table {
    fn eq(&self, other: &Table) -> bool {
        let [own, others] =
            [self, other].map(|table| table.committed.as_ref().map(|file| &file.id));
        self.path == other.path && own == others
    }
}

impl Table {
    pub(super) fn open(&self, options: &Options) -> Option<Source> {
        let limits = options.container_limits();
        let (file, part) =
            as_part(&self.path).map_or((&*self.path, None), |(file, part)| (file, Some(part)));
        match &self.committed {
            Some(version) => version.table(file, part, &limits),
            None => Catalog::new(limits).find(&self.path).ok(),
        }
    }
}

impl History {
    /// The committed versions, the newest first.
    pub(crate) fn earlier_versions(&self, options: &Options) -> impl Iterator<Item = Source> {
        let olds = self.steps.iter().map(|step| &step.old);
        olds.filter(|old| old.committed.is_some()).filter_map(|old| old.open(options))
    }
    /// One step may be chance, and in git it is only the one to the work tree.
    pub(crate) fn is_long_enough(&self) -> bool {
        self.steps.len() > 1
    }
}

/// One for each group. Their rules file will lie in `folder`.
pub(crate) fn of_groups(groups: &[Group], folder: &Path, options: &Options) -> Vec<History> {
    let relative = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).to_owned();
    let followed = |group: &Group| {
        let lasting = group.paths.iter().filter(|path| !is_dated(&relative(path)));
        Vec::from_iter(lasting.take(FOLLOWED_FILES).cloned())
    };
    let followed = Vec::from_iter(groups.iter().map(followed));
    let files = Vec::from_iter(followed.iter().flatten().map(|path| file_on_disk(path)));
    let committed = recent_versions(folder, &files, RECENT_VERSIONS, &options.cancel);
    let history = |(group, followed): (&Group, &Vec<PathBuf>)| {
        let steps = Vec::from_iter(followed.iter().flat_map(|path| commits(path, &committed)));
        let is_in_place = !followed.is_empty() && steps.len() >= CHANGED_IN_PLACE * followed.len();
        match series(&group.paths, relative).filter(|_| !is_in_place) {
            Some(steps) => History { is_series: true, steps },
            None => History { is_series: false, steps },
        }
    };
    groups.iter().zip(&followed).map(history).collect()
}

fn commits(path: &Path, committed: &HashMap<PathBuf, Vec<Committed>>) -> Vec<Step> {
    let versions = committed.get(file_on_disk(path)).into_iter().flatten().cloned().map(Some);
    let tables = std::iter::once(None).chain(versions);
    let tables = Vec::from_iter(tables.map(|committed| Table { path: path.into(), committed }));
    tables.windows(2).map(|pair| Step { new: pair[0].clone(), old: pair[1].clone() }).collect()
}

/// `None` unless each file has a clear place in a series.
fn series(paths: &[PathBuf], relative: impl Fn(&PathBuf) -> PathBuf) -> Option<Vec<Step>> {
    let before = predecessors(&Vec::from_iter(paths.iter().map(relative)));
    let before: Vec<Option<usize>> = before.into_iter().collect::<Result<_, _>>().ok()?;
    let mut is_last = vec![true; paths.len()];
    before.iter().flatten().for_each(|&at| is_last[at] = false);
    let table = |at: usize| Table { path: paths[at].clone(), committed: None };
    let (mut steps, mut is_followed) = (Vec::new(), vec![false; paths.len()]);
    for mut at in (0..paths.len()).filter(|&at| is_last[at]) {
        while let Some(old) = before[at].filter(|_| !is_followed[at]) {
            steps.push(Step { old: table(old), new: table(at) });
            (is_followed[at], at) = (true, old);
        }
    }
    (!steps.is_empty()).then_some(steps)
}
