//! Which character separates the cells.

use super::table::commonest;
use crate::read::lines::first_line;
use crate::read::{Class, Delimiter, Flaw, ReadOptions, Syntax, classify};
use crate::value::trim;

/// In the order in which they win a tie that the file's name does not settle.
pub(super) const CANDIDATES: [u8; 4] = [b',', b'\t', b';', b'|'];

/// More would only repeat the evidence.
const CELLS_JUDGED: usize = 2000;

/// The delimiter that Excel's `sep=;` line declares, and the length of that line.
pub(super) fn declared(text: &[u8]) -> Option<(Delimiter, usize)> {
    let rest = text.strip_prefix(b"\"").unwrap_or(text);
    let &[b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', mark, ..] = rest else { return None };
    let is_whole_line = first_line(&rest[5..]).0.iter().all(|&byte| byte == mark || byte == b'"');
    let is_mark = mark == b'\t' || (mark.is_ascii_punctuation() && mark != b'"');
    (is_whole_line && is_mark).then(|| (Delimiter::ascii(mark), first_line(text).1))
}

pub(super) fn guess(text: &[u8], by_name: Delimiter, options: &ReadOptions) -> Delimiter {
    let has = |byte: u8| memchr::memchr(byte, text).is_some();
    let others = CANDIDATES.into_iter().filter(|&byte| Some(byte) != by_name.byte());
    let mut others = others.filter(|&byte| has(byte)).map(Delimiter::ascii).peekable();
    let has_spaces = has(b' ');
    if others.peek().is_none() && !has_spaces {
        return by_name;
    }
    let candidates =
        std::iter::once(by_name).chain(others).chain(has_spaces.then_some(Delimiter::SPACES));
    let trials: Vec<(Delimiter, Trial)> = candidates
        .map(|delimiter| (delimiter, Trial::run(text, &options.syntax(delimiter))))
        .collect();
    let on_marks = || trials.iter().filter(|(delimiter, _)| *delimiter != Delimiter::SPACES);
    let has_sound_header = on_marks().any(|(_, trial)| trial.has_sound_header());
    let splits_on_a_mark = on_marks().any(|(_, trial)| trial.is_even());
    let mut best = (by_name, 0.0);
    for (delimiter, trial) in &trials {
        let is_spaces = *delimiter == Delimiter::SPACES;
        // Marks within cells must not outvote the one that also splits the header.
        if has_sound_header && !trial.is_even() {
            continue;
        }
        if is_spaces
            && ((splits_on_a_mark && !trial.has_decimal_commas()) || is_a_column_of_dates(text))
        {
            continue;
        }
        let score = trial.score(is_spaces);
        if score > best.1 + 1e-9 {
            best = (*delimiter, score);
        }
    }
    best.0
}

/// Such as `03 Jan 2024`, perhaps under a name.
fn is_a_column_of_dates(text: &[u8]) -> bool {
    let lines =
        || text.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty()).take(50);
    // Numbers with spaces between them have fields enough for a date too.
    let is_date = |line: &&[u8]| {
        let words = || line.split(|&byte| byte == b' ');
        classify(line) == Class::Date
            && words().any(|word| !word.is_empty() && classify(word) != Class::Number)
            && line.iter().any(|byte| byte.is_ascii_alphabetic() || *byte == b':')
            && words().count() <= 5
    };
    lines().filter(is_date).count() * 2 > lines().count()
}

/// What came of splitting the sample one way.
#[derive(Default)]
struct Trial {
    rows: Vec<Row>,
}

#[derive(Default)]
struct Row {
    width: usize,
    follows_blank: bool,
    has_bad_quote: bool,
    judged: usize,
    /// The sum of the judged cells' [`likeness`].
    likeness: f64,
    typed: usize,
    /// Cells that are numbers, markers or quoted.
    self_contained: usize,
    with_commas: usize,
    /// Whether a cell is no clean name: a number, or text with a mark in it.
    has_non_names: bool,
}

impl Trial {
    fn run(text: &[u8], syntax: &Syntax) -> Trial {
        let (mut trial, mut at, mut budget, mut follows_blank) =
            (Trial::default(), 0, CELLS_JUDGED, false);
        while at < text.len() && trial.rows.len() < 1 << 16 {
            let mut row = Row { follows_blank, ..Row::default() };
            let frame = syntax.record(text, at, |field| {
                row.width += 1;
                row.has_bad_quote |= field.flaw.is_some_and(|flaw| flaw != Flaw::StrayQuote);
                if budget > 0 && row.judged < CELLS_JUDGED / 20 {
                    let cell = &text[field.range];
                    let cell = &cell[..cell.len().min(1024)];
                    let class = classify(cell);
                    let is_whole_quote = field.is_quoted && field.flaw.is_none();
                    (budget, row.judged) = (budget - 1, row.judged + 1);
                    row.likeness += if is_whole_quote {
                        1.0
                    } else {
                        likeness(cell, class, field.flaw.is_some())
                    };
                    row.typed += usize::from(class.is_typed());
                    row.with_commas += usize::from(cell.contains(&b',') && class == Class::Number);
                    row.has_non_names |= class != Class::Name
                        || (!is_whole_quote && cell.iter().any(|byte| CANDIDATES.contains(byte)));
                    let is_lone_number = matches!(class, Class::Number | Class::Marker)
                        && !matches!(cell, [.., b','] | [b',', ..]);
                    row.self_contained += usize::from(is_whole_quote || is_lone_number);
                }
            });
            follows_blank = row.width == 0 || trim(&text[at..frame.end]).is_empty();
            if !follows_blank {
                trial.rows.push(row);
            }
            at = frame.next;
        }
        trial
    }

    /// Whether nearly all rows, the first among them, have the same number of cells.
    fn is_even(&self) -> bool {
        let Some(first) = self.rows.first().filter(|first| first.width > 1 && self.rows.len() > 1)
        else {
            return false;
        };
        self.rows.iter().filter(|row| row.width == first.width && !row.has_bad_quote).count() * 10
            >= self.rows.len() * 9
    }

    fn has_sound_header(&self) -> bool {
        self.is_even() && !self.rows[0].has_non_names
    }

    fn has_decimal_commas(&self) -> bool {
        let sum = |of: fn(&Row) -> usize| self.rows.iter().map(of).sum::<usize>();
        sum(|row| row.with_commas) * 2 > sum(|row| row.judged)
    }

    /// The rows below a title, which would otherwise outvote a short table.
    fn table(&self) -> &[Row] {
        let lead = self.rows.iter().take_while(|row| row.width == 1 && row.typed == 0).count();
        let rest = &self.rows[lead..];
        let stands_apart = rest.first().is_some_and(|row| row.follows_blank)
            || (rest.len() >= 2 && rest.iter().any(|row| row.typed > 0));
        if lead <= 50 && stands_apart { rest } else { &self.rows }
    }

    /// Zero if one column is the better reading.
    fn score(&self, is_spaces: bool) -> f64 {
        let rows = self.table();
        let split = || rows.iter().filter(|row| row.width > 1);
        let Some(width) = commonest(split().map(|row| row.width)) else { return 0.0 };
        let even = rows.iter().filter(|row| row.width == width).count();
        // Rows of uneven width still point to this delimiter, if nearly all contain it or if it
        // separates numbers.
        let parts_numbers = split().all(|row| row.typed == row.judged)
            && split().count() * 2 >= rows.len()
            && !is_spaces;
        if even * 2 <= rows.len() && split().count() * 10 < rows.len() * 9 && !parts_numbers {
            return 0.0;
        }
        let sum = |rows: &[Row], of: fn(&Row) -> f64| rows.iter().map(of).sum::<f64>();
        let share = |rows: &[Row], of: fn(&Row) -> f64| {
            sum(rows, of) / sum(rows, |row| row.judged as f64).max(1.0)
        };
        // Spaces also separate the words of a phrase, so most cells must be numbers or quoted.
        let stand_alone = |rows: &[Row]| share(rows, |row| row.self_contained as f64) > 0.6;
        if is_spaces && !stand_alone(rows) && !stand_alone(&rows[1..]) {
            return 0.0;
        }
        let well_quoted = 1.0
            - 0.9 * rows.iter().filter(|row| row.has_bad_quote).count() as f64 / rows.len() as f64;
        even as f64 / rows.len() as f64 * well_quoted * share(rows, |row| row.likeness)
    }
}

/// How much a piece of text looks like one whole cell, from 0 to 1.
fn likeness(cell: &[u8], class: Class, has_quote: bool) -> f64 {
    let text = trim(cell);
    // A comma before a space is prose, and one between digits is a list or a number.
    let is_natural = |at: usize| {
        text[at] == b','
            && at > 0
            && text.get(at + 1).is_some_and(|&next| {
                next == b' ' || (next.is_ascii_digit() && text[at - 1].is_ascii_digit())
            })
    };
    if text.contains(&b'\t') || matches!(text, [.., b',' | b';']) {
        0.05
    } else if matches!(class, Class::Number | Class::Empty)
        || (class == Class::Date && !text.contains(&b','))
    {
        1.0
    } else if has_quote
        || (0..text.len()).any(|at| CANDIDATES.contains(&text[at]) && !is_natural(at))
    {
        0.3
    } else if text.contains(&b',') {
        0.75
    } else {
        0.8
    }
}
