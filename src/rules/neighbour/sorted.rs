//! A relation down each column in the order of `order-by`, which is known only at the file's end.

use super::chain::{Link, Neighbours};
use super::describe;
use crate::findings::Findings;
use crate::plan::BoundCheck;
use crate::read::Position;
use crate::result::Place;
use crate::rules::sorted_rows::{KeptColumn, SortedRows};

/// `rows` has kept the columns of the rule's target.
pub(super) fn check(rule: &Neighbours, rows: &SortedRows, table: &BoundCheck, out: &mut Findings) {
    // For each column, the rows that break the relation, each with the one above it.
    let mut faults = vec![Vec::new(); rows.columns.len()];
    rows.for_each_group(|group| {
        for (kept, faults) in rows.columns.iter().zip(&mut faults) {
            follow(rule, kept, group, table, faults);
        }
    });
    for ((kept, mut faults), column) in
        rows.columns.iter().zip(faults).zip(table.columns(rule.target))
    {
        faults.sort_unstable();
        for (row, above) in faults {
            out.add_awaited(rule.about, rows.numbers[row], column + 1, || {
                let (cell, other) = (kept.cell(row), kept.cell(above));
                let position = Position { line: kept.lines[above], row: rows.numbers[above] };
                let finding = describe::finding(
                    rule,
                    table.subject(cell, column),
                    cell,
                    other,
                    &format!("above it in `order-by` (line {})", position.line),
                    table.layout,
                )
                .with_other(Place::of(position, column, other.text()));
                table.layout.locate(finding, kept.lines[row], Some((column, cell.text())))
            });
        }
    }
}

fn follow(
    Neighbours { relation, .. }: &Neighbours,
    kept: &KeptColumn,
    group: &[usize],
    table: &BoundCheck,
    faults: &mut Vec<(usize, usize)>,
) {
    let mut link = Link::START;
    for &row in group {
        let cell = kept.cell(row);
        let holds = |above: Link| relation.holds(kept.cell(above.at), cell, table.tolerance());
        if let Some(above) = link.advance(relation, cell.value, row, holds) {
            faults.push((row, above.at));
        }
    }
}
