//! A failing or doubted table as a workbook: one sheet has its cells with the faults marked, and one lists them.

mod list;
mod sheet;
mod table;

use std::fs::File;
use std::io;

use rust_xlsxwriter::Workbook;
use sheet::MAX_LISTED;
pub(super) use sheet::MAX_ROWS;
pub(super) use table::Marks;
use table::TableSheet;

use super::row::Row;
use super::target::Target;
use crate::engine::{Options, Program, Task, Threads, check, read_into};
use crate::findings::Violation;
use crate::paths::Format;
use crate::plan::Plan;
use crate::read::Layout;
use crate::result::WrittenFile;
use crate::source::{Input, Source};

impl Marks {
    pub(super) fn of_doubts(doubts: Vec<Violation>) -> Marks {
        let line =
            |doubt: &Violation| doubt.finding.as_ref().and_then(|finding| finding.place.line);
        let listed = doubts.into_iter().map(|doubt| (line(&doubt).unwrap_or(0), doubt));
        Marks { listed: listed.collect(), ..Marks::default() }
    }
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

    /// Makes room for a row of names, which the table's own numbering does not have.
    fn move_down(&mut self) {
        let placed = self.listed.iter_mut().filter(|(_, violation)| violation.row > 0);
        placed.for_each(|(_, violation)| violation.row += 1);
        self.unlisted_cells.iter_mut().for_each(|(row, _)| *row += 1);
    }

    /// `input` has the table's bytes. Typed cells have none, and are read from `source` again.
    pub(super) fn write(
        mut self,
        target: &Target,
        input: &mut File,
        (source, plan, options): (&Source, &Plan, &Options),
        of_table: &[Violation],
        layout: &Layout,
    ) -> io::Result<WrittenFile> {
        self.listed.extend(of_table.iter().map(|violation| (0, violation.clone())));
        self.listed.sort_by_key(|(_, violation)| (violation.row, violation.column));
        if layout.is_named {
            self.move_down();
        }
        let mut book = Workbook::new();
        book.set_tempdir(target.scratch()).map_err(io::Error::other)?;
        let sheet = book.add_worksheet_with_constant_memory().map_err(io::Error::other)?;
        let mut sheet = TableSheet::new(sheet, &self);
        let program = Program::rereading(plan);
        let reread = if layout.is_typed && !layout.is_json_lines {
            read_into(source, &program, &mut sheet, options, Threads::default())
        } else {
            let task = Task { sink: Some(&mut sheet), ..Task::of(source) };
            let input = if layout.is_json_lines {
                Input::of_file(Format::JsonLines, input.try_clone()?, &options.container_limits())?
            } else {
                Input::Bytes(input)
            };
            check(input, &program, task, options, Threads::default())
        };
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
