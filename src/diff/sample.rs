//! The top of a version, from which its columns are matched and its key is found.

use super::version::{Head, Run, Version, joint_hash, value_hash};
use crate::plan::Check;
use crate::source::CellKind;
use crate::value::{Cell, Kind};
use crate::words::shorten;

#[derive(Default)]
pub(super) struct Sample {
    pub head: Head,
    pub columns: Vec<SampledColumn>,
    pub first_row: Vec<String>,
    /// Whether the version has more rows.
    pub is_partial: bool,
}

#[derive(Clone, Default)]
pub(super) struct SampledColumn {
    /// By row, the [`value_hash`].
    pub hashes: Vec<u64>,
    pub has_text: bool,
    pub has_fractions: bool,
    /// How to compare it by value, if its cells know that they are dates or booleans.
    stored: Option<Kind>,
    /// The first number, and whether any row breaks the count from it.
    start: Option<i64>,
    breaks_count: bool,
}

impl SampledColumn {
    fn push(&mut self, cell: Cell, buffer: &mut Vec<u8>) {
        let (whole, row) = (cell.value.whole_key(), self.hashes.len() as i64);
        if row == 0 {
            self.start = whole.filter(|start| (0..=1).contains(start));
        }
        self.breaks_count |= whole.is_none() || whole != self.start.map(|start| start + row);
        if !cell.value.is_number() {
            self.has_text |= cell.value.is_present();
        } else if whole.is_none() {
            self.has_fractions |= !cell.text().iter().all(u8::is_ascii_digit);
        }
        self.hashes.push(value_hash(cell, buffer));
    }

    /// Whether it numbers the rows, from 0 or 1.
    pub(super) fn counts_rows(&self) -> bool {
        !self.breaks_count
    }
}

impl Sample {
    /// Stops after about `cells`.
    pub(super) fn read(version: &Version, cells: usize, run: Run) -> Result<Sample, String> {
        let (mut sample, mut buffer) = (Sample::default(), Vec::new());
        let program = version.program(Check::default(), run);
        let (head, _) = version.read(&program, None, run, |block| {
            let batch = block.of(0);
            let width = batch.layout.width;
            sample.is_partial = sample.rows() * width > cells;
            sample.columns.resize_with(width, SampledColumn::default);
            if sample.rows() == 0 && batch.len() > 0 {
                let text = |at| shorten(batch.cell(0, at).text(), usize::MAX);
                sample.first_row = (0..width).map(text).collect();
            }
            for (at, column) in sample.columns.iter_mut().enumerate() {
                for row in 0..batch.len() {
                    column.push(batch.cell(row, at), &mut buffer);
                    match batch.kind(row, at) {
                        CellKind::Date => column.stored = Some(Kind::Sortable),
                        CellKind::Boolean => column.stored = Some(Kind::Boolean),
                        _ => {}
                    }
                }
            }
            (!sample.is_partial).then_some(0)
        })?;
        sample.columns.resize_with(head.width, SampledColumn::default);
        Ok(Sample { head, ..sample })
    }

    /// The names of the columns that hold dates or booleans, each with how to read it.
    pub(super) fn stored(&self) -> impl Iterator<Item = (String, Kind)> {
        let columns = self.head.names.iter().zip(&self.columns);
        columns.filter_map(|(name, column)| Some((name.clone(), column.stored.clone()?)))
    }

    pub(super) fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.hashes.len())
    }

    /// By row, one hash of its cells in some columns.
    pub(super) fn joint(&self, columns: Vec<usize>) -> impl Iterator<Item = u64> {
        (0..self.rows())
            .map(move |row| joint_hash(columns.iter().map(|&at| self.columns[at].hashes[row])))
    }
}
