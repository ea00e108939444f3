//! `pattern`.

mod alphabet;
mod ascii;
mod look_around;
mod matcher;

use std::sync::Arc;

use matcher::Matcher;

use crate::document::Mistake;
use crate::engine::{RowBatch, Rule};
use crate::findings::{About, Example, Findings};
use crate::plan::ColumnRef;
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::trim;
use crate::words::shorten;

pub(super) const FAMILY: Family = Family {
    rules: &[&PATTERN],
    keys: &[Key::new(
        Scope::Cells,
        "pattern",
        Key::TEXT,
        "A regular expression that must match the whole cell.",
    )],
    read,
};

pub(super) static PATTERN: About = About::new(
    "pattern",
    "The whole cell matches a regular expression.",
    "The syntax is that of Rust's `regex` crate, with look-ahead and look-behind. There are no back-references, so matching takes linear time. A pattern may compile to at most 10 MiB.",
    Example::new("column.sku.pattern = \"[A-Z]{2}-[0-9]+\"", b"sku\nAB-12\n", b"sku\nAB-12x\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(node) = section.get("pattern") else { return Ok(()) };
    let pattern = Pattern::new(section.target, node.text()?, node.text()?);
    section.check.add(pattern.map_err(|why| {
        node.mistake(why).help("a backslash makes the next sign literal, as in '\\('")
    })?);
    Ok(())
}

#[derive(Clone)]
pub(crate) struct Pattern {
    target: ColumnRef,
    written: String,
    matcher: Arc<Matcher>,
}

impl Pattern {
    /// `written` is `regex` as its author spelled it.
    pub(crate) fn new(target: ColumnRef, regex: &str, written: &str) -> Result<Pattern, String> {
        let written = shorten(written.as_bytes(), 200);
        Ok(Pattern { target, written, matcher: Arc::new(Matcher::new(regex)?) })
    }

    /// The same pattern for other cells.
    pub(crate) fn on(&self, target: ColumnRef) -> Pattern {
        Pattern { target, ..self.clone() }
    }

    pub(super) fn matches(&self, text: &[u8]) -> bool {
        self.matcher.matches(text)
    }

    pub(super) fn complaint(&self) -> String {
        format!("does not match the pattern {}", self.written)
    }
}

impl Rule for Pattern {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        let mut rows = Vec::new();
        for column in batch.columns(self.target) {
            if batch.surely_passes(column, |cell| self.matches(&cell.normal_text())) {
                continue;
            }
            rows.clear();
            let ascii = self.matcher.ascii.as_ref();
            let first = batch.present(column).next().map(|(_, cell)| trim(cell.raw));
            match ascii.zip(first).and_then(|(table, first)| table.shape_of(first)) {
                Some(shape) => batch.padded_cells(column).enumerate().for_each(|(row, cell)| {
                    if !shape.fits(cell) {
                        rows.push(row);
                    }
                }),
                None => rows.extend(0..batch.len()),
            }
            rows.retain(|&row| {
                let cell = batch.cell(row, column);
                cell.value.is_present()
                    && !ascii.is_some_and(|table| table.accepts(cell.text()))
                    && !self.matches(&cell.normal_text())
            });
            batch.flag_each(out, &PATTERN, &rows, column, |_, subject| {
                Finding::new(format!("{subject} {}", self.complaint())).with_facts([&self.written])
            });
        }
    }
}

#[cfg(test)]
mod tests;
