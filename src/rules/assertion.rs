//! `assert`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::columns::fails_for_lack;
use super::sorted_rows::SortedRows;
use super::types::wrong_type;
use crate::document::{Mistake, Node};
use crate::engine::{Groups, RowBatch, Rule, Sequence, Tracker};
use crate::expression::{Answer, Evaluation, Expression, Row, VariableCells};
use crate::findings::{About, Example, Findings};
use crate::plan::{BoundCheck, Check, ColumnRef, Selector};
use crate::result::{Breach, Finding};
use crate::rules::{Family, Key, Scope, Section};
use crate::spill::{Disk, Recall, decode, keep_last};
use crate::value::{Cell, DateFormat, Decimal, Kind, OwnedCell, Value};

pub(super) const FAMILY: Family = Family {
    rules: &[&ASSERT],
    keys: &[Key::new(
        Scope::Check,
        "assert",
        Key::TEXTS,
        "Conditions on each row, in SQL's syntax, such as `\"total = qty * price\"`.",
    )],
    read,
};

static ASSERT: About = About::new(
    "assert",
    "A condition on the cells of a row holds.",
    "The syntax is SQL's, and `above(column)` is the cell in the row above, within its group. `previous(column)` is the cell in the previous version. Arithmetic is exact, and `tolerance` applies. A missing cell is null, and a result of null passes. A cell that cannot be computed with, or a division by zero, is a finding.",
    Example::new(
        "assert = [\"total = qty * price\"]",
        b"qty,price,total\n3,0.1,0.3\n",
        b"qty,price,total\n2,5,11\n",
    ),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(node) = section.get("assert") else { return Ok(()) };
    for item in node.one_or_more()? {
        let formula = Formula::read(item, section.check, true)?;
        if formula.expression.variables.iter().any(|variable| variable.row == Row::Above) {
            section.check.add(AssertionWithAbove(formula));
        } else {
            section.check.add(Assertion(formula));
        }
    }
    Ok(())
}

/// An expression, with the column of each of its variables.
pub(super) struct Formula {
    expression: Expression,
    pub columns: Vec<ColumnRef>,
    /// That of a row for which it is false.
    breach: Breach,
}

impl Formula {
    pub(super) fn read(
        node: &Node,
        check: &mut Check,
        allows_above: bool,
    ) -> Result<Formula, Mistake> {
        let expression = Expression::parse(node.text()?, allows_above)
            .map_err(|mistake| mistake.inside(node))?;
        let mut columns = Vec::new();
        for variable in &expression.variables {
            let column = check.column(Selector::parse(&variable.column));
            check.typing(column).needed.get_or_insert(Kind::Sortable);
            if variable.row == Row::Previous {
                check.keep_previous(column);
            }
            columns.push(column);
        }
        Ok(Formula { expression, columns, breach: check.written.exception_to(node) })
    }

    /// Each variable's column, if the file has it. `None` if it fails for lacking one.
    fn columns(&self, batch: &RowBatch, out: &mut Findings) -> Option<Vec<Option<usize>>> {
        let found = self.columns.iter().map(|&target| batch.columns(target).next());
        (!fails_for_lack(batch, &self.columns, out)).then(|| found.collect())
    }

    fn finding(&self, evaluation: &Evaluation, table: &BoundCheck, row: usize) -> Finding {
        explain(evaluation, table, row).with_breach(Some(self.breach.clone()))
    }

    /// For an expression without `above`.
    pub(super) fn on<'a>(
        &'a self,
        batch: &'a RowBatch,
        tolerance: Option<&'a Decimal>,
        out: &mut Findings,
    ) -> Option<Evaluation<'a>> {
        let columns = self.columns(batch, out)?;
        let variables = self.expression.variables.iter().zip(columns);
        let variables =
            variables.map(|(variable, column)| cells(batch, column, variable.row)).collect();
        Some(Evaluation::new(&self.expression, variables, batch.len(), tolerance))
    }
}

/// An absent column is null in every row, and so is the previous version of a new one.
fn cells<'a>(batch: &'a RowBatch, column: Option<usize>, row: Row) -> VariableCells<'a> {
    let nulls = || {
        let values = vec![Value::Missing; batch.len()].into();
        VariableCells { kind: &Kind::Sortable, values, raw: Box::new(|_| &[]) }
    };
    let Some(column) = column else { return nulls() };
    let kind = batch.parser(column).kind;
    // A `when` that selects new rows by their old cells selects old rows by their own.
    if row != Row::Previous || batch.binding.plan.is_previous {
        let raw = Box::new(move |row| batch.raw(row, column));
        return VariableCells { kind, values: Cow::Borrowed(batch.values(column)), raw };
    }
    let Some(old) = batch.old_cells(column) else { return nulls() };
    // No other rule reports an old cell of the wrong type, and nobody can mend it.
    let valid =
        old.values.into_iter().map(|value| if value.is_present() { value } else { Value::Missing });
    VariableCells { kind, values: valid.collect(), raw: Box::new(move |row| old.raw[row]) }
}

/// A mistyped cell has its own finding.
fn breaks_assertion(answer: Answer) -> bool {
    matches!(answer, Answer::False | Answer::Incomputable)
}

pub(super) fn explain(evaluation: &Evaluation, table: &BoundCheck, row: usize) -> Finding {
    evaluation.explain(row, |word, kind| {
        let why_not = |kind: &Kind| wrong_type(kind, word, table.layout);
        match kind {
            Kind::Sortable => {
                why_not(&Kind::Moment(None, DateFormat::Iso)).or_else(|| why_not(&Kind::Number))
            }
            _ => why_not(kind),
        }
    })
}

struct Assertion(Formula);

impl Rule for Assertion {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        let Some(evaluation) = self.0.on(batch, batch.tolerance(), out) else { return };
        evaluation.for_each_untrue(|row, answer| {
            if breaks_assertion(answer) {
                batch.flag_row(out, &ASSERT, row, || self.0.finding(&evaluation, batch, row));
            }
        });
    }
}

struct AssertionWithAbove(Formula);

impl Rule for AssertionWithAbove {
    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(RowsAbove {
            formula: &self.0,
            last_rows: Vec::new(),
            bytes: 0,
            kept: SortedRows::default(),
            spilled: None,
        }))
    }
}

struct RowsAbove<'a> {
    formula: &'a Formula,
    /// By group, its last row in earlier blocks.
    last_rows: Vec<Option<LastRow>>,
    /// Estimated from each group's first row, so that it does not depend on where blocks end.
    bytes: usize,
    /// Takes the place of those, if the check has `order-by`. It has a column for each variable.
    kept: SortedRows,
    /// Once the groups are on disk, it gives the `last_rows` of each block's groups.
    spilled: Option<Recall>,
}

/// A row of those that were kept for `order-by`.
struct KeptRow {
    row: LastRow,
    line: u64,
    starts_group: bool,
}

#[derive(Serialize, Deserialize)]
struct LastRow {
    number: u64,
    /// By variable.
    cells: Vec<OwnedCell>,
}

impl LastRow {
    fn of(batch: &RowBatch, row: usize, columns: &[Option<usize>]) -> LastRow {
        let cell =
            |column: &Option<usize>| column.map_or(Cell::MISSING, |column| batch.cell(row, column));
        let cells = columns.iter().map(|column| cell(column).into()).collect();
        LastRow { number: batch.row_number(row), cells }
    }
}

/// The row above another one, in its group.
#[derive(Clone, Copy)]
enum RowAbove<'a> {
    InBatch(usize),
    Carried(&'a LastRow),
    Absent,
}

impl RowsAbove<'_> {
    fn above(&self, row: usize, groups: Option<&Groups>) -> RowAbove<'_> {
        let (group, previous) = match groups {
            Some(groups) => (groups.of_rows[row], groups.previous[row]),
            None => (0, row.checked_sub(1).unwrap_or(Groups::NO_ROW)),
        };
        if previous != Groups::NO_ROW {
            return RowAbove::InBatch(previous);
        }
        self.last_rows[group].as_ref().map_or(RowAbove::Absent, RowAbove::Carried)
    }

    fn cells_above<'a>(
        &'a self,
        batch: &'a RowBatch,
        groups: Option<&'a Groups>,
        variable: usize,
        column: usize,
    ) -> VariableCells<'a> {
        let values = batch.values(column);
        let value = |row| match self.above(row, groups) {
            RowAbove::InBatch(above) => values[above],
            RowAbove::Carried(last) => last.cells[variable].value,
            RowAbove::Absent => Value::Missing,
        };
        VariableCells {
            kind: batch.parser(column).kind,
            values: (0..batch.len()).map(value).collect(),
            raw: Box::new(move |row| match self.above(row, groups) {
                RowAbove::InBatch(above) => batch.raw(above, column),
                RowAbove::Carried(last) => &last.cells[variable].raw,
                RowAbove::Absent => &[],
            }),
        }
    }

    fn judge(
        &self,
        batch: &RowBatch,
        sequence: &Sequence,
        columns: &[Option<usize>],
        out: &mut Findings,
    ) {
        let expression = &self.formula.expression;
        let variables = columns.iter().enumerate().map(|(variable, &column)| {
            if let Some(column) = column
                && expression.variables[variable].row == Row::Above
            {
                self.cells_above(batch, sequence.groups, variable, column)
            } else {
                cells(batch, column, expression.variables[variable].row)
            }
        });
        let evaluation =
            Evaluation::new(expression, variables.collect(), batch.len(), batch.tolerance());
        // A malformed row, which has its finding, may be the true row above.
        let follows_gap = |row| match self.above(row, sequence.groups) {
            RowAbove::InBatch(above) => sequence.has_gap(batch, batch.row_number(above), row),
            RowAbove::Carried(last) => sequence.has_gap(batch, last.number, row),
            RowAbove::Absent => false,
        };
        evaluation.for_each_untrue(|row, answer| {
            if breaks_assertion(answer) && !follows_gap(row) {
                batch.flag_row(out, &ASSERT, row, || self.formula.finding(&evaluation, batch, row));
            }
        });
    }

    fn keep(
        &mut self,
        batch: &RowBatch,
        sequence: &Sequence,
        columns: &[Option<usize>],
        out: &mut Findings,
    ) {
        let variables = self.formula.expression.variables.iter().zip(columns);
        let all = Vec::from_iter(variables.map(|(variable, &at)| cells(batch, at, variable.row)));
        let cell = |row: usize, at: usize| {
            let cell = Cell { value: all[at].values[row], raw: (all[at].raw)(row) };
            (cell, batch.position(row, 0).line)
        };
        self.kept.add(batch, sequence, all.len(), cell, out);
    }

    /// Judges `rows` from `first` on. Any before it is there only as the row above.
    fn judge_kept(&self, rows: &[KeptRow], first: usize, table: &BoundCheck, out: &mut Findings) {
        let (Formula { expression, columns, .. }, len) = (self.formula, rows.len() - first);
        let variables = columns.iter().enumerate().map(|(variable, &target)| {
            let is_above = expression.variables[variable].row == Row::Above;
            let cell = move |at: usize| match first + at {
                at if !is_above => rows[at].row.cells[variable].cell(),
                at if rows[at].starts_group => Cell::MISSING,
                at => rows[at - 1].row.cells[variable].cell(),
            };
            let column = table.columns(target).next();
            VariableCells {
                kind: column.map_or(&Kind::Sortable, |column| table.parser(column).kind),
                values: (0..len).map(|at| cell(at).value).collect(),
                raw: Box::new(move |at| cell(at).raw),
            }
        });
        let evaluation = Evaluation::new(expression, variables.collect(), len, table.tolerance());
        evaluation.for_each_untrue(|at, answer| {
            if breaks_assertion(answer) {
                let KeptRow { ref row, line, .. } = rows[first + at];
                out.add_awaited(&ASSERT, row.number, 0, || {
                    table.layout.locate(self.formula.finding(&evaluation, table, at), line, None)
                });
            }
        });
    }
}

impl Tracker for RowsAbove<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        let Some(last) = batch.len().checked_sub(1) else { return };
        let Some(columns) = self.formula.columns(batch, out) else { return };
        if fails_for_lack(batch, &batch.check.group_by, out) {
            return;
        }
        if !batch.check.order_by.is_empty() {
            return self.keep(batch, sequence, &columns, out);
        }
        let count = sequence.groups.map_or(1, Groups::len);
        if let Some(recall) = &mut self.spilled {
            self.last_rows = (0..count).map(|_| recall.next().map(decode)).collect();
            return self.judge(batch, sequence, &columns, out);
        }
        self.last_rows.resize_with(count, || None);
        self.judge(batch, sequence, &columns, out);
        let Some(groups) = sequence.groups else {
            return self.last_rows[0] = Some(LastRow::of(batch, last, &columns));
        };
        for &row in &groups.ends {
            self.last_rows[groups.of_rows[row]] = Some(LastRow::of(batch, row, &columns));
        }
        for &row in &groups.starts {
            let size = |&column| size_of::<OwnedCell>() + batch.raw(row, column).len().max(16);
            self.bytes += size_of::<LastRow>() + columns.iter().flatten().map(size).sum::<usize>();
        }
    }

    fn finish(&mut self, table: &BoundCheck, _: bool, out: &mut Findings) {
        const ROWS_AT_ONCE: usize = 4096;
        let (mut rows, mut first) = (Vec::new(), 0);
        std::mem::take(&mut self.kept).for_each(|sorted, starts_group| {
            let cells = sorted.cells.iter().map(|&(cell, _)| cell.into()).collect();
            let (row, line) = (LastRow { number: sorted.number, cells }, sorted.cells[0].1);
            rows.push(KeptRow { row, line, starts_group });
            if rows.len() == ROWS_AT_ONCE {
                self.judge_kept(&rows, first, table, out);
                rows.drain(..ROWS_AT_ONCE - 1);
                first = 1;
            }
        });
        if rows.len() > first {
            self.judge_kept(&rows, first, table, out);
        }
    }

    fn memory(&self) -> usize {
        self.bytes + self.kept.memory()
    }

    fn spill(&mut self, table: &BoundCheck, groups: Option<&Groups>, disk: &Disk) -> bool {
        if !table.check.order_by.is_empty() {
            self.kept.spill(disk);
        } else if let Some(groups) = groups {
            let recall = self.spilled.insert(Recall::on(disk));
            for (group, row) in std::mem::take(&mut self.last_rows).iter().enumerate() {
                row.iter().for_each(|row| recall.tell(groups.key(group), row));
            }
            self.bytes = 0;
        }
        self.spilled.is_some()
    }

    fn preview(&mut self, batch: &RowBatch, sequence: &Sequence) {
        let (Some(recall), Some(groups)) = (&mut self.spilled, sequence.groups) else { return };
        let Some(columns) = self.formula.columns(batch, &mut Findings::unheard()) else { return };
        for &row in &groups.ends {
            recall.ask(groups.key(groups.of_rows[row]), &LastRow::of(batch, row, &columns));
        }
    }

    fn end_preview(&mut self, _: &BoundCheck) {
        self.spilled.iter_mut().for_each(|recall| recall.answer(keep_last));
    }
}
