//! A diff as one page that loads nothing, and has no script.

use super::view::{self, Entry, Grid, Room, View};
use crate::diff::{Change, DiffSummary};
use crate::report::escape::markup;

pub(super) const ROOM: Room =
    Room { tables: 100, rows: 500, lines: 2000, columns: 100, cell_width: 100, line_width: 1000 };

pub(super) fn section(view: &View) -> String {
    let mut html = format!("<section>\n<h2 class=\"path\">{}</h2>\n", markup(&view.title));
    html.extend(view.facts.iter().map(|fact| format!("<p class=\"faint\">{}</p>\n", markup(fact))));
    let notes = view.error.iter().chain(&view.notes);
    html.extend(notes.map(|note| format!("<p class=\"note\">{}</p>\n", markup(note))));
    html.extend(view.grids.iter().map(grid));
    html + "</section>\n"
}

fn grid(grid: &Grid) -> String {
    let class = match grid.change {
        Some(Change::Added) => "added",
        Some(Change::Removed) => "removed",
        Some(Change::Edited) | None => "edited",
    };
    let entry = |entry: &Entry| match entry {
        Entry::Text(text) => format!("<td>{}</td>", markup(text)),
        Entry::Edit(old, new) => {
            format!("<td><del>{}</del> → <ins>{}</ins></td>", markup(old), markup(new))
        }
    };
    let row = |row: &Vec<Entry>| format!("<tr>{}</tr>\n", String::from_iter(row.iter().map(entry)));
    let names = grid.names.iter().map(|name| format!("<th>{}</th>", markup(name)));
    let rest = grid.rest.iter().map(|rest| format!("<p class=\"faint\">{rest}</p>\n"));
    format!(
        "<details class=\"{class}\" open>\n<summary>{}</summary>\n<div class=\"scroll\" tabindex=\"0\">\
         <table class=\"grid\">\n<thead><tr>{}</tr></thead>\n<tbody>\n{}</tbody></table></div>\n{}</details>\n",
        grid.title,
        String::from_iter(names),
        String::from_iter(grid.rows.iter().map(row)),
        String::from_iter(rest),
    )
}

pub(super) fn page(summary: &DiffSummary, sections: &[String]) -> String {
    let (headline, rows) = view::totals(summary);
    let headline = markup(&headline);
    let class = match (summary.errors(), summary.changed()) {
        (0, 0) => "pass",
        (0, _) => "changed",
        _ => "error",
    };
    format!(
        "{}<style>\n{}{}</style>\n</head>\n<body>\n<header class=\"{class}\">\n\
         <p class=\"brand\">gridcheck diff</p>\n<h1>{headline}</h1>\n{}</header>\n\
         <main>\n{}</main>\n</body>\n</html>\n",
        include_str!("../html/head.html").replace("gridcheck report", "gridcheck diff"),
        include_str!("../html/page.css"),
        include_str!("page.css"),
        rows.map(|rows| format!("<p class=\"totals\">{rows}.</p>\n")).unwrap_or_default(),
        sections.concat(),
    )
}
