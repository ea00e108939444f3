//! The text of a baseline: a first line with the version, and then one sorted line an entry.
//!
//! No line depends on another, so that two branches conflict only if they change the same place.
//! That is also why each digest shows its own version: a file keeps the entries of version 1 until a
//! run has checked their tables.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::findings::{Fingerprint, ViolationCounts};

/// By path.
pub(super) type Entries = BTreeMap<String, ViolationCounts>;

const OPENING: &str = "# gridcheck baseline, version ";
const VERSION: &str = "2";
/// A digest of version 1 has nothing before it.
const DIGEST_PREFIX: &str = "2:";
const TITLES: &str = "# path\trule\tcolumn\tdigest\tcount";
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

pub(super) fn render(entries: &Entries) -> String {
    let mut text = format!("{OPENING}{VERSION}\n{TITLES}\n");
    for (path, faults) in entries {
        for (Fingerprint { rule, column, digest, is_version_1 }, count) in faults {
            let prefix = if *is_version_1 { "" } else { DIGEST_PREFIX };
            let (path, rule, column) =
                (field(path, true), field(rule, false), field(column, false));
            text += &format!("{path}\t{rule}\t{column}\t{prefix}{digest:016x}\t{count}\n");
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
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.trim_end();
        if let Some(version) = line.strip_prefix(OPENING) {
            if !["1", VERSION].contains(&version) {
                return Err(format!(
                    "is in version {version:?} of the format, which this release cannot read"
                ));
            }
            has_opened = true;
        } else if has_opened && let Some((path, id, count)) = parse_entry(line) {
            // A merge may keep a line twice, which must not accept a second copy of its violation.
            let known = entries.entry(path).or_default().entry(id).or_insert(count);
            *known = count.min(*known);
        } else if CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker)) {
            if !mends_conflicts {
                return Err(format!(
                    "has a merge conflict on line {number}; --prune-baseline mends it, and keeps the entries of both sides that are still needed"
                ));
            }
        } else if !has_opened && !line.is_empty() {
            break;
        } else if !line.is_empty() && !line.starts_with('#') {
            return Err(format!(
                "is damaged: line {number} is not a path, a rule, a column, a digest and a count, with tabs between them"
            ));
        }
    }
    if !has_opened && !text.trim().is_empty() {
        return Err(format!("is no baseline: it does not start with \"{OPENING}{VERSION}\""));
    }
    Ok(entries)
}

fn parse_entry(line: &str) -> Option<(String, Fingerprint, u64)> {
    let [path, rule, column, digest, count] = line.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    let is_version_1 = !digest.starts_with(DIGEST_PREFIX);
    let digest = digest.strip_prefix(DIGEST_PREFIX).unwrap_or(digest);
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
    let id = Fingerprint { rule: text(rule)?, column: text(column)?, digest, is_version_1 };
    Some((text(path)?, id, count.parse().ok()?))
}

#[test]
fn any_path_and_column_name_comes_back() {
    let names = ["a b", "#1", "\"q\"", "tab\there", "two\nlines", "<<<<<<< x", " é\\"];
    let entry = |name: &str| {
        let id = |is_version_1| Fingerprint {
            rule: "type".into(),
            column: name.into(),
            digest: 7,
            is_version_1,
        };
        (name.to_owned(), ViolationCounts::from([(id(true), 2), (id(false), 1)]))
    };
    let entries = Entries::from(names.map(entry));
    let text = render(&entries);
    assert_eq!(text.lines().count(), 2 + 2 * names.len());
    assert_eq!(parse(&text, false), Ok(entries));
}
