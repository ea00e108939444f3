//! From claims to warnings, of which a cell gets at most one.

use std::collections::HashSet;

use super::evidence::{Claim, MAX_LISTED, cells};
use crate::findings::Findings;
use crate::plan::BoundCheck;
use crate::read::{Class, Layout, Position, classify};
use crate::result::Finding;
use crate::rules::characters::{self, short_text};
use crate::rules::suspect::SUSPECT;
use crate::rules::types::not_a_number;
use crate::value::{Cell, trim};
use crate::words::quoted;

/// `columns` has the claims of each column.
pub(super) fn report(
    table: &BoundCheck,
    columns: impl Iterator<Item = Vec<Claim>>,
    out: &mut Findings,
) {
    // A header that was read as data is one fault, and not one in every column.
    let mut has_reported_first_row = false;
    for (column, claims) in columns.enumerate() {
        let mut reported = HashSet::new();
        for claim in &claims {
            let mut listed: Vec<_> = claim.suspects.first.iter().collect();
            listed.retain(|(at, _)| {
                reported.insert(at.row)
                    && !(has_reported_first_row && may_be_header(table.layout, *at))
            });
            listed.truncate(if claim.suspects.are_many() { 1 } else { MAX_LISTED });
            for (at, text) in listed {
                has_reported_first_row |= may_be_header(table.layout, *at);
                out.add(&SUSPECT, at.row, column + 1, || finding(table, claim, *at, column, text));
            }
        }
    }
}

fn may_be_header(layout: &Layout, at: Position) -> bool {
    layout.header.is_none() && layout.first_row.is_some_and(|first| first.row == at.row)
}

fn finding(table: &BoundCheck, claim: &Claim, at: Position, column: usize, text: &str) -> Finding {
    let layout = table.layout;
    let cell = Cell::untyped(text.as_bytes(), layout.notation);
    let value = trim(cell.raw);
    // Outer spaces may be the very fault.
    let shown = if value == cell.raw { cell.shown() } else { quoted(cell.raw) };
    let mut message = format!("{shown} in {} {}", table.title(column), claim.claim);
    if claim.suspects.are_many() {
        message += &format!("; it is one of {} like it", cells(claim.suspects.count));
    }
    let of_header = "the first row was read as data; if it names the columns, use --header";
    let finding = Finding::new(message)
        .with_hint(may_be_header(layout, at).then_some(of_header))
        .with_hint(claim.hint)
        .with_hint(why_stray(cell, layout));
    layout.locate(finding, at.line, Some((column, value)))
}

/// Why a cell among numbers may not have been read as one, or what is hidden in it.
fn why_stray(cell: Cell, layout: &Layout) -> Option<String> {
    let text = short_text(cell.text())?;
    characters::invisible(text)
        .or_else(|| not_a_number(text, layout).filter(|_| classify(cell.text()) == Class::Number))
}
