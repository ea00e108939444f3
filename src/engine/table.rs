//! One file's table as a whole: its checks, its blocks, and how far it has been read.

use std::sync::OnceLock;

use super::run::Options;
use crate::findings::{About, Findings};
use crate::plan::{Binding, BoundCheck, Plan};
use crate::read::{Block, Flaw, Layout, Records, TextEncoding};
use crate::result::{Finding, Severity};
use crate::spill::Disk;
use crate::value::trim;

pub(crate) struct Table<'a> {
    pub plan: &'a Plan,
    pub options: &'a Options,
    pub encoding: TextEncoding,
    pub layout: &'a Layout,
    pub binding: &'a Binding<'a>,
    pub(super) disk: OnceLock<Disk>,
}

impl<'a> Table<'a> {
    /// Where its rules and sinks spill to. The table gets an error if that disk fails.
    pub(super) fn disk(&self) -> &Disk {
        self.disk.get_or_init(|| self.options.disk())
    }

    pub(crate) fn checks(&self) -> impl Iterator<Item = BoundCheck<'a>> + use<'a> {
        self.binding.checks()
    }

    /// Whether the plan accepts this table if it has no data rows.
    pub(crate) fn may_be_empty(&self) -> bool {
        let policy = self.plan.policy;
        policy.allows_empty_file || (policy.allows_header_only && self.layout.header.is_some())
    }

    /// The columns in which a record has a formula with no saved value, and which a check reads.
    /// A plan with no checks, such as that of `init`, is there to read them all.
    pub(crate) fn unsaved_formulas(
        &self,
        block: &Block,
        record: usize,
    ) -> impl Iterator<Item = usize> {
        let is_read = |&column: &usize| {
            matches!(self.binding.slots.get(column), Some(Some(_))) || self.plan.checks.is_empty()
        };
        block.unsaved_formulas(record).filter(is_read)
    }

    /// Counts the rows that have one as malformed, so that no rule takes it for a value.
    pub(super) fn set_aside_unsaved(&self, block: &Block, records: &mut Records) {
        if !block.has_unsaved_formulas() {
            return;
        }
        let unsaved = records.good.extract_if(.., |row| {
            self.unsaved_formulas(block, row.record as usize).next().is_some()
        });
        records.broken.extend(unsaved.map(|row| row.record));
        records.broken.sort_unstable();
    }
}

/// One block of a table, with all of its records.
#[derive(Clone, Copy)]
pub(crate) struct TableRows<'a> {
    pub table: &'a Table<'a>,
    pub block: &'a Block,
    pub records: &'a Records,
}

impl TableRows<'_> {
    /// The record and the column of each flaw, but for those in rows that are skipped.
    pub(crate) fn flaws(&self) -> impl Iterator<Item = (usize, usize, Flaw)> {
        self.block.flaws().iter().filter_map(|&(cell, flaw)| {
            let record = self.block.record_of(cell as usize);
            self.records
                .inspected
                .binary_search_by_key(&record, |&(record, _)| record as usize)
                .ok()?;
            Some((record, cell as usize - self.block.record(record).start, flaw))
        })
    }

    /// Adds a finding about a record, or about its cell in `column`.
    pub(crate) fn flag(
        &self,
        out: &mut Findings,
        rule: &'static About,
        severity: Severity,
        record: usize,
        column: Option<usize>,
        build: impl FnOnce() -> Finding,
    ) {
        let block = self.block;
        out.add_as(
            rule,
            severity,
            block.row(record),
            column.map_or(0, |column| column + 1),
            || {
                let cell = column
                    .map(|column| (column, trim(block.cell(block.record(record).start + column))));
                self.table.layout.locate(
                    build(),
                    block.position(record, column.unwrap_or(0)).line,
                    cell,
                )
            },
        );
    }
}

/// What the blocks so far have held.
#[derive(Default)]
pub(crate) struct Extent {
    /// Data rows, be they well-formed or not.
    pub rows: u64,
    /// The number of the last row that was read.
    pub last_row: u64,
    /// The number of the last malformed row, or 0.
    pub last_broken_row: u64,
    pub has_bad_quotes: bool,
    /// The lines below the table that were skipped on a guess.
    pub notes: u64,
}
