//! `having`: conditions on the aggregates of each group, or of the whole table.
//!
//! The argument of each aggregate is an expression on a row. What is left of the condition is an
//! expression too, which is evaluated once for each group at the file's end.

mod calls;
mod condition;
mod total;

use condition::{Aggregate, Condition};
use total::{Function, Total};

use super::assertion::explain;
use super::columns::fails_for_lack;
use crate::document::Mistake;
use crate::engine::{RowBatch, Rule, Sequence, Tracker};
use crate::expression::{Answer, Computed, Evaluation};
use crate::findings::{About, Example, Findings};
use crate::keys::KeyTable;
use crate::plan::BoundCheck;
use crate::read::{Position, looks_like_a_value};
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::{Cell, OwnedCell, Value};

pub(super) const FAMILY: Family = Family {
    rules: &[&HAVING],
    keys: &[Key::new(
        Scope::Check,
        "having",
        Key::TEXTS,
        "Conditions on each group of `group-by`, or on the whole table, such as `\"sum(debit) = sum(credit)\"`.",
    )],
    read,
};

static HAVING: About = About::new(
    "having",
    "A condition on each group of rows, or on the whole table, is true.",
    "The aggregates are `count(*)`, `count(x)`, `count(distinct x)`, `sum`, `avg`, `min` and `max`. They are exact and skip missing cells, and `tolerance` applies. As in SQL's `having`, a result of null is not true. A cell that cannot be computed with fails its group. The finding is on the group's first row, and all of the group's rows are bad rows.",
    Example::new(
        "group-by = [\"entry\"]\nhaving = [\"sum(debit) = sum(credit)\"]",
        b"entry,debit,credit\nA,5,0\nA,0,5\n",
        b"entry,debit,credit\nA,5,0\nA,0,4\n",
    ),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(node) = section.get("having") else { return Ok(()) };
    for item in node.one_or_more()? {
        let condition = Condition::read(item, section.check)?;
        section.check.add(Having(condition));
    }
    Ok(())
}

struct Having(Condition);

struct Group {
    /// Its first row. The whole table has none.
    start: Option<Position>,
    /// The numbers of its later rows, if anything needs them.
    other_rows: Vec<u64>,
    /// Its cells in the columns of `group-by`.
    key: Vec<OwnedCell>,
    /// By aggregate. Otherwise the first row that one of them could not take.
    totals: Result<Vec<Total>, Box<Fault>>,
}

struct Fault {
    aggregate: usize,
    row: u64,
    cause: Finding,
}

impl Group {
    fn memory(&self) -> usize {
        let key = self.key.iter().map(|cell| size_of::<OwnedCell>() + cell.raw.len().max(16));
        let totals = match &self.totals {
            Ok(totals) => totals.iter().map(|total| size_of::<Total>() + total.memory()).sum(),
            Err(fault) => fault.cause.memory(),
        };
        // Those of a failing group are copied on their way to the bad rows.
        let rows = 4 * size_of::<u64>() * self.other_rows.len();
        size_of::<Group>() + key.sum::<usize>() + totals + rows
    }

    /// Such as ` for entry "B"`.
    fn name(&self, bound: &BoundCheck) -> String {
        let cells = self.key.iter().zip(&bound.check.group_by);
        let subjects = Vec::from_iter(cells.filter_map(|(cell, &target)| {
            Some(bound.subject(cell.cell(), bound.columns(target).next()?))
        }));
        if subjects.is_empty() {
            String::new()
        } else {
            format!(" for {}", subjects.join(" with "))
        }
    }
}

impl Having {
    fn empty_group(&self) -> Group {
        let totals = Ok(vec![Total::EMPTY; self.0.aggregates.len()]);
        Group { start: None, other_rows: Vec::new(), key: Vec::new(), totals }
    }

    fn lacks_column(&self, bound: &BoundCheck, out: &mut Findings) -> bool {
        let arguments = self.0.aggregates.iter().map(|aggregate| &aggregate.argument.columns);
        let mut lists = arguments.chain([&bound.check.group_by, &bound.check.when_columns]);
        lists.any(|columns| fails_for_lack(bound, columns, out))
    }

    fn judge(&self, group: &Group, bound: &BoundCheck, out: &mut Findings) {
        let condition = &self.0;
        match &group.totals {
            Ok(totals) => {
                let totals = totals.iter().zip(&condition.aggregates);
                let values = Vec::from_iter(totals.map(|(total, of)| total.result(of.function)));
                let answer = condition.answer(bound, &group.key, &values);
                if answer != Answer::True {
                    let describe = || condition.describe(answer, &group.name(bound), &values);
                    self.flag(group, bound, out, describe);
                }
            }
            Err(fault) => self.flag(group, bound, out, || {
                let (source, name) = (condition.source(fault.aggregate), group.name(bound));
                let (row, cause) = (fault.row, fault.cause.message());
                Finding::new(format!("{source} cannot be computed{name}: in row {row}, {cause}"))
                    .with_hint(fault.cause.hint())
            }),
        }
    }

    fn flag(
        &self,
        group: &Group,
        bound: &BoundCheck,
        out: &mut Findings,
        describe: impl FnOnce() -> Finding,
    ) {
        let finding = || {
            describe()
                .with_facts(self.0.text.split_whitespace())
                .with_facts([&bound.check.condition])
        };
        match group.start {
            Some(start) => out.add_for_group(&HAVING, start.row, &group.other_rows, || {
                bound.layout.locate(finding(), start.line, None)
            }),
            None => out.add(&HAVING, 0, 0, finding),
        }
    }
}

impl Rule for Having {
    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(Totals {
            rule: self,
            groups: Vec::new(),
            seen: KeyTable::default(),
            bytes: 0,
        }))
    }

    /// A table without rows has no groups, which must not be a way to pass.
    fn check_size(&self, table: &BoundCheck, rows: u64, out: &mut Findings) {
        if rows == 0 && !table.check.group_by.is_empty() {
            self.check_empty(table, out);
        }
    }

    fn check_empty(&self, table: &BoundCheck, out: &mut Findings) {
        self.judge(&self.empty_group(), table, out);
    }
}

struct Totals<'a> {
    rule: &'a Having,
    groups: Vec<Group>,
    /// The values that each `count(distinct x)` has met in each group.
    seen: KeyTable,
    bytes: usize,
}

impl Totals<'_> {
    fn start_group(&mut self, batch: &RowBatch, row: usize, out: &mut Findings) {
        let mut group = self.rule.empty_group();
        for &target in &batch.check.group_by {
            let null = Cell { value: Value::Missing, raw: &[] };
            let column = batch.columns(target).next();
            group.key.push(column.map_or(null, |column| batch.cell(row, column)).into());
        }
        if !group.key.is_empty() {
            group.start = Some(batch.position(row, 0));
            out.await_row(batch.row_number(row));
        }
        self.bytes += group.memory();
        self.groups.push(group);
    }

    fn join_group(&mut self, row: u64, number: usize, out: &mut Findings) {
        let group = &mut self.groups[number];
        if group.start.is_some() && out.await_group_of(row) {
            self.bytes -= group.memory();
            group.other_rows.push(row);
            self.bytes += group.memory();
        }
    }

    fn add_row(&mut self, batch: &RowBatch, row: usize, number: usize, arguments: &[Evaluation]) {
        let group = &mut self.groups[number];
        self.bytes -= group.memory();
        for (at, (aggregate, argument)) in self.rule.0.aggregates.iter().zip(arguments).enumerate()
        {
            let Ok(totals) = &mut group.totals else { break };
            let added = match argument.subject(row) {
                None => Err(why_incomputable(argument, batch, row)),
                Some(Computed::Null) => continue,
                Some(value) if is_unordered(aggregate, &value, batch) => {
                    Err(Finding::new(format!("{} would be ordered as text", total::show(&value)))
                        .with_hint(Some("give the column a `type`")))
                }
                Some(value) => {
                    if aggregate.function == Function::CountDistinct {
                        let mut key = [number.to_le_bytes(), at.to_le_bytes()].concat();
                        total::write_key(&value, &mut key);
                        if self.seen.find_or_add(&key).is_some() {
                            continue;
                        }
                    }
                    totals[at].add(aggregate.function, value).map_err(Finding::new)
                }
            };
            if let Err(cause) = added {
                let fault = Fault { aggregate: at, row: batch.row_number(row), cause };
                group.totals = Err(Box::new(fault));
            }
        }
        self.bytes += group.memory();
    }
}

/// Whether this asks for the least or the greatest of texts such as `$9` and `$10`.
fn is_unordered(aggregate: &Aggregate, value: &Computed, bound: &BoundCheck) -> bool {
    let Computed::Cell(OwnedCell { value: Value::Verbatim, raw }) = value else { return false };
    matches!(aggregate.function, Function::Min | Function::Max)
        && aggregate.kind(bound).is_untyped()
        && looks_like_a_value(raw)
}

fn why_incomputable(argument: &Evaluation, batch: &RowBatch, row: usize) -> Finding {
    let whole = explain(argument, batch, row);
    let cause = whole.message().split_once(" cannot be computed: ").map(|(_, cause)| cause);
    Finding::new(cause.unwrap_or("a value is out of range")).with_hint(whole.hint())
}

impl Tracker for Totals<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        if self.rule.lacks_column(batch, out) {
            return;
        }
        let aggregates = self.rule.0.aggregates.iter();
        let arguments = aggregates.map(|it| it.argument.on(batch, batch.tolerance(), out));
        let Some(arguments) = arguments.collect::<Option<Vec<_>>>() else { return };
        for row in 0..batch.len() {
            let group = sequence.groups.map_or(0, |groups| groups.of_rows[row]);
            if group == self.groups.len() {
                self.start_group(batch, row, out);
            } else {
                self.join_group(batch.row_number(row), group, out);
            }
            self.add_row(batch, row, group, &arguments);
        }
    }

    fn finish(&mut self, bound: &BoundCheck, _: bool, out: &mut Findings) {
        if self.rule.lacks_column(bound, out) {
            return;
        }
        if self.groups.is_empty() && bound.check.group_by.is_empty() {
            self.groups.push(self.rule.empty_group());
        }
        self.groups.iter().for_each(|group| self.rule.judge(group, bound, out));
    }

    fn memory(&self) -> usize {
        self.bytes + self.seen.memory()
    }
}
