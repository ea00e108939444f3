//! Results as text, one file a format. A format sees only results and the summary, so a saved run
//! renders as a live one does.

mod csv;
mod diff;
mod drawing;
mod earlier;
mod escape;
mod fold;
mod format;
mod github;
mod gitlab;
mod html;
mod jsonl;
mod junit;
mod markdown;
mod merge;
mod sarif;
mod style;
mod table;
mod words;

use std::fmt;
use std::io::{self, Write};
use std::str::FromStr;

pub use diff::DiffReport;
pub(crate) use earlier::is_earlier_report;
pub use escape::escape_for_log;
pub use format::Format;
use format::{Look, Writer};
pub use merge::merge;

use crate::error::Error;
use crate::result::{FileResult, Summary};

const FORMATS: [Format; 9] = [
    Format::TABLE,
    Format::JSONL,
    github::FORMAT,
    gitlab::FORMAT,
    junit::FORMAT,
    sarif::FORMAT,
    markdown::FORMAT,
    html::FORMAT,
    csv::FORMAT,
];

impl Format {
    /// For a person at a terminal.
    pub const TABLE: Format = table::FORMAT;
    /// JSON lines: one object a file, and then the summary.
    pub const JSONL: Format = jsonl::FORMAT;

    /// Every format.
    pub fn all() -> impl Iterator<Item = Format> {
        FORMATS.into_iter()
    }

    /// The name that `--format` takes.
    pub fn name(self) -> &'static str {
        self.name
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Format, Error> {
        let names = FORMATS.map(Format::name).join(", ");
        let unknown = || Error::Usage(format!("unknown format {name:?}; use one of {names}"));
        Format::all().find(|format| format.name == name).ok_or_else(unknown)
    }
}

/// Writes results as they come. See the [crate's example](crate).
pub struct Report<W> {
    format: Format,
    look: Look,
    /// It starts with the first result, once the options are known.
    writer: Option<Box<dyn Writer>>,
    text: Vec<u8>,
    out: W,
}

impl<W: Write> Report<W> {
    /// A report with no colour. `out` gets one write a file, so a file should be buffered.
    pub fn new(format: Format, out: W) -> Report<W> {
        Report { format, look: Look::default(), writer: None, text: Vec::new(), out }
    }

    /// Makes a table show every file. Like the next three options, it is set before any result is added.
    #[must_use]
    pub fn verbose(self, is_verbose: bool) -> Report<W> {
        Report { look: Look { is_verbose, ..self.look }, ..self }
    }

    /// Makes a table show only its totals.
    #[must_use]
    pub fn quiet(self, is_quiet: bool) -> Report<W> {
        Report { look: Look { is_quiet, ..self.look }, ..self }
    }

    /// Makes a table use ANSI colours.
    #[must_use]
    pub fn color(self, has_color: bool) -> Report<W> {
        Report { look: Look { has_color, ..self.look }, ..self }
    }

    /// Makes a table give each finding its own line, as a verbose one does.
    #[must_use]
    pub fn unfolded(self, is_unfolded: bool) -> Report<W> {
        Report { look: Look { is_unfolded, ..self.look }, ..self }
    }

    /// Takes the next result.
    pub fn add(&mut self, result: &FileResult) -> io::Result<()> {
        self.text.clear();
        let writer = self.writer.get_or_insert_with(|| (self.format.start)(self.look));
        writer.add(result, &mut self.text)?;
        self.out.write_all(&self.text)
    }

    /// Ends the report, flushes it and returns where it went.
    pub fn finish(mut self, summary: &Summary) -> io::Result<W> {
        self.text.clear();
        let writer = self.writer.get_or_insert_with(|| (self.format.start)(self.look));
        writer.finish(summary, &mut self.text)?;
        self.out.write_all(&self.text)?;
        self.out.flush()?;
        Ok(self.out)
    }
}

impl<W> fmt::Debug for Report<W> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Report").field("format", &self.format).finish_non_exhaustive()
    }
}
