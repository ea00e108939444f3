//! One resource of a Data Package: its files, its dialect, its schema and its hash.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::dialect::{self, Dialect, is_version_2};
use super::inner_table::{self, InnerTable};
use super::keys::ForeignKey;
use super::letter_case::DiskNames;
use super::{Notes, fields, table};
use crate::document::{Data, Document, Mistake, Node};
use crate::engine::CheckRules;
use crate::findings::About;
use crate::paths::{Container, DESCRIPTORS, Format, shown, unpacked, without_dots};
use crate::plan::Check;
use crate::read::ReadOptions;
use crate::rules::checksum::Checksum;
use crate::source::Algorithm;

/// A resource whose foreign keys are still to be joined to their targets.
pub(super) struct PendingResource {
    pub name: String,
    /// Several, if the table is in parts.
    pub paths: Vec<PathBuf>,
    pub outcome: Result<ResourceRules, String>,
}

pub(super) struct ResourceRules {
    pub check: Option<CheckRules>,
    pub options: ReadOptions,
    pub notes: Vec<(&'static About, String)>,
    pub foreign_keys: Vec<ForeignKey>,
    pub checksum: Option<(Option<Algorithm>, Checksum)>,
    /// For each file, the absolute path of its table: its own, or that of a sheet or a member.
    pub tables: Arc<[PathBuf]>,
}

/// Reads the resources of the package in `folder`.
pub(super) struct ResourceReader<'a> {
    pub folder: &'a Path,
    pub names: &'a DiskNames,
    pub is_version_2: bool,
}

impl ResourceReader<'_> {
    /// `None` for a resource that is no table in a format that is read.
    pub(super) fn read(
        &self,
        resource: &Node,
        at: usize,
        document: &Document,
        package_notes: &mut Notes,
    ) -> Result<Option<PendingResource>, Mistake> {
        resource.entries()?;
        let name = resource
            .get("name")
            .map_or(Ok(format!("resource {}", at + 1)), |name| name.scalar().map(Into::into))?;
        let Some(location) = resource.get("path").or(resource.get("url")) else {
            resource.require("data").map_err(|_| {
                resource.mistake(format!("the resource {name:?} has neither `path` nor `data`"))
            })?;
            let message = format!("the resource {name:?} has inline data, which is not checked");
            package_notes.unsupported(&resource.span, message);
            return Ok(None);
        };
        let written =
            location.one_or_more()?.iter().map(Node::text).collect::<Result<Vec<_>, _>>()?;
        if !is_readable(resource, written[0]) {
            if !is_attachment(resource, written[0]) {
                let message = format!(
                    "the resource {name:?} ({}) is in a format that is not read",
                    written[0]
                );
                package_notes.unsupported(&location.span, message);
            }
            return Ok(None);
        }
        let paths: Vec<PathBuf> = written.iter().map(|path| self.on_disk(path)).collect();
        let outcome = written.iter().try_for_each(|path| self.local_file(path).map(drop));
        let mut outcome = outcome
            .map_err(|why| document.brief(&location.mistake(why)))
            .and_then(|()| self.table(resource, &paths, document));
        let mut notes = Notes::new(document);
        let mut labels = Vec::new();
        for (written, path) in written.into_iter().zip(paths) {
            if is_remote(written) || leaves(Path::new(written)) {
                // The path is outside the package, so the result is named after the resource.
                labels.push(format!("{}#{}", DESCRIPTORS[0], name.replace('/', "_")).into());
                continue;
            }
            if path != without_dots(Path::new(written)) {
                let message = format!(
                    "{written} is spelled {} on disk, and other tools may not find it",
                    shown(&path)
                );
                notes.suspect(&location.span, message);
            }
            labels.push(path);
        }
        if let Ok(rules) = &mut outcome {
            rules.notes.extend(notes.into_list());
        }
        Ok(Some(PendingResource { paths: labels, name, outcome }))
    }

    /// A path of the descriptor as the disk spells it. Nothing outside the package is looked at.
    fn on_disk(&self, written: &str) -> PathBuf {
        let path = without_dots(Path::new(written));
        if leaves(&path) { path } else { self.names.spelling(self.folder, &path) }
    }

    /// A regular file within the package, also once links are followed.
    pub(super) fn local_file(&self, written: &str) -> Result<PathBuf, String> {
        if is_remote(written) {
            return Err(format!("{written} is remote, and nothing is ever fetched"));
        } else if leaves(Path::new(written)) {
            return Err(format!("{written} is outside the package's folder"));
        }
        let real = |path: &Path| {
            path.canonicalize().map_err(|error| format!("{written} cannot be read: {error}"))
        };
        match real(&self.folder.join(self.on_disk(written)))? {
            path if !path.starts_with(real(self.folder)?) => {
                Err(format!("{written} is a link to outside the package's folder"))
            }
            path if !path.is_file() => Err(format!("{written} is not a regular file")),
            path => Ok(path),
        }
    }

    /// Translates a resource's `schema` or `dialect`, which may stand in a file of its own.
    fn part<T>(
        &self,
        node: &Node,
        document: &Document,
        notes: &mut Vec<(&'static About, String)>,
        translate: impl FnOnce(&Node, &mut Notes) -> Result<T, Mistake>,
    ) -> Result<T, String> {
        let mut own = None;
        if let Data::Text(path) = &node.data {
            let file = self.local_file(path).and_then(|file| Document::read(&file, path));
            let file = file.map_err(|why| document.brief(&node.mistake(why)))?;
            own = Some((file.descriptor().map_err(|mistake| file.brief(&mistake))?, file));
        }
        let (node, document) =
            own.as_ref().map_or((node, document), |(node, document)| (node, document));
        let mut found = Notes::new(document);
        let part = translate(node, &mut found).map_err(|mistake| document.brief(&mistake))?;
        notes.extend(found.into_list());
        Ok(part)
    }

    fn table(
        &self,
        resource: &Node,
        paths: &[PathBuf],
        document: &Document,
    ) -> Result<ResourceRules, String> {
        let mut own_notes = Notes::new(document);
        own_notes.near_misses(
            resource,
            &["path", "schema", "dialect", "encoding", "innerpath"],
            (fields::SCHEMA_KEYS, "the resource's `schema`"),
        );
        let brief = |mistake| document.brief(&mistake);
        let checksum = checksum(resource, &mut own_notes).map_err(brief)?;

        let mut notes = own_notes.into_list();
        let dialect = resource
            .get("dialect")
            .map(|node| self.part(node, document, &mut notes, dialect::translate))
            .transpose()?;
        // Only a dialect of version 1 ignores letter case by default.
        let is_version_1 = dialect.is_some() && !self.is_version_2 && !is_version_2(resource);
        let Dialect { mut options, null_sequence, is_case_sensitive, sheet } =
            dialect.unwrap_or_default();
        let tables = self.tables(resource, paths, sheet).map_err(brief)?;
        if let Some(node) = resource.get("encoding") {
            let label = node.text().map_err(brief)?;
            options.set("encoding", label).map_err(|why| brief(node.mistake(why)))?;
        }
        let translate = |node: &Node, notes: &mut Notes| {
            options = options.or(&table::standard_options(node));
            let is_case_sensitive =
                is_case_sensitive.unwrap_or(!is_version_1 || is_version_2(node));
            let parts = (tables.len() > 1).then_some(&tables);
            let (mut check, keys) = fields::translate(node, !is_case_sensitive, parts, notes)?;
            let Check { columns, missing, .. } = &mut *check;
            for missing in columns.iter_mut().flat_map(|column| &mut column.missing).chain(missing)
            {
                missing.extend(null_sequence.clone());
            }
            Ok((Some(check), keys))
        };
        let (check, foreign_keys) = match resource.get("schema") {
            Some(schema) => self.part(schema, document, &mut notes, translate)?,
            None => (None, Vec::new()),
        };
        Ok(ResourceRules { check, options, notes, foreign_keys, checksum, tables })
    }

    /// The table that the resource means in each of its files.
    fn tables(
        &self,
        resource: &Node,
        paths: &[PathBuf],
        sheet: Option<InnerTable>,
    ) -> Result<Arc<[PathBuf]>, Mistake> {
        let member = resource.get("innerpath").map(Node::text).transpose()?;
        let chosen = sheet.or(member.map(|name| InnerTable::Name(name.into())));
        let find = |path: &PathBuf| {
            let file = self.folder.join(path);
            if chosen.is_none() && resource.get("schema").is_none() {
                return Ok(file);
            }
            match inner_table::find(&file, chosen.as_ref()) {
                Ok(part) => Ok(part.map_or(file, |part| part.path)),
                Err(why) => Err(resource.mistake(format!("{} cannot be used: {why}", shown(path)))),
            }
        };
        paths.iter().map(find).collect()
    }
}

/// With the algorithm of the hash, if there is one to check.
fn checksum(
    resource: &Node,
    notes: &mut Notes,
) -> Result<Option<(Option<Algorithm>, Checksum)>, Mistake> {
    let bytes = match resource.get("bytes") {
        Some(node) => node.scalar()?.parse().map_or_else(|_| node.count(), Ok).map(Some)?,
        None => None,
    };
    let (mut algorithm, mut hash) = (None, None);
    if let Some(node) = resource.get("hash")
        && !node.text()?.is_empty()
    {
        let (name, hex) = node.text()?.split_once(':').unwrap_or(("md5", node.text()?));
        algorithm = Algorithm::parse(name);
        match algorithm {
            Some(_) => hash = Some(hex.trim().to_owned()),
            None => notes.unsupported(&node.span, format!("a hash by {name:?} is not checked")),
        }
    }
    Ok((bytes.is_some() || hash.is_some())
        .then(|| (algorithm, Checksum { bytes, hash, found: Arc::default() })))
}

fn is_remote(path: &str) -> bool {
    path.contains("://")
}

fn leaves(path: &Path) -> bool {
    path.components().any(|part| !matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Whether the resource is a document or a picture, of which the descriptor asks nothing.
fn is_attachment(resource: &Node, path: &str) -> bool {
    const ENDINGS: [&str; 14] = [
        "txt", "md", "rst", "html", "pdf", "doc", "docx", "png", "jpg", "jpeg", "gif", "svg", "py",
        "r",
    ];
    let extension = Path::new(path).extension().unwrap_or_default();
    ENDINGS.iter().any(|ending| extension.eq_ignore_ascii_case(ending))
        && ["schema", "dialect", "bytes", "hash"].iter().all(|key| resource.get(key).is_none())
}

fn is_readable(resource: &Node, path: &str) -> bool {
    let text =
        |key: &str| resource.get(key).and_then(|node| node.text().ok()).map(str::to_lowercase);
    let name =
        path.split(['?', '#']).next().filter(|_| is_remote(path)).unwrap_or(path).to_lowercase();
    if let Some(container) = Container::of(Path::new(&name)) {
        return container != Container::Unsupported;
    } else if Format::of(Path::new(&name)).is_some() {
        return true;
    }
    let name = unpacked(Path::new(&name));
    let extension = name.extension().and_then(|extension| extension.to_str());
    match (text("format").as_deref(), text("mediatype").as_deref(), extension) {
        (Some("csv" | "tsv" | "text/csv"), ..)
        | (None, Some("text/csv" | "text/tab-separated-values"), _)
        | (_, _, Some("csv" | "tsv")) => true,
        (None | Some("txt"), _, None | Some("txt" | "tab" | "dat" | "psv")) => {
            resource.get("schema").is_some()
        }
        _ => false,
    }
}
