//! `determined-by`: rows that agree on some columns agree on another.

use super::one_of::misspells;
use crate::document::Mistake;
use crate::engine::{Groups, KeyColumns, RowBatch, RowKeys, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::keys::KeyMap;
use crate::plan::{BoundCheck, ColumnRef};
use crate::read::Position;
use crate::result::{Finding, Need, Place, Setting};
use crate::rules::{Family, Key, Scope, Section};
use crate::spill::{Disk, Recall, decode, keep_first};
use crate::value::{Cell, OwnedCell};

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
        table.all_columns(&self.by).map(KeyColumns::whole)
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(FirstCells {
            rule: self,
            columns: Vec::new(),
            bytes: 0,
            spilled: Vec::new(),
        }))
    }
}

struct FirstCells<'a> {
    rule: &'a DeterminedBy,
    /// For each column of the target, the first cell with each key.
    columns: Vec<KeyMap<(OwnedCell, Position)>>,
    bytes: usize,
    /// These take the place of `columns`.
    spilled: Vec<Recall>,
}

/// The rows that have a cell in `column`, each with its key.
fn present<'a>(
    batch: &'a RowBatch,
    keys: &'a RowKeys,
    column: usize,
) -> impl Iterator<Item = (usize, &'a [u8])> {
    let rows = keys.rows.iter().map(|&row| row as usize).zip(keys.list.keys());
    rows.filter(move |&(row, _)| batch.values(column)[row].is_present())
}

impl DeterminedBy {
    #[cold]
    fn describe(
        &self,
        batch: &RowBatch,
        (row, column): (usize, usize),
        (first, position): (Cell, Position),
        subject: String,
    ) -> Finding {
        let by = batch.all_columns(&self.by).unwrap_or_default();
        Finding::new(format!(
            "{subject} differs from {} in row {}, which also has {}",
            first.shown(),
            position.row,
            batch.subjects(row, &by)
        ))
        .with_other(Place::of(position, column, first.text()))
        .with_facts(by.iter().map(|&column| batch.column_key(column)))
        .with_facts([first.text(), batch.check.condition.as_bytes()])
        .with_breach(Some(self.setting.needs(Need::EXCEPTION).doubted(
            misspells(batch.cell(row, column).text(), first.text()),
            "one of the two looks like the other, misspelled",
        )))
    }
}

impl Tracker for FirstCells<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        let Some(by) = self.rule.key(batch) else { return };
        let (keys, columns) = (sequence.keys(batch, &by), batch.columns(self.rule.target));
        self.columns.resize_with(columns.len(), KeyMap::default);
        let (mut found, mut wanted) = (Vec::new(), Vec::new());
        for (at, (column, firsts)) in columns.zip(&mut self.columns).enumerate() {
            for (row, key) in present(batch, &keys, column) {
                let remember = || {
                    self.bytes += batch.raw(row, column).len().max(16);
                    (batch.cell(row, column).into(), batch.position(row, column))
                };
                let first = match self.spilled.get_mut(at) {
                    Some(recall) => recall.next().map(decode),
                    None => firsts.get_or_add(key, remember).map(|(cell, at)| (cell.cell(), *at)),
                };
                let Some(first): Option<(Cell, Position)> = first else { continue };
                batch.write_key(row, &[column], &mut found);
                wanted.clear();
                first.0.write_key(&mut wanted);
                if found != wanted {
                    batch.flag(out, &DETERMINED_BY, row, column, |subject| {
                        self.rule.describe(batch, (row, column), first, subject)
                    });
                }
            }
        }
    }

    fn memory(&self) -> usize {
        self.bytes + self.columns.iter().map(KeyMap::memory).sum::<usize>()
    }

    fn spill(&mut self, table: &BoundCheck, _: Option<&Groups>, disk: &Disk) -> bool {
        self.spilled = table.columns(self.rule.target).map(|_| Recall::on(disk)).collect();
        for (firsts, recall) in self.columns.drain(..).zip(&mut self.spilled) {
            firsts.iter().for_each(|(key, first)| recall.tell(key, first));
        }
        self.bytes = 0;
        true
    }

    fn preview(&mut self, batch: &RowBatch, sequence: &Sequence) {
        let Some(by) = self.rule.key(batch) else { return };
        let keys = sequence.keys(batch, &by);
        for (column, recall) in batch.columns(self.rule.target).zip(&mut self.spilled) {
            for (row, key) in present(batch, &keys, column) {
                recall.ask(key, &(batch.cell(row, column), batch.position(row, column)));
            }
        }
    }

    fn end_preview(&mut self, _: &BoundCheck) {
        self.spilled.iter_mut().for_each(|recall| recall.answer(keep_first));
    }
}
