//! Gives each table the names of its outputs.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::target::{Target, with_ending};
use super::{Destinations, OutputFolders};
use crate::document::{COMPRESSED, Container, absolute, as_part, is_tsv_name, shown, unpacked};
use crate::source::Source;

pub(crate) struct Router {
    folders: OutputFolders,
    cwd: PathBuf,
    /// For each name that has been given out, its table's absolute path.
    owners: HashMap<PathBuf, PathBuf>,
}

impl Router {
    pub(super) fn new(folders: OutputFolders, cwd: PathBuf) -> Router {
        Router { folders, cwd, owners: HashMap::new() }
    }

    pub(crate) fn route(&mut self, source: &Source) -> Destinations {
        let name = self.name_of(source);
        // `..` after a link leads elsewhere than it seems to, so such a path equals no other.
        let table = self.cwd.join(source.name());
        let owner = self.owners.entry(name.clone()).or_insert_with(|| table.clone());
        let is_same_file = || {
            let (first, second) = (owner.canonicalize().ok(), table.canonicalize().ok());
            first.is_some() && first == second
        };
        let rival = (*owner != table && !is_same_file()).then(|| shown(&*owner));
        let target = |folder: &Option<PathBuf>, ending| {
            Some(Target { folder: folder.clone()?, name: name.clone(), ending })
        };
        Destinations {
            good_rows: target(&self.folders.good_rows, ""),
            bad_rows: target(&self.folders.bad_rows, ""),
            marked: target(&self.folders.marked, ".xlsx"),
            rival,
        }
    }

    /// It depends on the table alone, and not on which others the run has.
    fn name_of(&self, source: &Source) -> PathBuf {
        let path = source.name();
        if let Some(part) = source.part() {
            return self.name_of_part(&part.file, &part.name);
        } else if path == Path::new("-") {
            return "stdin.csv".into();
        } else if let Some((file, part)) = as_part(path) {
            // A part that is not there may have an output from an earlier run.
            return self.name_of_part(file, part);
        }
        let (name, plain) = (self.mirrored(path), unpacked(path));
        if plain == path {
            return name;
        }
        let mut twins = COMPRESSED.iter().map(|ending| with_ending(&plain, ending));
        if plain.exists() || twins.any(|twin| twin != path && twin.exists()) {
            with_table_ending(&name)
        } else {
            unpacked(&name).into()
        }
    }

    fn name_of_part(&self, file: &Path, part: &str) -> PathBuf {
        let folder = self.mirrored(file);
        if Container::of(file) == Some(Container::Workbook) {
            return folder.join(format!("{}.csv", file_name(part)));
        }
        let steps = part.split('/').filter(|step| !step.is_empty());
        let name = folder.join(PathBuf::from_iter(steps.map(file_name)));
        if unpacked(&name) == name { name } else { with_table_ending(&name) }
    }

    /// The path from the current folder, or from the root if it lies elsewhere.
    fn mirrored(&self, path: &Path) -> PathBuf {
        let path = absolute(&self.cwd, path);
        let steps = path.strip_prefix(&self.cwd).unwrap_or(&path).components();
        steps.filter(|step| matches!(step, Component::Normal(_))).collect()
    }
}

/// A name from within a workbook or an archive, as one step of a path. What could lead elsewhere,
/// or what some system refuses, is written as in a URL.
fn file_name(name: &str) -> String {
    let is_dots = name.bytes().all(|byte| byte == b'.');
    let escaped = |c: char| {
        if is_dots || c.is_ascii_control() || r#"%/\:*?"<>|"#.contains(c) {
            format!("%{:02X}", u32::from(c))
        } else {
            c.into()
        }
    };
    name.chars().map(escaped).collect()
}

fn with_table_ending(path: &Path) -> PathBuf {
    with_ending(path, if is_tsv_name(path) { ".tsv" } else { ".csv" })
}

#[test]
fn a_name_from_an_archive_is_one_harmless_step() {
    assert_eq!(["..", "a\\b", "C:", "a.csv"].map(file_name), ["%2E%2E", "a%5Cb", "C%3A", "a.csv"]);
}
