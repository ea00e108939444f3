//! Lines of a JSON lines file that are no rows.

use crate::engine::{TableRows, TableRule};
use crate::findings::{About, Example, Findings};
use crate::read::{JsonFault, Stop};
use crate::result::{Finding, Severity};
use crate::rules::Family;
use crate::words::quoted;

pub(super) const FAMILY: Family = Family { rules: &[&BAD_JSON], ..Family::WITHOUT_KEYS };

static BAD_JSON: About = About::new(
    "bad-json",
    "Each line of a JSON lines file is one object, in which no key has two values.",
    "The line is left out of the other rules, and the rest of the file is still checked. Blank lines are skipped.",
    Example {
        name: "data.jsonl",
        ..Example::new("", b"{\"kg\": 4}\n{\"kg\": 5}\n", b"{\"kg\": 4}\n{\"kg\": 5\n")
    },
)
.fixed();

pub(super) struct Objects;

impl TableRule for Objects {
    fn check_records(&self, rows: &TableRows, out: &mut Findings) {
        for (record, fault) in rows.block.json_faults() {
            let record = *record as usize;
            rows.flag(out, &BAD_JSON, Severity::Error, record, None, || {
                describe(fault, rows.block.first_cell(record))
            });
        }
    }

    fn check_stop(&self, stop: &Stop, out: &mut Findings) {
        if let Stop::NotJsonLines(what) = stop {
            out.add(&BAD_JSON, 0, 0, || {
                Finding::new(format!("this is not JSON lines, but {what}"))
            });
        }
    }
}

fn describe(fault: &JsonFault, line: &[u8]) -> Finding {
    match fault {
        JsonFault::Syntax(error) if error.is_eof() => {
            Finding::new("this line ends before its JSON does").with_hint(Some(
                "it may have been cut off; a line break within a string must be written as \\n",
            ))
        }
        JsonFault::Syntax(error) => bad_syntax(error, line),
        JsonFault::NotUtf8 => Finding::new("this line is not UTF-8, which JSON must be"),
        JsonFault::NotAnObject => {
            let what = match line.trim_ascii_start().first() {
                Some(b'[') => "a list",
                Some(b'"') => "a string",
                Some(b't' | b'f') => "a boolean",
                Some(b'n') => "null",
                _ => "a number",
            };
            Finding::new(format!("this line is {what}, not a JSON object"))
        }
        JsonFault::Repeated(name) => {
            Finding::new(format!("this line gives {} twice", quoted(name.as_bytes())))
                .with_hint(Some("programs differ in which of the two values they keep"))
        }
        JsonFault::HalfCharacter => {
            Finding::new("a \\u escape in this line is only half of a character")
                .with_hint(Some("the text may have been cut in the middle of an emoji"))
        }
        JsonFault::UnknownKey => Finding::new("this line changed while the file was being read"),
    }
}

fn bad_syntax(error: &serde_json::Error, line: &[u8]) -> Finding {
    // The parser counts bytes from 1, and adds its own position to its words.
    let (before, rest) = line.split_at(error.column().saturating_sub(1).min(line.len()));
    let (words, at) = (error.to_string(), String::from_utf8_lossy(before).chars().count() + 1);
    let why = words.rsplit_once(" at line ").map_or(&*words, |(why, _)| why);
    let hint = match rest {
        [b'N', b'a', b'N', ..] | [b'I', b'n', b'f', ..] => {
            Some("JSON has no NaN or Infinity; write null, or a string")
        }
        [b'\'', ..] => Some("JSON has its keys and strings in double quotes"),
        [b'{', ..] if why == "trailing characters" => Some("each object needs a line of its own"),
        [b','] if why == "trailing characters" => Some("JSON lines has no comma between its lines"),
        _ => None,
    };
    Finding::new(format!("this line is not JSON: {why} at character {at}")).with_hint(hint)
}
