//! Escapes the text of cells and paths, so that it cannot act as a command or as markup.

use std::io;

use serde::Serialize;

/// Spells out control characters, and those that would reorder or hide the text around them.
pub(super) fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let is_hidden = matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
        if c.is_control() || is_hidden {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// For a terminal or a CI log, in which `##[` anywhere starts a command.
pub(super) fn for_log(text: &str) -> String {
    visible(text).replace("##[", "##\\[").replace("##vso[", "##vso\\[")
}

/// Makes a message, such as an [`Error`](crate::Error), safe to print. It may quote a file, which
/// must not be able to command a terminal or a CI log. Line ends are kept.
///
/// ```
/// assert_eq!(gridcheck::escape_for_log("::error::\u{1b}[2J"), "> ::error::\\u{1b}[2J");
/// ```
pub fn escape_for_log(message: &str) -> String {
    let escape = |line: &str| {
        let guard = if line.trim_start().starts_with("::") { "> " } else { "" };
        format!("{guard}{}", for_log(line))
    };
    message.split('\n').map(escape).collect::<Vec<_>>().join("\n")
}

/// For a path that starts a line, where `::` would start a command too.
pub(super) fn path_for_log(path: &str) -> String {
    format!("{}{}", if path.trim_start().starts_with(':') { "./" } else { "" }, for_log(path))
}

/// For XML and HTML, both in elements and in quoted attributes.
pub(super) fn markup(text: &str) -> String {
    visible(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace("##[", "##&#91;")
}

/// Appends `value` as JSON that is safe in a CI log.
pub(super) fn json(value: &impl Serialize, out: &mut Vec<u8>) -> io::Result<()> {
    let start = out.len();
    serde_json::to_writer(&mut *out, value)?;
    if memchr::memchr(b'#', &out[start..]).is_some() {
        // A `#` can only be within a string, where it may be written as an escape.
        let text = String::from_utf8_lossy(&out.split_off(start))
            .replace("##[", "#\\u0023[")
            .replace("##vso[", "#\\u0023vso[");
        out.extend(text.bytes());
    }
    Ok(())
}
