//! The text of a baseline: a first line with the version, and then one sorted line an entry.
//!
//! No line depends on another, so that two branches conflict only if they change the same place.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::engine::{FaultCounts, FaultId};

/// By path.
pub(super) type Entries = BTreeMap<String, FaultCounts>;

const OPENING: &str = "# gridcheck baseline, version ";
const VERSION: &str = "1";
const TITLES: &str = "# path\trule\tcolumn\tdigest\tcount";
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

pub(super) fn render(entries: &Entries) -> String {
    let mut text = format!("{OPENING}{VERSION}\n{TITLES}\n");
    for (path, faults) in entries {
        for (FaultId { rule, column, digest }, count) in faults {
            let (path, rule, column) =
                (field(path, true), field(rule, false), field(column, false));
            text += &format!("{path}\t{rule}\t{column}\t{digest:016x}\t{count}\n");
        }
    }
    text
}

/// As a JSON string, if the plain text could be misread.
fn field(text: &str, starts_line: bool) -> Cow<'_, str> {
    let needs_quotes = text.contains(char::is_control)
        || text.starts_with('"')
        || (starts_line && text.starts_with('#'));
    if needs_quotes { serde_json::Value::from(text).to_string().into() } else { text.into() }
}

/// With `mends_conflicts`, both sides of a merge conflict are taken. The error follows the file's
/// name.
pub(super) fn parse(text: &str, mends_conflicts: bool) -> Result<Entries, String> {
    let (mut entries, mut has_opened) = (Entries::new(), false);
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let line = line.trim_end();
        if let Some(version) = line.strip_prefix(OPENING) {
            if version != VERSION {
                return Err(format!(
                    "is in version {version:?} of the format, which this release cannot read"
                ));
            }
            has_opened = true;
        } else if has_opened && let Some((path, id, count)) = parse_entry(line) {
            // A merge may keep a line twice, which must not accept a second copy of its fault.
            let known = entries.entry(path).or_default().entry(id).or_insert(count);
            *known = count.min(*known);
        } else if CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker)) {
            if !mends_conflicts {
                return Err(format!(
                    "has a merge conflict on line {number}; --prune-baseline mends it, and keeps the entries of both sides that are still needed"
                ));
            }
        } else if !has_opened && !line.is_empty() {
            return Err(format!("is no baseline: it does not start with \"{OPENING}{VERSION}\""));
        } else if !line.is_empty() && !line.starts_with('#') {
            return Err(format!(
                "is damaged: line {number} is not a path, a rule, a column, a digest and a count, with tabs between them"
            ));
        }
    }
    Ok(entries)
}

fn parse_entry(line: &str) -> Option<(String, FaultId, u64)> {
    let [path, rule, column, digest, count] = line.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    if path.starts_with('#') || digest.len() != 16 {
        return None;
    }
    let text = |field: &str| {
        if field.starts_with('"') {
            serde_json::from_str(field).ok()
        } else {
            Some(field.to_owned())
        }
    };
    let digest = u64::from_str_radix(digest, 16).ok()?;
    let id = FaultId { rule: text(rule)?, column: text(column)?, digest };
    Some((text(path)?, id, count.parse().ok()?))
}

#[test]
fn any_path_and_column_name_comes_back() {
    let names = ["a b", "#1", "\"q\"", "tab\there", "two\nlines", "<<<<<<< x", " é\\"];
    let entry = |name: &str| {
        let id = FaultId { rule: "type".into(), column: name.into(), digest: 7 };
        (name.to_owned(), FaultCounts::from([(id, 2)]))
    };
    let entries = Entries::from(names.map(entry));
    let text = render(&entries);
    assert_eq!(text.lines().count(), 2 + names.len());
    assert_eq!(parse(&text, false), Ok(entries));
}
