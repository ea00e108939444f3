//! A Data Package: its resources, and the foreign keys between them. Nothing is ever fetched.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::letter_case::{DiskNames, folded};
use super::links::{self, ResourceFile};
use super::resource::ResourceReader;
use super::{Notes, Schema, dialect, fields};
use crate::document::{Document, Mistake};
use crate::findings::{About, Findings, Listing};
use crate::paths::{part_path, split_part};
use crate::result::{FailureKind, FileResult, Finding};
use crate::rules::descriptor::refusal;

pub(crate) struct Package {
    /// Absolute.
    folder: PathBuf,
    /// The files of its resources, by their paths below `folder`: the schema, or why the file
    /// cannot be checked.
    pub resources: BTreeMap<PathBuf, Result<Schema, String>>,
    /// The sheets and members that resources stand for, likewise.
    inner_tables: BTreeMap<PathBuf, Result<Schema, String>>,
    /// The schemas and dialects that stand in files of their own.
    pub part_files: Vec<PathBuf>,
    folded_paths: HashSet<String>,
    names: DiskNames,
    /// Why the descriptor cannot be understood.
    fault: Option<String>,
    /// About resources that have no result of their own.
    notes: Vec<(&'static About, String)>,
}

impl Package {
    /// `descriptor` is absolute, and `name` is how messages show it.
    pub(crate) fn load(descriptor: &Path, name: &str) -> Package {
        let mut package = Package {
            folder: descriptor.parent().unwrap_or(descriptor).into(),
            resources: BTreeMap::new(),
            inner_tables: BTreeMap::new(),
            part_files: Vec::new(),
            folded_paths: HashSet::new(),
            names: DiskNames::default(),
            fault: None,
            notes: Vec::new(),
        };
        package.fault = match Document::read(descriptor, name) {
            Ok(document) => package.read(&document).err().map(|mistake| document.brief(&mistake)),
            Err(why) => Some(why),
        };
        package
    }

    fn read(&mut self, document: &Document) -> Result<(), Mistake> {
        let root = document.descriptor()?;
        let mut notes = Notes::new(document);
        let misplaced = (&fields::SCHEMA_KEYS[3..], "a resource's `schema`");
        notes.near_misses(&root, &["resources"], misplaced);
        let reader = ResourceReader {
            folder: &self.folder,
            names: &self.names,
            is_version_2: dialect::is_version_2(&root),
        };
        let mut resources = Vec::new();
        for (at, resource) in root.require("resources")?.list()?.iter().enumerate() {
            resources.extend(reader.read(resource, at, document, &mut notes)?);
            let parts = ["schema", "dialect"].into_iter().filter_map(|key| resource.get(key));
            self.part_files
                .extend(parts.filter_map(|part| reader.local_file(part.text().ok()?).ok()));
        }
        self.notes = notes.into_list();
        for ResourceFile { path, table, schema } in
            links::join(&self.folder, &document.name, resources)
        {
            self.folded_paths.insert(folded(path.as_os_str()));
            if table == path {
                add(&mut self.resources, path, schema);
            } else {
                add(&mut self.inner_tables, table, schema);
                // The file's other tables are listed with no schema.
                let empty = Schema { name: document.name.clone(), ..Schema::default() };
                add(&mut self.resources, path, Ok(empty));
            }
        }
        Ok(())
    }

    /// The schema for an absolute path, or why it cannot be checked. `None` if it is no resource.
    pub(crate) fn governs(&self, path: &Path) -> Option<Result<&Schema, String>> {
        let below = path.strip_prefix(&self.folder).ok()?;
        match &self.fault {
            Some(fault) => Some(Err(format!(
                "not checked, as it may belong to a package whose descriptor cannot be used: {fault}"
            ))),
            None => self.resource(below).map(|outcome| outcome.as_ref().map_err(Clone::clone)),
        }
    }

    /// Whether a resource stands for the sheet or the member at an absolute path.
    pub(crate) fn has_inner_table(&self, path: &Path) -> bool {
        path.strip_prefix(&self.folder).is_ok_and(|below| self.inner_tables.contains_key(below))
    }

    /// The sheets or members of the file at an absolute path that resources stand for.
    pub(crate) fn inner_tables_of(&self, file: &Path) -> Vec<&str> {
        let Ok(below) = file.strip_prefix(&self.folder) else { return Vec::new() };
        let from_here = self.inner_tables.range(part_path(below, "")..);
        let split = from_here.filter_map(|(table, _)| split_part(table));
        split.take_while(|(other, _)| *other == below).map(|(_, name)| name).collect()
    }

    fn resource(&self, below: &Path) -> Option<&Result<Schema, String>> {
        let exact = self.inner_tables.get(below).or(self.resources.get(below));
        if exact.is_some() || !self.folded_paths.contains(&folded(below.as_os_str())) {
            return exact;
        }
        // On macOS and Windows, the user may have typed the path in another letter case.
        self.resources.get(&self.names.spelling(&self.folder, below))
    }

    /// The descriptor's own result, if there is anything to say of it.
    pub(crate) fn result(&self, listing: Listing) -> Option<FileResult> {
        if let Some(why) = self.fault.clone().or_else(|| refusal(&self.notes, listing.severities)) {
            return Some(FileResult::failure(FailureKind::Io, why));
        }
        let result = Findings::result_of(listing, |out| {
            self.notes
                .iter()
                .for_each(|(rule, message)| out.add(rule, 0, 0, || Finding::new(message)));
        });
        (!result.by_rule.is_empty()).then_some(result)
    }
}

/// Two resources may describe one table, which must then pass both.
fn add(
    tables: &mut BTreeMap<PathBuf, Result<Schema, String>>,
    path: PathBuf,
    schema: Result<Schema, String>,
) {
    let joined = match (tables.remove(&path), schema) {
        (Some(Ok(earlier)), Ok(mut schema)) => {
            schema.checks.extend(earlier.checks);
            schema.notes.extend(earlier.notes);
            schema.lookups.extend(earlier.lookups);
            schema.policy = schema.policy.or(earlier.policy);
            Ok(schema)
        }
        (Some(Err(why)), _) => Err(why),
        (_, schema) => schema,
    };
    tables.insert(path, joined);
}
