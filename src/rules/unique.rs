//! Uniqueness: of a column, of a key, of whole rows, within each row, and over the whole grid.

use std::ops::Range;

use crate::document::Mistake;
use crate::engine::{
    About, ColumnRef, Example, Family, Findings, Key, RowBatch, Rule, Scope, Section, Sequence,
    Tracker, hints,
};
use crate::read::Position;
use crate::result::{Finding, Place};
use crate::value::{KeyMap, Kind, Value};

pub(super) const FAMILY: Family = Family {
    rules: &[&UNIQUE],
    keys: &[
        Key::new(
            Scope::Cells,
            "unique",
            Key::SWITCH,
            "No value repeats: in the column or, under `cells`, anywhere in the grid.",
        ),
        Key::new(
            Scope::Check,
            "unique",
            r#"{"type": "array", "items": {"type": "array", "minItems": 1, "items": {"type": "string"}}}"#,
            "Keys, each a list of columns whose values together never repeat.",
        ),
        Key::new(Scope::Grid, "unique-rows", Key::SWITCH, "No whole row repeats."),
        Key::new(Scope::EachRow, "unique", Key::SWITCH, "No value repeats within a row."),
        Key::new(Scope::EachColumn, "unique", Key::SWITCH, "No value repeats within a column."),
    ],
    read,
};

static UNIQUE: About = About::new(
    "unique",
    "A value, a key or a row appears only once.",
    "The finding is on the repeat, and names the first. Missing cells are left out, and so is a key that has one. Values are compared exactly, whatever the `tolerance`.",
    Example::new(
        "unique = [[\"plot\", \"year\"]]",
        b"plot,year\na,2023\na,2024\n",
        b"plot,year\na,2023\na,2023\n",
    ),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let rule = match (section.scope, section.get("unique")) {
        (Scope::Check, Some(keys)) => {
            for columns in section.keys(keys, r#"unique = [["sensor", "time"]]"#)? {
                section.check.add(Unique::Key(columns));
            }
            return Ok(());
        }
        (Scope::Grid, _) => section.is_on("unique-rows")?.then_some(Unique::Rows),
        (Scope::EachRow, _) => section.is_on("unique")?.then_some(Unique::InRow),
        (Scope::EachColumn, _) => section.is_on("unique")?.then_some(Unique::InColumn),
        _ if section.target == ColumnRef::Cells => {
            section.is_on("unique")?.then_some(Unique::InGrid)
        }
        _ => section.is_on("unique")?.then(|| Unique::Key(vec![section.target])),
    };
    if let Some(rule) = rule {
        section.check.typing(section.target);
        section.check.add(rule);
    }
    Ok(())
}

pub(crate) enum Unique {
    Key(Vec<ColumnRef>),
    Rows,
    InRow,
    InColumn,
    InGrid,
}

impl Rule for Unique {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        if !matches!(self, Unique::InRow) {
            return;
        }
        let (mut seen, mut key) = (KeyMap::default(), Vec::new());
        for row in 0..batch.len() {
            seen.clear();
            for column in batch.layout.data_columns() {
                if batch.write_key(row, &[column], &mut key)
                    && let Some(&first) = seen.get_or_add(&key, || column)
                {
                    batch.flag(out, &UNIQUE, row, column, |subject| {
                        Finding::new(format!(
                            "{subject} is already in this row, in {}",
                            batch.title(first)
                        ))
                        .with_other(batch.place(row, first))
                    });
                }
            }
        }
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        (!matches!(self, Unique::InRow)).then(|| {
            Box::new(Seen { rule: self, firsts: KeyMap::default(), spellings: Vec::new() }) as _
        })
    }
}

struct Seen<'a> {
    rule: &'a Unique,
    firsts: KeyMap<First>,
    /// The text of those first cells that a repeat may spell differently.
    spellings: Vec<u8>,
}

struct First {
    position: Position,
    column: usize,
    spelling: Range<usize>,
}

impl Tracker for Seen<'_> {
    fn check(&mut self, batch: &RowBatch, _: &Sequence, out: &mut Findings) {
        let columns = match self.rule {
            Unique::Key(targets) => batch.all_columns(targets).unwrap_or_default(),
            _ => batch.layout.data_columns().collect(),
        };
        let is_joint = matches!(self.rule, Unique::Key(_) | Unique::Rows);
        let mut key = Vec::new();
        for row in 0..batch.len() {
            for part in columns.chunks(if is_joint { columns.len().max(1) } else { 1 }) {
                if batch.write_key(row, part, &mut key) || matches!(self.rule, Unique::Rows) {
                    key.extend(
                        matches!(self.rule, Unique::InColumn)
                            .then_some((part[0] as u32).to_le_bytes())
                            .into_iter()
                            .flatten(),
                    );
                    self.see(batch, row, part, &key, out);
                }
            }
        }
    }

    fn memory(&self) -> usize {
        self.firsts.memory() + self.spellings.len()
    }
}

impl Seen<'_> {
    fn see(
        &mut self,
        batch: &RowBatch,
        row: usize,
        columns: &[usize],
        key: &[u8],
        out: &mut Findings,
    ) {
        let (column, cell) = (columns[0], batch.cell(row, columns[0]));
        let first = self.firsts.get_or_add(key, || {
            let start = self.spellings.len();
            if !matches!(cell.value, Value::Text | Value::Verbatim) {
                self.spellings.extend_from_slice(cell.text());
            }
            First {
                position: batch.position(row, column),
                column,
                spelling: start..self.spellings.len(),
            }
        });
        let is_untyped = || matches!(batch.parser(column).kind, Kind::Untyped | Kind::Sortable);
        if matches!(self.rule, Unique::Key(_))
            && hints::is_rounded_id(cell.text())
            && (is_untyped() || cell.value == Value::Text)
        {
            super::rounded_id::flag_if_rounded(batch, row, column, out);
        }
        let Some(first) = first else { return };
        let line = first.position.line;
        let other = || {
            Place::of(
                first.position,
                first.column,
                if first.spelling.is_empty() {
                    cell.text()
                } else {
                    &self.spellings[first.spelling.clone()]
                },
            )
        };
        match self.rule {
            Unique::Rows => batch.flag_row(out, &UNIQUE, row, || {
                Finding::new(format!("this row repeats line {line}")).with_other(Place {
                    column: None,
                    value: None,
                    ..other()
                })
            }),
            _ => batch.flag_key(out, &UNIQUE, row, columns, || {
                let elsewhere = if first.column == column {
                    String::new()
                } else {
                    format!(", in {}", batch.title(first.column))
                };
                Finding::new(format!(
                    "{} is already on line {line}{elsewhere}",
                    batch.subjects(row, columns)
                ))
                .with_hint((cell.value.is_number() && is_untyped() && other().value() != batch.place(row, column).value())
    .then_some("the two are equal as numbers; if they are codes, give the column type = \"text\"")).with_other(other()) }),
        }
    }
}
