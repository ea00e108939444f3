//! Characters that cannot be seen, or that pass for others.

pub(crate) fn is_invisible(c: char) -> bool {
    (c != ' ' && c.is_whitespace())
        || c.is_control()
        || matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{3164}' | '\u{feff}')
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}')
}

pub(super) fn code_point(c: char) -> String {
    format!("U+{:04X}", u32::from(c))
}

pub(crate) fn invisible(text: &str) -> Option<String> {
    let hidden = text.chars().find(|&c| is_invisible(c))?;
    let name = match hidden {
        '\t' => " (a tab)",
        '\n' | '\r' => " (a line break)",
        '\u{a0}' | '\u{202f}' => " (a no-break space)",
        '\u{200b}' => " (a zero-width space)",
        '\u{feff}' => " (a byte order mark)",
        _ => "",
    };
    Some(format!("it has an invisible character in it, {}{name}", code_point(hidden)))
}

pub(super) fn foreign_digit(text: &str) -> Option<String> {
    // The ² of m² is part of a unit.
    let digit = text.chars().find(|&c| c.is_numeric() && !c.is_ascii() && !"²³".contains(c))?;
    let what =
        if ('０'..='９').contains(&digit) { "the full-width digit" } else { "the numeral" };
    Some(format!("it has {what} {digit} ({}); only the digits 0 to 9 are read", code_point(digit)))
}

/// Hints are about short cells, and must not cost much on long ones.
pub(crate) fn short_text(text: &[u8]) -> Option<&str> {
    if text.len() <= 1000 { str::from_utf8(text).ok() } else { None }
}
