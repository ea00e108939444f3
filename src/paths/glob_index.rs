//! Finds the few of many lists of globs that may match a path, without trying each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::Container;

#[derive(Default)]
pub(crate) struct GlobIndex {
    for_tables: Index,
    /// A glob for parts also concerns their workbook or archive, whose path ends before the `#`.
    for_containers: Index,
}

impl GlobIndex {
    /// An empty list matches everything.
    pub(crate) fn new(lists: &[Vec<&str>]) -> GlobIndex {
        let files: Vec<Vec<&str>> = lists
            .iter()
            .map(|globs| globs.iter().flat_map(|glob| glob.split('#').next()).collect())
            .collect();
        GlobIndex { for_tables: Index::new(lists), for_containers: Index::new(&files) }
    }

    /// The places of the lists that may match, in order.
    pub(crate) fn candidates(&self, path: &Path) -> Vec<usize> {
        match Container::of(path) {
            Some(_) => self.for_containers.candidates(path),
            None => self.for_tables.candidates(path),
        }
    }
}

/// Each glob is filed under a piece of text that any path which it matches must contain.
#[derive(Default)]
struct Index {
    pieces: Option<AhoCorasick>,
    /// For each piece, the lists that have it.
    lists: Vec<Vec<usize>>,
    /// The lists that may match anything.
    open: Vec<usize>,
}

impl Index {
    fn new(lists: &[Vec<&str>]) -> Index {
        let mut uses: HashMap<&str, usize> = HashMap::new();
        for piece in lists.iter().flatten().flat_map(|glob| literal_pieces(glob)) {
            *uses.entry(piece).or_default() += 1;
        }
        let rarest = |glob| {
            literal_pieces(glob).into_iter().min_by_key(|piece| (uses[piece], Reverse(piece.len())))
        };
        let (mut by_piece, mut open) = (BTreeMap::<&str, Vec<usize>>::new(), Vec::new());
        for (at, globs) in lists.iter().enumerate() {
            let taking = globs.iter().filter(|glob| !glob.starts_with('!'));
            match taking.map(|glob| rarest(glob)).collect::<Option<Vec<&str>>>() {
                Some(pieces) if globs.first().is_some_and(|first| !first.starts_with('!')) => {
                    pieces.iter().for_each(|piece| by_piece.entry(piece).or_default().push(at));
                }
                _ => open.push(at),
            }
        }
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::ContiguousNFA));
        match builder.build(by_piece.keys()) {
            Ok(pieces) => {
                Index { pieces: Some(pieces), lists: by_piece.into_values().collect(), open }
            }
            Err(_) => Index { open: (0..lists.len()).collect(), ..Index::default() },
        }
    }

    fn candidates(&self, path: &Path) -> Vec<usize> {
        let mut found = self.open.clone();
        if let Some(pieces) = &self.pieces {
            for hit in pieces.find_overlapping_iter(path.as_os_str().as_encoded_bytes()) {
                found.extend(&self.lists[hit.pattern()]);
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// The runs of plain text in a glob, up to its first class, alternative or escape.
fn literal_pieces(glob: &str) -> Vec<&str> {
    let plain = glob.split(['[', '{', '\\']).next().unwrap_or_default();
    plain.split(['*', '?', '/']).filter(|piece| !["", "."].contains(piece)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::paths::Globs;

    proptest! {
        #![proptest_config(crate::testing::seeded(1000))]

        #[test]
        fn no_list_that_matches_is_passed_over(
            lists in prop::collection::vec(prop::collection::vec(r"!?(\./|/|\*\*/)?([ab*]\.zip[#/]){0,2}([ab]|\*|\?|\[ab\]|\{a,b\}|a/){1,3}(\.csv|/|)", 1..3), 1..4),
            path in r"([ab]\.zip#){0,2}([ab]{1,2}/){0,2}[ab]{1,2}\.(csv|CSV|csv\.gz)",
        ) {
            let lists: Vec<Vec<&str>> = lists.iter().map(|globs| globs.iter().map(String::as_str).collect()).collect();
            let candidates = GlobIndex::new(&lists).candidates(Path::new(&path));
            for (at, globs) in lists.iter().enumerate() {
                prop_assert!(candidates.contains(&at) || !Globs::new(globs).unwrap().matches(Path::new(&path)));
            }
        }
    }

    #[test]
    fn a_path_meets_only_its_own_list() {
        let globs: Vec<String> = (0..1000).map(|at| format!("deliveries/*_{at}.csv")).collect();
        let index = GlobIndex::new(&Vec::from_iter(globs.iter().map(|glob| vec![glob.as_str()])));
        assert_eq!(index.candidates(Path::new("deliveries/may_17.csv")), [17]);

        let index = GlobIndex::new(&[vec!["d.zip#a.csv"], vec!["d.zip#b.csv"]]);
        assert_eq!(index.candidates(Path::new("d.zip#b.csv")), [1]);
        assert_eq!(index.candidates(Path::new("d.zip")), [0, 1]);
    }
}
