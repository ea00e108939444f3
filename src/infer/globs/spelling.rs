//! Cuts a path into what stays from one delivery to the next and what changes, and spells its glob.

use std::collections::HashSet;
use std::path::Path;

use crate::paths::{Container, split_part, unpacked};

/// Names that take turns. Each list is in one language and one style.
const CALENDARS: [&str; 7] = [
    "jan feb mar apr may jun jul aug sep sept oct nov dec",
    "january february march april may june july august september october november december",
    "januar februar märz maerz april mai juni juli august september oktober november dezember",
    "janvier février fevrier mars avril mai juin juillet août aout septembre octobre novembre décembre decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "mon tue wed thu fri sat sun",
    "monday tuesday wednesday thursday friday saturday sunday",
];
const SHORTEST_HASH: usize = 8;
const PERIODS: [&str; 7] = ["day", "week", "wk", "kw", "month", "quarter", "q"];

/// Which of a path's numbers, months and hashes become wildcards.
#[derive(Clone, Copy)]
pub(super) enum Open {
    All,
    /// Only the date in `2025-01-table3.csv`.
    Dates,
    /// All but the first few, as in `site3/part-0.csv`.
    After(usize),
}

/// For `orders_25.csv`: `*.csv`, `orders_*.csv`, `orders_[0-9]*.csv` or `orders_[0-9][0-9].csv`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Detail {
    Extension,
    Words,
    FirstDigit,
    AllDigits,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    Gap,
    Number,
    Version,
    /// Any number that tells the time.
    Date,
    /// The name of a month or a weekday.
    Calendar,
    Hash,
}

type Token<'a> = (&'a str, Kind);

fn changes((_, kind): &Token) -> bool {
    !matches!(kind, Kind::Word | Kind::Gap)
}

/// Such as `2025` and `20250131`.
fn starts_with_year(&(text, kind): &Token) -> bool {
    matches!((kind, text.len()), (Kind::Number | Kind::Date, 4 | 6..))
        && matches!(&text[..2], "19" | "20")
}

/// Where the whole path `has_year`, two digits that stand alone are a month or a day.
fn tokens(mut name: &str, has_year: bool) -> Vec<Token<'_>> {
    let (mut tokens, mut before) = (Vec::<Token>::new(), String::new());
    while !name.is_empty() {
        let token @ (text, kind) = first_token(name);
        let ends_word = matches!(tokens.last(), Some((_, Kind::Word)));
        let is_date = starts_with_year(&token)
            || text.len() >= 6
            || (text.len() == 2 && has_year && !ends_word)
            || PERIODS.contains(&&*before);
        tokens.push(match kind {
            Kind::Number if is_date => (text, Kind::Date),
            Kind::Number if ends_word && before == "v" => (text, Kind::Version),
            _ => token,
        });
        before = if kind == Kind::Gap { before } else { text.to_lowercase() };
        name = &name[text.len()..];
    }
    tokens
}

fn first_token(name: &str) -> Token<'_> {
    let is_hex = |part: &&str| !part.is_empty() && part.chars().all(|c| c.is_ascii_hexdigit());
    let end = name.find(|c: char| !c.is_alphanumeric() && c != '-').unwrap_or(name.len());
    let hex = Vec::from_iter(name[..end].split('-').take_while(is_hex)).join("-");
    let is_mixed = hex.contains(char::is_alphabetic) && hex.contains(char::is_numeric);
    if is_mixed && hex.find('-').unwrap_or(hex.len()) >= SHORTEST_HASH {
        return (&name[..hex.len()], Kind::Hash);
    }
    let kind_of = |c: char| match c {
        '0'..='9' => Kind::Number,
        _ if c.is_alphabetic() => Kind::Word,
        _ => Kind::Gap,
    };
    let kind = name.chars().next().map_or(Kind::Gap, kind_of);
    // A capital starts a word, as in `salesJan`.
    let is_cut = |a: char, b: char| kind_of(b) != kind || (a.is_lowercase() && b.is_uppercase());
    let end = name.chars().zip(name.char_indices().skip(1)).find(|&(a, (_, b))| is_cut(a, b));
    let text = &name[..end.map_or(name.len(), |(_, (at, _))| at)];
    (text, if calendar(text).next().is_some() { Kind::Calendar } else { kind })
}

/// The names that take turns with `word`, in its letter case.
fn calendar(word: &str) -> impl Iterator<Item = String> {
    let (lower, capitals) = (word.to_lowercase(), word.matches(char::is_uppercase).count());
    let lists =
        CALENDARS.into_iter().filter(move |names| names.split(' ').any(|name| name == lower));
    lists.flat_map(|names| names.split(' ')).map(move |name| match capitals {
        0 => name.into(),
        1 => name[..1].to_uppercase() + &name[1..],
        _ => name.to_uppercase(),
    })
}

/// Whether a path has a date or a hash in it, and so names one delivery of many.
pub(crate) fn is_dated(path: &Path) -> bool {
    let path = path.to_string_lossy();
    let mut tokens = tokens(&path, false);
    tokens.retain(|&(_, kind)| kind != Kind::Gap);
    tokens.iter().any(|(_, kind)| matches!(kind, Kind::Date | Kind::Calendar | Kind::Hash))
        || tokens.windows(3).any(|three| three.iter().all(changes))
}

/// What puts a series in order: a version, or a date that starts with its year.
pub(super) fn date(path: &Path) -> Option<Vec<u64>> {
    let path = path.to_string_lossy();
    let mut dates = tokens(&path, true);
    dates.retain(|(_, kind)| matches!(kind, Kind::Version | Kind::Date | Kind::Calendar));
    dates.first().filter(|first| first.1 == Kind::Version || starts_with_year(first))?;
    dates.iter().map(|(text, _)| text.parse().ok()).collect()
}

/// A glob for the words that all names start or end with, such as `log-*` or `*_sales*`.
pub(super) fn shared_words(paths: &[&Path]) -> Option<String> {
    let stems = Vec::from_iter(paths.iter().map(|path| stem(path)));
    let first = tokens(stems.first()?, false);
    let shared = |tokens: &[Token], is_in: fn(&str, &str) -> bool| {
        let text: String = tokens.iter().map(|(text, _)| *text).collect();
        // A lone letter, as the `Z` of a time, tells too little.
        let has_word = tokens.iter().any(|&(text, kind)| kind == Kind::Word && text.len() > 1);
        let is_lasting = has_word && !tokens.iter().any(changes);
        (is_lasting && stems.iter().all(|stem| is_in(stem, &text))).then(|| literal(text))
    };
    let start = |at| Some(shared(&first[..=at], |stem, text| stem.starts_with(text))? + "*");
    let end = |at| Some(format!("*{}*", shared(&first[at..], |stem, text| stem.ends_with(text))?));
    (0..first.len()).rev().find_map(start).or_else(|| (0..first.len()).find_map(end))
}

/// Whether a folder's path has no date or number in it.
pub(super) fn is_lasting(folder: &Path) -> bool {
    !tokens(&folder.to_string_lossy(), false).iter().any(changes)
}

pub(super) fn glob(mut path: &Path, open: Open, detail: Detail) -> String {
    let has_year = tokens(&path.to_string_lossy(), false).iter().any(starts_with_year);
    let mut seen = 0;
    let mut name = |name: &str, detail: Detail, is_sheet: bool| {
        spell(&tokens(name, has_year), detail, |kind| {
            seen += 1;
            match open {
                // `Sheet2` is seldom the next `Sheet1`.
                _ if is_sheet && kind == Kind::Number => false,
                Open::All => true,
                Open::Dates => kind != Kind::Number,
                Open::After(kept) => seen > kept,
            }
        })
    };
    let (mut glob, with_digits) = (String::new(), detail.max(Detail::FirstDigit));
    loop {
        let part = split_part(path);
        let file = part.map_or(path, |(file, _)| file);
        for folder in file.parent().into_iter().flatten() {
            glob += &(name(&folder.to_string_lossy(), with_digits, false) + "/");
        }
        glob += &name(&stem(file), detail, false);
        let Some((_, part)) = part else { return glob + &extension(file) };
        // The ending of a workbook or an archive stands within the path, where letter case counts.
        let whole_name = file.file_name().unwrap_or_default().to_string_lossy();
        glob += &(literal(&whole_name[stem(file).len()..]) + "#");
        if Container::of(file) != Some(Container::Archive) {
            return glob + &name(part, with_digits, true);
        }
        path = Path::new(part);
    }
}

fn spell(tokens: &[Token], detail: Detail, mut is_open: impl FnMut(Kind) -> bool) -> String {
    // One wildcard covers a whole run, such as `2025-01-31T10`.
    let (mut glob, mut end_of_wildcard) = (String::new(), None);
    for token @ &(text, kind) in tokens {
        if !changes(token) || !is_open(kind) {
            glob += &literal(text);
            let joins = kind == Kind::Gap || (kind == Kind::Word && text.len() == 1);
            end_of_wildcard = end_of_wildcard.filter(|_| joins);
        } else if let Some(end) = end_of_wildcard.filter(|_| detail != Detail::AllDigits) {
            glob.truncate(end);
        } else {
            glob += &wildcard(token, detail);
            end_of_wildcard = Some(glob.len());
        }
    }
    match detail {
        Detail::Extension => "*".into(),
        // `v1*` would take `v10` too.
        Detail::Words if !glob.ends_with(|c: char| c == '*' || c.is_ascii_digit()) => glob + "*",
        _ => glob,
    }
}

fn wildcard(&(text, kind): &Token, detail: Detail) -> String {
    let names = |letters: usize| {
        let names = calendar(text).map(|name| String::from_iter(name.chars().take(letters)));
        let mut seen = HashSet::new();
        Vec::from_iter(names.filter(|name| seen.insert(name.clone()))).join(",")
    };
    match (detail, kind) {
        (Detail::Extension | Detail::Words, _) => "*".into(),
        (Detail::FirstDigit, Kind::Hash) => "[0-9a-fA-F]".repeat(4) + "*",
        (Detail::AllDigits, Kind::Hash) => "?".repeat(text.len()),
        (Detail::FirstDigit, Kind::Calendar) => format!("{{{}}}*", names(3)),
        (Detail::AllDigits, Kind::Calendar) => format!("{{{}}}", names(usize::MAX)),
        (Detail::FirstDigit, _) => "[0-9]*".into(),
        // A count with no leading zero grows longer.
        (Detail::AllDigits, _) if text.len() == 1 => "{[0-9],[0-9][0-9]}".into(),
        (Detail::AllDigits, _) => "[0-9]".repeat(text.len()),
    }
}

/// The name without its extension or compression.
fn stem(path: &Path) -> String {
    unpacked(path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// With its dot, and in lower case, which matches any case.
pub(super) fn extension(path: &Path) -> String {
    let spelled = |extension: &std::ffi::OsStr| literal(Path::new(&extension.to_ascii_lowercase()));
    unpacked(path).extension().map(|text| format!(".{}", spelled(text))).unwrap_or_default()
}

/// Bytes that are not UTF-8 cannot be written in TOML, so a wildcard stands for them.
pub(super) fn literal(path: impl AsRef<Path>) -> String {
    let text = path.as_ref().to_string_lossy().replace('\\', "\\\\");
    let escaped = globset::escape(&text).replace('\u{fffd}', "*");
    if escaped.starts_with('!') { format!("\\{escaped}") } else { escaped }
}
