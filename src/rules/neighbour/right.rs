//! A relation along each row. It is checked a column at a time, since values are stored that way.

use super::chain::{Link, Neighbours};
use super::describe;
use super::relation::Sifted;
use crate::engine::RowBatch;
use crate::findings::Findings;

pub(super) fn check(rule: &Neighbours, batch: &RowBatch, out: &mut Findings) {
    let (relation, tolerance) = (&rule.relation, batch.tolerance());
    let columns = batch.columns(rule.target);
    let end = (columns.end + usize::from(columns.len() == 1)).min(batch.layout.width);
    let (mut sifted, mut links) = (Sifted::default(), Vec::new());
    for column in columns.start + 1..end {
        let (lefts, values) = (batch.values(column - 1), batch.values(column));
        relation.sift(
            lefts.iter().zip(values),
            |row| (batch.raw(row, column - 1), batch.raw(row, column)),
            tolerance,
            &mut sifted,
        );
        let build = |row: usize, left: usize, subject: String| {
            let whereabouts = format!("to its left ({})", batch.title(left));
            describe::finding(
                rule,
                subject,
                batch.cell(row, column),
                batch.cell(row, left),
                &whereabouts,
                batch.layout,
            )
            .with_other(batch.place(row, left))
        };
        batch.flag_each(out, rule.about, &sifted.faults, column, |row, subject| {
            build(row, column - 1, subject)
        });
        for &row in &sifted.doubts {
            links.resize(batch.len(), Link::START);
            links[row].catch_up(relation, lefts[row], column - 1);
            let holds = |left: Link| {
                relation.holds(batch.cell(row, left.at), batch.cell(row, column), tolerance)
            };
            if let Some(left) = links[row].advance(relation, values[row], column, holds) {
                batch.flag(out, rule.about, row, column, |subject| build(row, left.at, subject));
            }
        }
    }
}
