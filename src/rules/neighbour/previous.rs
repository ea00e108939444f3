//! A relation between each cell and the same cell in the previous version.

use super::chain::Neighbours;
use super::describe;
use super::relation::{Sifted, Take};
use crate::engine::RowBatch;
use crate::findings::Findings;
use crate::value::Cell;

pub(super) fn check(rule: &Neighbours, batch: &RowBatch, out: &mut Findings) {
    let Some(previous) = batch.previous() else { return };
    let (relation, tolerance) = (&rule.relation, batch.tolerance());
    let mut sifted = Sifted::default();
    for column in batch.columns(rule.target) {
        let Some(old) = batch.old_cells(column) else { continue };
        let before = |row| Cell { value: old.values[row], raw: old.raw[row] };
        let pairs = old.values.iter().zip(batch.values(column));
        relation.sift(pairs, |row| (old.raw[row], batch.raw(row, column)), tolerance, &mut sifted);
        let breaks = |&&row: &&usize| {
            let (before, cell) = (before(row), batch.cell(row, column));
            batch.pair(row).entry().is_some()
                && [before, cell].iter().all(|cell| relation.take(cell.value) == Take::Compare)
                && !relation.holds(before, cell, tolerance)
        };
        sifted.faults.extend(sifted.doubts.iter().filter(breaks));
        sifted.faults.sort_unstable();
        batch.flag_each(out, rule.about, &sifted.faults, column, |row, subject| {
            let (cell, whereabouts) = (batch.cell(row, column), format!("in {}", previous.name));
            describe::finding(rule, subject, cell, before(row), &whereabouts, batch.layout)
                .with_facts([before(row).text()])
        });
    }
}
