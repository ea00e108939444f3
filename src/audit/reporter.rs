//! From doubts to findings, of which a cell gets only its surest.

use std::sync::Arc;

use foldhash::HashMap;

use super::doubt::{Cells, Doubt};
use super::stretch::Stretch;
use crate::findings::Findings;
use crate::plan::BoundCheck;
use crate::read::{Class, Layout, Position, classify};
use crate::result::Finding;
use crate::rules::characters::{self, short_text};
use crate::rules::suspect::SUSPECT;
use crate::rules::types::not_a_number;
use crate::value::{Cell, trim};
use crate::words::{SHOWN, quoted, shorten};

/// Of more doubted cells in one file, only the surest are reported.
const MAX_DOUBTED: usize = 100_000;

struct Doubted {
    at: Position,
    /// `None` for a whole row.
    column: Option<usize>,
    text: String,
    doubt: Arc<Doubt>,
}

#[derive(Default)]
pub(super) struct Reporter {
    doubted: Vec<Doubted>,
    /// The cells for which there was no room.
    pub dropped: u64,
}

impl Reporter {
    pub(super) fn add(&mut self, stretch: &Stretch, mut doubts: Vec<Doubt>) {
        doubts.sort_by(|a, b| b.sureness.total_cmp(&a.sureness));
        // By column, the surest doubt of each row and of each value.
        let mut surest = HashMap::<_, (HashMap<_, _>, HashMap<_, _>)>::default();
        for (rank, mut doubt) in doubts.into_iter().enumerate() {
            let cells = std::mem::replace(&mut doubt.cells, Cells::Rows(Vec::new()));
            let column = (!matches!(cells, Cells::WholeRows(_))).then_some(doubt.column);
            let (doubt, (of_rows, of_values)) =
                ((rank, Arc::new(doubt)), surest.entry(column).or_default());
            match cells {
                Cells::Values(ids) => ids
                    .into_iter()
                    .for_each(|id| _ = of_values.entry(id).or_insert_with(|| doubt.clone())),
                Cells::Rows(rows) | Cells::WholeRows(rows) => rows
                    .into_iter()
                    .for_each(|row| _ = of_rows.entry(row).or_insert_with(|| doubt.clone())),
            }
        }
        for (column, (of_rows, of_values)) in surest {
            let mut rows = Vec::from_iter(of_rows.keys().copied());
            if !of_values.is_empty() {
                rows = (0..stretch.rows()).collect();
            }
            for row in rows {
                let cell = column.and_then(|at| stretch.columns[at].cell(row));
                let both = [of_rows.get(&row), cell.and_then(|cell| of_values.get(&cell.id))];
                if let Some((_, doubt)) = both.into_iter().flatten().min_by_key(|(rank, _)| rank) {
                    let text = cell.map_or(String::new(), |cell| shorten(cell.raw, SHOWN));
                    let at = stretch.position(row, column.unwrap_or(0));
                    self.doubted.push(Doubted { at, column, text, doubt: Arc::clone(doubt) });
                }
            }
            if self.doubted.len() > 2 * MAX_DOUBTED {
                self.keep_surest();
            }
        }
    }

    fn keep_surest(&mut self) {
        self.doubted.sort_by(|a, b| {
            let by_place = (a.at.row, a.column).cmp(&(b.at.row, b.column));
            b.doubt.sureness.total_cmp(&a.doubt.sureness).then(by_place)
        });
        self.dropped += self.doubted.len().saturating_sub(MAX_DOUBTED) as u64;
        self.doubted.truncate(MAX_DOUBTED);
    }

    pub(super) fn report(&mut self, table: &BoundCheck, out: &mut Findings) {
        self.keep_surest();
        // A header that was read as data is one fault, and not one in every column.
        let mut is_first = true;
        self.doubted
            .retain(|it| !may_be_header(table.layout, it.at) || std::mem::take(&mut is_first));
        // Among those that are about as sure, the columns take turns.
        let mut turns = HashMap::default();
        self.doubted.sort_by_cached_key(|it| {
            let unsureness = ((1.0 - it.doubt.sureness) * 20.0).round() as u32;
            let turn =
                turns.entry((unsureness, it.column)).and_modify(|turn| *turn += 1).or_insert(0);
            (unsureness, *turn)
        });
        for (rank, doubted) in self.doubted.iter().enumerate() {
            let column = doubted.column.map_or(0, |at| at + 1);
            out.add(&SUSPECT, doubted.at.row, column, || finding(table, doubted).ranked(rank));
        }
    }

    pub(super) fn memory(&self) -> usize {
        size_of_val(&self.doubted[..])
    }
}

fn may_be_header(layout: &Layout, at: Position) -> bool {
    layout.header.is_none() && layout.first_row.is_some_and(|first| first.row == at.row)
}

fn finding(table: &BoundCheck, Doubted { at, column, text, doubt }: &Doubted) -> Finding {
    let layout = table.layout;
    let Some(column) = *column else {
        return layout.locate(
            Finding::new(format!("this row {}", doubt.claim)).with_hint(doubt.hint),
            at.line,
            None,
        );
    };
    let cell = Cell::untyped(text.as_bytes(), layout.notation);
    let value = trim(cell.raw);
    // Outer spaces may be the very fault.
    let shown = if value == cell.raw { cell.shown() } else { quoted(cell.raw) };
    let mut message = format!("{shown} in {} {}", table.title(column), doubt.claim);
    if let Some(right) = doubt.suggestion.as_ref().map(|text| quoted(text.as_bytes()))
        && !doubt.claim.contains(&right)
    {
        message += &format!("; it should be {right}");
    }
    let of_header = "the first row was read as data; if it names the columns, use --header";
    let finding = Finding::new(message)
        .with_hint(may_be_header(layout, *at).then_some(of_header))
        .with_hint(doubt.hint)
        .with_hint(why_stray(cell, layout));
    layout.locate(
        Finding { suggestion: doubt.suggestion.clone(), ..finding },
        at.line,
        Some((column, value)),
    )
}

/// Why a cell among numbers may not have been read as one, or what is hidden in it.
fn why_stray(cell: Cell, layout: &Layout) -> Option<String> {
    let text = short_text(cell.text())?;
    characters::invisible(text)
        .or_else(|| not_a_number(text, layout).filter(|_| classify(cell.text()) == Class::Number))
}
