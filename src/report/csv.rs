//! CSV, a row a finding, safe to open in a spreadsheet.

use std::io;

use super::{Format, Writer, words};
use crate::result::{FileResult, Finding, Summary};
use crate::value::as_formula;

pub(super) const FORMAT: Format =
    Format { name: "csv", start: |_| Box::new(Csv { has_header: false }) };

const HEADER: &str = "path,line,row,column,column_name,rule,severity,value,message,hint,other_line,other_column,other_value,suggestion\n";

struct Csv {
    has_header: bool,
}

impl Csv {
    fn write(&mut self, path: &str, findings: &[Finding], out: &mut Vec<u8>) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_header, true) {
            out.extend(HEADER.bytes());
        }
        if findings.is_empty() {
            return Ok(());
        }
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        for finding in findings {
            let optional = |cell: &Option<String>| cell.as_deref().map(text);
            let Finding { rule, severity, place, column_name, hint, .. } = finding;
            let other = finding.other.clone().unwrap_or_default();
            writer.serialize((
                (text(path), place.line, place.row, place.column, optional(column_name)),
                (
                    text(rule),
                    severity.name(),
                    optional(&place.value),
                    text(finding.message()),
                    optional(hint),
                ),
                (other.line, other.column, optional(&other.value), optional(&finding.suggestion)),
            ))?;
        }
        writer.flush()
    }
}

/// A row that is no finding, but says that some are missing.
fn note(path: &str, value: &str, message: &str, out: &mut Vec<u8>) -> io::Result<()> {
    let (mut writer, path, rule) = (csv::Writer::from_writer(out), text(path), words::UNLISTED);
    writer
        .write_record([&path, "", "", "", "", rule, "note", value, message, "", "", "", "", ""])?;
    writer.flush()
}

fn text(cell: &str) -> String {
    let shown = super::escape::for_log(cell);
    if as_formula(shown.as_bytes()).is_some() { format!("'{shown}") } else { shown }
}

impl Writer for Csv {
    fn add(&mut self, result: &FileResult, out: &mut Vec<u8>) -> io::Result<()> {
        self.write(&result.path, &words::findings(result), out)?;
        if let Some(message) = words::unlisted(result) {
            note(&result.path, &result.unlisted().to_string(), &message, out)?;
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Vec<u8>) -> io::Result<()> {
        self.write("", &[words::problems(summary), words::notes(summary)].concat(), out)?;
        if !summary.complete {
            note("", "", words::STOPPED_EARLY, out)?;
        }
        Ok(())
    }
}
