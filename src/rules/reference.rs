//! `references`: values that must appear in another file, or in other columns of the same one.

use std::sync::Arc;

use crate::document::{Mistake, Node};
use crate::engine::{CheckRules, RowBatch, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::keys::{KeyMap, KeySet};
use crate::plan::{
    BoundCheck, ColumnRef, FileReference, KeyFilter, KeySlot, Selector, Sibling, Wanted,
};
use crate::read::Position;
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section, when};
use crate::value::{Cell, Value};

pub(super) const FAMILY: Family = Family {
    rules: &[&REFERENCE],
    keys: &[
        Key::new(
            Scope::Cells,
            "references",
            r#"{"type": "object", "required": ["column"], "oneOf": [{"required": ["file"]}, {"required": ["files"]}, {"required": ["sibling"]}], "additionalProperties": false, "properties": {"file": {"type": "string"}, "sibling": {"type": "string"}, "where": {"type": "string"}, "files": {"type": ["string", "array"], "items": {"type": "string"}}, "column": {"type": "string"}}}"#,
            "`{ file, column }`: each value appears in that column of that file. With `files`, a glob or a list of them, in any file that matches. With `sibling`, in the table of that name beside this one. `where` is an expression that chooses the rows which count.",
        ),
        Key::new(
            Scope::Check,
            "references",
            r##"{"type": ["object", "array"], "items": {"$ref": "#/definitions/check/properties/references"}, "if": {"type": "object"}, "then": {"required": ["columns"], "oneOf": [{"required": ["file"]}, {"required": ["files"]}, {"required": ["sibling"]}], "additionalProperties": false, "properties": {"file": {"type": "string"}, "sibling": {"type": "string"}, "where": {"type": "string"}, "files": {"type": ["string", "array"], "items": {"type": "string"}}, "columns": {"type": "array", "minItems": 1, "items": {"type": "string"}}, "to": {"type": "array", "minItems": 1, "items": {"type": "string"}}}}}"##,
            "`{ columns, file, to }`, or a list of those: the values in `columns` appear together in the columns `to` of that file. `to` is needed only if the names differ, and `files`, `sibling` and `where` are as under a column.",
        ),
    ],
    read,
};

static REFERENCE: About = About::new(
    "reference",
    "The value appears in the column that it refers to.",
    "The other file is read once a run, whichever files or shard are checked; if it cannot be, the run exits 2. If a `sibling` is absent, no value is in it. Missing cells refer to nothing. A type that either file declares for its column is used for both, and if either is `text`, the two are compared as text.",
    Example::new("files = \"data.csv\"\ncolumn.owner.references = { file = \"owners.csv\", column = \"id\" }", b"owner\n1\n", b"owner\n3\n").beside("owners.csv", "id\n1\n2\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(node) = section.get("references") else { return Ok(()) };
    if section.scope == Scope::Cells {
        node.allow_only(&["file", "files", "sibling", "where", "column"])?;
        let to = std::slice::from_ref(node.require("column")?);
        return refer(section, node, vec![section.target], to);
    }
    for key in node.one_or_more()? {
        key.allow_only(&["file", "files", "sibling", "where", "columns", "to"]).map_err(
            |mistake| {
                if key.get("column").is_some() {
                    mistake.help(
                        "a key here has `columns`; for one column, use column.NAME.references",
                    )
                } else {
                    mistake
                }
            },
        )?;
        let from = key.require("columns")?.one_or_more()?;
        let to = key.get("to").map_or(Ok(from), Node::one_or_more)?;
        if to.len() != from.len() {
            return Err(key.mistake("`to` must have as many names as `columns`"));
        }
        let from = from.iter().map(|name| section.column(name)).collect::<Result<_, _>>()?;
        refer(section, key, from, to)?;
    }
    Ok(())
}

fn refer(
    section: &mut Section,
    node: &Node,
    from: Vec<ColumnRef>,
    to: &[Node],
) -> Result<(), Mistake> {
    let sibling = node.get("sibling");
    let (file, globs, patterns) = match (node.get("file"), node.get("files")) {
        (Some(_), Some(_)) => return Err(node.mistake("give `file` or `files`, but not both")),
        (Some(_), _) | (_, Some(_)) if sibling.is_some() => {
            return Err(node.mistake("`sibling` takes the place of `file` and `files`"));
        }
        (None, Some(files)) => {
            let patterns = files.one_or_more()?;
            let texts = patterns.iter().map(Node::text).collect::<Result<Vec<_>, _>>()?;
            let globs = Node::globs(patterns)?;
            (texts.join(", "), Some(globs), texts.into_iter().map(Into::into).collect())
        }
        _ => {
            let name = sibling.map_or_else(|| node.require("file")?.text(), read_sibling)?;
            (name.to_owned(), None, Vec::new())
        }
    };
    let names = to.iter().map(Node::text).collect::<Result<Vec<_>, _>>()?;
    let noun = if names.len() == 1 { "column" } else { "columns" };
    let mut described = format!("{noun} \"{}\" of {file}", names.join("\" and \""));
    let condition = node.get("where").map(read_condition).transpose()?;
    described.extend(condition.iter().map(|condition| format!(" where {condition}")));
    let keeps_spaces = section.check.keeps_spaces;
    let condition = condition.map(|text| KeyFilter { text, keeps_spaces });
    if sibling.is_some() {
        let columns = names.into_iter().map(Into::into).collect();
        let sibling = Arc::new(Sibling { name: file, columns, condition });
        section.check.siblings.push(Arc::clone(&sibling));
        section.check.add(Reference { from, to: Referent::Sibling(sibling), described });
        return Ok(());
    }
    let keys = Arc::default();
    let wanted = Wanted::Keys(names.into_iter().map(Selector::parse).collect(), Arc::clone(&keys));
    let span = node.span.clone();
    section.references.push(FileReference { file, globs, patterns, span, condition, wanted });
    section.check.add(Reference { from, to: Referent::Keys(keys), described });
    Ok(())
}

fn read_sibling(node: &Node) -> Result<&str, Mistake> {
    let name = node.text()?;
    if ["", ".", ".."].contains(&name) || name.contains(['/', '\\']) {
        return Err(node
            .mistake("`sibling` is the name of a table, with no folder")
            .help("`file` takes a path"));
    }
    Ok(name)
}

/// Only looks for mistakes: the expression is compiled again for the table that it is about.
fn read_condition(node: &Node) -> Result<String, Mistake> {
    let mut check = CheckRules::default();
    when::read_expression(node, &mut check)?;
    if check.comparison.is_some() {
        return Err(node.mistake("`where` cannot look at the previous version"));
    }
    Ok(check.condition.clone())
}

pub(crate) struct Reference {
    /// The columns of one key, or [`ColumnRef::Cells`] for each cell by itself.
    pub from: Vec<ColumnRef>,
    pub to: Referent,
    /// What is referred to, as a message names it. Baselines tell references apart by it too.
    pub described: String,
}

pub(crate) enum Referent {
    Keys(KeySlot),
    Sibling(Arc<Sibling>),
    SameFile(Vec<ColumnRef>),
}

impl Reference {
    /// Whether the cells in `columns` refer to anything. A key that is only partly missing must still
    /// be found, as in Table Schema.
    #[inline]
    fn refers(batch: &RowBatch, row: usize, columns: &[usize]) -> bool {
        let values = || columns.iter().map(|&column| batch.values(column)[row]);
        values().any(Value::is_present) && !values().any(|value| value == Value::Invalid)
    }

    /// The keys of the other table, once they are read.
    fn keys<'a>(&'a self, bound: &BoundCheck<'a>) -> Option<&'a Arc<KeySet>> {
        match &self.to {
            Referent::Keys(slot) => slot.get(),
            Referent::Sibling(own) => {
                let mut all = bound.binding.plan.sibling_keys.iter();
                all.find(|(sibling, _)| Arc::ptr_eq(sibling, own)).map(|(_, keys)| keys)
            }
            Referent::SameFile(_) => None,
        }
    }

    fn describe(&self, batch: &RowBatch, row: usize, columns: &[usize]) -> Finding {
        let hint = match (&self.to, self.keys(batch)) {
            (Referent::Sibling(sibling), Some(keys)) if keys.files.is_empty() => {
                Some(format!("there is no {} beside this table", sibling.name))
            }
            _ => None,
        };
        Finding::new(format!("{} is not in {}", batch.subjects(row, columns), self.described))
            .with_hint(hint)
            .with_facts(self.facts(batch, columns))
    }

    fn facts(&self, bound: &BoundCheck, columns: &[usize]) -> Vec<String> {
        let from = columns.iter().map(|&column| bound.column_key(column));
        from.chain([self.described.clone()]).collect()
    }
}

impl Rule for Reference {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        let (Some(keys), Some(all)) = (self.keys(batch), batch.all_columns(&self.from)) else {
            return;
        };
        let mut rows = Vec::with_capacity(batch.len());
        for columns in all.chunks(self.from.len()) {
            let parsers = Vec::from_iter(columns.iter().map(|&column| batch.parser(column)));
            let kinds = parsers.iter().map(|parser| parser.kind.clone()).collect();
            let matcher = keys.matcher(kinds, batch.check.keeps_spaces);
            if let [column] = *columns {
                let values = batch.values(column);
                rows.extend((0..values.len()).filter(|&row| values[row].is_present()));
            } else {
                rows.extend((0..batch.len()).filter(|&row| Reference::refers(batch, row, columns)));
            }
            let values = Vec::from_iter(columns.iter().map(|&column| batch.values(column)));
            let cell = |row: usize, at: usize| Cell {
                value: values[at][row],
                raw: batch.raw(row, columns[at]),
            };
            matcher.keep_absent(&parsers, cell, |row, at| batch.kind(row, columns[at]), &mut rows);
            for row in rows.drain(..) {
                batch
                    .flag(out, &REFERENCE, row, columns[0], |_| self.describe(batch, row, columns));
            }
        }
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        let Referent::SameFile(to) = &self.to else { return None };
        let keys = KeyMap::default();
        Some(Box::new(SameFile { rule: self, to, keys, open: Vec::new(), open_bytes: 0 }))
    }
}

/// A row may refer to a later one, so a miss is a finding only at the end.
struct SameFile<'a> {
    rule: &'a Reference,
    to: &'a [ColumnRef],
    keys: KeyMap<()>,
    open: Vec<Open>,
    open_bytes: usize,
}

struct Open {
    key: Vec<u8>,
    position: Position,
    column: usize,
    text: Vec<u8>,
    message: String,
}

impl Tracker for SameFile<'_> {
    fn check(&mut self, batch: &RowBatch, _: &Sequence, out: &mut Findings) {
        let Some(from) = batch.all_columns(&self.rule.from) else { return };
        let Some(to) = batch.all_columns(self.to) else { return };
        let mut key = Vec::new();
        for row in 0..batch.len() {
            batch.write_key(row, &to, &mut key);
            self.keys.get_or_add(&key, || ());
            batch.write_key(row, &from, &mut key);
            if Reference::refers(batch, row, &from) && self.keys.get(&key).is_none() {
                let (column, message) = (from[0], self.rule.describe(batch, row, &from).message);
                let position = batch.position(row, column);
                let text = batch.cell(row, column).text().to_vec();
                self.open_bytes += size_of::<Open>() + key.len() + text.len() + message.len() + 48;
                out.await_row(position.row);
                self.open.push(Open { key: key.clone(), position, column, text, message });
            }
        }
    }

    fn finish(&mut self, bound: &BoundCheck, _: bool, out: &mut Findings) {
        let facts = self.rule.facts(bound, &bound.all_columns(&self.rule.from).unwrap_or_default());
        for Open { position, column, text, message, .. } in
            self.open.drain(..).filter(|open| self.keys.get(&open.key).is_none())
        {
            out.add_awaited(&REFERENCE, position.row, column + 1, || {
                let finding = Finding::new(message).with_facts(&facts);
                bound.layout.locate(finding, position.line, Some((column, &text)))
            });
        }
    }

    fn memory(&self) -> usize {
        self.keys.memory() + self.open_bytes
    }
}
