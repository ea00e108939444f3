//! Splits the sample by one delimiter, and judges how much that looks like a table.

use super::table::commonest;
use crate::read::lines::line_breaks;
use crate::read::{Block, Class, Flaw, Syntax, classify};
use crate::value::trim;

/// In the order in which they win a tie that the file's name does not settle.
pub(super) const CANDIDATES: [u8; 4] = [b',', b'\t', b';', b'|'];

/// More would only repeat the evidence.
const CELLS_JUDGED: usize = 2000;
const MAX_ROWS: usize = 1 << 16;

/// What came of splitting the sample one way.
pub(super) struct Trial {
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

/// The rows that are not blank. Only the first `budget` cells are judged.
fn rows(text: &[u8], syntax: Syntax, mut budget: usize) -> impl Iterator<Item = Row> {
    let mut at = 0;
    let next = move || {
        let mut follows_blank = false;
        while at < text.len() {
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
                    row.with_commas += usize::from(class == Class::Number && cell.contains(&b','));
                    row.has_non_names = row.has_non_names
                        || class != Class::Name
                        || (!is_whole_quote && cell.iter().any(|byte| CANDIDATES.contains(byte)));
                    let is_lone_number = matches!(class, Class::Number | Class::Marker)
                        && !matches!(cell, [.., b','] | [b',', ..]);
                    row.self_contained += usize::from(is_whole_quote || is_lone_number);
                }
            });
            follows_blank = row.width == 0 || trim(&text[at..frame.end]).is_empty();
            at = frame.next;
            if !follows_blank {
                return Some(row);
            }
        }
        None
    };
    std::iter::from_fn(next).take(MAX_ROWS)
}

/// The width of the first row, if that is several clean names.
pub(super) fn sound_header(text: &[u8], syntax: Syntax) -> Option<usize> {
    let first = rows(text, syntax, CELLS_JUDGED).next()?;
    (first.width > 1 && !first.has_non_names).then_some(first.width)
}

/// Whether the first rows already show that a trial would not be [even](Trial::is_even).
pub(super) fn is_surely_uneven(text: &[u8], syntax: Syntax) -> bool {
    let mut widths = rows(text, syntax, 0).map(|row| row.width);
    let Some(first) = widths.next().filter(|&first| first > 1) else { return true };
    let max_rows = line_breaks(text) + 1;
    widths.filter(|&width| width != first).nth(max_rows / 10).is_some()
}

/// Whether the cells of `block` show that a trial would be [even](Trial::is_even), given the `width`
/// of its first row. A block that was scanned has no bad quotes.
pub(super) fn is_surely_even(block: &Block, width: usize) -> bool {
    let fits = |&record: &usize| block.record(record).len() == width && !block.is_blank(record);
    block.was_scanned
        && (2..=MAX_ROWS).contains(&block.len())
        && (0..block.len()).filter(fits).count() * 10 >= block.len() * 9
}

impl Trial {
    pub(super) fn run(text: &[u8], syntax: &Syntax) -> Trial {
        Trial { rows: rows(text, *syntax, CELLS_JUDGED).collect() }
    }

    /// Whether nearly all rows, the first among them, have the same number of cells.
    pub(super) fn is_even(&self) -> bool {
        let Some(first) = self.rows.first().filter(|first| first.width > 1 && self.rows.len() > 1)
        else {
            return false;
        };
        self.rows.iter().filter(|row| row.width == first.width && !row.has_bad_quote).count() * 10
            >= self.rows.len() * 9
    }

    pub(super) fn has_sound_header(&self) -> bool {
        self.is_even() && !self.rows[0].has_non_names
    }

    pub(super) fn has_decimal_commas(&self) -> bool {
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
    pub(super) fn score(&self, is_spaces: bool) -> f64 {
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
