//! Pairs a block's rows with those of the previous version, on any thread.

use twox_hash::XxHash3_128;

use super::batch::RowBatch;
use crate::keys::KeyList;
use crate::snapshot::{OldRows, Pair, PairAnswers, RowIds};
use crate::value::{Cell, Value};

/// One check's share of a block.
#[derive(Default)]
pub(super) struct Pairing {
    pub ids: RowIds,
    /// By record.
    pub pairs: Vec<Pair>,
    pub old_rows: OldRows,
}

impl Pairing {
    pub(super) fn clear(&mut self) {
        self.pairs.clear();
        self.ids.keys.clear();
        self.ids.digests.clear();
    }

    /// `all` has all well-formed rows of the block. Those of a previous version only get their ids.
    pub(super) fn fill(&mut self, all: &RowBatch) {
        let Some(comparison) = all.check.comparison.as_ref().filter(|own| own.pairs_rows) else {
            return;
        };
        let key = all.all_columns(&comparison.key);
        let (compared, has_digests): (Vec<_>, _) = match (all.previous(), &key) {
            (_, None) => return,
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
        if all.previous().is_some_and(|old| old.index.spilled.is_none()) {
            self.find(all, None);
        }
    }

    /// The old rows come from `answers` if they are on disk.
    pub(super) fn find(&mut self, all: &RowBatch, answers: Option<&mut PairAnswers>) {
        let Some(old) = all.previous() else { return };
        self.pairs.clear();
        self.pairs.resize(all.block.len(), Pair::default());
        self.old_rows.reset(&old.kept, all.block.len());
        self.old_rows.are_keys_distinct = answers.as_ref().is_some_and(|it| it.are_keys_distinct);
        let add = |row: usize, pair, cells: &[u8]| {
            let record = all.rows[row].record as usize;
            self.pairs[record] = pair;
            self.old_rows.add(&old.kept, record, pair, cells);
        };
        match answers {
            Some(answers) => answers.find(&self.ids, add),
            None => old.index.find(&self.ids, add),
        }
    }
}

fn fill_keys(list: &mut KeyList, all: &RowBatch, columns: &[Option<usize>]) {
    let writer = RowWriter::new(all, columns);
    list.fill(|keys| {
        if !columns.is_empty() {
            (0..all.len()).for_each(|row| keys.push_with(|key| writer.write(row, key)));
        }
    });
}

/// With 128 bits, two different rows are not taken for equal by chance.
fn fill_digests(list: &mut KeyList, all: &RowBatch, columns: &[Option<usize>]) {
    let (writer, mut bytes) = (RowWriter::new(all, columns), Vec::new());
    list.fill(|digests| {
        for row in (0..all.len()).filter(|_| !columns.is_empty()) {
            bytes.clear();
            writer.write(row, &mut bytes);
            digests.push(&XxHash3_128::oneshot(&bytes).to_le_bytes());
        }
    });
}

/// Writes some cells of a row by their values. All missing cells are alike, as is a column that is gone.
struct RowWriter<'a> {
    all: &'a RowBatch<'a>,
    columns: Vec<Option<(usize, &'a [Value])>>,
}

impl<'a> RowWriter<'a> {
    fn new(all: &'a RowBatch, columns: &[Option<usize>]) -> RowWriter<'a> {
        let columns = columns.iter().map(|&at| at.map(|at| (at, all.values(at))));
        RowWriter { all, columns: columns.collect() }
    }

    #[inline(always)]
    fn write(&self, row: usize, bytes: &mut Vec<u8>) {
        for column in &self.columns {
            match *column {
                Some((at, values)) if !matches!(values[row], Value::Missing) => {
                    self.all.append_key(row, at, values[row], bytes)
                }
                _ => Cell::MISSING.write_key(bytes),
            }
        }
    }
}
