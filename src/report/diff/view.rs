//! What a person is shown of a diff: the counts, and then the first rows of each kind.

use unicode_width::UnicodeWidthStr;

use super::cells;
use crate::diff::{Change, ColumnDiff, DiffSummary, KeyOrigin, RowDiff, TableDiff};
use crate::words::{counted, with_separators};

const KINDS: [(Change, &str); 3] =
    [(Change::Added, "added"), (Change::Removed, "removed"), (Change::Edited, "edited")];

/// What a line takes beside its cells: its sign, and the gaps between columns.
const MARGIN: usize = 3;
const GAP: usize = 2;

/// How much a format shows.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// Later tables get only their counts.
    pub tables: usize,
    /// Of each kind.
    pub rows: usize,
    /// For all edited rows, each of which takes a line for each edited cell.
    pub lines: usize,
    /// In a list of columns, and among the edited cells of one row.
    pub columns: usize,
    pub cell_width: usize,
    pub line_width: usize,
}

impl Room {
    pub(super) const ALL: Room = Room {
        tables: usize::MAX,
        rows: usize::MAX,
        lines: usize::MAX,
        columns: usize::MAX,
        cell_width: usize::MAX,
        line_width: usize::MAX,
    };
}

/// Its text is not yet escaped for any format.
pub(super) struct View {
    pub title: String,
    pub facts: Vec<String>,
    pub notes: Vec<String>,
    pub error: Option<String>,
    pub grids: Vec<Grid>,
}

pub(super) struct Grid {
    /// `None` for the counts by column.
    pub change: Option<Change>,
    pub title: String,
    /// The first column holds numbers.
    pub names: Vec<String>,
    pub rows: Vec<Vec<Entry>>,
    /// What is left out.
    pub rest: Option<String>,
}

pub(super) enum Entry {
    Text(String),
    Edit(String, String),
}

impl View {
    /// `None` if there is nothing to say.
    pub(super) fn of(table: &TableDiff, room: Room) -> Option<View> {
        let title = match (table.old_name(), table.new_name()) {
            (Some(old), Some(new)) => format!("{old} → {new}"),
            (old, new) => old.or(new).unwrap_or_default().into(),
        };
        let (notes, error) = (table.notes.clone(), table.error.clone());
        let mut view = View { title, facts: Vec::new(), notes, error, grids: Vec::new() };
        let Some(change) = table.change() else {
            return Some(view).filter(|view| view.error.is_some() || !view.notes.is_empty());
        };
        view.facts = facts(table, change, room);
        if room.rows > 0 {
            let grids = [
                edits_by_column(table, room),
                edited_rows(table, room),
                whole_rows(table, KINDS[0], room),
                whole_rows(table, KINDS[1], room),
                malformed_rows(table, KINDS[0], room),
                malformed_rows(table, KINDS[1], room),
            ];
            view.grids.extend(grids.into_iter().filter(|grid| !grid.rows.is_empty()));
        }
        Some(view)
    }
}

/// Such as `1 of 3 tables changed`, and the counts of its rows.
pub(super) fn totals(summary: &DiffSummary) -> (String, Option<String>) {
    let tables = counted(summary.tables(), "table");
    let headline = match (summary.changed(), summary.errors()) {
        (0, 0) => format!("No change in {tables}"),
        (0, errors) => format!("{errors} of {tables} could not be compared"),
        (changed, 0) => format!("{changed} of {tables} changed"),
        (changed, errors) => format!("{changed} of {tables} changed, {errors} not compared"),
    };
    let [added, removed, edited] = KINDS.map(|(change, _)| summary.rows(change));
    let rows = format!("{} added, {removed} removed, {edited} edited", counted(added, "row"));
    let mut headline = with_separators(&headline);
    if summary.errors() == 0 && !summary.since().is_empty() {
        headline += &format!(" since {}", summary.since().join(" and "));
    }
    (headline, (summary.changed() > 0).then(|| with_separators(&rows)))
}

fn amount(count: usize, noun: &str) -> String {
    with_separators(&counted(count, noun))
}

fn facts(table: &TableDiff, change: Change, room: Room) -> Vec<String> {
    let size = |rows: u64| {
        format!("{} and {}", amount(rows as usize, "row"), amount(table.columns.len(), "column"))
    };
    match change {
        Change::Added => return vec![format!("A new table, with {}", size(table.new_rows))],
        Change::Removed => return vec![format!("Deleted, with {}", size(table.old_rows))],
        Change::Edited => {}
    }
    let counts = KINDS.map(|(change, verb)| format!("{} {verb}", table.rows(change).count()));
    let sizes =
        format!("{} → {}: {}", table.old_rows, counted(table.new_rows, "row"), counts.join(", "));
    let name = |name: &str| cells::plain(name, room.cell_width);
    let key = Vec::from_iter(table.key().map(name)).join(", ");
    let pairing = match table.key_origin {
        Some(KeyOrigin::Given) => format!("Key: {key}"),
        Some(KeyOrigin::Rules) => format!("Key: {key} (from the rules)"),
        Some(KeyOrigin::Found) => format!("Key: {key} (found in the data; --key sets another)"),
        None => "No key was found, so whole rows are compared; --key sets one".into(),
    };
    let mut lists = [("added", Vec::new()), ("removed", Vec::new()), ("renamed", Vec::new())];
    for column in &table.columns {
        match (column.old_name(), column.new_name()) {
            (None, _) => lists[0].1.push(name(column.name())),
            (_, None) => lists[1].1.push(name(column.name())),
            (Some(old), Some(new)) if old != new => {
                let (old, new) = cells::edit(old, new, room.cell_width);
                lists[2].1.push(format!("{old} → {new}"));
            }
            _ => {}
        }
    }
    let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
    let lists = lists.map(|(verb, names)| {
        let start = format!("{} {verb}: ", amount(names.len(), "column"));
        let shown = fitting(names.iter().map(|name| name.width()), start.len() + 1, room);
        let end = if shown < names.len() { ", …" } else { "" };
        format!("{start}{}{end}", names[..shown].join(", "))
    });
    [with_separators(&sizes), pairing].into_iter().chain(lists).collect()
}

/// How many of these widths fit on a line after `used`. The first always does.
fn fitting(widths: impl Iterator<Item = usize>, mut used: usize, room: Room) -> usize {
    let fits = |width: &usize| {
        used += width + GAP;
        used <= room.line_width
    };
    widths.take_while(fits).count().max(1)
}

/// What a grid leaves out, such as `3 more rows and 2 more columns`.
fn rest(counts: &[(usize, &str)]) -> Option<String> {
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let parts = Vec::from_iter(counts.map(|(count, noun)| amount(*count, &format!("more {noun}"))));
    (!parts.is_empty()).then(|| format!("… {}; --max-rows 0 lists all", parts.join(" and ")))
}

fn edits_by_column(table: &TableDiff, room: Room) -> Grid {
    let mut edited = Vec::from_iter(table.columns.iter().filter(|column| column.edited > 0));
    edited.sort_by_key(|column| std::cmp::Reverse(column.edited));
    let row = |column: &&ColumnDiff| {
        let count = with_separators(&column.edited.to_string());
        vec![Entry::Text(count), Entry::Text(cells::plain(column.name(), room.cell_width))]
    };
    Grid {
        change: None,
        title: amount(edited.iter().map(|column| column.edited as usize).sum(), "edited cell"),
        names: vec!["cells".into(), "column".into()],
        rows: edited.iter().take(room.columns).map(row).collect(),
        rest: rest(&[(edited.len().saturating_sub(room.columns), "column")]),
    }
}

/// A line for each edited cell, so that any number of columns stays aligned.
fn edited_rows(table: &TableDiff, room: Room) -> Grid {
    let all = table.rows(Change::Edited);
    let label = |text: &str| cells::plain(text, room.cell_width.min(room.line_width / 5));
    let (mut lines, mut shown, mut hidden_cells) = (Vec::new(), 0, 0);
    for row in all.clone().take(room.rows) {
        let count = row.edits().len().min(room.columns);
        if lines.len() + count > room.lines {
            break;
        }
        (shown, hidden_cells) = (shown + 1, hidden_cells + row.edits().len() - count);
        let key = table.key.iter().map(|&at| label(row.cell(at)));
        let mut start = Vec::from_iter([row.line.to_string()].into_iter().chain(key));
        for (column, old, new) in row.edits().take(count) {
            let mut labels = Vec::from_iter(start.iter_mut().map(std::mem::take));
            labels.push(label(table.columns[column].name()));
            lines.push((labels, old, new));
        }
    }
    let mut names = vec!["line".to_owned()];
    names.extend(table.key().map(label).chain(["column".into()]));
    let width = |at: usize| {
        let widths = lines.iter().map(|(labels, ..)| labels[at].width());
        widths.fold(names[at].width(), usize::max) + GAP
    };
    let used = MARGIN + (0..names.len()).map(width).sum::<usize>() + " → ".width();
    let side =
        (room.line_width.saturating_sub(used) / 2).clamp(12, room.cell_width.saturating_mul(2));
    names.push("old → new".into());
    let row = |(labels, old, new): (Vec<String>, &str, &str)| {
        let (old, new) = cells::edit(old, new, side);
        labels.into_iter().map(Entry::Text).chain([Entry::Edit(old, new)]).collect()
    };
    let count = all.count();
    Grid {
        change: Some(Change::Edited),
        title: amount(count, "edited row"),
        names,
        rows: lines.into_iter().map(row).collect(),
        rest: rest(&[(hidden_cells, "cell"), (count - shown, "row")]),
    }
}

/// The key comes first, and then as many columns as fit.
fn whole_rows(table: &TableDiff, (change, verb): (Change, &str), room: Room) -> Grid {
    let all = table.rows(change).filter(|row| !row.is_malformed);
    let shown = Vec::from_iter(all.clone().take(room.rows));
    let is_there = |&at: &usize| match change {
        Change::Removed => table.columns[at].old_name.is_some(),
        _ => table.columns[at].new_name.is_some(),
    };
    let others = (0..table.columns.len()).filter(|at| !table.key.contains(at)).filter(is_there);
    let mut columns = Vec::from_iter(table.key.iter().copied().chain(others));
    let text = |text: &str| cells::plain(text, room.cell_width);
    let width = |&at: &usize| {
        let cells = shown.iter().map(|row| row.cell(at)).chain([table.columns[at].name()]);
        cells.map(|cell| text(cell).width()).max().unwrap_or(0)
    };
    let line_width = shown.last().map_or(0, |row| row.line.to_string().len()).max("line".len());
    let all_columns = columns.len();
    columns.truncate(fitting(columns.iter().map(width), MARGIN + line_width, room));
    let row = |row: &&RowDiff| {
        let cells = columns.iter().map(|&at| text(row.cell(at)));
        [row.line.to_string()].into_iter().chain(cells).map(Entry::Text).collect()
    };
    let (names, count) = (columns.iter().map(|&at| text(table.columns[at].name())), all.count());
    Grid {
        change: Some(change),
        title: amount(count, &format!("{verb} row")),
        names: ["line".into()].into_iter().chain(names).collect(),
        rows: shown.iter().map(row).collect(),
        rest: rest(&[(all_columns - columns.len(), "column"), (count - shown.len(), "row")]),
    }
}

fn malformed_rows(table: &TableDiff, (change, verb): (Change, &str), room: Room) -> Grid {
    let all = table.rows(change).filter(|row| row.is_malformed);
    let row = |row: &RowDiff| {
        let text = cells::plain(&Vec::from_iter(row.cells()).join(","), room.line_width - 16);
        vec![Entry::Text(row.line.to_string()), Entry::Text(text)]
    };
    let count = all.clone().count();
    Grid {
        change: Some(change),
        title: format!("{} {verb}", amount(count, "malformed row")),
        names: vec!["line".into(), "cells".into()],
        rows: all.take(room.rows).map(row).collect(),
        rest: rest(&[(count.saturating_sub(room.rows), "row")]),
    }
}
