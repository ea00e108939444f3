//! Small pieces of wording that every layer uses.

/// How many characters of a cell a finding shows.
pub(crate) const SHOWN: usize = 80;
/// How many an excerpt shows.
pub(crate) const EXCERPT_CHARACTERS: usize = 26;

/// At most `limit` characters of a cell, visibly cut. Bytes that are not UTF-8 are written in hex.
pub(crate) fn shorten(bytes: &[u8], limit: usize) -> String {
    if bytes.len() <= limit
        && let Ok(text) = str::from_utf8(bytes)
    {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes[..bytes.len().min(limit.saturating_mul(4).saturating_add(4))].utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    if text.len() > limit
        && let Some((cut, _)) = text.char_indices().nth(limit)
    {
        text.replace_range(cut.., "…");
    }
    text
}

pub(crate) fn quoted(text: &[u8]) -> String {
    format!("\"{}\"", shorten(text, SHOWN))
}

/// `1 row`, or `2 rows`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn describe_size(bytes: usize) -> String {
    let unit = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .into_iter()
        .find(|&(shift, _)| bytes > 0 && bytes.trailing_zeros() >= shift);
    unit.map_or_else(
        || counted(bytes, "byte"),
        |(shift, name)| format!("{} {name}", bytes >> shift),
    )
}

/// The choice that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(
    word: &str,
    choices: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = word.to_lowercase();
    let choices = choices
        .into_iter()
        .take(2000)
        .filter(|choice| !choice.is_empty() && choice.len().max(word.len()) <= 100);
    let scored =
        choices.map(|choice| (strsim::jaro_winkler(&word, &choice.to_lowercase()), choice));
    scored
        .filter(|&(score, _)| score >= 0.8)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, choice)| choice)
}

/// Such as `C5`. Both count from 1.
pub(crate) fn cell_name(row: u64, mut column: u64) -> String {
    let mut name = row.to_string();
    while column > 0 {
        name.insert(0, char::from(b'A' + ((column - 1) % 26) as u8));
        column = (column - 1) / 26;
    }
    name
}

/// The words of `orderId`, `order_id` or `Order ID`, in lower case.
pub(crate) fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_small_letter = false;
    for c in name.chars() {
        if follows_small_letter && c.is_uppercase() {
            spaced.push(' ');
        }
        follows_small_letter = c.is_lowercase();
        spaced.extend(c.to_lowercase());
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Writes 12345 as 12,345, in a text whose numbers are all counts.
pub(crate) fn with_separators(text: &str) -> String {
    let mut separated = String::new();
    for (at, c) in text.char_indices() {
        separated.push(c);
        let digits = text[at..].bytes().take_while(u8::is_ascii_digit).count();
        if digits > 1 && digits % 3 == 1 {
            separated.push(',');
        }
    }
    separated
}

/// One argument, which no shell splits or expands and gridcheck does not take for a flag.
pub(crate) fn for_shell(text: &str) -> String {
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into() };
    if text.chars().all(|c| c.is_alphanumeric() || "/._-+:".contains(c)) {
        text
    } else if cfg!(windows) {
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
