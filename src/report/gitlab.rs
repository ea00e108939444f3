//! GitLab's code quality report: one JSON array.

use std::collections::HashMap;
use std::io;

use serde_json::json;

use super::{Format, Writer, escape, words};
use crate::hash;
use crate::result::{FileResult, Finding, Severity, Status, Summary};

pub(super) const FORMAT: Format = Format { name: "gitlab", start: |_| Box::<Gitlab>::default() };

#[derive(Default)]
struct Gitlab {
    is_open: bool,
}

fn fingerprint(identity: &str) -> String {
    format!("{:016x}", hash::stable(identity.as_bytes()))
}

impl Gitlab {
    fn write(
        &mut self,
        result: &FileResult,
        list: &[Finding],
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        let mut seen: HashMap<String, u64> = HashMap::new();
        for finding in list {
            // With no line in it, a fingerprint survives rows that are added above its finding.
            let (column, value) =
                (finding.place.column.unwrap_or(0), finding.place.value().unwrap_or(""));
            let identity = format!("{}\0{}\0{column}\0{value}", result.path, finding.rule);
            let start = fingerprint(&identity);
            let repeat = seen.entry(identity).and_modify(|count| *count += 1).or_default();
            let entry = json!({
                "description": escape::visible(&words::annotation(result, finding)),
                "check_name": finding.rule,
                "fingerprint": format!("{start}{repeat:08x}"),
                "severity": match (result.status, finding.severity) {
                    (Status::Error, _) => "critical",
                    (_, Severity::Error) => "major",
                    (_, Severity::Warning) => "minor",
                    (_, Severity::Accepted) => "info",
                },
                "location": { "path": result.file(), "lines": { "begin": words::line_in_file(result, finding).unwrap_or(1) } },
            });
            self.push(&entry, out)?;
        }
        Ok(())
    }

    /// An entry that is no finding, but says that some are missing.
    fn note(&mut self, result: &FileResult, message: &str, out: &mut Vec<u8>) -> io::Result<()> {
        let entry = json!({
            "description": message,
            "check_name": words::UNLISTED,
            "fingerprint": fingerprint(&format!("{}\0{}", result.path, words::UNLISTED)),
            "severity": "info",
            "location": { "path": result.file(), "lines": { "begin": 1 } },
        });
        self.push(&entry, out)
    }

    fn push(&mut self, entry: &serde_json::Value, out: &mut Vec<u8>) -> io::Result<()> {
        out.push(if std::mem::replace(&mut self.is_open, true) { b',' } else { b'[' });
        escape::json(entry, out)?;
        out.push(b'\n');
        Ok(())
    }
}

impl Writer for Gitlab {
    fn add(&mut self, result: &FileResult, out: &mut Vec<u8>) -> io::Result<()> {
        self.write(result, &words::findings(result), out)?;
        if let Some(message) = words::unlisted(result) {
            self.note(result, &message, out)?;
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Vec<u8>) -> io::Result<()> {
        let run = |status| FileResult { path: ".".into(), status, ..FileResult::default() };
        self.write(&run(Status::Error), &words::problems(summary), out)?;
        self.write(&run(Status::Pass), &words::notes(summary), out)?;
        if !summary.complete {
            self.note(&run(Status::Pass), words::STOPPED_EARLY, out)?;
        }
        out.extend(if self.is_open { &b"]\n"[..] } else { b"[]\n" });
        Ok(())
    }
}
