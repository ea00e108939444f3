//! A bounded choice of rows from all over a file, which is the same on every run.
//!
//! In skewed data, most rows are zero and say nothing. So a row is the likelier to be chosen, the
//! more seldom one of its columns holds a number other than zero.

use std::collections::BTreeMap;

const MAX_ROWS: usize = 2000;
const MAX_BYTES: usize = 4 << 20;

/// The cells of a row, and the columns that hold a typed date.
#[derive(Default)]
pub(super) struct Row {
    pub cells: Vec<String>,
    pub dates: Vec<usize>,
}

impl Row {
    pub(super) fn memory(&self) -> usize {
        self.cells.iter().map(|cell| size_of::<String>() + cell.len()).sum()
    }
}

#[derive(Default)]
pub(super) struct Scattered {
    seen: u64,
    /// By column, the cells so far that were not zero.
    non_zero: Vec<u64>,
    /// By the lot that each drew, and its number. The lowest lots stay.
    rows: BTreeMap<(u64, u64), Row>,
    /// The lowest lot for which there was no room.
    cutoff: Option<u64>,
    bytes: usize,
}

impl Scattered {
    /// `copy` is called only if the row is kept for now.
    pub(super) fn offer<'a>(
        &mut self,
        cells: impl ExactSizeIterator<Item = &'a [u8]>,
        copy: impl FnOnce() -> Row,
    ) {
        self.seen += 1;
        self.non_zero.resize(cells.len(), 0);
        let mut rarest = self.seen;
        for (count, cell) in self.non_zero.iter_mut().zip(cells) {
            let is_word = cell.first().is_some_and(u8::is_ascii_alphabetic);
            if !is_word && cell.iter().any(|byte| matches!(byte, b'1'..=b'9')) {
                *count += 1;
                rarest = rarest.min(*count);
            }
        }
        let lot = (shuffled(self.seen) as f64 * (rarest as f64 / self.seen as f64)) as u64;
        if self.cutoff.is_some_and(|cutoff| lot >= cutoff) {
            return;
        }
        let row = copy();
        self.bytes += row.memory();
        self.rows.insert((lot, self.seen), row);
        while (self.rows.len() > MAX_ROWS || self.bytes > MAX_BYTES)
            && let Some(((lot, _), row)) = self.rows.pop_last()
        {
            self.bytes -= row.memory();
            self.cutoff = Some(lot);
        }
    }

    /// Those with the lowest lots come first, so the start of the list is a fair choice too.
    pub(super) fn into_rows(self) -> impl Iterator<Item = Row> {
        self.rows.into_values()
    }
}

/// The mixing function of SplitMix64. An even stride would fall in step with a table's groups.
fn shuffled(number: u64) -> u64 {
    let mut bits = number.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

#[test]
fn it_covers_the_file_and_keeps_the_rare_rows() {
    let mut scattered = Scattered::default();
    for row in 1..=100_000 {
        let cells = vec![row.to_string(), if row % 1000 == 0 { "7" } else { "0.0" }.into()];
        let copy = || Row { cells: cells.clone(), dates: Vec::new() };
        scattered.offer(cells.iter().map(String::as_bytes), copy);
    }
    let rows = Vec::from_iter(scattered.into_rows());
    assert_eq!(rows.len(), MAX_ROWS);
    assert_eq!(rows.iter().filter(|row| row.cells[1] == "7").count(), 100);
    let late = rows.iter().filter(|row| row.cells[0].parse::<u32>().unwrap() > 50_000).count();
    assert!((900..1100).contains(&late), "{late}");
}
