//! A failing table as a workbook: one sheet has its cells with the faults marked, and one lists them.

mod list;
mod table;

use std::fs::File;
use std::io;

use rust_xlsxwriter::{Format, Workbook};
use table::TableSheet;

use super::row::Row;
use super::target::Target;
use crate::engine::{Options, Program, Task, Threads, check};
use crate::findings::Violation;
use crate::plan::Plan;
use crate::read::Layout;
use crate::result::WrittenFile;
use crate::words::counted;

/// The limits of a sheet.
pub(super) const MAX_ROWS: u64 = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
const MAX_CELL_UNITS: usize = 32_767;
/// Spreadsheets take minutes to open many more.
const MAX_NOTES: u64 = 10_000;
/// The list shares its sheet with a header, and with what is said to be left out.
const MAX_LISTED: usize = MAX_ROWS as usize - 16;

/// The violations of rows, in order.
#[derive(Default)]
pub(super) struct Marks {
    /// Each with its row's first line.
    listed: Vec<(u64, Violation)>,
    unlisted: u64,
    /// The rows and columns of those that are not listed, but lie on the sheet.
    unlisted_cells: Vec<(u32, u32)>,
}

/// What did not fit.
#[derive(Default)]
struct LeftOut {
    rows: u64,
    columns: usize,
    cut_cells: u64,
    notes: u64,
    findings: u64,
    lines_around: u64,
}

impl Marks {
    pub(super) fn add(&mut self, row: &Row) {
        for violation in row.violations {
            if self.listed.len() < MAX_LISTED {
                self.listed.push((row.lines.start, violation.clone()));
                continue;
            }
            self.unlisted += 1;
            if row.number <= MAX_ROWS {
                self.unlisted_cells.push((row.number as u32, violation.column as u32));
            }
        }
    }

    /// `input` has the table's bytes.
    pub(super) fn write(
        mut self,
        target: &Target,
        input: &mut File,
        (task, plan, options): (Task, &Plan, &Options),
        of_table: &[Violation],
        layout: &Layout,
    ) -> io::Result<WrittenFile> {
        self.listed.extend(of_table.iter().map(|violation| (0, violation.clone())));
        self.listed.sort_by_key(|(_, violation)| (violation.row, violation.column));
        let mut book = Workbook::new();
        book.set_tempdir(target.scratch()).map_err(io::Error::other)?;
        let sheet = book.add_worksheet_with_constant_memory().map_err(io::Error::other)?;
        let mut sheet = TableSheet::new(sheet, &self);
        // With the same options and names and no rules, the table is found in the same place.
        let mut program = Program::new(plan.options.clone(), Vec::new());
        program.plan.names.clone_from(&plan.names);
        program.plan.inherited_names.clone_from(&plan.inherited_names);
        let task = Task { is_sheet: task.is_sheet, sink: Some(&mut sheet), ..Task::new(task.name) };
        let reread = check(input, &program, task, options, Threads::default());
        if let Some(why) = reread.error() {
            return Err(io::Error::other(why));
        }
        let (rows, mut left_out) = sheet.finish(layout).map_err(io::Error::other)?;
        left_out.lines_around = reread.dialect.skipped_lines + reread.dialect.skipped_footer;
        left_out.findings = self.unlisted + self.listed.len().saturating_sub(MAX_LISTED) as u64;
        self.listed.truncate(MAX_LISTED);
        let list = book.add_worksheet_with_constant_memory().map_err(io::Error::other)?;
        list::write(list, &self.listed, &left_out.sentences(), layout).map_err(io::Error::other)?;
        let mut draft = target.draft()?;
        book.save_to_writer(io::BufWriter::new(draft.as_file_mut())).map_err(io::Error::other)?;
        target.deliver(draft, rows)
    }
}

impl LeftOut {
    fn sentences(&self) -> Vec<String> {
        let all = [
            (self.rows, "row", "past the 1,048,576 that a sheet holds"),
            (self.columns as u64, "column", "past the 16,384 that a sheet holds"),
            (self.cut_cells, "cell ending", "past the 32,767 characters that a cell holds"),
            (self.notes, "note", "past the first 10,000; the cells are still filled"),
            (self.findings, "finding", "that this list has no room for"),
            (self.lines_around, "line", "of titles, comments or notes around the table"),
        ];
        let some = all.into_iter().filter(|&(count, ..)| count > 0);
        some.map(|(count, noun, why)| format!("Left out: {} {why}.", counted(count, noun)))
            .collect()
    }
}

/// The start of `text` that has at most `units` units of UTF-16, in which a spreadsheet counts.
fn fitted(text: &str, units: usize) -> &str {
    if text.len() <= units {
        return text;
    }
    let mut used = 0;
    let end = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > units
    });
    end.map_or(text, |(at, _)| &text[..at])
}

/// Cells of this format stay text when they are edited, too.
fn text_format() -> Format {
    Format::new().set_num_format("@")
}

fn header_format() -> Format {
    text_format().set_bold().set_background_color(0xE7E6E6)
}
