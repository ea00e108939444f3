//! Finds the repeats among all keys of a file.

use super::firsts::{First, Firsts};
use super::paired::{PairedKeys, spilled_keys};
use super::scope::{UNIQUE, Unique};
use crate::engine::{Groups, RowBatch, Sequence, Tracker};
use crate::findings::Findings;
use crate::keys::{KeyList, KeyTable};
use crate::plan::BoundCheck;
use crate::result::{Finding, Place};
use crate::spill::{Disk, Recall, decode, keep_first};

pub(super) struct Seen<'a> {
    rule: &'a Unique,
    keys: KeyTable,
    firsts: Firsts,
    paired: PairedKeys,
    /// Takes the place of those three, and knows the [`First`] of each key.
    spilled: Option<Recall>,
}

/// Gives the row and the columns of each key in a list.
type CellsOf<'a> = &'a dyn Fn(usize) -> (usize, &'a [usize]);

impl Tracker for Seen<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        let rule = self.rule;
        if let Some(recall) = &mut self.spilled {
            return with_keys(rule, batch, sequence, |list, cells_of| {
                for at in 0..list.len() {
                    if let Some(note) = recall.next() {
                        flag_repeat(rule, batch, cells_of(at), || decode(note), out);
                    }
                }
            });
        }
        let key = rule.columns(batch);
        self.firsts.columns = match &key {
            Some(key) => key.columns[0]..key.columns[0] + 1,
            None => batch.layout.data_columns(),
        };
        if let Some((key, old)) = key.zip(rule.looked_up_in(batch)) {
            let repeats = self.paired.repeats(batch, &key, old);
            return self.see(batch, batch.len(), repeats, &|row| (row, &key.columns), out);
        }
        with_keys(rule, batch, sequence, |list, cells_of| {
            let mut repeats = Vec::new();
            self.keys.add_each(list, |at, known| repeats.extend(known.map(|key| (at, key))));
            self.see(batch, list.len(), repeats, cells_of, out);
        });
    }

    fn memory(&self) -> usize {
        self.keys.memory() + self.firsts.memory() + self.paired.memory()
    }

    fn spill(&mut self, _: &BoundCheck, _: Option<&Groups>, disk: &Disk) -> bool {
        let Seen { keys, firsts, paired, .. } = std::mem::replace(self, Seen::new(self.rule));
        let recall = self.spilled.insert(Recall::on(disk));
        keys.keys().enumerate().for_each(|(number, key)| recall.tell(key, &firsts.get(number)));
        paired.for_each(|key, number| recall.tell(key, &firsts.get(number)));
        true
    }

    fn preview(&mut self, batch: &RowBatch, sequence: &Sequence) {
        let Some(recall) = &mut self.spilled else { return };
        with_keys(self.rule, batch, sequence, |list, cells_of| {
            for (at, key) in list.keys().enumerate() {
                recall.ask(key, &as_first(batch, cells_of(at)));
            }
        });
    }

    fn end_preview(&mut self, _: &BoundCheck) {
        self.spilled.iter_mut().for_each(|recall| recall.answer(keep_first));
    }
}

impl Seen<'_> {
    pub(super) fn new(rule: &Unique) -> Seen<'_> {
        Seen {
            rule,
            keys: KeyTable::default(),
            firsts: Firsts::default(),
            paired: PairedKeys::default(),
            spilled: None,
        }
    }

    /// Takes `len` keys. `repeats` has the place of each that came before, with its number.
    fn see(
        &mut self,
        batch: &RowBatch,
        len: usize,
        repeats: Vec<(usize, usize)>,
        cells_of: CellsOf,
        out: &mut Findings,
    ) {
        let Seen { rule, firsts, .. } = self;
        let is_column = firsts.columns.len() == 1 && len == batch.len();
        if repeats.is_empty() && is_column && firsts.push_column(batch, firsts.columns.start) {
            return;
        }
        let mut repeats = repeats.into_iter().peekable();
        for at in 0..len {
            match repeats.next_if(|repeat| repeat.0 == at) {
                Some((_, key)) => flag_repeat(rule, batch, cells_of(at), || firsts.get(key), out),
                None => firsts.push(as_first(batch, cells_of(at))),
            }
        }
    }
}

/// Calls `take` with the keys that `rule` makes of a batch, unless there is nothing to look for.
fn with_keys(
    rule: &Unique,
    batch: &RowBatch,
    sequence: &Sequence,
    take: impl FnOnce(&KeyList, CellsOf),
) {
    if matches!(rule, Unique::InColumn | Unique::InGrid) {
        let (list, cells) = keys_of_cells(rule, batch);
        return take(&list, &|at| (cells[at].0, &cells[at].1));
    }
    let Some(key) = rule.columns(batch) else { return };
    if rule.pairs_rows(batch) && batch.are_pair_keys_distinct() {
        return;
    } else if rule.looked_up_in(batch).is_some() {
        return take(&spilled_keys(batch, &key), &|row| (row, &key.columns));
    }
    let keys = sequence.keys(batch, &key);
    take(&keys.list, &|at| (keys.rows[at] as usize, &key.columns));
}

/// Each cell is a key of its own, and comes with its row and its column.
fn keys_of_cells(rule: &Unique, batch: &RowBatch) -> (KeyList, Vec<(usize, [usize; 1])>) {
    let (mut list, mut cells) = (KeyList::default(), Vec::new());
    list.fill(|keys| {
        for row in 0..batch.len() {
            for column in batch.layout.data_columns() {
                let cell = batch.cell(row, column);
                if !cell.value.is_present() {
                    continue;
                }
                cells.push((row, [column]));
                keys.push_with(|key| {
                    cell.write_key(key);
                    if matches!(rule, Unique::InColumn) {
                        key.extend((column as u32).to_le_bytes());
                    }
                });
            }
        }
    });
    (list, cells)
}

#[inline(always)]
fn as_first<'a>(batch: &RowBatch<'a>, (row, columns): (usize, &[usize])) -> First<'a> {
    First::new(batch.position(row, columns[0]), columns[0], batch.cell(row, columns[0]))
}

fn flag_repeat<'a>(
    rule: &Unique,
    batch: &RowBatch,
    (row, columns): (usize, &[usize]),
    first: impl FnOnce() -> First<'a>,
    out: &mut Findings,
) {
    let is_empty = |&column: &usize| !batch.values(column)[row].is_present();
    match rule {
        Unique::Entries(_) if columns.iter().all(is_empty) => {}
        Unique::Rows => batch.flag_row(out, &UNIQUE, row, || describe_row(batch, row, first())),
        _ => batch
            .flag_key(out, &UNIQUE, row, columns, || describe_key(batch, row, columns, first())),
    }
}

#[cold]
fn describe_row(batch: &RowBatch, row: usize, first: First) -> Finding {
    let other = Place { column: None, value: None, ..first.place(batch.cell(row, first.column)) };
    Finding::new(format!("this row repeats line {}", first.position.line)).with_other(other)
}

#[cold]
fn describe_key(batch: &RowBatch, row: usize, columns: &[usize], first: First) -> Finding {
    let (column, cell) = (columns[0], batch.cell(row, columns[0]));
    let other = first.place(cell);
    let mut message =
        format!("{} is already on line {}", batch.subjects(row, columns), first.position.line);
    if first.column != column {
        message += &format!(", in {}", batch.title(first.column));
    }
    let may_be_codes = cell.value.is_number()
        && batch.parser(column).kind.is_untyped()
        && other.value() != batch.place(row, column).value();
    let hint = "the two are equal as numbers; if they are codes, give the column type = \"text\"";
    Finding::new(message).with_hint(may_be_codes.then_some(hint)).with_other(other)
}
