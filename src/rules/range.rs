//! `min`, `max`, `exclusive-min` and `exclusive-max`.

use std::cmp::Ordering;

use crate::document::{Mistake, Node};
use crate::engine::{RowBatch, Rule};
use crate::findings::{About, Example, Findings};
use crate::plan::ColumnRef;
use crate::profile::looks_like_placeholder;
use crate::result::{Breach, Finding, Need, Overrun, Scale, Setting};
use crate::rules::choices::Literal;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::{Cell, DateFormat, Form, Kind, OwnedCell, RelativeTime, Threshold, Value, Zone};

pub(super) const FAMILY: Family = Family {
    rules: &[&RANGE],
    keys: &[
        Key::new(
            Scope::Cells,
            "min",
            Key::VALUE,
            "The lowest number or earliest date, which may be relative, as in `\"now - 2d\"`.",
        ),
        Key::new(
            Scope::Cells,
            "max",
            Key::VALUE,
            "The highest number or latest date, which may be relative, as in `\"today\"`.",
        ),
        Key::new(
            Scope::Cells,
            "exclusive-min",
            Key::VALUE,
            "Every cell is above this number or date.",
        ),
        Key::new(
            Scope::Cells,
            "exclusive-max",
            Key::VALUE,
            "Every cell is below this number or date.",
        ),
    ],
    read,
};

pub(super) static RANGE: About = About::new(
    "range",
    "The cell lies within its bounds.",
    "`tolerance` widens `min` and `max`, and leaves the exclusive bounds exact. A bound on dates may be `\"today\"` or `\"now\"`, plus or minus a duration, as in `\"now - 2d\"`. `today` is the whole day in the column's `timezone`, or else in UTC. `--now` fixes the clock.",
    Example::new("column.share = { min = 0, max = 1 }", b"share\n0\n1\n", b"share\n0\n1.2\n"),
);

/// The side of the bound on which cells must lie, and whether the bound itself is allowed, for
/// each of the family's keys.
pub(crate) const SIDES: [(Ordering, bool); 4] = [
    (Ordering::Greater, true),
    (Ordering::Less, true),
    (Ordering::Greater, false),
    (Ordering::Less, false),
];

fn read(section: &mut Section) -> Result<(), Mistake> {
    let target = section.target;
    let mut bounds: Vec<(&str, Bound)> = Vec::new();
    for (key, (side, is_inclusive)) in FAMILY.keys.iter().zip(SIDES) {
        let Some(node) = section.get(key.name) else { continue };
        if let Some(time) = node.text().ok().and_then(RelativeTime::parse) {
            need_dates(section, node)?;
            let written = node.text()?.trim().into();
            section.check.add(MovingBound { target, time, written, side, is_inclusive });
            continue;
        }
        let mut limit = section.literal(node)?.cell;
        if matches!(limit.value, Value::Text | Value::Boolean(_)) {
            // Another check may declare the format of a date, or that this is a duration.
            let untyped = Literal::read(node)?;
            let kind = section
                .declared_elsewhere()
                .filter(|kind| matches!(kind, Kind::Moment(..) | Kind::Duration));
            limit = untyped.as_kind(kind.unwrap_or(&Kind::Untyped)).into();
        }
        match limit.value {
            Value::Date(..) | Value::Time(_) => {
                section.need(Kind::Moment(None, DateFormat::Iso), node)?
            }
            value if value.is_number() => section.need(Kind::Number, node)?,
            _ => {
                return Err(node
                    .mistake(format!("`{}` takes a number or a date", key.name))
                    .help("a date looks like \"2024-01-31\", \"today\" or \"now - 2d\""));
            }
        }
        // An exclusive bound is a limit of principle, which no data outgrows.
        let setting = section.setting(key.name).filter(|_| is_inclusive);
        let opposite = section.get(if side.is_gt() { "max" } else { "min" });
        let opposite = opposite.and_then(|node| node.scalar().ok()?.parse().ok());
        let bound = Bound { target, limit, side, is_inclusive, setting, opposite };
        for (name, other) in bounds.iter().filter(|(_, other)| other.side != side) {
            let order = other.limit.cell().order(bound.limit.cell());
            if order != Some(side)
                && !(order == Some(Ordering::Equal) && is_inclusive && other.is_inclusive)
            {
                let [first, second] = [other, &bound].map(|bound| bound.limit.cell().shown());
                let message =
                    format!("no value fits both `{name} = {first}` and `{} = {second}`", key.name);
                return Err(node.mistake(message).help("are the two the wrong way round?"));
            }
        }
        bounds.push((key.name, bound));
    }
    bounds.into_iter().for_each(|(_, bound)| section.check.add(bound));
    Ok(())
}

pub(super) const PLACEHOLDER: &str =
    "it looks like a marker for no value, which belongs in `missing`";

fn year_of(cell: Cell) -> Option<f64> {
    let Value::Date(moment, offset) = cell.value else { return None };
    Some(moment.local(offset)?.year().into())
}

fn need_dates(section: &mut Section, node: &Node) -> Result<(), Mistake> {
    if matches!(section.declared(), Some(Kind::Moment(Some(Form::Time), _))) {
        return Err(node.mistake("this bound is a date, but the type here is a time of day"));
    }
    if matches!(section.declared(), Some(Kind::Duration)) {
        return Err(node.mistake("this bound is a date, but the type here is a duration"));
    }
    section.need(Kind::Moment(None, DateFormat::Iso), node)
}

/// A bound such as `"today"`. Compiled rules outlive a run, so it is worked out as they are applied.
struct MovingBound {
    target: ColumnRef,
    time: RelativeTime,
    written: String,
    side: Ordering,
    is_inclusive: bool,
}

impl Rule for MovingBound {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        let &MovingBound { target, side, is_inclusive, .. } = self;
        for column in batch.columns(target) {
            let utc = Zone::UTC;
            let zone = batch.parser(column).kind.zone().unwrap_or(&utc);
            let time = self.time.resolve(batch.now(), zone);
            // `max` takes in the whole of a day, and `exclusive-min` leaves it all out.
            let value = if side.is_lt() == is_inclusive { time.last } else { time.first };
            let limit = OwnedCell { value, raw: self.written.clone().into() };
            let bound = Bound { target, limit, side, is_inclusive, setting: None, opposite: None };
            let shown = || format!("{} ({} in {})", time.shown, self.written, zone.name());
            bound.check_column(batch, column, Cell { value, raw: &[] }, None, shown, out);
        }
    }
}

pub(crate) struct Bound {
    pub target: ColumnRef,
    pub limit: OwnedCell,
    pub side: Ordering,
    pub is_inclusive: bool,
    pub setting: Option<Setting>,
    /// The number that bounds the other side.
    pub opposite: Option<f64>,
}

impl Rule for Bound {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        let threshold = Threshold::new(self.limit.value, self.side);
        for column in batch.columns(self.target) {
            // Another check may give the column its zone.
            let limit = batch.parser(column).kind.localize(self.limit.cell());
            self.check_column(batch, column, limit, threshold.as_ref(), || limit.shown(), out);
        }
    }
}

impl Bound {
    fn breach(&self, cell: Cell, limit: Cell) -> Option<Breach> {
        let (setting, is_max) = (self.setting?, self.side.is_lt());
        if let (Some(year), Some(limit)) = (year_of(cell), year_of(limit)) {
            return Some(setting.needs(Need::Bound(Overrun::new(
                Scale::Year,
                year,
                limit,
                is_max,
            ))));
        }
        let (figure, limit) = (cell.approximate()?, limit.approximate()?);
        let overrun = Overrun::new(Scale::Cell, figure, limit, is_max);
        let stands_apart = (figure < 0.0 && limit >= 0.0) || figure.abs() >= 1.5 * limit.abs();
        let breach = setting.needs(Need::Bound(Overrun { opposite: self.opposite, ..overrun }));
        Some(breach.doubted(stands_apart && looks_like_placeholder(figure), PLACEHOLDER))
    }

    fn check_column(
        &self,
        batch: &RowBatch,
        column: usize,
        limit: Cell,
        threshold: Option<&Threshold>,
        shown: impl Fn() -> String,
        out: &mut Findings,
    ) {
        let allows = |order: Ordering| (order == self.side) | (self.is_inclusive & order.is_eq());
        let (values, mut next, mut outside) = (batch.values(column), 0, Vec::new());
        loop {
            let row =
                next + threshold.map_or(0, |threshold| threshold.count_clear(&values[next..]));
            let Some(value) = values.get(row) else { break };
            next = row + 1;
            let is_within = match (value.quick_order(&limit.value), value) {
                (Some(order), _) if allows(order) => continue,
                (Some(_), _) if batch.tolerance().is_none() => false,
                // A column that declares another type is exempt from a bound on all cells.
                (_, Value::Missing | Value::Invalid | Value::Text | Value::Boolean(_)) => true,
                _ => {
                    let cell = batch.cell(row, column);
                    cell.order(limit).is_some_and(allows)
                        || (self.is_inclusive && cell.equals(limit, batch.tolerance()))
                }
            };
            if !is_within {
                outside.reserve(values.len() - row);
                outside.push(row);
            }
        }
        let (operator, complaint) = wording(self.side, self.is_inclusive);
        batch.flag_each(out, &RANGE, &outside, column, |row, subject| {
            Finding::new(format!("{subject} is {complaint} {}", shown()))
                .with_facts([operator.as_bytes(), &self.limit.raw])
                .with_breach(self.breach(batch.cell(row, column), limit))
        });
    }
}

/// The operator of a bound, and what a cell that breaks it is.
pub(super) fn wording(side: Ordering, is_inclusive: bool) -> (&'static str, &'static str) {
    match (side, is_inclusive) {
        (Ordering::Greater, true) => (">=", "below the minimum of"),
        (Ordering::Greater, false) => (">", "not above"),
        (_, true) => ("<=", "above the maximum of"),
        (_, false) => ("<", "not below"),
    }
}
