//! Finds the repeats among all keys of a file.

use super::firsts::Firsts;
use super::paired::PairedKeys;
use super::scope::{UNIQUE, Unique};
use crate::engine::{RowBatch, Sequence, Tracker};
use crate::findings::Findings;
use crate::keys::{KeyList, KeyTable};
use crate::result::{Finding, Place};

pub(super) struct Seen<'a> {
    rule: &'a Unique,
    keys: KeyTable,
    firsts: Firsts,
    paired: PairedKeys,
}

impl Tracker for Seen<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        if matches!(self.rule, Unique::InColumn | Unique::InGrid) {
            return self.check_cells(batch, out);
        }
        let Some(key) = self.rule.columns(batch) else { return };
        self.firsts.columns = key.columns[0]..key.columns[0] + 1;
        if let Some(old) = self.rule.looked_up_in(batch) {
            let repeats = self.paired.repeats(batch, &key.columns, old);
            self.see(batch, batch.len(), repeats, |row| (row, &key.columns), out);
        } else {
            let keys = sequence.keys(batch, &key);
            let (len, repeats) = (keys.list.len(), self.repeats(&keys.list));
            self.see(batch, len, repeats, |at| (keys.rows[at] as usize, &key.columns), out);
        }
    }

    fn memory(&self) -> usize {
        self.keys.memory() + self.firsts.memory() + self.paired.memory()
    }
}

impl Seen<'_> {
    pub(super) fn new(rule: &Unique) -> Seen<'_> {
        Seen {
            rule,
            keys: KeyTable::default(),
            firsts: Firsts::default(),
            paired: PairedKeys::default(),
        }
    }

    /// Each cell is a key of its own.
    fn check_cells(&mut self, batch: &RowBatch, out: &mut Findings) {
        self.firsts.columns = batch.layout.data_columns();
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
                        if matches!(self.rule, Unique::InColumn) {
                            key.extend((column as u32).to_le_bytes());
                        }
                    });
                }
            }
        });
        let repeats = self.repeats(&list);
        self.see(batch, list.len(), repeats, |at| (cells[at].0, &cells[at].1), out);
    }

    /// Adds the keys. Returns the place of each that came before, with its number.
    fn repeats(&mut self, list: &KeyList) -> Vec<(usize, usize)> {
        let mut repeats = Vec::new();
        self.keys.add_each(list, |at, known| repeats.extend(known.map(|key| (at, key))));
        repeats
    }

    /// Takes `len` keys. `cells_of` gives the row and the columns of each.
    fn see<'c>(
        &mut self,
        batch: &RowBatch,
        len: usize,
        repeats: Vec<(usize, usize)>,
        cells_of: impl Fn(usize) -> (usize, &'c [usize]),
        out: &mut Findings,
    ) {
        let Seen { rule, firsts, .. } = self;
        let is_column = firsts.columns.len() == 1 && len == batch.len();
        if repeats.is_empty() && is_column && firsts.push_column(batch, firsts.columns.start) {
            return;
        }
        let mut repeats = repeats.into_iter().peekable();
        for at in 0..len {
            let (row, columns) = cells_of(at);
            let column = columns[0];
            let is_empty = |&column: &usize| !batch.values(column)[row].is_present();
            match repeats.next_if(|repeat| repeat.0 == at).map(|(_, key)| key) {
                None => firsts.push(batch.position(row, column), column, batch.cell(row, column)),
                Some(_) if matches!(rule, Unique::Entries(_)) && columns.iter().all(is_empty) => {}
                Some(key) if matches!(rule, Unique::Rows) => {
                    batch.flag_row(out, &UNIQUE, row, || describe_row(batch, row, firsts, key))
                }
                Some(key) => batch.flag_key(out, &UNIQUE, row, columns, || {
                    describe_key(batch, row, columns, firsts, key)
                }),
            }
        }
    }
}

#[cold]
fn describe_row(batch: &RowBatch, row: usize, firsts: &Firsts, key: usize) -> Finding {
    let (position, column) = firsts.position(key);
    let other = Place { column: None, value: None, ..firsts.place(key, batch.cell(row, column)) };
    Finding::new(format!("this row repeats line {}", position.line)).with_other(other)
}

#[cold]
fn describe_key(
    batch: &RowBatch,
    row: usize,
    columns: &[usize],
    firsts: &Firsts,
    key: usize,
) -> Finding {
    let (column, cell) = (columns[0], batch.cell(row, columns[0]));
    let ((position, first_column), other) = (firsts.position(key), firsts.place(key, cell));
    let mut message =
        format!("{} is already on line {}", batch.subjects(row, columns), position.line);
    if first_column != column {
        message += &format!(", in {}", batch.title(first_column));
    }
    let may_be_codes = cell.value.is_number()
        && batch.parser(column).kind.is_untyped()
        && other.value() != batch.place(row, column).value();
    let hint = "the two are equal as numbers; if they are codes, give the column type = \"text\"";
    Finding::new(message).with_hint(may_be_codes.then_some(hint)).with_other(other)
}
