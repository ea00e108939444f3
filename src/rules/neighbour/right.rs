//! A relation along each row. It goes a column at a time, as the values lie.

use super::chain::{Link, Neighbours};
use super::describe;
use super::relation::Sifted;
use crate::rules::{Findings, Sheet};

pub(super) fn check(rule: &Neighbours, sheet: &Sheet, out: &mut Findings) {
    let (relation, tolerance) = (&rule.relation, sheet.tolerance());
    let columns = sheet.columns(rule.target);
    let end = (columns.end + usize::from(columns.len() == 1)).min(sheet.layout.width);
    let (mut sifted, mut links) = (Sifted::default(), Vec::new());
    for column in columns.start + 1..end {
        let (lefts, values) = (sheet.values(column - 1), sheet.values(column));
        relation.sift(
            lefts.iter().zip(values),
            |row| sheet.raw(row, column - 1) == sheet.raw(row, column),
            tolerance.is_none(),
            &mut sifted,
        );
        let mut flag = |row: usize, left: usize| {
            sheet.flag(out, rule.about, row, column, |subject| {
                let whereabouts = format!("to its left ({})", sheet.title(left));
                describe::finding(
                    relation,
                    subject,
                    sheet.cell(row, column),
                    sheet.cell(row, left),
                    &whereabouts,
                    sheet.layout,
                )
                .with_other(sheet.place(row, left))
            });
        };
        sifted.faults.iter().for_each(|&row| flag(row, column - 1));
        for &row in &sifted.doubts {
            links.resize(sheet.len(), Link::START);
            links[row].catch_up(relation, lefts[row], column - 1);
            let holds = |left: Link| {
                relation.holds(sheet.cell(row, left.at), sheet.cell(row, column), tolerance)
            };
            if let Some(left) = links[row].advance(relation, values[row], column, holds) {
                flag(row, left.at);
            }
        }
    }
}
