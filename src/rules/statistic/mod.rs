//! Bounds on a whole column: its share of missing cells, its centre, its spread and its variety.

mod bounds;
mod distinct;
mod kinds;
mod memory;
mod ranks;
mod room;
mod spilled_ranks;
mod sums;

use bounds::{Bounds, Complaint};
use kinds::Statistic;
use memory::ColumnMemory;

use crate::document::Mistake;
use crate::engine::{
    Extent, Groups, Recorder, RowBatch, Rule, Sequence, Table, TableRule, Tracker,
};
use crate::error::OUT_OF_MEMORY;
use crate::findings::{About, Example, Findings};
use crate::plan::{BoundCheck, ColumnRef};
use crate::result::{Finding, Need};
use crate::rules::{Family, Key, Scope, Section};
use crate::snapshot::Snapshot;
use crate::spill::Disk;
use crate::value::Kind;

const TOO_FEW: &str = "the column has too few values to learn from";
const AMOUNTS: &str = r#"{"type": "object", "minProperties": 1, "additionalProperties": false, "properties": {"min": {"type": ["number", "string"]}, "max": {"type": ["number", "string"]}, "max-change": {"type": ["number", "string"]}}}"#;
const COUNTS: &str = r#"{"type": "object", "minProperties": 1, "additionalProperties": false, "properties": {"min": {"type": "integer", "minimum": 0}, "max": {"type": "integer", "minimum": 0}, "max-change": {"type": ["integer", "string"]}}}"#;

pub(super) const FAMILY: Family = Family {
    rules: &[&STATISTIC],
    keys: &[
        Key::new(
            Scope::Cells,
            "missing-share",
            AMOUNTS,
            "`{ min, max, max-change }` for the share of a column's cells that are missing, as `\"30%\"` or `0.3`.",
        ),
        Key::new(
            Scope::Cells,
            "distinct",
            COUNTS,
            "`{ min, max, max-change }` for the number of different values in a column.",
        ),
        Key::new(Scope::Cells, "mean", AMOUNTS, "`{ min, max, max-change }` for a column's mean."),
        Key::new(
            Scope::Cells,
            "median",
            AMOUNTS,
            "`{ min, max, max-change }` for a column's median.",
        ),
        Key::new(
            Scope::Cells,
            "standard-deviation",
            AMOUNTS,
            "`{ min, max, max-change }` for a column's sample standard deviation.",
        ),
        Key::new(
            Scope::Cells,
            "interquartile-range",
            AMOUNTS,
            "`{ min, max, max-change }` for the distance between a column's first and third quartiles.",
        ),
        Key::new(
            Scope::Cells,
            "integer-share",
            AMOUNTS,
            "`{ min, max, max-change }` for the share of a column's numbers that are whole.",
        ),
        Key::new(
            Scope::Cells,
            "upper-case-share",
            AMOUNTS,
            "`{ min, max, max-change }` for the share of a column's values that have a capital letter and no small one.",
        ),
        Key::new(
            Scope::Cells,
            "mean-length",
            AMOUNTS,
            "`{ min, max, max-change }` for the mean number of characters in a column's values.",
        ),
    ],
    read,
};

static STATISTIC: About = About::new(
    "statistic",
    "A statistic of the whole column lies within its bounds.",
    "The statistics are `missing-share`, `distinct`, `mean`, `median`, `standard-deviation`, `interquartile-range`, `integer-share`, `upper-case-share` and `mean-length`. They are exact, and cover the rows that `when` selects. All but the first two leave out missing and mistyped cells, and fail if no value is left. `max-change` limits the move from the previous version, by a number or by a percentage of the old value. A share moves by percentage points.",
    Example::new("column.kg.mean = { min = 2, max = 3 }", b"kg\n1\n4\n", b"kg\n1\n40\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let mut limits = Vec::new();
    for (key, (statistic, name)) in FAMILY.keys.iter().zip(Statistic::ALL) {
        let Some(node) = section.get(key.name) else { continue };
        if statistic.needs_numbers() {
            section.need(Kind::Number, node)?;
        }
        if statistic.needs_values() {
            section.check.needs_values |= !section.is_on("optional")?;
        }
        let bounds = Bounds::read(key.name, node, statistic, &section.check.written)?;
        limits.push(Limit { statistic, name, bounds });
    }
    if limits.iter().any(|limit| limit.bounds.max_change.is_some()) {
        section.check.comparison.get_or_insert_default();
    }
    section.check.add(Statistics { target: section.target, limits });
    Ok(())
}

/// All statistics of one section, which share what they remember.
struct Statistics {
    target: ColumnRef,
    limits: Vec<Limit>,
}

struct Limit {
    statistic: Statistic,
    name: &'static str,
    bounds: Bounds,
}

impl Limit {
    /// What is wrong with `column`, if anything.
    fn complaint(
        &self,
        memory: &mut ColumnMemory,
        bound: &BoundCheck,
        column: usize,
    ) -> Option<Finding> {
        let needs_numbers = self.statistic.needs_numbers();
        // The column has a type of its own, which beats that of `cells` or of a glob.
        if needs_numbers && !bound.parser(column).kind.serves(&Kind::Number) {
            return None;
        }
        let is_amount = needs_numbers && !self.statistic.is_share();
        let tolerance = if is_amount { bound.tolerance() } else { None };
        let (what, measured, breach) = match memory.measure(self.statistic) {
            Ok(measure) => {
                let drift = || {
                    let previous = bound.previous()?;
                    let old =
                        previous.measures.get(&(previous.old_columns[column]?, self.bounds.key))?;
                    self.bounds.drift(&measure, (old, &previous.name), tolerance)
                };
                let Complaint { words, measured, breach } =
                    self.bounds.overrun(&measure, tolerance).or_else(drift)?;
                (words, Some(Box::new(measured)), breach)
            }
            Err(why) => {
                let breach = self.bounds.settings[0].needs(Need::EXCEPTION).doubted(true, TOO_FEW);
                (format!("cannot be computed: {why}"), None, breach)
            }
        };
        let rows = if bound.check.condition.is_empty() { "" } else { " in the selected rows" };
        let message = format!("the {} of {}{rows} {what}", self.name, bound.title(column));
        Some(Finding { measured, ..Finding::new(message) }.with_breach(Some(breach)))
    }
}

impl Statistics {
    fn memories(&self) -> Box<ColumnMemories<'_>> {
        Box::new(ColumnMemories {
            rule: self,
            columns: Vec::new(),
            has_rows: false,
            has_run_out: false,
            disk: None,
        })
    }
}

impl Rule for Statistics {
    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(self.memories())
    }

    fn recorders(&self) -> Vec<Box<dyn Recorder + '_>> {
        let compares = self.limits.iter().any(|limit| limit.bounds.max_change.is_some());
        Vec::from_iter(compares.then(|| self.memories() as _))
    }
}

struct ColumnMemories<'a> {
    rule: &'a Statistics,
    columns: Vec<ColumnMemory>,
    has_rows: bool,
    /// Whether the system has refused memory.
    has_run_out: bool,
    /// Where the columns have spilled to.
    disk: Option<Disk>,
}

impl ColumnMemories<'_> {
    fn by_column(
        &mut self,
        columns: Vec<usize>,
    ) -> impl Iterator<Item = (usize, &mut ColumnMemory)> {
        let limits = self.rule.limits.iter().map(|limit| (limit.statistic, &limit.bounds));
        self.columns.resize_with(columns.len(), || {
            let mut memory = ColumnMemory::new(limits.clone());
            self.disk.iter().for_each(|disk| memory.spill(disk));
            memory
        });
        columns.into_iter().zip(&mut self.columns)
    }

    fn add(&mut self, batch: &RowBatch, columns: Vec<usize>) {
        self.has_rows |= batch.len() > 0;
        if self.by_column(columns).any(|(column, memory)| memory.add(batch, column).is_err()) {
            (self.columns, self.has_run_out) = (Vec::new(), true);
        }
    }
}

impl Recorder for ColumnMemories<'_> {
    fn take(&mut self, batch: &RowBatch) {
        self.add(batch, batch.every_column(self.rule.target).collect());
    }

    fn finish(&mut self, bound: &BoundCheck, snapshot: &mut Snapshot) {
        let (Statistics { target, limits }, has_rows) = (self.rule, self.has_rows);
        for (column, memory) in self.by_column(bound.every_column(*target).collect()) {
            for Limit { statistic, bounds, .. } in limits.iter().filter(|_| has_rows) {
                let measure = memory.measure(*statistic);
                snapshot.measures.extend(measure.map(|measure| ((column, bounds.key), measure)));
            }
            memory.forget();
        }
    }

    fn memory(&self) -> usize {
        Tracker::memory(self)
    }

    fn spill(&mut self, disk: &Disk) {
        self.columns.iter_mut().for_each(|memory| memory.spill(disk));
        self.disk = Some(disk.clone());
    }
}

impl Tracker for ColumnMemories<'_> {
    fn check(&mut self, batch: &RowBatch, _: &Sequence, _: &mut Findings) {
        self.add(batch, batch.columns(self.rule.target).collect());
    }

    fn finish(&mut self, bound: &BoundCheck, _: bool, out: &mut Findings) {
        if bound.lacks_when_column() && !self.has_rows {
            return;
        }
        let limits = &self.rule.limits;
        for (column, memory) in self.by_column(bound.columns(self.rule.target).collect()) {
            for limit in limits {
                if let Some(finding) = limit.complaint(memory, bound, column) {
                    bound.flag_header(out, &STATISTIC, Some(column), || finding);
                }
            }
            memory.forget();
        }
    }

    fn memory(&self) -> usize {
        if self.has_run_out {
            return OUT_OF_MEMORY;
        } else if self.disk.is_some() {
            return 0;
        }
        self.columns.iter().map(ColumnMemory::memory).sum()
    }

    fn spill(&mut self, _: &BoundCheck, _: Option<&Groups>, disk: &Disk) -> bool {
        Recorder::spill(self, disk);
        false
    }
}

/// Fails a file without cells if a check wants a statistic of it. No other rule runs on such a
/// file.
pub(super) struct HasValues;

impl TableRule for HasValues {
    fn check_end(&self, table: &Table, _: &Extent, out: &mut Findings) {
        if table.layout.width > 0 || !table.may_be_empty() {
            return;
        }
        if let Some(bound) = table.checks().find(|bound| bound.check.needs_values) {
            bound.check.enter(out);
            out.add(&STATISTIC, 0, 0, || {
                Finding::new("the statistics cannot be computed: there are no values")
            });
        }
    }
}
