//! The name that a table has in an output folder. It never depends on which others a run has.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use crate::paths::{COMPRESSED, Container, Format, absolute, is_tsv_name, split_part, unpacked};
use crate::source::Source;

pub(super) fn name_of(source: &Source, cwd: &Path) -> PathBuf {
    let path = source.name();
    if let Some(part) = source.part() {
        return name_of_part(mirrored(&part.file, cwd), &part.name);
    } else if path == Path::new("-") {
        return "stdin.csv".into();
    }
    let (name, plain) = (mirrored(path, cwd), unpacked(path));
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

/// The tables of a workbook or an archive go to a `folder` of its name, also if it is in another.
fn name_of_part(folder: PathBuf, part: &str) -> PathBuf {
    if Container::of(&folder) == Some(Container::Workbook) {
        return folder.join(format!("{}.csv", file_name(part)));
    }
    let below = |member: &str| {
        let steps = member.split('/').filter(|step| !step.is_empty());
        folder.join(PathBuf::from_iter(steps.map(file_name)))
    };
    if let Some((inner, rest)) = split_part(Path::new(part)) {
        return name_of_part(below(&inner.to_string_lossy()), rest);
    }
    let name = below(part);
    if unpacked(&name) == name { name } else { with_table_ending(&name) }
}

/// The path from the current folder, or from the root if it lies elsewhere.
fn mirrored(path: &Path, cwd: &Path) -> PathBuf {
    let path = absolute(cwd, path);
    let steps = path.strip_prefix(cwd).unwrap_or(&path).components();
    steps.filter(|step| matches!(step, Component::Normal(_))).collect()
}

pub(super) fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut path = OsString::from(path);
    path.push(ending);
    path.into()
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
    let ending = match Format::of(path) {
        Some(Format::JsonLines) => ".jsonl",
        _ if is_tsv_name(path) => ".tsv",
        _ => ".csv",
    };
    with_ending(path, ending)
}

#[test]
fn a_name_from_an_archive_is_one_harmless_step() {
    assert_eq!(["..", "a\\b", "C:", "a.csv"].map(file_name), ["%2E%2E", "a%5Cb", "C%3A", "a.csv"]);
}

#[test]
fn a_container_within_another_is_a_folder_too() {
    let name = name_of_part("a.zip".into(), "in/b.xlsx#May #2");
    assert_eq!(name, Path::new("a.zip/in/b.xlsx/May #2.csv"));
}
