//! How notes are worded.

/// What a footnote starts with. A table whose rows start so has no notes of that kind.
#[derive(Clone, Copy)]
pub(super) enum FootnoteMark {
    /// `1.`
    Numbered,
    /// `2)`, `[3]` or `\4`
    Bracketed,
    /// `a.` or `(b)`
    Lettered,
    /// `-`, `*` or `..`
    Sign,
    /// `x :` or `PV =`
    Defined,
}

pub(super) fn mark(text: &str) -> Option<FootnoteMark> {
    let (mark, rest) = text.split_once(' ')?;
    let bare = mark.trim_matches(['(', ')', '[', ']', '\\', '.', '/']);
    let is_enclosed = bare.len() < mark.len();
    if is_enclosed && is_footnote_number(bare) {
        Some(if mark.ends_with('.') { FootnoteMark::Numbered } else { FootnoteMark::Bracketed })
    } else if is_enclosed && bare.len() == 1 {
        Some(FootnoteMark::Lettered)
    } else if !mark.contains(char::is_alphanumeric) || text.starts_with(['*', '†', '¹', '²', '³'])
    {
        Some(FootnoteMark::Sign)
    } else if mark.chars().count() <= 4
        && (rest.starts_with([':', '=']) || mark.ends_with([':', '=']))
    {
        Some(FootnoteMark::Defined)
    } else {
        None
    }
}

pub(super) fn is_footnote_number(text: &str) -> bool {
    let text = text.trim();
    (1..=2).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn is_prose(text: &str) -> bool {
    text.split_whitespace().nth(2).is_some() && text.contains(char::is_alphabetic)
}

/// Most of its words are in lower case, unlike those of `Acme Tool and Die Inc.`
pub(super) fn is_sentence(text: &str) -> bool {
    if !text.ends_with('.') {
        return false;
    }
    let words = text.split_whitespace();
    let in_lower_case = words.clone().filter(|word| word.starts_with(char::is_lowercase)).count();
    in_lower_case >= 4 && in_lower_case * 2 > words.count()
}

/// Such as `Source:` or `Notes.`, but not `Source Water Ltd`.
pub(super) fn starts_with_label(text: &str, follows_blank: bool) -> bool {
    const LABELS: &str = "source sources note notes footnote footnotes symbol symbols key legend remark remarks quelle quellen anmerkung anmerkungen hinweis fuente fuentes nota notas fonte bron";
    let label =
        text.split([':', '.']).next().unwrap_or(text).trim().trim_end_matches("(s)").to_lowercase();
    let is_listed = |word: &str| LABELS.split(' ').any(|known| known == word);
    let has_colon = text.contains(':');
    (is_listed(&label) && (has_colon || follows_blank))
        || (has_colon
            && (label.starts_with("last ")
                || label.split(' ').count() <= 3 && label.split(' ').any(is_listed)))
        || text.starts_with('©')
}

/// Such as `Grand total` or `TRAILER`, which `--skip-footer` is meant for, but not `West End`.
pub(super) fn names_a_trailer(text: &str) -> bool {
    const FIRST: &str = "sum summe gesamt mean average trailer trl footer end eof";
    const ANYWHERE: &str = "total totals count rows records";
    let is_in =
        |list: &str, word: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    let mut words =
        text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    words.clone().any(|word| is_in(ANYWHERE, word))
        || words.next().is_some_and(|word| is_in(FIRST, word))
}

/// Whatever wrote the file may have broken off, and said so.
pub(super) fn reports_trouble(text: &str) -> bool {
    let text = text.to_lowercase();
    let starts = ["error", "fatal", "exception", "traceback", "warning", "ora-"];
    let phrases = ["timed out", "truncated", "connection", "server error", "exceeded"];
    starts.iter().any(|start| text.starts_with(start))
        || phrases.iter().any(|phrase| text.contains(phrase))
}
