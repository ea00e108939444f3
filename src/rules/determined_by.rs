//! `determined-by`: rows that agree on some columns agree on another.

use super::one_of::misspells;
use crate::document::Mistake;
use crate::engine::{KeyColumns, RowBatch, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::keys::KeyMap;
use crate::plan::{BoundCheck, ColumnRef};
use crate::read::Position;
use crate::result::{Finding, Need, Place, Setting};
use crate::rules::{Family, Key, Scope, Section};
use crate::value::OwnedCell;

pub(super) const FAMILY: Family = Family {
    rules: &[&DETERMINED_BY],
    keys: &[Key::new(
        Scope::Cells,
        "determined-by",
        Key::TEXTS,
        "Rows that agree on these columns agree on this one.",
    )],
    read,
};

static DETERMINED_BY: About = About::new(
    "determined-by",
    "Rows that agree on some columns also agree on this one.",
    "Each cell is compared with the first one that has the same values in those columns, and the finding names that row. A row is skipped if this cell, or one of those, is missing or of the wrong type; `required` forbids missing cells.",
    Example::new(
        "column.city.determined-by = [\"zip\"]",
        b"zip,city\n35233,Birmingham\n36301,Dothan\n35233,Birmingham\n",
        b"zip,city\n35233,Birmingham\n36301,Dothan\n35233,Dothan\n",
    ),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(node) = section.get("determined-by") else { return Ok(()) };
    let mut by = Vec::new();
    for name in node.one_or_more()? {
        let column = section.column(name)?;
        if column == section.target {
            return Err(name.mistake("a column always determines itself"));
        }
        by.push(column);
    }
    if by.is_empty() {
        return Err(node.mistake("`determined-by` needs at least one column"));
    }
    section.check.typing(section.target);
    let setting = section.check.written.setting(node);
    section.check.add(DeterminedBy { target: section.target, by, setting });
    Ok(())
}

struct DeterminedBy {
    target: ColumnRef,
    by: Vec<ColumnRef>,
    setting: Setting,
}

impl Rule for DeterminedBy {
    fn key(&self, table: &BoundCheck) -> Option<KeyColumns> {
        Some(KeyColumns { columns: table.all_columns(&self.by)?, allows_gaps: false })
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(FirstCells { rule: self, columns: Vec::new(), bytes: 0 }))
    }
}

struct FirstCells<'a> {
    rule: &'a DeterminedBy,
    /// For each column of the target, the first cell with each key.
    columns: Vec<KeyMap<(OwnedCell, Position)>>,
    bytes: usize,
}

impl Tracker for FirstCells<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        let Some(by) = self.rule.key(batch) else { return };
        let (keys, columns) = (sequence.keys(batch, &by), batch.columns(self.rule.target));
        self.columns.resize_with(columns.len(), KeyMap::default);
        let (mut found, mut wanted) = (Vec::new(), Vec::new());
        for (column, firsts) in columns.zip(&mut self.columns) {
            for (at, row) in keys.rows.iter().map(|&row| row as usize).enumerate() {
                let cell = batch.cell(row, column);
                if !cell.value.is_present() {
                    continue;
                }
                let remember = || (cell.into(), batch.position(row, column));
                let Some((first, position)) = firsts.get_or_add(keys.list.get(at), remember) else {
                    self.bytes += cell.raw.len().max(16);
                    continue;
                };
                batch.write_key(row, &[column], &mut found);
                wanted.clear();
                first.cell().write_key(&mut wanted);
                if found == wanted {
                    continue;
                }
                batch.flag(out, &DETERMINED_BY, row, column, |subject| {
                    Finding::new(format!(
                        "{subject} differs from {} in row {}, which also has {}",
                        first.cell().shown(),
                        position.row,
                        batch.subjects(row, &by.columns)
                    ))
                    .with_other(Place::of(*position, column, first.cell().text()))
                    .with_facts(by.columns.iter().map(|&column| batch.column_key(column)))
                    .with_facts([first.cell().text(), batch.check.condition.as_bytes()])
                    .with_breach(Some(
                        self.rule.setting.needs(Need::EXCEPTION).doubted(
                            misspells(cell.text(), first.cell().text()),
                            "one of the two looks like the other, misspelled",
                        ),
                    ))
                });
            }
        }
    }

    fn memory(&self) -> usize {
        self.bytes + self.columns.iter().map(KeyMap::memory).sum::<usize>()
    }
}
