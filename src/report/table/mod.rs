//! The report for a person at a terminal. Findings stream out; the table of files and the totals
//! come last, where the eye is when a run ends. Files that the built-in rule does not suit get a
//! short [`overview`] in its place. Only the end of a run shows whether it suits them, so until
//! then the [`usual`] table's text is held back.

mod built_in;
mod detail;
mod overview;
mod profile;
mod shared_faults;
mod usual;

use std::io;

use overview::Overview;
use shared_faults::SharedFaults;
use usual::TableWriter;

use super::{Format, Look, Writer};
use crate::result::{FileResult, Summary};

pub(super) const FORMAT: Format = Format { name: "table", start };

/// So many lines about files that have rules may be shown before the choice is made.
const EARLY_LINES: usize = 25;

fn start(look: Look) -> Box<dyn Writer> {
    let usual = TableWriter::new(look);
    if look.is_quiet {
        return Box::new(usual);
    }
    let overview = (!look.is_verbose).then(|| Overview::new(look));
    Box::new(Table { usual, overview, ..Table::default() })
}

#[derive(Default)]
struct Table {
    usual: TableWriter,
    /// `None` once the usual table is chosen.
    overview: Option<Overview>,
    shared_faults: SharedFaults,
    held: Vec<u8>,
    shown_lines: usize,
    /// Whether any file was checked by something other than the built-in rule.
    has_rules: bool,
}

impl Writer for Table {
    fn add(&mut self, result: &FileResult, out: &mut Vec<u8>) -> io::Result<()> {
        if !self.usual.look.is_verbose && self.shared_faults.takes(result) {
            self.overview.iter_mut().for_each(|overview| overview.add(result, true));
            return Ok(());
        }
        self.usual.has_doubt_of_rule |= built_in::is_in_doubt(result);
        self.usual.add(result, &mut self.held)?;
        let has_rules = !built_in::applies_to(result);
        self.has_rules |= has_rules;
        if has_rules_for_this_folder(result) && !self.usual.has_doubt_of_rule {
            self.overview = None;
        }
        let Some(overview) = &mut self.overview else {
            out.append(&mut self.held);
            return Ok(());
        };
        let is_next = overview.is_empty() && has_rules;
        let is_shown = is_next && self.shown_lines + lines(&self.held) <= EARLY_LINES;
        if is_shown {
            self.shown_lines += lines(&self.held);
            out.append(&mut self.held);
        }
        overview.add(result, is_shown);
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Vec<u8>) -> io::Result<()> {
        let summary = &self.shared_faults.noted_in(summary);
        self.usual.finish(summary, &mut self.held)?;
        // The overview also replaces a long report that lists nothing but broken files.
        let is_long = !self.has_rules && lines(&self.held) > Overview::MAX_LINES;
        match &self.overview {
            Some(overview) if overview.has_other_tables() || (is_long && !overview.has_grids()) => {
                out.extend(overview.text(summary, self.shown_lines).bytes());
            }
            _ => out.append(&mut self.held),
        }
        Ok(())
    }
}

/// Whether the rules file lies in the current folder or above it, which shows that the user has
/// set up rules for this data and needs no overview.
fn has_rules_for_this_folder(result: &FileResult) -> bool {
    result.config().is_some_and(|path| path.trim_start_matches("../") == crate::paths::RULES_FILE)
}

fn lines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}
