//! One page that loads nothing. The results are in it as JSON, which its script draws as text
//! nodes, a screenful at a time.

mod code;
mod data;

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Format, Writer, escape, words};
use crate::result::{FileResult, Status, Summary};
use crate::rules::{self, suspect::SUSPECT};
use crate::words::{counted, with_separators};

pub(super) const FORMAT: Format = Format { name: "html", start: |_| Box::<Html>::default() };

/// The room for details. One file may take half of what is left.
const FAILURE_BYTES: usize = 48 << 20;
const OTHER_BYTES: usize = 16 << 20;
/// With less room than this, files keep only their row and their counts.
const LEAST_BYTES: usize = 16 << 10;

const SCRIPT: [&str; 6] = [
    include_str!("elements.js"),
    include_str!("data.js"),
    include_str!("pictures.js"),
    include_str!("findings.js"),
    include_str!("filters.js"),
    include_str!("files.js"),
];

#[derive(Default)]
struct Html {
    is_open: bool,
    failure_bytes: usize,
    other_bytes: usize,
    undetailed: u64,
    doubted_files: u64,
}

/// Within a script element, only `<` can end the data.
fn write_data(value: &Value, out: &mut Vec<u8>) -> io::Result<()> {
    let mut text = Vec::new();
    escape::json(value, &mut text)?;
    out.extend(String::from_utf8_lossy(&text).replace('<', "\\u003c").bytes());
    Ok(())
}

impl Html {
    /// The class of the header, and its headline. A run that passes leads with what it let pass.
    fn headline(&self, summary: &Summary) -> (&'static str, String) {
        let files = counted(summary.files, "file");
        let doubts = summary.by_rule.get(SUSPECT.id).copied().unwrap_or(0);
        match summary.status() {
            Status::Error if summary.failed == 0 => {
                ("error", "Not everything could be checked".into())
            }
            status @ (Status::Error | Status::Fail) => {
                (status.name(), format!("{} of {files} failed", summary.failed))
            }
            Status::Pass if doubts > 0 => {
                let doubts = counted(doubts, "doubt");
                ("warning", format!("{doubts} in {} of {files}", self.doubted_files))
            }
            Status::Pass if summary.accepted > 0 => {
                let faults = counted(summary.accepted, "accepted fault");
                ("accepted", format!("{files} passed, with {faults}"))
            }
            Status::Pass if summary.warnings > 0 => (
                "warning",
                format!("{files} passed, with {}", counted(summary.warnings, "warning")),
            ),
            Status::Pass => ("pass", format!("{files} passed")),
        }
    }
    fn open(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        if !std::mem::replace(&mut self.is_open, true) {
            write!(
                out,
                "{}<style>\n{}</style>\n</head>\n<body>\n<script type=\"application/json\" id=\"data\">[\n",
                include_str!("head.html"),
                include_str!("page.css")
            )?;
        }
        Ok(())
    }
}

impl Writer for Html {
    fn add(&mut self, result: &FileResult, out: &mut Vec<u8>) -> io::Result<()> {
        self.open(out)?;
        self.doubted_files += u64::from(result.by_rule.contains_key(SUSPECT.id));
        let (spent, room) = if result.status == Status::Pass {
            (&mut self.other_bytes, OTHER_BYTES)
        } else {
            (&mut self.failure_bytes, FAILURE_BYTES)
        };
        let left = room.saturating_sub(*spent);
        let has_details = result.needs_attention() || !result.profile.is_empty();
        let details = (has_details && left >= LEAST_BYTES).then(|| data::details(result, left / 2));
        let (start, is_detailed) = (out.len(), details.is_some());
        self.undetailed += u64::from(has_details && !is_detailed);
        write_data(&data::file(result, details), out)?;
        *spent += if is_detailed { out.len() - start } else { 0 };
        writeln!(out, ",")
    }

    fn finish(&mut self, summary: &Summary, out: &mut Vec<u8>) -> io::Result<()> {
        self.open(out)?;
        let rules = words::by_rule(summary)
            .into_iter()
            .map(|(id, _)| json!([id, rules::find(id).map(|about| code::prose(about.summary))]));
        write_data(&rules.collect(), out)?;
        let mut notes = [summary.problems.clone(), words::caveats(summary)].concat();
        if self.undetailed > 0 {
            let files = with_separators(&counted(self.undetailed, "file"));
            notes.push(format!("To keep this page small, it has only the counts of {files}"));
        }
        let paragraph = |note: &String| format!("<p class=\"note\">{}</p>\n", code::html(note));
        let notes: String = notes.iter().map(paragraph).collect();
        let (class, headline) = self.headline(summary);
        writeln!(
            out,
            "]</script>\n<header class=\"{class}\">\n<p class=\"brand\">gridcheck report</p>\n<h1>{}</h1>",
            with_separators(&headline)
        )?;
        writeln!(
            out,
            "<p class=\"totals\">{}.</p>\n{notes}</header>",
            with_separators(&words::totals(summary))
        )?;
        write!(
            out,
            "{}<script>\n\"use strict\";\n{}</script>\n</body>\n</html>\n",
            include_str!("body.html"),
            SCRIPT.join("\n")
        )
    }
}
