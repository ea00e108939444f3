//! Compiles one `[[check]]`. Most keys are handed on to the rules that own them.

use std::path::Path;
use std::sync::Arc;

use super::allow;
use super::file_choice::FileChoice;
use super::keys::check_keys;
use crate::document::{Mistake, Node};
use crate::engine::CheckRules;
use crate::plan::{Check, ColumnRef, FileReference, NameGlob, RowPolicy, Selector, Written};
use crate::read::{OPTIONS, ReadOptions, Takes};
use crate::result::Severity;
use crate::rules::{self, DeclaredTypes, FAMILIES, Scope, Section};
use crate::schema::Schema;
use crate::value::{Decimal, Missing};

/// One `[[check]]`.
pub(super) struct Entry {
    pub choice: FileChoice,
    pub options: ReadOptions,
    pub policy: RowPolicy,
    pub check: Arc<CheckRules>,
    pub schema: Option<Schema>,
}

impl Entry {
    /// `folder` is that of the rules file. The files that rules refer to are added to `references`.
    pub(super) fn read(
        node: &Node,
        written: Written,
        folder: &Path,
        all_types: &DeclaredTypes,
        references: &mut Vec<FileReference>,
    ) -> Result<Entry, Mistake> {
        check_keys(node, Scope::Check)?;
        let check = Check { written, ..read_settings(node)? };
        let check = CheckRules { check: check.into(), ..CheckRules::default() };
        let mut reader =
            CheckReader { check, implied: ReadOptions::default(), references, all_types };
        reader.read_sections(node)?;
        rules::when::read(&mut reader.section(Scope::Check, node, ColumnRef::Cells))?;
        let CheckReader { check, implied, .. } = reader;
        rules::change::require_key(node, &check)?;
        Ok(Entry {
            choice: FileChoice::read(node, &check.written)?,
            options: read_options(node)?.or(&implied),
            policy: read_policy(node, &check),
            schema: node.get("schema").map(|path| read_schema(path, folder, &check)).transpose()?,
            check: Arc::new(check),
        })
    }
}

/// What all sections of one `[[check]]` add to.
struct CheckReader<'a> {
    check: CheckRules,
    implied: ReadOptions,
    references: &'a mut Vec<FileReference>,
    all_types: &'a DeclaredTypes,
}

impl CheckReader<'_> {
    fn section<'s>(&'s mut self, scope: Scope, node: &'s Node, target: ColumnRef) -> Section<'s> {
        Section {
            scope,
            node,
            target,
            check: &mut self.check,
            implied: &mut self.implied,
            references: self.references,
            all_types: self.all_types,
            implied_rules: Vec::new(),
        }
    }

    fn read_sections(&mut self, node: &Node) -> Result<(), Mistake> {
        let mut sections = vec![(Scope::Cells, node.get("cells"), ColumnRef::Cells)];
        for (name, column) in node.entries_at("column")? {
            let target = self.check.column(Selector::parse(name.text()?));
            sections.push((Scope::Cells, Some(column), target));
        }
        for (glob, column) in node.entries_at("column-glob")? {
            sections.push((Scope::Cells, Some(column), self.check.glob(read_glob(glob)?)));
        }
        sections.extend([
            (Scope::Grid, node.get("grid"), ColumnRef::Cells),
            (Scope::EachRow, node.get("each-row"), ColumnRef::Cells),
            (Scope::EachColumn, node.get("each-column"), ColumnRef::Cells),
            (Scope::Check, Some(node), ColumnRef::Cells),
        ]);
        for (scope, node, target) in sections {
            if let Some(node) = node {
                self.read_section(scope, node, target)?;
            }
        }
        Ok(())
    }

    fn read_section(
        &mut self,
        scope: Scope,
        node: &Node,
        target: ColumnRef,
    ) -> Result<(), Mistake> {
        check_keys(node, scope)?;
        if scope == Scope::Cells {
            self.check.typing(target);
            read_column_markers(node, target, &mut self.check)?;
        }
        let first_rule = self.check.rules.len();
        let mut section = self.section(scope, node, target);
        for family in FAMILIES {
            if family.keys.iter().any(|key| key.scope == scope && node.get(key.name).is_some()) {
                (family.read)(&mut section)?;
            }
        }
        let check = &mut self.check;
        rules::each_match::repeat_for_matches(check, target, first_rule);
        if scope == Scope::Cells {
            let count = check.rules.len();
            check.allowances.rule_targets.resize(count, target);
            check.allowances.of_targets.extend(allow::read(node)?.map(|own| (target, own)));
        }
        Ok(())
    }
}

fn read_schema(path: &Node, folder: &Path, beside: &Check) -> Result<Schema, Mistake> {
    if !beside.condition.is_empty() {
        return Err(path
            .mistake("a schema applies to every row, so it cannot share a check with `when`")
            .help("give it a [[check]] of its own"));
    }
    let mut schema = Schema::load(&folder.join(path.text()?), path.text()?.into(), beside.severity)
        .map_err(|why| path.mistake(format!("this schema cannot be used: {why}")))?;
    for check in schema.checks.iter_mut().filter_map(Arc::get_mut) {
        check.allowances.of_check.clone_from(&beside.allowances.of_check);
        check.message.clone_from(&beside.message);
        if let Some(markers) = beside.missing.as_ref().filter(|_| schema.takes_markers) {
            check.missing = check.missing.as_ref().map(|empty| empty.with(markers));
        }
    }
    Ok(schema)
}

/// A first look at all checks. Their mistakes are reported when each is read in full.
pub(super) fn declared_types(checks: &[Node]) -> DeclaredTypes {
    let mut all = DeclaredTypes::new();
    for check in checks {
        let named = entries_of(check, "column")
            .map(|(name, section)| (name.text().ok().map(Selector::parse), section))
            .chain(entries_of(check, "column-glob").map(|(glob, section)| {
                (glob.text().ok().map(|text| Selector::Glob(text.into())), section)
            }));
        for (selector, section) in named.chain(check.get("cells").map(|cells| (None, cells))) {
            let is_duration =
                section.get("type").is_some_and(|it| matches!(it.text(), Ok("duration")));
            if (is_duration || section.get("format").is_some())
                && let Ok(kind) = rules::types::declared(section)
            {
                all.entry(selector).or_insert(kind);
            }
        }
    }
    all
}

/// The entries of the table at `key`. A value that is no table is reported elsewhere.
fn entries_of<'a>(check: &'a Node, key: &str) -> std::slice::Iter<'a, (Node, Node)> {
    check.entries_at(key).unwrap_or_default().iter()
}

fn read_glob(glob: &Node) -> Result<NameGlob, Mistake> {
    NameGlob::new(glob.text()?).ok_or_else(|| {
        glob.mistake("this glob is not valid")
            .help("a bracket that is part of a name needs a \\ before it")
    })
}

fn read_markers(node: &Node, keeps_spaces: bool) -> Result<Option<Missing>, Mistake> {
    let Some(markers) = node.get("missing") else { return Ok(None) };
    let spell = |text: &str| String::from(if keeps_spaces { text } else { text.trim() });
    let markers = markers.items().iter().map(|marker| marker.scalar().map(spell));
    Ok(Some(Missing::new(markers.collect::<Result<_, _>>()?)))
}

fn read_column_markers(node: &Node, target: ColumnRef, check: &mut Check) -> Result<(), Mistake> {
    match (target, node.get("missing")) {
        (ColumnRef::Column(at), _) => {
            check.columns[at].missing = read_markers(node, check.keeps_spaces)?
        }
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
    let keeps_spaces = node.get("trim").map(Node::switch).transpose()? == Some(false);
    let mut check =
        Check { missing: read_markers(node, keeps_spaces)?, keeps_spaces, ..Check::default() };
    if let Some(message) = node.get("message") {
        // A report gives a finding one line.
        let words = Vec::from_iter(message.text()?.split_whitespace());
        check.message = (!words.is_empty()).then(|| words.join(" ").into());
    }
    if let Some(tolerance) = node.get("tolerance") {
        let amount = tolerance.decimal()?;
        if amount < Decimal::ZERO {
            return Err(tolerance.mistake("`tolerance` cannot be negative"));
        }
        check.tolerance = (amount != Decimal::ZERO).then_some(amount);
    }
    if let Some(severity) = node.get("severity") {
        check.severity = Some(match severity.one_of(&["error", "warning"], "severity") {
            Ok("error") => Severity::Error,
            Ok(_) => Severity::Warning,
            Err(mistake) if severity.entries().is_ok() => {
                return Err(mistake.help("severities by rule id belong above the first [[check]]"));
            }
            Err(mistake) => return Err(mistake),
        });
    }
    check.allowances.of_check = allow::read(node)?;
    for name in node.items_at("group-by") {
        let column = check.column(Selector::parse(name.text()?));
        check.group_by.push(column);
    }
    Ok(check)
}

/// An empty file is allowed if `grid.rows` allows 0 rows.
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
        requires_cells: requires_cells && check.severity != Some(Severity::Warning),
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

pub(super) fn schemas<'a>(
    entries: &'a [&Entry],
    schema: Option<&'a Schema>,
) -> impl DoubleEndedIterator<Item = &'a Schema> + Clone {
    entries.iter().filter_map(|entry| entry.schema.as_ref()).chain(schema)
}

/// The last check beats earlier ones, and all beat a schema's dialect.
pub(super) fn options(entries: &[&Entry], schema: Option<&Schema>) -> ReadOptions {
    let of_schemas = schemas(entries, schema).map(|schema| &schema.options);
    let weakest_first = of_schemas.chain(entries.iter().map(|entry| &entry.options));
    weakest_first.fold(ReadOptions::default(), |weaker, stronger| stronger.or(&weaker))
}

pub(super) fn checks(entries: &[&Entry], schema: Option<&Schema>) -> Vec<Arc<CheckRules>> {
    let of_schemas = schemas(entries, schema).flat_map(|schema| &schema.checks);
    of_schemas.chain(entries.iter().map(|entry| &entry.check)).cloned().collect()
}
