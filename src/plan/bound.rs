//! A check bound to one file, as its rules see it.

use std::ops::Range;
use std::path::Path;

use jiff::Timestamp;

use super::binding::{Binding, CheckColumns};
use super::check::{Check, ColumnRef};
use super::previous::Previous;
use crate::findings::{About, Findings};
use crate::read::Layout;
use crate::result::{Finding, Place};
use crate::value::{Cell, Decimal, Parser};
use crate::words::{SHOWN, quoted, shorten};

#[derive(Clone, Copy)]
pub(crate) struct BoundCheck<'a> {
    pub layout: &'a Layout,
    pub check: &'a Check,
    pub binding: &'a Binding<'a>,
    own: &'a CheckColumns,
    /// While a glob's rules run: its place in the check, and the one column that it stands for.
    focus: Option<(usize, usize)>,
}

impl<'a> Binding<'a> {
    /// The check at `at` in the plan.
    pub(crate) fn check(&'a self, at: usize) -> BoundCheck<'a> {
        let (check, own) = (&*self.plan.checks[at], &self.checks[at]);
        BoundCheck { layout: self.layout, check, binding: self, own, focus: None }
    }

    pub(crate) fn checks(&'a self) -> impl Iterator<Item = BoundCheck<'a>> {
        (0..self.checks.len()).map(|at| self.check(at))
    }
}

impl<'a> BoundCheck<'a> {
    /// Whether the check names `column`, matches it by a glob, or reads all cells.
    pub(crate) fn reads(&self, column: usize) -> bool {
        self.found().contains(&Some(column))
            || self.own.found.matches.values().any(|matched| matched.contains(&column))
            || (self.check.cells.is_some() && self.columns(ColumnRef::Cells).contains(&column))
    }

    /// The slots that it reads, if it has a `when`.
    pub(crate) fn slots(&self) -> &'a [usize] {
        &self.own.slots
    }

    /// Where each of the check's named columns is in this file.
    pub(crate) fn found(&self) -> &'a [Option<usize>] {
        &self.own.found.single
    }

    /// `None` if the check does not ask for a previous version, or if the table is new.
    pub(crate) fn previous(&self) -> Option<&'a Previous> {
        self.own.previous.as_deref()
    }

    /// Like [`BoundCheck::columns`], but a glob stands for all that it matches.
    pub(crate) fn every_column(&self, target: ColumnRef) -> impl Iterator<Item = usize> + use<'a> {
        let matched = match target {
            ColumnRef::Column(at) => self.own.found.matches.get(&at),
            ColumnRef::Cells => None,
        };
        self.columns(target).chain(matched.into_iter().flatten().copied())
    }

    /// The columns that go into the digests of this table's rows, if it is the previous version.
    pub(crate) fn compared_columns(&self) -> Vec<usize> {
        let Some(comparison) = &self.check.comparison else { return Vec::new() };
        if comparison.compares_all {
            return (0..self.layout.width).filter(|at| !comparison.left_out.contains(at)).collect();
        }
        let targets = comparison.key.iter().chain(&comparison.kept);
        targets.flat_map(|&target| self.every_column(target)).collect()
    }

    /// The table's path, unless it has no name of its own.
    pub(crate) fn file_name(&self) -> Option<&'a Path> {
        self.binding.file_name
    }

    /// The same instant for every file of a run.
    pub(crate) fn now(&self) -> Timestamp {
        self.binding.now
    }

    /// Whether the file has the check's column at `at`, or any that its glob there matches.
    pub(crate) fn has(&self, at: usize) -> bool {
        self.found()[at].is_some() || self.each_match(at).len() > 0
    }

    /// Whether the file lacks a column that `when` asks about.
    pub(crate) fn lacks_when_column(&self) -> bool {
        self.check.when_columns.iter().any(|&target| self.columns(target).is_empty())
    }

    /// This check once for each column that its glob at `at` matches.
    pub(crate) fn each_match(
        &self,
        at: usize,
    ) -> impl ExactSizeIterator<Item = BoundCheck<'a>> + use<'a> {
        let (bound, columns) =
            (*self, self.own.found.matches.get(&at).map_or(&[][..], Vec::as_slice));
        columns.iter().map(move |&column| BoundCheck { focus: Some((at, column)), ..bound })
    }

    /// Whether `target` is a glob that matches `column`.
    pub(crate) fn is_match(&self, target: ColumnRef, column: usize) -> bool {
        let ColumnRef::Column(at) = target else { return false };
        self.own
            .found
            .matches
            .get(&at)
            .is_some_and(|columns| columns.binary_search(&column).is_ok())
    }

    /// Whether any check of the plan names this column, or has a glob that matches it.
    pub(crate) fn is_named(&self, column: usize) -> bool {
        self.binding.is_named(column) || self.binding.matched.contains(&column)
    }

    /// The columns whose type this check demands, and does not merely borrow.
    pub(crate) fn typed_columns(&self) -> &'a [usize] {
        &self.own.typed
    }

    /// Where the values of a column that this check reads are kept.
    #[inline]
    pub(crate) fn slot(&self, column: usize) -> usize {
        let others = &self.own.other_slots;
        others
            .binary_search_by_key(&column, |&(column, _)| column)
            .map_or(column, |at| others[at].1)
    }

    /// How this check parses a column that it reads.
    pub(crate) fn parser(&self, column: usize) -> Parser<'a> {
        self.binding.parser(self.slot(column))
    }

    /// The target's columns, counted from 0. None if it names one that the file lacks.
    #[inline]
    pub(crate) fn columns(&self, target: ColumnRef) -> Range<usize> {
        match target {
            ColumnRef::Cells => self.layout.data_columns(),
            ColumnRef::Column(at) => match (self.found()[at], self.focus) {
                (Some(column), _) => column..column + 1,
                (None, Some((glob, column))) if glob == at => column..column + 1,
                _ => 0..0,
            },
        }
    }

    /// The columns of all `targets`, unless the file lacks one.
    pub(crate) fn all_columns(&self, targets: &[ColumnRef]) -> Option<Vec<usize>> {
        targets
            .iter()
            .all(|&target| !self.columns(target).is_empty())
            .then(|| targets.iter().flat_map(|&target| self.columns(target)).collect())
    }

    #[inline]
    pub(crate) fn tolerance(&self) -> Option<&'a Decimal> {
        self.check.tolerance.as_ref()
    }

    /// A column as a message names it.
    pub(crate) fn title(&self, column: usize) -> String {
        self.layout
            .name(column)
            .map_or_else(|| format!("column {}", column + 1), |name| quoted(name.as_bytes()))
    }

    /// A column as a baseline knows it: by its name in full, or else by its number.
    pub(crate) fn column_key(&self, column: usize) -> String {
        self.layout.name(column).map_or_else(|| format!("#{}", column + 1), Into::into)
    }

    /// A cell as a message names it: `5`, or `5 in "price"`.
    pub(crate) fn subject(&self, cell: Cell, column: usize) -> String {
        match self.layout.name(column) {
            Some(name) => format!("{} in {}", cell.shown(), quoted(name.as_bytes())),
            None => cell.shown(),
        }
    }

    /// Adds a finding about the header, or about its cell in `column`.
    pub(crate) fn flag_header(
        &self,
        out: &mut Findings,
        rule: &'static About,
        column: Option<usize>,
        build: impl FnOnce() -> Finding,
    ) {
        let position =
            self.layout.header.as_ref().map(|header| header.position).filter(|at| at.row > 0);
        let subject = column;
        let column = column.filter(|_| position.is_some());
        out.add(
            rule,
            position.map_or(0, |at| at.row),
            column.map_or(0, |column| column + 1),
            || {
                let value = column
                    .and_then(|column| self.layout.name(column))
                    .map(|name| shorten(name.as_bytes(), SHOWN));
                Finding {
                    place: Place { line: position.map(|at| at.line), value, ..Place::default() },
                    ..build()
                }
                .with_facts(subject.map(|column| self.column_key(column)))
                .with_facts([&self.check.condition])
            },
        );
    }
}
