//! A relation down each column in the order of `order-by`, which is known only at the file's end.

use super::chain::{End, Neighbours};
use super::describe;
use crate::findings::Findings;
use crate::plan::BoundCheck;
use crate::read::Position;
use crate::result::Place;
use crate::rules::sorted_rows::SortedRows;

/// `rows` has kept the columns of the rule's target.
pub(super) fn check(rule: &Neighbours, rows: SortedRows, table: &BoundCheck, out: &mut Findings) {
    let mut ends = Vec::new();
    rows.for_each(|row, is_first| {
        ends.resize(row.cells.len(), End::START);
        let cells = row.cells.into_iter().zip(table.columns(rule.target));
        for (end, ((cell, line), column)) in ends.iter_mut().zip(cells) {
            if is_first {
                end.restart();
            }
            let position = Position { line, row: row.number };
            end.advance(&rule.relation, (cell, position), table.tolerance(), |other, above| {
                out.add_awaited(rule.about, row.number, column + 1, || {
                    let finding = describe::finding(
                        rule,
                        table.subject(cell, column),
                        cell,
                        other,
                        &format!("above it in `order-by` (line {})", above.line),
                        table.layout,
                    )
                    .with_other(Place::of(above, column, other.text()));
                    table.layout.locate(finding, line, Some((column, cell.text())))
                })
            });
        }
    });
}
