//! `having`: conditions on the aggregates of each group, or of the whole table.
//!
//! The argument of each aggregate is an expression on a row. What is left of the condition is an
//! expression too, which is evaluated once for each group at the file's end.

mod calls;
mod condition;
mod group;
mod spilled;
mod total;

use condition::Condition;
use group::{Group, argument_of};
use spilled::SpilledGroups;

use super::columns::fails_for_lack;
use crate::document::Mistake;
use crate::engine::{Groups, RowBatch, Rule, Sequence, Tracker};
use crate::expression::{Answer, Evaluation};
use crate::findings::{About, Example, Findings};
use crate::keys::KeyTable;
use crate::plan::BoundCheck;
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::spill::{Disk, encode};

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

impl Having {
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
                let (row, cause) = (fault.row, &fault.cause.message);
                Finding::new(format!("{source} cannot be computed{name}: in row {row}, {cause}"))
                    .with_hint(fault.cause.hint.as_ref())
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
            spilled: None,
        }))
    }

    /// A table without rows has no groups, which must not be a way to pass.
    fn check_size(&self, table: &BoundCheck, rows: u64, out: &mut Findings) {
        if rows == 0 && !table.check.group_by.is_empty() {
            self.check_empty(table, out);
        }
    }

    fn check_empty(&self, table: &BoundCheck, out: &mut Findings) {
        self.judge(&Group::empty(&self.0), table, out);
    }
}

struct Totals<'a> {
    rule: &'a Having,
    groups: Vec<Group>,
    /// The values that each `count(distinct x)` has met, each behind the number of its group.
    seen: KeyTable,
    bytes: usize,
    /// Takes the place of those.
    spilled: Option<SpilledGroups>,
}

impl Totals<'_> {
    fn start_group(&mut self, batch: &RowBatch, row: usize, out: &mut Findings) {
        let group = Group::starting_at(&self.rule.0, batch, row);
        group.start.iter().for_each(|start| out.await_row(start.row));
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
        let (group, aggregates) = (&mut self.groups[number], &self.rule.0.aggregates);
        let values =
            aggregates.iter().zip(arguments).enumerate().map(|(at, (aggregate, argument))| {
                argument_of(aggregate, argument, batch, row, |value| {
                    let mut key = Vec::new();
                    encode(&(number, at, value), &mut key);
                    self.seen.find_or_add(&key).is_none()
                })
            });
        self.bytes -= group.memory();
        group.add(aggregates, batch.row_number(row), values);
        self.bytes += group.memory();
    }
}

impl Tracker for Totals<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        if self.rule.lacks_column(batch, out) {
            return;
        }
        let aggregates = self.rule.0.aggregates.iter();
        let arguments = aggregates.map(|it| it.argument.on(batch, batch.tolerance(), out));
        let Some(arguments) = arguments.collect::<Option<Vec<_>>>() else { return };
        if let Some(spilled) = &mut self.spilled {
            return spilled.add(&self.rule.0, batch, sequence.groups, &arguments, out);
        }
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
        let mut has_groups = !bound.check.group_by.is_empty();
        let mut judge = |group: &Group| {
            has_groups = true;
            self.rule.judge(group, bound, out)
        };
        match self.spilled.take() {
            Some(spilled) => spilled.for_each(&self.rule.0, judge),
            None => self.groups.iter().for_each(&mut judge),
        }
        if !has_groups {
            self.rule.check_empty(bound, out);
        }
    }

    fn memory(&self) -> usize {
        self.bytes + self.seen.memory()
    }

    fn spill(&mut self, _: &BoundCheck, groups: Option<&Groups>, disk: &Disk) -> bool {
        let (totals, seen) = (std::mem::take(&mut self.groups), std::mem::take(&mut self.seen));
        (self.spilled, self.bytes) = (Some(SpilledGroups::new(totals, &seen, groups, disk)), 0);
        false
    }
}
