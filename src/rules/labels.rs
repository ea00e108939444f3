//! `labels-match`.

use super::near_miss::near_miss;
use super::shape;
use crate::document::Mistake;
use crate::engine::{RowBatch, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::plan::{BoundCheck, Selector};
use crate::result::{Finding, Place};
use crate::rules::{Family, Key, Scope, Section};
use crate::value::Cell;

pub(super) const FAMILY: Family = Family {
    rules: &[&LABELS_MATCH],
    keys: &[Key::new(
        Scope::Grid,
        "labels-match",
        Key::SWITCH,
        "The row labels are the column names, in the same order.",
    )],
    read,
};

static LABELS_MATCH: About = About::new(
    "labels-match",
    "Each row has the label that its column has.",
    "This implies a header and row labels.",
    Example::new("grid.labels-match = true", b",a,b\na,1,2\nb,2,1\n", b",a,b\na,1,2\nc,2,1\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    if section.is_on("labels-match")? {
        shape::require_square(section);
        (section.implied.header, section.implied.row_labels) = (Some(true), Some(true));
        section.check.column(Selector::Position(0));
        section.check.add(LabelsMatch);
    }
    Ok(())
}

struct LabelsMatch;

impl Rule for LabelsMatch {
    fn check_header(&self, bound: &BoundCheck, out: &mut Findings) {
        if bound.layout.header.is_none() || !bound.layout.has_labels {
            out.add(&LABELS_MATCH, 0, 0, || Finding::new("labels cannot be matched, as the file is read without a header or without row labels"));
        }
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(LabelsMatch))
    }
}

impl Tracker for LabelsMatch {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        let Some(header) = batch.layout.header.as_ref().filter(|_| batch.layout.has_labels) else {
            return;
        };
        for row in 0..batch.len() {
            let column = sequence.index(batch, row) as usize + 1;
            let Some(name) = header.names.get(column) else { return };
            let [label, name] = [batch.raw(row, 0), name.as_bytes()]
                .map(|text| Cell::untyped(text, batch.layout.notation));
            if !label.equals(name, None) {
                batch.flag(out, &LABELS_MATCH, row, 0, |_| {
                    let hint = near_miss(label, name, batch.layout);
                    let other = Place::of(header.position, column, name.text());
                    let (label, number, name) = (label.shown(), column + 1, name.shown());
                    let message = format!(
                        "this row is labelled {label}, but its column, {number}, is named {name}"
                    );
                    Finding::new(message).with_hint(hint).with_other(other)
                });
            }
        }
    }
}
