//! GitHub Markdown, fit for a job summary.

use std::io::{self, Write};

use super::drawing::{Drawing, Mark};
use super::{Format, Writer, escape, words};
use crate::result::{FileResult, Severity, Status, Summary};
use crate::words::{counted, shorten};

pub(super) const FORMAT: Format =
    Format { name: "markdown", start: |_| Box::<Markdown>::default() };

/// GitHub drops a summary of over 1 MiB whole. Files with only warnings have their own share,
/// so that they cannot crowd out failures.
const FAILURE_BYTES: usize = 750_000;
const WARNING_BYTES: usize = 150_000;
const MAX_FINDINGS_A_FILE: usize = 100;

#[derive(Default)]
struct Markdown {
    failures: String,
    warnings: String,
    left_out: u64,
}

pub(super) fn text(raw: &str) -> String {
    let mut escaped = String::new();
    for c in escape::visible(raw).chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '\\' | '|' | '`' | '*' | '_' | '[' | ']' | '~' | '#' | '$' | '@' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

pub(super) fn row(cells: impl IntoIterator<Item = String>) -> String {
    cells.into_iter().fold("|".to_owned(), |row, cell| format!("{row} {cell} |")) + "\n"
}

fn section(result: &FileResult) -> String {
    let verdict = match result.status {
        Status::Pass if result.warnings == 0 => format!("{} accepted", result.accepted),
        Status::Pass => counted(result.warnings, "warning"),
        Status::Fail => counted(result.violations, "violation"),
        Status::Error => "not checked".into(),
    };
    let mut section = format!(
        "\n### {}: {verdict}\n\n| Line | Rule | Finding |\n| --: | --- | --- |\n",
        text(&result.path)
    );
    let findings = words::findings(result);
    for finding in findings.iter().take(MAX_FINDINGS_A_FILE) {
        let rule = text(&finding.rule)
            + if finding.severity == Severity::Warning { " (warning)" } else { "" };
        section += &row([
            finding.place.line.map(|line| line.to_string()).unwrap_or_default(),
            rule,
            text(&words::with_hint(finding)),
        ]);
    }
    let more =
        result.unlisted().saturating_add(findings.len().saturating_sub(MAX_FINDINGS_A_FILE) as u64);
    if more > 0 {
        section += &format!("\n{} not shown.\n", counted(more, "more finding"));
    }
    section + &Drawing::of(result).map(|drawing| grid(&drawing)).unwrap_or_default()
}

fn grid(drawing: &Drawing) -> String {
    let marked = |cell: &str, mark: Mark| match mark {
        Mark::Fault => format!("**\\[{}\\]**", text(cell)),
        Mark::Other => format!("({})", text(cell)),
        Mark::AlsoFaulty => format!("{{{}}}", text(cell)),
        Mark::None => text(cell),
    };
    let mut grid = format!(
        "\n{}|{}\n",
        row(["Line".into()].into_iter().chain(drawing.titles.iter().map(|title| text(title)))),
        " --: |".repeat(drawing.titles.len() + 1)
    );
    for shown in &drawing.rows {
        let line = shown.line.map_or("⋮".into(), |line| line.to_string());
        let cells = shown.cells.iter().map(|(cell, mark)| marked(cell, *mark));
        grid += &row([marked(&line, shown.mark)].into_iter().chain(cells));
    }
    grid
}

impl Writer for Markdown {
    fn add(&mut self, result: &FileResult, _: &mut Vec<u8>) -> io::Result<()> {
        if !result.needs_attention() {
            return Ok(());
        }
        let (kept, room) = if result.status == Status::Pass {
            (&mut self.warnings, WARNING_BYTES)
        } else {
            (&mut self.failures, FAILURE_BYTES)
        };
        // Once the room is nearly used up, no more sections are rendered.
        if kept.len() + 1000 < room
            && let section = section(result)
            && kept.len() + section.len() <= room
        {
            *kept += &section;
        } else {
            self.left_out += 1;
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Vec<u8>) -> io::Result<()> {
        writeln!(out, "## gridcheck: {}\n\n{}.", words::verdict(summary), words::totals(summary))?;
        let cut = (self.left_out > 0).then(|| {
            format!(
                "This report is cut to fit a job summary: it leaves out {}, which the totals count",
                counted(self.left_out, "more file")
            )
        });
        for note in
            summary.problems.iter().take(50).cloned().chain(words::caveats(summary)).chain(cut)
        {
            writeln!(out, "\n> **Note:** {}.", text(&shorten(note.as_bytes(), 500)))?;
        }
        if !summary.by_rule.is_empty() {
            write!(out, "\n| Rule | Findings |\n| --- | --: |\n")?;
            for (rule, count) in words::by_rule(summary) {
                out.extend(row([text(rule), count.to_string()]).bytes());
            }
        }
        write!(out, "{}{}", self.failures, self.warnings)
    }
}
