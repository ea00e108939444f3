//! A block's violations, sorted out by row.

use std::ops::Range;

use crate::engine::TableRows;
use crate::findings::{Verdicts, Violation};
use crate::read::Flaw;

/// A data row that has, or may yet get, a violation. It may be well-formed, malformed or blank.
pub(super) struct Row<'a> {
    pub number: u64,
    /// Its physical lines.
    pub lines: Range<u64>,
    /// Whether it is among a result's `rows`, which a blank row is not.
    pub is_counted: bool,
    pub violations: &'a [Violation],
}

#[derive(Default)]
pub(super) struct ByRow<'a> {
    /// Each with its record in the block.
    pub rows: Vec<(usize, Row<'a>)>,
    pub of_earlier_rows: Vec<Violation>,
    pub of_table: Vec<Violation>,
    /// The rule of a quote that never closes.
    pub hides_rest: Option<&'static str>,
}

/// With `waits`, it also has the rows that may get a violation later.
pub(super) fn by_row<'a>(rows: &TableRows, verdicts: &'a Verdicts, waits: bool) -> ByRow<'a> {
    let (TableRows { block, records, .. }, mut awaited) = (rows, Vec::new());
    if waits {
        // A blank row is reported only once a data row follows.
        awaited.extend(records.blank.iter().map(|&record| block.row(record as usize)));
        awaited.extend(&verdicts.awaited_rows);
        awaited.sort_unstable();
        awaited.dedup();
    }
    let mut sorted = ByRow::default();
    let (mut rest, mut awaited, mut breaks) = (&verdicts.violations[..], &awaited[..], 0);
    let mut line_of = |cell: usize, row: u64| {
        let later = &block.breaks()[breaks..];
        breaks += later.iter().take_while(|&&holder| (holder as usize) < cell).count();
        block.origin.line + (row - block.origin.row) + breaks as u64
    };
    loop {
        let number = match (rest.first(), awaited.first()) {
            (Some(violation), Some(&row)) => violation.row.min(row),
            (Some(violation), None) => violation.row,
            (None, Some(&row)) => row,
            (None, None) => return sorted,
        };
        let own;
        (own, rest) = rest.split_at(rest.iter().take_while(|next| next.row == number).count());
        awaited = awaited.strip_prefix(&[number]).unwrap_or(awaited);
        let Some(record) = number.checked_sub(block.origin.row).map(|at| at as usize) else {
            sorted.of_earlier_rows.extend_from_slice(own);
            continue;
        };
        let at = record as u32;
        // In most blocks every record is a good row, which saves the search.
        let is_good = records.good.get(record).is_some_and(|row| row.record == at)
            || records.good.binary_search_by_key(&at, |row| row.record).is_ok();
        let is_counted = is_good || records.broken.binary_search(&at).is_ok();
        let is_data = is_counted || records.blank.binary_search(&at).is_ok();
        if !is_data || block.row(record) != number {
            sorted.of_table.extend_from_slice(own);
            continue;
        }
        if !is_good && block.flaws_of(record).iter().any(|&(_, flaw)| flaw == Flaw::UnclosedQuote) {
            sorted.hides_rest = own.last().map(|violation| violation.rule.id);
        }
        let cells = block.record(record);
        let lines = line_of(cells.start, number)..line_of(cells.end, number) + 1;
        sorted.rows.push((record, Row { number, lines, is_counted, violations: own }));
    }
}
