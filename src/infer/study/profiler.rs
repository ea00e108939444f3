//! Profiles the columns of a file in the background, while its next rows are read.

use rayon::prelude::*;

use crate::background::{Background, columns_a_task};
use crate::profile::{ColumnCells, ColumnProfile, Dictionary};
use crate::read::{Block, DataRow};
use crate::value::{Notation, Unit, trim};

/// So many cells or bytes are handed over at a time. The profiles do not depend on it.
const MAX_CELLS: usize = 1 << 18;
const MAX_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Profiler {
    /// By column, the cells that have not been handed over.
    columns: Vec<ColumnCells>,
    cells: usize,
    profiled: Background<Vec<Column>>,
}

struct Column {
    profile: ColumnProfile,
    /// Those that were handed over last. Like the dictionary, they keep their memory for the next.
    cells: ColumnCells,
    dictionary: Dictionary,
}

impl Profiler {
    pub(super) fn new(width: usize) -> Profiler {
        let mut profiler = Profiler::default();
        profiler.columns.resize_with(width, ColumnCells::default);
        let column = |profile| Column {
            profile,
            cells: ColumnCells::default(),
            dictionary: Dictionary::default(),
        };
        profiler.profiled.wait().extend(ColumnProfile::for_table(width).into_iter().map(column));
        profiler
    }

    /// `units` are taken off the cells of their columns.
    pub(super) fn add(
        &mut self,
        block: &Block,
        rows: &[DataRow],
        notation: Notation,
        units: &[Option<Unit>],
    ) {
        let mut bytes = 0;
        for (at, cells) in self.columns.iter_mut().enumerate() {
            let unit = units.get(at).and_then(Option::as_ref);
            cells.extend((block, rows), at, notation, |_, text| unit?.signed_digits(trim(text)));
            bytes += cells.memory();
        }
        self.cells += rows.len() * self.columns.len();
        if self.cells >= MAX_CELLS || bytes >= MAX_BYTES {
            self.hand_over();
            self.profiled.start(move |columns| profile(columns, notation, 1));
        }
    }

    pub(super) fn finish(mut self, notation: Notation) -> Vec<ColumnProfile> {
        let a_task = columns_a_task(self.cells);
        self.hand_over();
        let columns = self.profiled.wait();
        profile(columns, notation, a_task);
        columns.drain(..).map(|column| column.profile).collect()
    }

    fn hand_over(&mut self) {
        for (cells, column) in self.columns.iter_mut().zip(self.profiled.wait()) {
            std::mem::swap(cells, &mut column.cells);
        }
        self.cells = 0;
    }
}

fn profile(columns: &mut [Column], notation: Notation, a_task: usize) {
    columns.par_iter_mut().with_min_len(a_task).for_each(|column| {
        let Column { profile, cells, dictionary } = column;
        dictionary.add(cells);
        dictionary.interpret(notation);
        profile.add_all(dictionary);
        dictionary.clear();
        cells.clear();
    });
}
