//! `min-length` and `max-length`.

use crate::document::{Mistake, Node};
use crate::engine::{RowBatch, Rule};
use crate::findings::{About, Example, Findings};
use crate::plan::ColumnRef;
use crate::result::{Finding, Need, Overrun, Scale, Setting};
use crate::rules::{Family, Key, Scope, Section};
use crate::value::{Cell, count_characters};
use crate::words::counted;

pub(super) const FAMILY: Family = Family {
    rules: &[&LENGTH],
    keys: &[
        Key::new(Scope::Cells, "min-length", Key::COUNT, "The fewest characters."),
        Key::new(Scope::Cells, "max-length", Key::COUNT, "The most characters."),
    ],
    read,
};

pub(super) static LENGTH: About = About::new(
    "length",
    "The cell is neither too short nor too long.",
    "Characters are counted after Unicode NFC, without the spaces around the cell.",
    Example::new("column.code.max-length = 3", b"code\nEUR\n", b"code\nEURO\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let count = |key: &str| section.get(key).map(Node::count).transpose();
    let (min, max) = (count("min-length")?.unwrap_or(0), count("max-length")?.unwrap_or(u64::MAX));
    if let Some(node) = section.get("min-length").filter(|_| min > max) {
        return Err(node
            .mistake(format!("`min-length` is above `max-length`, which is {max}"))
            .help("are the two the wrong way round?"));
    }
    let settings = ["min-length", "max-length"].map(|key| section.setting(key));
    section.check.add(Length { target: section.target, min, max, settings });
    Ok(())
}

pub(crate) struct Length {
    pub target: ColumnRef,
    pub min: u64,
    pub max: u64,
    /// Those of `min` and `max`.
    pub settings: [Option<Setting>; 2],
}

impl Length {
    /// For a cell that has a `length` of so many `units`.
    fn describe(&self, subject: &str, length: u64, units: &str) -> Finding {
        let (key, bound, limit) =
            if length < self.min { ("min", "least", self.min) } else { ("max", "most", self.max) };
        let is_max = length > limit;
        let need = Need::Bound(Overrun::new(Scale::Length, length as f64, limit as f64, is_max));
        let length = counted(length, units);
        Finding::new(format!("{subject} has {length}, but should have at {bound} {limit}"))
            .with_facts([key, &limit.to_string()])
            .with_breach(self.settings[usize::from(is_max)].map(|setting| setting.needs(need)))
    }
}

impl Rule for Length {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        for column in batch.columns(self.target) {
            // A text has no more characters than bytes.
            let may_fail = |cell: &Cell| self.min > 0 || cell.raw.len() as u64 > self.max;
            if batch.surely_passes(column, |cell| !may_fail(&cell)) {
                continue;
            }
            for (row, cell) in batch.present(column).filter(|(_, cell)| may_fail(cell)) {
                let length = count_characters(&cell.normal_text()) as u64;
                if !(self.min..=self.max).contains(&length) {
                    batch.flag(out, &LENGTH, row, column, |subject| {
                        self.describe(&subject, length, "character")
                    });
                }
            }
        }
    }
}

/// `minLength` and `maxLength` on a collection.
pub(crate) struct ItemCount {
    pub length: Length,
    /// A list's; without one, the cell is JSON.
    pub delimiter: Option<String>,
}

impl Rule for ItemCount {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        for column in batch.columns(self.length.target) {
            for (row, cell) in batch.present(column) {
                let count = match (&self.delimiter, serde_json::from_slice(cell.raw)) {
                    (Some(delimiter), _) => {
                        memchr::memmem::find_iter(cell.raw, delimiter).count() + 1
                    }
                    (_, Ok(serde_json::Value::Array(items))) => items.len(),
                    (_, Ok(serde_json::Value::Object(members))) => members.len(),
                    _ => continue,
                } as u64;
                if !(self.length.min..=self.length.max).contains(&count) {
                    batch.flag(out, &LENGTH, row, column, |subject| {
                        self.length.describe(&subject, count, "item")
                    });
                }
            }
        }
    }
}
