//! GitHub Actions workflow commands, which become annotations on a pull request.

use std::io::{self, Write};

use super::escape::for_log;
use super::{Format, Writer, words};
use crate::result::{FileResult, Severity, Summary};
use crate::words::shorten;

pub(super) const FORMAT: Format = Format { name: "github", start: |_| Box::<Github>::default() };

/// GitHub shows this many of each severity for a step. The rest are in the log.
const SHOWN: u64 = 10;
/// GitHub cuts a message at 4,096 characters, without a sign.
const MAX_CHARACTERS: usize = 4000;

#[derive(Default)]
struct Github {
    errors: u64,
    warnings: u64,
}

fn message(text: &str) -> String {
    shorten(for_log(text).as_bytes(), MAX_CHARACTERS).replace('%', "%25")
}

/// A path must stay exact to be found, so its line ends are encoded and not spelled out.
fn property(text: &str) -> String {
    let encode =
        |c: char| if "%\r\n:,".contains(c) { format!("%{:02X}", c as u8) } else { c.into() };
    for_log(&text.chars().map(encode).collect::<String>())
}

impl Writer for Github {
    fn add(&mut self, result: &FileResult, out: &mut Vec<u8>) -> io::Result<()> {
        let file = || property(result.file());
        for finding in words::findings(result).iter() {
            self.errors += u64::from(finding.severity == Severity::Error);
            self.warnings += u64::from(finding.severity == Severity::Warning);
            let command = match finding.severity {
                Severity::Accepted => "notice",
                severity => severity.name(),
            };
            let line = words::line_in_file(result, finding).map(|line| format!(",line={line}"));
            let (line, title) = (line.unwrap_or_default(), property(&finding.rule));
            // The log shows the message alone, so it has the place too.
            let text = message(&words::in_full(&result.path, finding));
            writeln!(out, "::{command} file={}{line},title={title}::{text}", file())?;
        }
        if let Some(note) = words::unlisted(result) {
            let text = message(&format!("{}: {note}", result.path));
            writeln!(out, "::notice file={},title={}::{text}", file(), words::UNLISTED)?;
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Vec<u8>) -> io::Result<()> {
        for problem in &summary.problems {
            writeln!(out, "::error title=gridcheck::{}", message(problem))?;
        }
        let totals = [vec![words::totals(summary)], words::caveats(summary)].concat().join("; ");
        if self.errors.max(self.warnings) > SHOWN {
            writeln!(
                out,
                "::notice title=gridcheck::{}. GitHub shows only the first {SHOWN} errors and {SHOWN} warnings; the log has more.",
                message(&totals)
            )
        } else {
            writeln!(out, "gridcheck: {}", for_log(&totals))
        }
    }
}
