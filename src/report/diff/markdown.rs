//! A diff in GitHub Markdown, for a pull request.

use super::view::{self, Entry, Grid, Room, View};
use crate::diff::DiffSummary;
use crate::report::markdown::{row, text};
use crate::words::counted;

pub(super) const ROOM: Room =
    Room { tables: 10, rows: 10, lines: 30, columns: 10, cell_width: 40, line_width: 140 };

/// GitHub refuses a comment of over 65,536 characters.
const MAX_BYTES: usize = 64_000;

pub(super) fn section(view: &View) -> String {
    let mut section = format!("\n### {}\n\n", text(&view.title));
    section.extend(view.facts.iter().map(|fact| format!("- {}\n", text(fact))));
    section.extend(view.notes.iter().map(|note| format!("- **Note:** {}\n", text(note))));
    section.extend(view.error.iter().map(|why| format!("- **Error:** {}\n", text(why))));
    section.extend(view.grids.iter().map(grid));
    section
}

fn grid(grid: &Grid) -> String {
    // A browser would draw a run of spaces as one.
    let cell = |cell: &str| text(cell).replace("  ", " &nbsp;");
    let entry = |entry: &Entry| match entry {
        Entry::Text(text) => cell(text),
        Entry::Edit(old, new) => format!("<del>{}</del> → <ins>{}</ins>", cell(old), cell(new)),
    };
    let mut table = format!("\n**{}**\n\n", grid.title);
    table += &row(grid.names.iter().map(|name| cell(name)));
    table += &row((0..grid.names.len()).map(|at| if at == 0 { "--:" } else { "---" }.into()));
    table.extend(grid.rows.iter().map(|entries| row(entries.iter().map(entry))));
    table.extend(grid.rest.iter().map(|rest| format!("\n{rest}\n")));
    table
}

/// It fits a comment, unless `max_rows` asks for more.
pub(super) fn page(summary: &DiffSummary, sections: &[String], max_rows: Option<usize>) -> String {
    let (headline, rows) = view::totals(summary);
    let mut page = format!("## gridcheck diff: {}\n", text(&headline));
    page.extend(rows.map(|rows| format!("\n{rows}.\n")));
    let mut left_out = 0;
    for section in sections {
        if max_rows.is_some() || page.len() + section.len() <= MAX_BYTES {
            page += section;
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        let tables = counted(left_out, "more table");
        page += &format!("\n> **Note:** To fit a comment, this leaves out {tables}.\n");
    }
    page
}
