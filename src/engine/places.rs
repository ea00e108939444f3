//! How findings place and show cells.

use super::contrast::contrast;
use crate::read::{Layout, Position};
use crate::result::{Finding, Place};
use crate::value::{Cell, Value};
use crate::words::{EXCERPT_CHARACTERS, SHOWN, quoted, shorten};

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
        let place = Place {
            line: Some(line),
            value: cell.map(|(_, text)| shorten(text, SHOWN)),
            ..Place::default()
        };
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
