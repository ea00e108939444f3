//! Pairs a block's rows with those of the previous version, on any thread.

use twox_hash::XxHash3_128;

use super::batch::RowBatch;
use crate::keys::KeyList;
use crate::snapshot::{Address, Pair, RowIds};
use crate::value::{Cell, Value};

/// One check's share of a block.
#[derive(Default)]
pub(super) struct Pairing {
    pub ids: RowIds,
    /// By record.
    pub pairs: Vec<Pair>,
    pub old_cells: Vec<Option<Address>>,
}

impl Pairing {
    pub(super) fn clear(&mut self) {
        self.pairs.clear();
        self.old_cells.clear();
    }

    /// `all` has all well-formed rows of the block. Those of a previous version only get their ids.
    pub(super) fn fill(&mut self, all: &RowBatch) {
        let Some(comparison) = all.check.comparison.as_ref().filter(|own| own.pairs_rows) else {
            return;
        };
        let key = all.all_columns(&comparison.key);
        let (compared, has_digests): (Vec<_>, _) = match (all.previous(), &key) {
            (_, None) => return self.ids = RowIds::default(),
            (Some(old), _) => {
                let columns = old.compared.iter().map(|&column| old.new_columns[column]);
                (columns.collect(), old.index.has_digests())
            }
            _ if all.binding.plan.is_previous => {
                (all.compared_columns().into_iter().map(Some).collect(), comparison.has_digests)
            }
            _ => return,
        };
        let key = Vec::from_iter(key.into_iter().flatten().map(Some));
        fill_keys(&mut self.ids.keys, all, &key);
        fill_digests(&mut self.ids.digests, all, if has_digests { &compared } else { &[] });
        if let Some(old) = all.previous() {
            self.pairs.clear();
            self.pairs.resize(all.block.len(), Pair::default());
            old.index.find(&self.ids, |row, pair| self.pairs[all.rows[row].record as usize] = pair);
            old.kept.locate(&self.pairs, &mut self.old_cells);
        }
    }
}

fn fill_keys(list: &mut KeyList, all: &RowBatch, columns: &[Option<usize>]) {
    let write = row_writer(all, columns);
    list.fill(|keys| {
        if !columns.is_empty() {
            (0..all.len()).for_each(|row| keys.push_with(|key| write(row, key)));
        }
    });
}

/// With 128 bits, two different rows are not taken for equal by chance.
fn fill_digests(list: &mut KeyList, all: &RowBatch, columns: &[Option<usize>]) {
    let (write, mut bytes) = (row_writer(all, columns), Vec::new());
    list.fill(|digests| {
        for row in (0..all.len()).filter(|_| !columns.is_empty()) {
            bytes.clear();
            write(row, &mut bytes);
            digests.push(&XxHash3_128::oneshot(&bytes).to_le_bytes());
        }
    });
}

/// Writes some cells of a row by their values. All missing cells are alike, as is a column that is gone.
fn row_writer<'a>(
    all: &'a RowBatch,
    columns: &[Option<usize>],
) -> impl Fn(usize, &mut Vec<u8>) + 'a {
    let columns = Vec::from_iter(columns.iter().map(|&at| at.map(|at| (at, all.values(at)))));
    move |row, bytes| {
        for column in &columns {
            match *column {
                Some((at, values)) if !matches!(values[row], Value::Missing) => {
                    Cell { value: values[row], raw: all.raw(row, at) }.write_key(bytes)
                }
                _ => Cell { value: Value::Missing, raw: &[] }.write_key(bytes),
            }
        }
    }
}
