//! `rows`, `columns` and `square`.

use std::ops::RangeInclusive;

use super::margin::Margin;
use crate::document::{Mistake, Node};
use crate::engine::Rule;
use crate::findings::{About, Example, Findings};
use crate::plan::BoundCheck;
use crate::result::{Breach, Finding, Need, Overrun, Scale, Setting};
use crate::rules::{Family, Key, Scope, Section};
use crate::words::counted;

const SIZE: &str = r#"{"type": ["integer", "object"], "minimum": 0, "additionalProperties": false, "properties": {"min": {"type": "integer", "minimum": 0}, "max": {"type": "integer", "minimum": 0}}}"#;

const ROWS: &str = r#"{"type": ["integer", "object"], "minimum": 0, "additionalProperties": false, "properties": {"min": {"type": "integer", "minimum": 0}, "max": {"type": "integer", "minimum": 0}, "max-change": {"type": ["integer", "string"]}}}"#;

pub(super) const FAMILY: Family = Family {
    rules: &[&SHAPE],
    keys: &[
        Key::new(
            Scope::Grid,
            "rows",
            ROWS,
            "The number of data rows, or `{ min, max, max-change }`. The last is a count, or a percentage of the previous version's rows.",
        ),
        Key::new(
            Scope::Grid,
            "columns",
            SIZE,
            "The number of data columns, or `{ min = .., max = .. }`.",
        ),
        Key::new(Scope::Grid, "square", Key::SWITCH, "As many rows as columns."),
    ],
    read,
};

pub(super) static SHAPE: About = About::new(
    "shape",
    "The grid has the stated size.",
    "The header and row labels are not counted. `symmetric`, `diagonal` and `labels-match` imply `square`.",
    Example::new("grid = { rows = 2, columns = { max = 3 } }", b"1,2\n3,4\n", b"1,2\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    if let Some(node) = section.get("rows") {
        let size = size(section, node, &["min", "max", "max-change"])?;
        section.check.add(Shape::Rows(size));
        if let Some(margin) = node.get("max-change") {
            section.check.comparison.get_or_insert_default().minds_deletion = true;
            let setting = section.check.written.setting(margin);
            section.check.add(RowsChange(Margin::read_count(margin)?, setting));
        }
    }
    if let Some(node) = section.get("columns") {
        let size = size(section, node, &["min", "max"])?;
        section.check.add(Shape::Columns(size));
    }
    if section.is_on("square")? {
        require_square(section);
    }
    Ok(())
}

/// However many keys ask for it, a grid that is not square gets one finding.
pub(super) fn require_square(section: &mut Section) {
    if section.is_first_to_add(&SHAPE) {
        section.check.add(Shape::Square);
    }
}

struct Size {
    counts: RangeInclusive<u64>,
    /// Those of `min` and `max`, or twice that of an exact number.
    settings: [Setting; 2],
}

impl Size {
    fn breach(&self, count: u64) -> Breach {
        let is_max = count > *self.counts.end();
        let limit = *if is_max { self.counts.end() } else { self.counts.start() };
        let overrun = Overrun::new(Scale::Size, count as f64, limit as f64, is_max);
        self.settings[usize::from(is_max)].needs(Need::Bound(overrun))
    }
}

fn size(section: &Section, node: &Node, keys: &[&str]) -> Result<Size, Mistake> {
    let settings =
        ["min", "max"].map(|key| section.check.written.setting(node.get(key).unwrap_or(node)));
    if node.entries().is_err() {
        return node.count().map(|count| Size { counts: count..=count, settings });
    }
    node.allow_only(keys)?;
    let size = node.get("min").map_or(Ok(0), Node::count)?
        ..=node.get("max").map_or(Ok(u64::MAX), Node::count)?;
    if size.is_empty() { Err(node.min_above_max()) } else { Ok(Size { counts: size, settings }) }
}

enum Shape {
    Rows(Size),
    Columns(Size),
    Square,
}

impl Rule for Shape {
    fn check_size(&self, bound: &BoundCheck, rows: u64, out: &mut Findings) {
        let columns = bound.layout.data_columns().len() as u64;
        let complaint = |count: u64, noun: &str, Size { counts: size, .. }: &Size| {
            let wanted = match (*size.start(), *size.end()) {
                (min, max) if min == max => min.to_string(),
                (min, _) if count < min => format!("at least {min}"),
                (_, max) => format!("at most {max}"),
            };
            (!size.contains(&count))
                .then(|| format!("the grid has {}, but should have {wanted}", counted(count, noun)))
        };
        let message = match self {
            Shape::Rows(size) => complaint(rows, "row", size),
            Shape::Columns(size) => complaint(columns, "column", size),
            Shape::Square => (rows != columns).then(|| {
                format!(
                    "the grid has {} and {}, but should be square",
                    counted(rows, "row"),
                    counted(columns, "column")
                )
            }),
        };
        let hint = match self {
            Shape::Square if rows == columns + 1 && bound.layout.header.is_none() => {
                Some("if the first row names the columns, use --header")
            }
            Shape::Square if rows + 1 == columns && !bound.layout.has_labels => {
                Some("if the first column names the rows, use --row-labels")
            }
            _ => None,
        };
        if let Some(message) = message {
            let (key, breach) = match self {
                Shape::Rows(size) => ("rows", Some(size.breach(rows))),
                Shape::Columns(size) => ("columns", Some(size.breach(columns))),
                Shape::Square => ("square", None),
            };
            out.add(&SHAPE, 0, 0, || {
                Finding::new(message).with_hint(hint).with_facts([key]).with_breach(breach)
            });
        }
    }
}

/// `rows.max-change`.
struct RowsChange(Margin, Setting);

impl Rule for RowsChange {
    fn check_size(&self, bound: &BoundCheck, rows: u64, out: &mut Findings) {
        let (RowsChange(margin, setting), Some(old)) = (self, bound.previous()) else { return };
        if margin.of(old.rows) < rows.abs_diff(old.rows) {
            let message = format!(
                "the grid has {}, and had {} in {}, but may change by at most {margin}",
                counted(rows, "row"),
                old.rows,
                old.name
            );
            let facts = ["rows".into(), margin.to_string(), old.rows.to_string(), rows.to_string()];
            let moved = rows.abs_diff(old.rows) as f64;
            let breach = setting.needs(margin.overrun(Scale::Move, moved, old.rows as f64, true));
            out.add(&SHAPE, 0, 0, || {
                Finding::new(message)
                    .with_hint(old.advice.as_ref())
                    .with_facts(facts)
                    .with_breach(Some(breach))
            });
        }
    }

    fn check_empty(&self, bound: &BoundCheck, out: &mut Findings) {
        self.check_size(bound, 0, out);
    }
}
