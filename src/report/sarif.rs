//! SARIF 2.1.0, within the limits of GitHub code scanning.

use std::collections::BTreeSet;
use std::io;

use serde_json::{Value, json};

use super::{Format, Writer, escape, words};
use crate::result::{FileResult, Severity, Status, Summary};
use crate::rules;
use crate::words::shorten;

pub(super) const FORMAT: Format = Format { name: "sarif", start: |_| Box::<Sarif>::default() };

/// GitHub keeps this many results of a run. Of this length, they stay under its 10 MB too.
const MAX_RESULTS: usize = 5000;
const MAX_CHARACTERS: usize = 1000;

#[derive(Default)]
struct Sarif {
    errors: Vec<Value>,
    warnings: Vec<Value>,
    offered: usize,
    unlisted: u64,
}

/// In SARIF, brackets may make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let text = shorten(escape::visible(text).as_bytes(), MAX_CHARACTERS);
    json!({ "text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") })
}

/// A path that is absolute on any system becomes a `file` URI, as a run may be rendered on another.
fn uri(path: &str) -> String {
    // Windows puts this before a path that it has resolved.
    let resolved = path.strip_prefix("//?/");
    if let Some(share) = resolved.and_then(|path| path.strip_prefix("UNC/")) {
        return format!("file://{}", encode(share));
    }
    let path = resolved.unwrap_or(path);
    match path.as_bytes() {
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => {
            format!("file:///{}{}", &path[..2], encode(&path[2..]))
        }
        [b'/', b'/', ..] => format!("file:{}", encode(path)),
        [b'/', ..] => format!("file://{}", encode(path)),
        _ => encode(path),
    }
}

fn encode(path: &str) -> String {
    let encode_byte = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).into()
        } else {
            format!("%{byte:02X}")
        }
    };
    path.bytes().map(encode_byte).collect()
}

fn describe(id: &str) -> Value {
    let (summary, detail) = rules::find(id).map_or(
        ("The file can be checked.", "It could not be read, or is past a limit."),
        |about| (about.summary, about.detail),
    );
    json!({ "id": id, "name": id, "shortDescription": { "text": summary }, "fullDescription": { "text": format!("{summary} {detail}") }, "help": { "text": detail } })
}

impl Writer for Sarif {
    fn add(&mut self, result: &FileResult, _: &mut Vec<u8>) -> io::Result<()> {
        self.unlisted = self.unlisted.saturating_add(result.unlisted());
        let findings = words::findings(result);
        // GitHub opens an alert for every result, even for one that is marked as suppressed.
        for finding in findings.iter().filter(|finding| finding.severity != Severity::Accepted) {
            self.offered += 1;
            let is_error = finding.severity == Severity::Error;
            let kept = if is_error { &mut self.errors } else { &mut self.warnings };
            if kept.len() < MAX_RESULTS {
                // A region's columns count characters, and ours count cells, so they stay in the message.
                let place = json!({ "artifactLocation": { "uri": uri(result.file()) }, "region": { "startLine": words::line_in_file(result, finding).unwrap_or(1) } });
                let entry = json!({ "ruleId": finding.rule, "level": finding.severity.name(), "message": message(&words::annotation(result, finding)), "locations": [{ "physicalLocation": place }] });
                kept.push(entry);
            }
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Vec<u8>) -> io::Result<()> {
        let results: Vec<&Value> =
            self.errors.iter().chain(&self.warnings).take(MAX_RESULTS).collect();
        let used: BTreeSet<&str> =
            results.iter().filter_map(|result| result["ruleId"].as_str()).collect();
        let mut warnings = Vec::new();
        if self.offered > results.len() {
            warnings.push(format!(
                "This report is cut to the first {MAX_RESULTS} of {} results. In all, {}.",
                self.offered,
                words::totals(summary)
            ));
        }
        warnings.extend(words::not_listed(self.unlisted));
        warnings.extend(words::caveats(summary));
        let note = |level: &str, text: &str| json!({ "level": level, "message": message(text) });
        let mut notes = Vec::from_iter(summary.problems.iter().map(|text| note("error", text)));
        notes.extend(warnings.iter().map(|text| note("warning", text)));
        let run = json!({
            "tool": { "driver": { "name": "gridcheck", "version": env!("CARGO_PKG_VERSION"), "rules": used.into_iter().map(describe).collect::<Vec<_>>() } },
            "invocations": [{ "executionSuccessful": summary.status() != Status::Error, "toolExecutionNotifications": notes }],
            "properties": { "files": summary.files, "passed": summary.passed, "failed": summary.failed, "errors": summary.errors, "violations": summary.violations, "warnings": summary.warnings },
            "results": results,
        });
        let schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
        escape::json(&json!({ "$schema": schema, "version": "2.1.0", "runs": [run] }), out)
            .map(|()| out.push(b'\n'))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn absolute_paths_of_every_system_become_file_uris() {
        for (path, uri) in [
            ("data/a b.csv", "data/a%20b.csv"),
            ("a:b.csv", "a%3Ab.csv"),
            ("/srv/a.csv", "file:///srv/a.csv"),
            ("C:/x/a#.csv", "file:///C:/x/a%23.csv"),
            ("//?/C:/x.csv", "file:///C:/x.csv"),
            ("//host/share/a.csv", "file://host/share/a.csv"),
            ("//?/UNC/host/share/a.csv", "file://host/share/a.csv"),
        ] {
            assert_eq!(super::uri(path), uri);
        }
    }
}
