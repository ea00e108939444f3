//! A diff for a person at a terminal.

use anstyle::Style;

use super::view::{self, Entry, Grid, Room, View};
use crate::diff::{Change, DiffSummary};
use crate::report::escape::{for_log, path_for_log};
use crate::report::format::Look;
use crate::report::style::{ALSO_BAD, BAD, BOLD, DIM, DOUBTFUL, GOOD, note, plain};

pub(super) const ROOM: Room =
    Room { tables: 3, rows: 5, lines: 10, columns: 5, cell_width: 24, line_width: 80 };

pub(super) fn section(view: &View, look: Look) -> String {
    let mut text = look.paint(&path_for_log(&view.title), BOLD) + "\n";
    text.extend(view.facts.iter().map(|fact| for_log(fact) + "\n"));
    text.extend(view.notes.iter().map(|text| note(text, look)));
    if let Some(why) = &view.error {
        text += &format!("{} {}\n", look.paint("error:", BAD), for_log(why));
    }
    text.extend(view.grids.iter().map(|own| grid(own, look)));
    text + "\n"
}

fn grid(grid: &Grid, look: Look) -> String {
    let (sign, style) = match grid.change {
        Some(Change::Added) => ("+", GOOD),
        Some(Change::Removed) => ("-", ALSO_BAD),
        Some(Change::Edited) => ("~", DOUBTFUL),
        None => ("", Style::new()),
    };
    let names = grid.names.iter().map(|name| (for_log(name), DIM));
    let mut rows = vec![Vec::from_iter([plain(" ")].into_iter().chain(names))];
    for row in &grid.rows {
        let entries = row.iter().map(|entry| match entry {
            Entry::Text(text) => plain(for_log(text)),
            // It ends its line, so its colours upset no alignment.
            Entry::Edit(old, new) => {
                let (old, new) = (for_log(old), for_log(new));
                plain(format!("{} → {}", look.paint(&old, ALSO_BAD), look.paint(&new, GOOD)))
            }
        });
        rows.push([(sign.into(), style)].into_iter().chain(entries).collect());
    }
    let rest = grid.rest.as_ref().map(|rest| format!("   {}\n", look.paint(rest, DIM)));
    let lines = look.lines(&rows, "  ", |column| column == 1);
    format!("\n{}\n{lines}{}", look.paint(&grid.title, style.bold()), rest.unwrap_or_default())
}

pub(super) fn totals(summary: &DiffSummary, look: Look) -> String {
    let (headline, rows) = view::totals(summary);
    let style = if summary.errors() > 0 { BAD } else { BOLD };
    let rows = rows.map(|rows| format!(": {rows}")).unwrap_or_default();
    format!("{}{rows}\n", look.paint(&for_log(&headline), style))
}
