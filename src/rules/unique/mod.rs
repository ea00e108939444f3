//! Uniqueness: of a column, of a key, of whole rows, within each row, and over the whole grid.

mod firsts;
mod paired;
mod scope;
mod seen;

pub(super) use scope::UNIQUE;
pub(crate) use scope::Unique;
use seen::Seen;

use crate::document::Mistake;
use crate::engine::{CheckRules, KeyColumns, RowBatch, Rule, Tracker};
use crate::findings::Findings;
use crate::keys::KeyMap;
use crate::plan::{BoundCheck, ColumnRef};
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::Value;

pub(super) const FAMILY: Family = Family {
    rules: &[&UNIQUE],
    keys: &[
        Key::new(
            Scope::Cells,
            "unique",
            Key::SWITCH,
            "No value repeats: in the column or, under `cells`, anywhere in the grid.",
        ),
        Key::new(
            Scope::Check,
            "unique",
            r#"{"type": "array", "items": {"type": "array", "minItems": 1, "items": {"type": "string"}}}"#,
            "Keys, each a list of columns whose values together never repeat.",
        ),
        Key::new(Scope::Grid, "unique-rows", Key::SWITCH, "No whole row repeats."),
        Key::new(Scope::EachRow, "unique", Key::SWITCH, "No value repeats within a row."),
        Key::new(Scope::EachColumn, "unique", Key::SWITCH, "No value repeats within a column."),
    ],
    read,
};

fn read(section: &mut Section) -> Result<(), Mistake> {
    let rule = match (section.scope, section.get("unique")) {
        (Scope::Check, Some(keys)) => {
            for columns in section.keys(keys, r#"unique = [["sensor", "time"]]"#)? {
                add_key(section.check, columns);
            }
            return Ok(());
        }
        (Scope::Grid, _) => section.is_on("unique-rows")?.then_some(Unique::Rows),
        (Scope::EachRow, _) => section.is_on("unique")?.then_some(Unique::InRow),
        (Scope::EachColumn, _) => section.is_on("unique")?.then_some(Unique::InColumn),
        _ if section.target == ColumnRef::Cells => {
            section.is_on("unique")?.then_some(Unique::InGrid)
        }
        _ => section.is_on("unique")?.then(|| Unique::Key(vec![section.target])),
    };
    if let Some(rule) = rule {
        section.check.typing(section.target);
        match rule {
            Unique::Key(columns) => add_key(section.check, columns),
            rule => section.check.add(rule),
        }
    }
    Ok(())
}

/// A key that the check states twice gets one finding.
pub(super) fn add_key(check: &mut CheckRules, columns: Vec<ColumnRef>) {
    if !check.unique_keys.contains(&columns) {
        check.unique_keys.push(columns.clone());
        check.add(Unique::Key(columns));
    }
}

impl Rule for Unique {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        match self {
            Unique::InRow => check_each_row(batch, out),
            Unique::Key(targets) => {
                flag_rounded_ids(batch, &batch.all_columns(targets).unwrap_or_default(), out)
            }
            _ => {}
        }
    }

    fn key(&self, table: &BoundCheck) -> Option<KeyColumns> {
        self.columns(table).filter(|_| self.looked_up_in(table).is_none())
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        (!matches!(self, Unique::InRow)).then(|| Box::new(Seen::new(self)) as _)
    }
}

fn check_each_row(batch: &RowBatch, out: &mut Findings) {
    let (mut seen, mut key) = (KeyMap::default(), Vec::new());
    for row in 0..batch.len() {
        seen.clear();
        for column in batch.layout.data_columns() {
            if batch.write_key(row, &[column], &mut key)
                && let Some(&first) = seen.get_or_add(&key, || column)
            {
                batch.flag(out, &UNIQUE, row, column, |subject| {
                    Finding::new(format!(
                        "{subject} is already in this row, in {}",
                        batch.title(first)
                    ))
                    .with_other(batch.place(row, first))
                });
            }
        }
    }
}

/// The first column of a key is taken to hold ids.
fn flag_rounded_ids(batch: &RowBatch, columns: &[usize], out: &mut Findings) {
    let Some(&column) = columns.first() else { return };
    for (row, cell) in batch.present(column) {
        if super::rounded_id::is_rounded_id(cell.text())
            && (batch.parser(column).kind.is_untyped() || cell.value == Value::Text)
            && columns.iter().all(|&column| batch.values(column)[row].is_present())
        {
            super::rounded_id::flag_if_rounded(batch, row, column, out);
        }
    }
}
