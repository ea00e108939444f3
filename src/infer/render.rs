//! The text of the rules file.

use std::collections::BTreeMap;

use super::draft::{Claim, Draft, Subject};
use super::groups::LeftOut;
use crate::paths::shown;

const PREAMBLE: &str = "\
# Proposed by `gridcheck init`. Every rule holds for today's data, and leaves room for tomorrow's.
# Tighten what you know better, and delete what may change. `gridcheck explain` lists all rules.
";
const MAX_NAMED_FILES: usize = 20;

pub(super) fn rules_file(drafts: &[Draft], left_out: &LeftOut) -> String {
    let files: Vec<String> = left_out.files.iter().map(|(path, _)| path.clone()).collect();
    let folders: Vec<String> = left_out.folders.iter().map(shown).collect();
    let mut text = PREAMBLE.to_owned();
    text +=
        &comment("These files are malformed or unreadable, and had no say in the rules", &files);
    text += &comment(
        "These folders have rules or a repository of their own, and were left out",
        &folders,
    );
    text.extend(drafts.iter().map(checks));
    text
}

fn comment(heading: &str, paths: &[String]) -> String {
    if paths.is_empty() {
        return String::new();
    }
    let mut text = format!("#\n# {heading}:\n");
    for path in paths.iter().take(MAX_NAMED_FILES) {
        text += &format!("#   {}\n", path.escape_debug());
    }
    if paths.len() > MAX_NAMED_FILES {
        text += &format!("#   and {} more\n", paths.len() - MAX_NAMED_FILES);
    }
    text
}

fn checks(draft: &Draft) -> String {
    let files = if let [one] = &draft.files[..] { string(one) } else { long_list(&draft.files) };
    let mut text = format!("\n# {}\n[[check]]\nfiles = {files}\n", draft.comment);
    text.extend(draft.expected.iter().map(|files| format!("expect-files = {files}\n")));
    text.extend(draft.options.iter().map(|(name, value)| format!("{name} = {value}\n")));
    if !draft.markers.is_empty() {
        text += &format!("{}\n", missing(draft, &[]));
    }
    text.extend(draft.tolerance.map(|tolerance| format!("tolerance = {tolerance}\n")));

    let (grouped, plain): (Vec<&Claim>, Vec<&Claim>) =
        draft.claims.iter().partition(|claim| claim.is_grouped);
    let Some(column) = draft.group_by.filter(|_| !grouped.is_empty()) else {
        return text + &main_lines(draft, &plain);
    };
    let group_by = format!("group-by = {}\n", list(&[&draft.columns[column]]));
    // `group-by` changes what every `below` of its check means.
    if plain.iter().any(|claim| claim.rule().starts_with("below")) {
        let second =
            format!("\n# The same files, group by group.\n[[check]]\nfiles = {files}\n{group_by}");
        text + &main_lines(draft, &plain) + &second + &write_lines(draft, lines_of(&grouped))
    } else {
        text + &group_by + &main_lines(draft, &[plain, grouped].concat())
    }
}

/// The keys of one subject, and the comments above them.
#[derive(Default)]
struct RuleLine {
    keys: Vec<String>,
    notes: Vec<String>,
}

fn lines_of(claims: &[&Claim]) -> BTreeMap<Subject, RuleLine> {
    let mut lines: BTreeMap<Subject, RuleLine> = BTreeMap::new();
    for claim in claims {
        let line = lines.entry(claim.subject).or_default();
        match (claim.subject, claim.reason) {
            (Subject::Check, Some(why)) => line.keys.push(format!("{}  # {why}", claim.text())),
            _ => {
                line.keys.push(claim.text().into());
                line.notes.extend(claim.reason.map(String::from));
            }
        }
    }
    lines
}

fn main_lines(draft: &Draft, claims: &[&Claim]) -> String {
    let mut lines = lines_of(claims);
    if claims.iter().any(|claim| ["extra-column", "column-order"].contains(&claim.rule())) {
        (0..draft.columns.len()).for_each(|at| _ = lines.entry(Subject::Column(at)).or_default());
    }
    for (&at, placeholders) in &draft.placeholders {
        let line = lines.entry(Subject::Column(at)).or_default();
        line.keys.insert(line.keys.len().min(1), missing(draft, placeholders));
        line.notes.push(format!("{} lies far from all other numbers", placeholders[0]));
    }
    for (subject, note) in &draft.notes {
        lines.entry(*subject).or_default().notes.push(note.clone());
    }
    write_lines(draft, lines)
}

fn write_lines(draft: &Draft, lines: BTreeMap<Subject, RuleLine>) -> String {
    let (mut text, mut is_in_columns) = (String::new(), false);
    for (subject, RuleLine { keys, notes }) in lines {
        let name = match subject {
            Subject::Check => {
                text.extend(keys.iter().map(|key| format!("{key}\n")));
                text.extend(notes.iter().map(|note| format!("# {note}\n")));
                continue;
            }
            Subject::Key(key) => key.into(),
            Subject::Column(column) => {
                if !std::mem::replace(&mut is_in_columns, true) {
                    text += "\n[check.column]\n";
                }
                key(&draft.columns[column])
            }
        };
        let table =
            if keys.is_empty() { "{}".into() } else { format!("{{ {} }}", keys.join(", ")) };
        let comment =
            if notes.is_empty() { String::new() } else { format!("  # {}", notes.join("; ")) };
        text += &format!("{name} = {table}{comment}\n");
    }
    text
}

fn missing(draft: &Draft, placeholders: &[String]) -> String {
    let markers = draft.markers.iter().chain(placeholders).map(String::as_str);
    format!("missing = {}", list(&[""].into_iter().chain(markers).collect::<Vec<_>>()))
}

pub(super) fn list(texts: &[impl AsRef<str>]) -> String {
    format!("[{}]", texts.iter().map(|text| string(text.as_ref())).collect::<Vec<_>>().join(", "))
}

/// With one item on each line, if there are many.
pub(super) fn long_list(texts: &[String]) -> String {
    if texts.len() <= 3 {
        return list(texts);
    }
    let lines: String = texts.iter().map(|text| format!("    {},\n", string(text))).collect();
    format!("[\n{lines}]")
}

pub(super) fn one_or_list(texts: &[String]) -> String {
    if let [one] = texts { string(one) } else { list(texts) }
}

/// A TOML string. JSON's escapes are all TOML's too.
pub(super) fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007F")
}

fn key(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
        name.into()
    } else {
        string(name)
    }
}
