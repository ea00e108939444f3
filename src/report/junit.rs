//! JUnit XML, a test case a file, valid under both Ant's and Jenkins's schema.

use std::io::{self, Write};

use super::escape::markup;
use super::{Format, Writer, words};
use crate::result::{FileResult, Finding, Severity, Status, Summary};
use crate::words::counted;

pub(super) const FORMAT: Format = Format { name: "junit", start: |_| Box::<Junit>::default() };

/// GitLab refuses a file of 30 MB.
const MAX_BYTES: usize = 28_000_000;
const MAX_FINDINGS_A_CASE: usize = 1000;
const MAX_WARNING_BYTES: usize = 200_000;
const MAX_WARNINGS_A_FILE: usize = 20;

/// The totals come first in the document, so the cases wait here.
#[derive(Default)]
struct Junit {
    cases: Vec<(Status, String)>,
    passing_bytes: usize,
    other_bytes: usize,
    /// Of the files that passed.
    warnings: String,
    warnings_left_out: u64,
}

fn lines(path: &str, findings: &[Finding]) -> String {
    let mut text = String::new();
    // Each line starts with a dash, so that a CI log cannot take it for a command.
    for finding in findings.iter().take(MAX_FINDINGS_A_CASE) {
        let line = format!("{} [{}]", words::in_full(path, finding), finding.rule);
        text += &format!("- {}\n", markup(&line));
    }
    if findings.len() > MAX_FINDINGS_A_CASE {
        text += &format!("- {} more, cut for size\n", findings.len() - MAX_FINDINGS_A_CASE);
    }
    text
}

/// The file's folder. Viewers split a class name at its dots, which leaves nothing of `.`.
fn class_name(path: &str) -> &str {
    match words::folder(path) {
        "." => "gridcheck",
        folder => folder,
    }
}

fn case(name: &str, status: Status, findings: &[Finding], unlisted: Option<String>) -> String {
    let (test, class) = (markup(name), markup(class_name(name)));
    let start = format!("<testcase name=\"{test}\" classname=\"{class}\" time=\"0\"");
    let first = findings.iter().find(|finding| finding.severity == Severity::Error);
    let (tag, first) = match (status, first) {
        (Status::Fail, Some(first)) => ("failure", first),
        (Status::Error, Some(first)) => ("error", first),
        _ => return format!("{start}/>\n"),
    };
    let body = lines(name, findings) + &unlisted.unwrap_or_default();
    let (rule, message) = (markup(&first.rule), markup(&words::located_message(first)));
    format!("{start}><{tag} type=\"{rule}\" message=\"{message}\">\n{body}</{tag}></testcase>\n")
}

impl Writer for Junit {
    fn add(&mut self, result: &FileResult, _: &mut Vec<u8>) -> io::Result<()> {
        let is_pass = result.status == Status::Pass;
        let bytes = if is_pass { &mut self.passing_bytes } else { &mut self.other_bytes };
        if *bytes < MAX_BYTES {
            let findings = words::findings(result);
            let case = case(&result.path, result.status, &findings, words::unlisted(result));
            *bytes += case.len();
            self.cases.push((result.status, case));
        }
        if is_pass {
            let room =
                if self.warnings.len() < MAX_WARNING_BYTES { MAX_WARNINGS_A_FILE } else { 0 };
            let shown = &result.findings[..result.findings.len().min(room)];
            self.warnings += &lines(&result.path, shown);
            let warnings = shown.iter().filter(|finding| finding.severity == Severity::Warning);
            let left_out = result.warnings.saturating_sub(warnings.count() as u64);
            self.warnings_left_out = self.warnings_left_out.saturating_add(left_out);
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Vec<u8>) -> io::Result<()> {
        // Passing files get the room that the others leave.
        let (mut passing_room, mut other_room) =
            (MAX_BYTES.saturating_sub(self.other_bytes), MAX_BYTES);
        self.cases.retain(|(status, case)| {
            let room = if *status == Status::Pass { &mut passing_room } else { &mut other_room };
            let fits = case.len() <= *room;
            if fits {
                *room -= case.len();
            }
            fits
        });
        let left_out = summary.files.saturating_sub(self.cases.len() as u64);
        let has_problems = u64::from(!summary.problems.is_empty());
        let counts = format!(
            "tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{:.3}\"",
            summary.files + has_problems,
            summary.failed,
            summary.errors + has_problems,
            summary.seconds
        );
        // Ant's schema demands a time and a host. Real ones would make each rendering of a run differ.
        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>")?;
        writeln!(
            out,
            "<testsuite name=\"gridcheck\" package=\"gridcheck\" id=\"0\" {counts} timestamp=\"1970-01-01T00:00:00\" hostname=\"localhost\">\n<properties/>"
        )?;
        out.extend(self.cases.iter().flat_map(|(_, case)| case.bytes()));
        if has_problems > 0 {
            out.extend(case("(the run)", Status::Error, &words::problems(summary), None).bytes());
        }
        let mut notes = vec![words::totals(summary)];
        notes.extend(words::caveats(summary));
        if left_out > 0 {
            notes.push(format!(
                "This report is cut to stay under 30 MB: it leaves out {}, which the totals count.",
                counted(left_out, "file")
            ));
        }
        if self.warnings_left_out > 0 {
            let warnings = counted(self.warnings_left_out, "more warning");
            notes.push(format!("{warnings} of passing files not listed"));
        }
        let notes: Vec<String> = notes.iter().map(|note| markup(note)).collect();
        writeln!(
            out,
            "<system-out>{}\n{}</system-out>\n<system-err/>\n</testsuite>\n</testsuites>",
            notes.join("\n"),
            self.warnings
        )
    }
}
