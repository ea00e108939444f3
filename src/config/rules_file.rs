//! A compiled `gridcheck.toml`: its top-level keys, and which of its checks apply to a path.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::{self, Entry, declared_types};
use super::extends::{self, Extended, Layer};
use super::file_choice::FileChoice;
use crate::document::{Document, Mistake, Node};
use crate::error::RulesError;
use crate::paths::{Container, GlobIndex, Globs, absolute, file_on_disk, part_path, relative};
use crate::plan::{Check, FileReference, Lookup, Sibling, Written};
use crate::result::{Setting, Severity};
use crate::rules;

pub(crate) struct RulesFile {
    pub document: Document,
    pub extended: Vec<Extended>,
    /// Absolute.
    pub folder: PathBuf,
    pub exclude: Globs,
    pub severities: Vec<(String, Option<Severity>)>,
    /// Absolute.
    pub baseline: Option<PathBuf>,
    pub(super) entries: Vec<Entry>,
    index: GlobIndex,
    lookup_index: GlobIndex,
    pub lookups: Vec<NamedLookup>,
    /// The paths of `lookups`.
    referred: HashSet<PathBuf>,
    /// Those of all checks.
    siblings: Vec<Arc<Sibling>>,
    /// Whether any check has `expect-files`.
    pub expects_files: bool,
}

/// A lookup, with the first place in the rules file that asks for it.
pub(crate) struct NamedLookup {
    pub lookup: Lookup,
    pub name: String,
    pub span: Range<usize>,
    /// If there are any, they choose the files, and `lookup` has only what is wanted.
    pub globs: Option<Globs>,
    patterns: Vec<String>,
}

impl fmt::Debug for RulesFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("RulesFile").field(&self.document.name).finish()
    }
}

// Compiled rules only ever fill caches, which a panic cannot leave half done.
impl std::panic::RefUnwindSafe for RulesFile {}

impl RulesFile {
    /// Reads `path` as if it were at `place`, which is absolute. `name` is how messages show it.
    pub(crate) fn load(path: &Path, place: &Path, name: &str) -> Result<RulesFile, RulesError> {
        let document = Document::read(path, name).map_err(RulesError::of_file)?;
        RulesFile::parse(document, place.parent().unwrap_or(place).into())
    }

    /// No data is read: the lookups are still to be filled in.
    pub(crate) fn parse(document: Document, folder: PathBuf) -> Result<RulesFile, RulesError> {
        let mut file = RulesFile {
            document,
            extended: Vec::new(),
            folder,
            exclude: Globs::default(),
            severities: Vec::new(),
            baseline: None,
            entries: Vec::new(),
            index: GlobIndex::default(),
            lookup_index: GlobIndex::default(),
            lookups: Vec::new(),
            referred: HashSet::new(),
            siblings: Vec::new(),
            expects_files: false,
        };
        let mut references = Vec::new();
        file.read(&mut references).map_err(|mistake| file.error(mistake))?;
        file.lookups = group_by_file(&file, references);
        file.referred = file.lookups.iter().flat_map(|named| named.lookup.paths.clone()).collect();
        file.siblings = file.choices().flat_map(|(_, check)| check.siblings.clone()).collect();
        file.lookup_index = index_globs(&file.lookups);
        Ok(file)
    }

    /// The document that `mistake` is in, and the mistake with its span in that one.
    fn locate(&self, mut mistake: Mistake) -> (&Document, Mistake) {
        let Some(file) = self.extended.iter().rfind(|file| file.start <= mistake.span.start) else {
            return (&self.document, mistake);
        };
        mistake.span = mistake.span.start - file.start..mistake.span.end - file.start;
        (&file.document, mistake)
    }

    fn error(&self, mistake: Mistake) -> RulesError {
        let (document, mistake) = self.locate(mistake);
        document.error(mistake)
    }

    /// On one line, for a result.
    pub(super) fn brief(&self, mistake: Mistake) -> String {
        let (document, mistake) = self.locate(mistake);
        document.brief(&mistake)
    }

    /// The file and the line of a setting, with `words` after them.
    pub(crate) fn point_at(&self, setting: Setting, words: &str) -> String {
        self.brief(Mistake::new(setting.at..setting.at, words))
    }

    /// The mistake of naming a file that is of no use.
    pub(crate) fn unusable(&self, named: &NamedLookup, why: &str) -> RulesError {
        let mistake =
            Mistake::new(named.span.clone(), format!("{} cannot be used: {why}", named.name));
        self.error(mistake.help("paths are relative to the rules file"))
    }

    /// The places of the checks that apply to a [relative](Self::relative) path.
    pub(super) fn matching(&self, relative: &Path) -> Vec<usize> {
        let mut found = self.index.candidates(relative);
        found.retain(|&at| self.entries[at].choice.matches(relative));
        found
    }

    /// Whether a file that no check matches was still thought of: a check excludes it, or a rule
    /// refers to it.
    pub(super) fn accounts_for(&self, relative: &Path) -> bool {
        let mut candidates = self.index.candidates(relative).into_iter();
        let path = absolute(&self.folder, relative);
        candidates.any(|at| self.entries[at].choice.excludes(relative))
            || self.referred.contains(&path)
            || self.referred.contains(file_on_disk(&path))
            || self.referring_globs(relative).any(|(_, globs)| globs.matches(relative))
            || self.siblings.iter().any(|sibling| sibling.places(&path).contains(&path))
    }

    /// Whether a check names the path closely enough to bring its extension into the walk.
    pub(crate) fn names(&self, relative: &Path) -> bool {
        let mut candidates = self.index.candidates(relative).into_iter();
        candidates.any(|at| self.entries[at].choice.names(relative))
            || self.sheets_of(relative).next().is_some()
    }

    /// The sheets of a workbook that checks choose, each with whether it must be there.
    pub(super) fn sheets_of(&self, relative: &Path) -> impl Iterator<Item = (&str, bool)> {
        let is_workbook = Container::of(relative) == Some(Container::Workbook);
        let entries = if is_workbook { &self.entries[..] } else { &[] };
        entries.iter().map(|entry| &entry.choice).flat_map(move |choice| {
            let chosen = choice
                .sheets
                .iter()
                .filter(move |sheet| choice.matches(&part_path(relative, sheet)));
            chosen.map(|sheet| (sheet.as_str(), !choice.is_optional))
        })
    }

    /// Each check's choice of files, with the check.
    pub(crate) fn choices(&self) -> impl Iterator<Item = (&FileChoice, &Check)> {
        self.entries.iter().map(|entry| (&entry.choice, &*entry.check.check))
    }

    /// The globs of those `lookups` that may match a [relative](Self::relative) path, each with its
    /// place there.
    pub(crate) fn referring_globs(
        &self,
        relative: &Path,
    ) -> impl Iterator<Item = (usize, &Globs)> + use<'_> {
        let candidates = self.lookup_index.candidates(relative).into_iter();
        candidates.filter_map(|at| Some((at, self.lookups[at].globs.as_ref()?)))
    }

    /// The checks that apply to a relative path.
    pub(crate) fn choices_of(
        &self,
        relative: &Path,
    ) -> impl Iterator<Item = (&FileChoice, &Check)> + use<'_> {
        let entries = self.matching(relative).into_iter().map(|at| &self.entries[at]);
        entries.map(|entry| (&entry.choice, &*entry.check.check))
    }

    /// A file is read with the options and the types that the rules file gives it.
    pub(crate) fn lookup_of(&self, path: PathBuf) -> Lookup {
        let matching = self.matching(&self.relative(&path));
        let entries: Vec<&Entry> = matching.iter().map(|&at| &self.entries[at]).collect();
        Lookup {
            paths: vec![path],
            options: entry::options(&entries, None),
            checks: entry::checks(&entries, None)
                .iter()
                .map(|all| Arc::clone(&all.check))
                .collect(),
            needs_whole_file: true,
            ..Lookup::default()
        }
    }

    /// An absolute path as this file's globs see it.
    pub(crate) fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.folder).map_or_else(|_| relative(&self.folder, path), Into::into)
    }

    fn read(&mut self, references: &mut Vec<FileReference>) -> Result<(), Mistake> {
        let layers = extends::layers(&self.document, &self.folder, &mut self.extended)?;
        let (mut exclude, mut checks, mut folders) = (Vec::new(), Vec::new(), Vec::new());
        for Layer { root, folder } in &layers {
            exclude.extend_from_slice(root.items_at("exclude"));
            for (id, level) in root.entries_at("severity")? {
                let (id, severity) = read_severity(id, level)?;
                self.severities.retain(|(earlier, _)| *earlier != id);
                self.severities.push((id, severity));
            }
            if let Some(list) = root.get("check") {
                checks.extend_from_slice(list.list().map_err(|mistake| {
                    mistake.help("a check starts with [[check]], in double brackets")
                })?);
            }
            folders.resize(checks.len(), folder);
        }
        self.exclude = Node::globs(&exclude)?.excluding();
        if let Some(path) = layers.last().and_then(|own| own.root.get("baseline")) {
            self.baseline = Some(absolute(&self.folder, Path::new(path.text()?)));
        }
        let all_types = &declared_types(&checks);
        let text = Arc::from(self.document.text());
        self.entries = checks
            .iter()
            .zip(folders)
            .map(|(node, folder)| {
                Entry::read(node, Written::new(&text, node), folder, all_types, references)
            })
            .collect::<Result<_, _>>()?;
        self.expects_files = self.entries.iter().any(|entry| entry.choice.expected.is_some());
        let files = checks
            .iter()
            .map(|check| check.items_at("files").iter().flat_map(Node::text).collect());
        self.index = GlobIndex::new(&files.collect::<Vec<_>>());
        Ok(())
    }
}

/// One lookup for each file or list of globs that the rules refer to, and each `where`.
fn group_by_file(rules: &RulesFile, references: Vec<FileReference>) -> Vec<NamedLookup> {
    let mut by_path: BTreeMap<_, NamedLookup> = BTreeMap::new();
    for FileReference { file, globs, patterns, span, condition, wanted } in references {
        let path = absolute(&rules.folder, Path::new(&file));
        let key = (path.clone(), globs.is_some(), condition.clone());
        let named = by_path.entry(key).or_insert_with(|| NamedLookup {
            lookup: Lookup { condition, ..rules.lookup_of(path) },
            name: file,
            span,
            globs,
            patterns,
        });
        named.lookup.wanted.push(wanted);
    }
    by_path.into_values().collect()
}

/// Finds the lookups whose globs may match a path.
fn index_globs(lookups: &[NamedLookup]) -> GlobIndex {
    // No path has a NUL, which keeps out the lookups that have no globs.
    let patterns = lookups.iter().map(|named| match named.globs {
        Some(_) => named.patterns.iter().map(String::as_str).collect(),
        None => vec!["\0"],
    });
    GlobIndex::new(&Vec::from_iter(patterns))
}

fn read_severity(id: &Node, level: &Node) -> Result<(String, Option<Severity>), Mistake> {
    let id = id.one_of(&rules::all().map(|about| about.id).collect::<Vec<_>>(), "rule")?;
    let severity = match level.one_of(&["error", "warning", "off"], "severity")? {
        "error" => Some(Severity::Error),
        "warning" => Some(Severity::Warning),
        _ => None,
    };
    // Rules files of version 1 may lower `encoding`, which has no effect.
    if severity != Some(Severity::Error)
        && id != "encoding"
        && rules::find(id).is_some_and(|about| about.is_fixed)
    {
        let help = if id == "empty-file" {
            "grid.rows = { min = 0 } allows an empty file"
        } else {
            "`exclude` leaves out a file that is not meant to be read"
        };
        return Err(level
            .mistake(format!("`{id}` cannot be lowered: it means that data could not be read"))
            .help(help));
    }
    Ok((id.into(), severity))
}
