//! Finds the code in our own prose, which has it between backticks.

use serde_json::{Value, json};

use crate::report::escape::markup;
use crate::result::Finding;

/// Plain text and code by turns. Backticks within double quotes belong to a cell, and stay text.
fn split(text: &str) -> Vec<&str> {
    let (mut parts, mut start, mut at) = (Vec::new(), 0, 0);
    while let Some(open) = text[at..].find(['`', '"']).map(|offset| at + offset) {
        let mark = &text[open..=open];
        let Some(length) = text[open + 1..].find(mark) else { break };
        at = open + length + 2;
        if mark == "`" {
            parts.extend([&text[start..open], &text[open + 1..at - 1]]);
            start = at;
        }
    }
    parts.push(&text[start..]);
    parts
}

/// For the script: a string or, if it has code, a list of plain text and code by turns.
pub(super) fn prose(text: &str) -> Value {
    let parts = split(text);
    if parts.len() == 1 { text.into() } else { json!(parts) }
}

/// The same of a finding's message or hint. Quotes may not tell where a cell ends, so a text stays
/// as it is if it shows a cell or a name that has a backtick.
pub(super) fn prose_of(finding: &Finding, text: &str) -> Value {
    let other = finding.other().and_then(|other| other.value());
    let mut cells = [finding.place.value(), other, finding.column_name()].into_iter().flatten();
    if cells.any(|cell| cell.contains('`') && text.contains(cell)) {
        text.into()
    } else {
        prose(text)
    }
}

pub(super) fn html(text: &str) -> String {
    let part = |(at, part): (usize, &str)| {
        if at % 2 == 0 { markup(part) } else { format!("<code>{}</code>", markup(part)) }
    };
    split(text).into_iter().enumerate().map(part).collect()
}

#[test]
fn only_our_own_backticks_mark_code() {
    assert_eq!(
        html("set `a = \"<\"` for \"`x`\""),
        "set <code>a = &quot;&lt;&quot;</code> for &quot;`x`&quot;"
    );
    assert_eq!(html("a lone ` stays"), "a lone ` stays");
    let mut finding = Finding::new("\"\"`x`\" is odd");
    finding.place.value = Some("\"`x`".into());
    assert_eq!(prose_of(&finding, finding.message()), finding.message());
    assert_eq!(prose_of(&finding, "use `trim`"), json!(["use ", "trim", ""]));
}
