//! `rows`, `columns` and `square`.

use std::ops::RangeInclusive;

use super::margin::Margin;
use crate::document::{Mistake, Node};
use crate::engine::Rule;
use crate::findings::{About, Example, Findings};
use crate::plan::BoundCheck;
use crate::result::Finding;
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

static SHAPE: About = About::new(
    "shape",
    "The grid has the stated size.",
    "The header and row labels are not counted. `symmetric`, `diagonal` and `labels-match` imply `square`.",
    Example::new("grid = { rows = 2, columns = { max = 3 } }", b"1,2\n3,4\n", b"1,2\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    if let Some(node) = section.get("rows") {
        section.check.add(Shape::Rows(size(node, &["min", "max", "max-change"])?));
        if let Some(margin) = node.get("max-change") {
            section.check.comparison.get_or_insert_default().minds_deletion = true;
            section.check.add(RowsChange(Margin::read_count(margin)?));
        }
    }
    if let Some(node) = section.get("columns") {
        section.check.add(Shape::Columns(size(node, &["min", "max"])?));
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

fn size(node: &Node, keys: &[&str]) -> Result<RangeInclusive<u64>, Mistake> {
    if node.entries().is_err() {
        return node.count().map(|count| count..=count);
    }
    node.allow_only(keys)?;
    let size = node.get("min").map_or(Ok(0), Node::count)?
        ..=node.get("max").map_or(Ok(u64::MAX), Node::count)?;
    if size.is_empty() { Err(node.min_above_max()) } else { Ok(size) }
}

enum Shape {
    Rows(RangeInclusive<u64>),
    Columns(RangeInclusive<u64>),
    Square,
}

impl Rule for Shape {
    fn check_size(&self, bound: &BoundCheck, rows: u64, out: &mut Findings) {
        let columns = bound.layout.data_columns().len() as u64;
        let complaint = |count: u64, noun: &str, size: &RangeInclusive<u64>| {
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
            let key = match self {
                Shape::Rows(_) => "rows",
                Shape::Columns(_) => "columns",
                Shape::Square => "square",
            };
            out.add(&SHAPE, 0, 0, || Finding::new(message).with_hint(hint).with_facts([key]));
        }
    }
}

/// `rows.max-change`.
struct RowsChange(Margin);

impl Rule for RowsChange {
    fn check_size(&self, bound: &BoundCheck, rows: u64, out: &mut Findings) {
        let (RowsChange(margin), Some(old)) = (self, bound.previous()) else { return };
        if margin.of(old.rows) < rows.abs_diff(old.rows) {
            let message = format!(
                "the grid has {}, and had {} in {}, but may change by at most {margin}",
                counted(rows, "row"),
                old.rows,
                old.name
            );
            let facts = ["rows".into(), margin.to_string(), old.rows.to_string(), rows.to_string()];
            out.add(&SHAPE, 0, 0, || {
                Finding::new(message).with_hint(old.advice.as_ref()).with_facts(facts)
            });
        }
    }

    fn check_empty(&self, bound: &BoundCheck, out: &mut Findings) {
        self.check_size(bound, 0, out);
    }
}
