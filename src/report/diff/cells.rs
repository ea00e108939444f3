//! Shows a cell so that a reader can see how it differs from another.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::report::escape::visible;

/// A longer difference is no slip of a letter.
const MAX_LOOKALIKES: usize = 3;

/// Spells out what has no shape, and quotes outer spaces.
pub(super) fn plain(text: &str, width: usize) -> String {
    cut(&spelled(text), width)
}

/// Both sides of an edit. Long ones start shortly before their first difference.
pub(super) fn edit(old: &str, new: &str, width: usize) -> (String, String) {
    let (mut old, mut new) = (spelled(old), spelled(new));
    let start = shared_len(old.chars(), new.chars());
    let end = shared_len(old[start..].chars().rev(), new[start..].chars().rev());
    let (was, is) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let count = was.chars().count();
    if count == is.chars().count() && count <= MAX_LOOKALIKES && (was.is_ascii() || is.is_ascii()) {
        for text in [&mut old, &mut new] {
            // A Cyrillic a or a minus sign looks like ASCII, and an accented letter does not.
            let middle = start..text.len() - end;
            let escaped = escape(&text[middle.clone()], |c| c > '\u{24f}');
            text.replace_range(middle, &escaped);
        }
    }
    let context = old[..start].char_indices().rev().nth(width / 3);
    let is_long = old.width().max(new.width()) > width;
    let side = |text: &str| match context {
        _ if text.is_empty() => "\"\"".into(),
        Some((from, _)) if is_long && from > 0 => cut(&format!("…{}", &text[from..]), width),
        _ => cut(text, width),
    };
    (side(&old), side(&new))
}

fn spelled(text: &str) -> String {
    let is_shapeless = |c: char| {
        (c.is_whitespace() && c != ' ')
            || matches!(c, '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{fe0f}')
    };
    let shown = escape(&visible(text), is_shapeless);
    if shown.trim() != shown || shown == "\"\"" { format!("\"{shown}\"") } else { shown }
}

fn escape(text: &str, is_hidden: impl Fn(char) -> bool) -> String {
    let spell = |c: char| if is_hidden(c) { c.escape_unicode().to_string() } else { c.into() };
    text.chars().map(spell).collect()
}

/// In bytes.
fn shared_len(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
}

fn cut(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.into();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < width
    };
    text.chars().take_while(fits).chain(['…']).collect()
}
