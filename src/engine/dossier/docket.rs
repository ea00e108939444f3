//! One block's violations, sorted out by row. Any thread can do that.

use super::NotedRecord;
use crate::engine::violation_log::sort;
use crate::engine::{TableRows, Violation, ViolationLog};
use crate::read::Flaw;

/// A block's log, once the ordered step has added to it.
pub(in crate::engine) struct Docket {
    pub(super) log: ViolationLog,
    /// Whether every verdict up to the block's end is final.
    pub(super) is_settled: bool,
}

#[derive(Default)]
pub(super) struct SortedDocket<'a> {
    pub records: Vec<NotedRecord<'a>>,
    pub of_earlier_rows: Vec<Violation>,
    pub of_table: Vec<Violation>,
    /// The rule of a quote that never closes.
    pub hides_rest: Option<&'static str>,
}

impl Docket {
    pub(super) fn sort(
        &mut self,
        &TableRows { block, records, .. }: &TableRows,
    ) -> SortedDocket<'_> {
        let ViolationLog { violations, awaited_rows: awaited, .. } = &mut self.log;
        if !self.is_settled {
            // A blank row is reported only once a data row follows.
            awaited.extend(records.blank.iter().map(|&record| block.row(record as usize)));
            awaited.sort_unstable();
            awaited.dedup();
        }
        sort(violations);
        let mut sorted = SortedDocket::default();
        sorted.records.reserve(block.len().min(violations.len() + awaited.len()));
        let (mut rest, mut awaited, mut breaks) = (&violations[..], &awaited[..], 0);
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
            if !is_good
                && block.flaws_of(record).iter().any(|&(_, flaw)| flaw == Flaw::UnclosedQuote)
            {
                sorted.hides_rest = own.last().map(|violation| violation.rule);
            }
            let cells = block.record(record);
            let lines = line_of(cells.start, number)..line_of(cells.end, number) + 1;
            sorted.records.push(NotedRecord { record, lines, is_counted, violations: own });
        }
    }
}
