//! Compiles `gridcheck.toml`. Most keys are handed on to the rules that own them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::allow;
use super::file_choice::FileChoice;
use super::keys::check_keys;
use super::mentions::{self, NamedLookup};
use crate::document::{
    Container, Document, GlobIndex, Globs, Mistake, Node, absolute, part_path, relative,
};
use crate::engine::{
    Check, Choices, ColumnRef, DeclaredTypes, Mention, NameGlob, RowPolicy, Scope, Section,
    Selector,
};
use crate::error::RulesError;
use crate::read::{OPTIONS, ReadOptions, Takes};
use crate::result::Severity;
use crate::rules::{self, FAMILIES};
use crate::schema::Schema;
use crate::value::{Decimal, Missing};

pub(crate) struct RulesFile {
    pub document: Document,
    /// Absolute.
    pub folder: PathBuf,
    pub exclude: Globs,
    pub severities: Vec<(String, Option<Severity>)>,
    /// Absolute.
    pub baseline: Option<PathBuf>,
    pub(super) entries: Vec<Entry>,
    index: GlobIndex,
    pub lookups: Vec<NamedLookup>,
    /// Whether any check has `expect-files`.
    pub expects_files: bool,
}

impl fmt::Debug for RulesFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("RulesFile").field(&self.document.name).finish()
    }
}

// Compiled rules only ever fill caches, which a panic cannot leave half done.
impl std::panic::RefUnwindSafe for RulesFile {}

/// One `[[check]]`.
pub(super) struct Entry {
    pub choice: FileChoice,
    pub options: ReadOptions,
    pub policy: RowPolicy,
    pub check: Arc<Check>,
    pub schema: Option<Schema>,
}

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
            folder,
            exclude: Globs::default(),
            severities: Vec::new(),
            baseline: None,
            entries: Vec::new(),
            index: GlobIndex::default(),
            lookups: Vec::new(),
            expects_files: false,
        };
        let mut mentions = Vec::new();
        file.read(&mut mentions).map_err(|mistake| file.document.error(mistake))?;
        file.lookups = mentions::group(&file, mentions);
        Ok(file)
    }

    /// The mistake of naming a file that is of no use.
    pub(crate) fn unusable(&self, named: &NamedLookup, why: &str) -> RulesError {
        let mistake =
            Mistake::new(named.span.clone(), format!("{} cannot be used: {why}", named.name));
        self.document.error(mistake.help("paths are relative to the rules file"))
    }

    /// The places of the checks that apply to a [relative](Self::relative) path.
    pub(super) fn matching(&self, relative: &Path) -> Vec<usize> {
        let mut found = self.index.candidates(relative);
        found.retain(|&at| self.entries[at].choice.matches(relative));
        found
    }

    /// The places of the globs of the check at `at` that match.
    pub(super) fn matching_globs(&self, at: usize, relative: &Path) -> Vec<usize> {
        self.entries[at]
            .choice
            .files
            .as_ref()
            .map(|files| files.matching(relative))
            .unwrap_or_default()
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
        entries.iter().map(|entry| &entry.choice).flat_map(move |entry| {
            let chosen =
                entry.sheets.iter().filter(move |sheet| entry.matches(&part_path(relative, sheet)));
            chosen.map(|sheet| (sheet.as_str(), !entry.is_optional))
        })
    }

    /// Each check's choice of files, with the check.
    pub(crate) fn choices(&self) -> impl Iterator<Item = (&FileChoice, &Check)> {
        self.entries.iter().map(|entry| (&entry.choice, &*entry.check))
    }

    /// An absolute path as this file's globs see it.
    pub(crate) fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.folder).map_or_else(|_| relative(&self.folder, path), Into::into)
    }

    fn read(&mut self, mentions: &mut Vec<Mention>) -> Result<(), Mistake> {
        let root = self.document.toml()?;
        check_keys(&root, Scope::Top)?;
        self.exclude = root
            .get("exclude")
            .map_or(Ok(Globs::default()), |node| Globs::read(node.items()))?
            .excluding();
        for (id, level) in root.get("severity").map_or(Ok(&[][..]), Node::entries)? {
            self.severities.push(read_severity(id, level)?);
        }
        if let Some(path) = root.get("baseline") {
            self.baseline = Some(absolute(&self.folder, Path::new(path.text()?)));
        }
        let checks = root.get("check").map_or(Ok(&[][..]), |node| {
            node.list().map_err(|mistake| {
                mistake.help("a check starts with [[check]], in double brackets")
            })
        })?;
        let all_types = &declared_types(checks);
        self.entries = checks
            .iter()
            .map(|node| self.read_entry(node, all_types, mentions))
            .collect::<Result<_, _>>()?;
        let files = checks.iter().map(|check| {
            check.get("files").map_or(&[][..], Node::items).iter().flat_map(Node::text).collect()
        });
        self.expects_files = self.entries.iter().any(|entry| entry.choice.expected.is_some());
        self.index = GlobIndex::new(&files.collect::<Vec<_>>());
        Ok(())
    }

    fn read_entry(
        &self,
        node: &Node,
        all_types: &DeclaredTypes,
        mentions: &mut Vec<Mention>,
    ) -> Result<Entry, Mistake> {
        check_keys(node, Scope::Check)?;
        let (mut check, mut implied) = (read_settings(node)?, ReadOptions::default());
        let mut sections = vec![(Scope::Cells, node.get("cells"), ColumnRef::Cells)];
        for (name, column) in node.get("column").map_or(Ok(&[][..]), Node::entries)? {
            sections.push((
                Scope::Cells,
                Some(column),
                check.column(Selector::parse(name.text()?)),
            ));
        }
        for (glob, column) in node.get("column-glob").map_or(Ok(&[][..]), Node::entries)? {
            sections.push((Scope::Cells, Some(column), check.glob(read_glob(glob)?)));
        }
        let others = [
            (Scope::Grid, node.get("grid")),
            (Scope::EachRow, node.get("each-row")),
            (Scope::EachColumn, node.get("each-column")),
            (Scope::Check, Some(node)),
        ];
        sections.extend(others.map(|(scope, node)| (scope, node, ColumnRef::Cells)));
        for (scope, node, target) in sections {
            let Some(node) = node else { continue };
            check_keys(node, scope)?;
            if scope == Scope::Cells {
                check.typing(target);
                read_column_markers(node, target, &mut check)?;
            }
            let first_rule = check.rules.len();
            let mut section = Section {
                scope,
                node,
                target,
                check: &mut check,
                implied: &mut implied,
                mentions,
                all_types,
                implied_rules: Vec::new(),
            };
            for family in FAMILIES.iter().filter(|family| {
                family.keys.iter().any(|key| key.scope == scope && node.get(key.name).is_some())
            }) {
                (family.read)(&mut section)?;
            }
            check.repeat_for_matches(target, first_rule);
            if scope == Scope::Cells {
                check.allowances.rule_targets.resize(check.rules.len(), target);
                check.allowances.of_targets.extend(allow::read(node)?.map(|own| (target, own)));
            }
        }
        // Last, so that the values are read as their columns' types.
        let when = match node.get("when") {
            Some(table) if table.text().is_err() => table.entries()?,
            Some(expression) => {
                rules::assertion::read_when(expression, &mut check)?;
                &[]
            }
            None => &[],
        };
        for (name, values) in when {
            let target = check.column(Selector::parse(name.text()?));
            let mut section = Section {
                scope: Scope::Check,
                node,
                target,
                check: &mut check,
                implied: &mut implied,
                mentions,
                all_types,
                implied_rules: Vec::new(),
            };
            let listed = values
                .one_or_more()?
                .iter()
                .map(|value| section.literal(value))
                .collect::<Result<_, _>>()?;
            check.when.push((target, Choices::new(listed)));
            let texts = values.items().iter().flat_map(Node::scalar);
            check.condition +=
                &format!("{}\0{}\0\0", name.text()?, texts.collect::<Vec<_>>().join("\0"));
        }

        Ok(Entry {
            choice: FileChoice::read(node)?,
            options: read_options(node)?.or(&implied),
            policy: read_policy(node, &check),
            schema: node.get("schema").map(|path| self.read_schema(path, &check)).transpose()?,
            check: Arc::new(check),
        })
    }

    fn read_schema(&self, path: &Node, beside: &Check) -> Result<Schema, Mistake> {
        if !beside.condition.is_empty() {
            return Err(path
                .mistake("a schema applies to every row, so it cannot share a check with `when`")
                .help("give it a [[check]] of its own"));
        }
        let mut schema =
            Schema::load(&self.folder.join(path.text()?), path.text()?.into(), beside.severity)
                .map_err(|why| path.mistake(format!("this schema cannot be used: {why}")))?;
        for check in schema.checks.iter_mut().filter_map(Arc::get_mut) {
            check.allowances.of_check.clone_from(&beside.allowances.of_check);
        }
        Ok(schema)
    }
}

/// A first look at all checks. Their mistakes are reported when each is read in full.
fn declared_types(checks: &[Node]) -> DeclaredTypes {
    let mut all = DeclaredTypes::new();
    for check in checks {
        let named = entries_of(check, "column")
            .map(|(name, section)| (name.text().ok().map(Selector::parse), section))
            .chain(entries_of(check, "column-glob").map(|(glob, section)| {
                (glob.text().ok().map(|text| Selector::Glob(text.into())), section)
            }));
        for (selector, section) in named.chain(check.get("cells").map(|cells| (None, cells))) {
            if section.get("format").is_some()
                && let Ok(kind) = rules::types::declared(section)
            {
                all.entry(selector).or_insert(kind);
            }
        }
    }
    all
}

/// The entries of the table at `key`, if there is one.
fn entries_of<'a>(check: &'a Node, key: &str) -> std::slice::Iter<'a, (Node, Node)> {
    check.get(key).and_then(|table| table.entries().ok()).unwrap_or_default().iter()
}

fn read_glob(glob: &Node) -> Result<NameGlob, Mistake> {
    NameGlob::new(glob.text()?).ok_or_else(|| {
        glob.mistake("this glob is not valid")
            .help("a bracket that is part of a name needs a \\ before it")
    })
}

fn read_severity(id: &Node, level: &Node) -> Result<(String, Option<Severity>), Mistake> {
    let id = id.one_of(&rules::all().map(|about| about.id).collect::<Vec<_>>(), "rule")?;
    let severity = match level.one_of(&["error", "warning", "off"], "severity")? {
        "error" => Some(Severity::Error),
        "warning" => Some(Severity::Warning),
        _ => None,
    };
    // For `encoding`, the setting reaches the warning about a guess.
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

fn read_markers(node: &Node) -> Result<Option<Missing>, Mistake> {
    let Some(markers) = node.get("missing") else { return Ok(None) };
    let markers =
        markers.items().iter().map(|marker| marker.scalar().map(|text| text.trim().into()));
    Ok(Some(Missing::new(markers.collect::<Result<_, _>>()?)))
}

fn read_column_markers(node: &Node, target: ColumnRef, check: &mut Check) -> Result<(), Mistake> {
    match (target, node.get("missing")) {
        (ColumnRef::Column(at), _) => check.columns[at].missing = read_markers(node)?,
        (ColumnRef::Cells, Some(markers)) => {
            return Err(markers
                .mistake("`missing` cannot stand under `cells`")
                .help("`missing` belongs directly under [[check]], or under `column.NAME`"));
        }
        (ColumnRef::Cells, None) => {}
    }
    Ok(())
}

/// The keys that say how a check's rules run.
fn read_settings(node: &Node) -> Result<Check, Mistake> {
    let mut check = Check { missing: read_markers(node)?, ..Check::default() };
    if let Some(tolerance) = node.get("tolerance") {
        let amount = Some(tolerance.decimal()?)
            .filter(|amount| *amount >= Decimal::ZERO)
            .ok_or_else(|| tolerance.mistake("`tolerance` cannot be negative"))?;
        check.tolerance = Some(amount).filter(|amount| *amount != Decimal::ZERO);
    }
    if let Some(severity) = node.get("severity") {
        let name =
            severity.one_of(&["error", "warning"], "severity").map_err(|mistake| match severity
                .entries()
            {
                Ok(_) => mistake.help("severities by rule id belong above the first [[check]]"),
                Err(_) => mistake,
            })?;
        check.severity = Some(if name == "error" { Severity::Error } else { Severity::Warning });
    }
    check.allowances.of_check = allow::read(node)?;
    for name in node.get("group-by").map_or(&[][..], Node::items) {
        let column = check.column(Selector::parse(name.text()?));
        check.group_by.push(column);
    }
    Ok(check)
}

/// A blank row is skipped, so `required` and `missing-share` would not see its missing cells.
/// `grid.rows` may allow a table with no rows.
fn read_policy(node: &Node, check: &Check) -> RowPolicy {
    let columns = entries_of(node, "column").chain(entries_of(node, "column-glob"));
    let mut sections = columns.map(|(_, column)| column).chain(node.get("cells"));
    let requires_cells = sections.any(|section| {
        matches!(section.get("required").map(Node::switch), Some(Ok(true)))
            || section.get("missing-share").is_some_and(|share| share.get("max").is_some())
    });
    let rows = node.get("grid").and_then(|grid| grid.get("rows"));
    let fewest_rows = rows.map(|rows| rows.get("min").unwrap_or(rows).count());
    RowPolicy {
        blank_rows_are_errors: requires_cells && check.severity != Some(Severity::Warning),
        allows_empty_file: matches!(fewest_rows, Some(Ok(0))),
        ..RowPolicy::default()
    }
}

fn read_options(node: &Node) -> Result<ReadOptions, Mistake> {
    let mut options = ReadOptions::default();
    for &(name, takes, _) in OPTIONS {
        let Some(value) = node.get(name) else { continue };
        match takes {
            Takes::Text => value.text().map(drop),
            Takes::Switch => value.switch().map(drop),
            Takes::Count => value.count().map(drop),
        }?;
        options
            .set(name, value.scalar()?)
            .and_then(|()| options.check())
            .map_err(|why| value.mistake(why))?;
    }
    Ok(options)
}
