//! Why a cell was not read as a date or a time.

use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::date;

use crate::read::{Class, classify};
use crate::value::{DateFormat, Form};

pub(super) fn not_a_date(
    text: &str,
    form: Option<Form>,
    format: &DateFormat,
    is_from_schema: bool,
) -> Option<String> {
    let is_iso = DateFormat::Iso.parse(text.as_bytes(), form).is_some();
    if is_iso && *format == DateFormat::Standard {
        return Some("Table Schema's default format has seconds, as in 14:30:00".into());
    }
    if is_iso && is_from_schema {
        return Some("it is in ISO 8601, and not in the field's `format`".into());
    }
    past_midnight(text, form, format)
        .or_else(|| unknown_zone(text, form, format))
        .or_else(|| other_spelling(text, form))
        .or_else(|| other_language(text, form, format))
        .or_else(|| serial_number(text, form))
        .or_else(|| no_such_date(text, format))
}

/// For a time such as 25:10, as timetables and stopwatches write it.
fn past_midnight(text: &str, form: Option<Form>, format: &DateFormat) -> Option<String> {
    let colon = text.find(':').unwrap_or(if form == Some(Form::Time) { 2 } else { 0 });
    let (head, rest) = text.split_at_checked(colon)?;
    let before = head.trim_end_matches(|c: char| c.is_ascii_digit());
    let hour: u32 = head[before.len()..].parse().ok()?;
    let is_minutes = format.format().is_some_and(|pattern| pattern.starts_with("%M"));
    let is_too_large = hour >= if is_minutes { 60 } else { 24 };
    if !is_too_large || format.parse(format!("{before}01{rest}").as_bytes(), form).is_none() {
        return None;
    }
    Some(if is_minutes {
        "minutes end at 59; check a longer duration as text, with a `pattern`".into()
    } else if before.is_empty() {
        "a time of day ends at 24:00; check a duration, or a time past midnight, as text with a `pattern`".into()
    } else {
        "a day ends at 24:00; a time past midnight needs the next day's date".into()
    })
}

fn unknown_zone(text: &str, form: Option<Form>, format: &DateFormat) -> Option<String> {
    let pattern = format.format().filter(|pattern| pattern.contains("%Z"))?;
    let words = text.split(|c: char| !c.is_ascii_alphabetic() && c != '/' && c != '_');
    words.filter(|word| word.len() > 1).take(8).find_map(|word| {
        let literal = pattern.replace("%Z", word);
        DateFormat::pattern(&literal).ok()?.parse(text.as_bytes(), form)?;
        Some(if pattern.contains("%z") {
            format!("the time zone {word} is unknown, or does not have this offset")
        } else {
            format!(
                "the time zone {word} is unknown or has several meanings; if every cell has it, set format = \"{literal}\" and a `timezone`"
            )
        })
    })
}

/// The type or the patterns that would read `text`.
fn other_spelling(text: &str, form: Option<Form>) -> Option<String> {
    static DAYS: LazyLock<Vec<DateFormat>> = LazyLock::new(|| DateFormat::common(Some(Form::Date)));
    static TIMES: LazyLock<Vec<DateFormat>> =
        LazyLock::new(|| DateFormat::common(Some(Form::Time)));
    static BOTH: LazyLock<Vec<DateFormat>> = LazyLock::new(|| DateFormat::common(None));

    let text = text.as_bytes();
    let forms = [Form::Date, Form::DateTime, Form::Time];
    if let Some(found) =
        forms.into_iter().find(|&form| DateFormat::Iso.parse(text, Some(form)).is_some())
    {
        return Some(if Some(found) == form {
            "it is in ISO 8601, which needs no `format`".into()
        } else {
            format!("it would pass as type = \"{}\"", found.name())
        });
    }
    if !classify(text).is_typed() {
        return None;
    }
    let spellings = match form {
        Some(Form::Time) => &TIMES,
        _ if text.contains(&b':') => &BOTH,
        _ => &DAYS,
    };
    let fitting: Vec<String> = spellings
        .iter()
        .filter(|spelling| spelling.parse(text, form).is_some())
        .filter_map(DateFormat::format)
        .map(|format| format!("\"{format}\""))
        .collect();
    (!fitting.is_empty())
        .then(|| format!("if all dates are spelled so, set format = {}", fitting.join(" or ")))
}

/// For a date that would be read if its words were English.
fn other_language(text: &str, form: Option<Form>, format: &DateFormat) -> Option<String> {
    const ENGLISH: &str = "january february march april may june july august september october november december monday tuesday wednesday thursday friday saturday sunday utc gmt";
    let is_english =
        |word: &str| ENGLISH.split(' ').any(|name| name.starts_with(&word.to_lowercase()));
    let mut words = text.split(|c: char| !c.is_alphabetic());
    let word = words.find(|word| word.chars().count() >= 3 && !is_english(word))?;
    let in_english = text.replace(&format!("{word}."), word).replace(word, "May");
    let is_date = match format.format() {
        Some(pattern) => ["%b", "%B", "%h"].iter().any(|month| pattern.contains(month)),
        None => other_spelling(&in_english, form).is_some(),
    };
    (is_date && text.contains(|c: char| c.is_ascii_digit())).then(|| {
format!("names of months and days are read only in English, and \"{word}\" may be another language; export the dates as numbers")
})
}

/// For a count of days, as spreadsheets keep dates, or of seconds, as Unix does.
fn serial_number(text: &str, form: Option<Form>) -> Option<String> {
    const ADVICE: &str = "give the column a date or time format there, and export it again";
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    if !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    match whole.parse::<i64>().ok()? {
        0 if form == Some(Form::Time) && !fraction.is_empty() => {
            Some(format!("it may be a spreadsheet's time, a fraction of a day; {ADVICE}"))
        }
        _ if form == Some(Form::Time) => None,
        days @ 10_000..80_000 => {
            let day = date(1899, 12, 30).checked_add(days.days()).ok()?;
            Some(format!("it may be a spreadsheet's serial number for {day}; {ADVICE}"))
        }
        100_000_000..4_000_000_000 => {
            let pattern = format!("%s{}", text[whole.len()..].replacen(fraction, "%f", 1));
            let pattern = if fraction.is_empty() { "%s" } else { &pattern };
            DateFormat::pattern(pattern).ok()?.parse(text.as_bytes(), form)?;
            Some(format!("if it counts seconds since 1970, set format = \"{pattern}\""))
        }
        _ => None,
    }
}

fn no_such_date(text: &str, format: &DateFormat) -> Option<String> {
    if classify(text.as_bytes()) != Class::Date {
        return None;
    }
    Some(match format.format() {
        Some(_) => "there is no such day or time, or it is not spelled as `format` says".into(),
        None => "there is no such day or time, or it needs a `format`".into(),
    })
}
