//! How findings place and show cells.

use crate::read::{Layout, Position};
use crate::result::{FileResult, Finding, Place};
use crate::value::{Cell, Value};
use crate::words::{EXCERPT_CHARACTERS, SHOWN, cell_name, quoted, shorten};

impl Layout {
    /// Places `finding` on a cell, or with no `cell` on a whole row.
    pub(crate) fn locate(
        &self,
        mut finding: Finding,
        line: u64,
        cell: Option<(usize, &[u8])>,
    ) -> Finding {
        let column_name = cell
            .and_then(|(column, _)| self.name(column))
            .map(|name| shorten(name.as_bytes(), SHOWN));
        let value = cell.map(|(_, text)| shorten(text, SHOWN));
        let place = Place { line: Some(line), value, ..Place::default() };
        if let Some(other) = finding.other.as_mut().and_then(|other| other.long_text.take()) {
            finding.contrast = cell.and_then(|(_, text)| contrast(text, &other));
        }
        Finding { place, column_name, ..finding }
    }
}

impl Place {
    /// `column` counts from 0.
    pub(crate) fn of(position: Position, column: usize, text: &[u8]) -> Place {
        Place {
            line: Some(position.line),
            row: Some(position.row),
            column: Some(column as u64 + 1),
            value: Some(shorten(text, SHOWN)),
            long_text: (text.len() >= EXCERPT_CHARACTERS).then(|| text.into()),
        }
    }
}

impl Cell<'_> {
    /// The cell as a message shows it: text in quotes, and anything else bare.
    pub(crate) fn shown(self) -> String {
        match self.value {
            _ if self.text().is_empty() => "an empty cell".into(),
            Value::Text | Value::Verbatim | Value::Missing | Value::Invalid => quoted(self.text()),
            _ => shorten(self.text(), SHOWN),
        }
    }
}

/// Both cells from just before their first difference, if their starts alone would look the same.
fn contrast(own: &[u8], other: &[u8]) -> Option<Box<[String; 2]>> {
    // So many bytes are shown before that.
    const LEAD: usize = 10;
    let shared = own.iter().zip(other).take_while(|(a, b)| a == b).count();
    let shared_start = shorten(&own[..shared], EXCERPT_CHARACTERS);
    if own == other || shared_start.chars().count() < EXCERPT_CHARACTERS {
        return None;
    }
    let is_in_character = |at: &usize| own[*at] & 0xC0 == 0x80;
    let start = shared.saturating_sub(LEAD);
    let start = (start..shared).find(|at| !is_in_character(at)).unwrap_or(shared);
    let cut = |cell: &[u8]| format!("…{}", shorten(&cell[start..], EXCERPT_CHARACTERS - 1));
    Some(Box::new([cut(own), cut(other)]))
}

/// Puts findings where a spreadsheet shows them. `margin` empty columns lie to the left of what was checked.
pub(crate) fn place_on_sheet(mut result: FileResult, margin: u64) -> FileResult {
    for finding in &mut result.findings {
        for place in std::iter::once(&mut finding.place).chain(&mut finding.other) {
            place.column = place.column.map(|column| column + margin);
        }
        if let Some((row, column)) = finding.place.row.zip(finding.place.column) {
            let cell = cell_name(row, column);
            finding.message = format!("{cell}: {}", finding.message);
            finding.cell = Some(cell);
        }
    }
    for unlisted in &mut result.unlisted {
        unlisted.column = unlisted.column.map(|column| column + margin);
    }
    for count in &mut result.by_column {
        count.column = count.column.map(|column| column + margin);
    }
    if let Some(map) = &mut result.map {
        map.margin = margin;
    }
    if let Some(excerpt) = &mut result.excerpt {
        excerpt.first_column += margin;
        let faulty = excerpt.rows.iter_mut().flat_map(|row| &mut row.faulty);
        faulty.filter(|column| **column > 0).for_each(|column| *column += margin);
    }
    result
}
