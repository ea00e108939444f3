//! Columns of amounts, such as `£1,303.77` and `12.5%`, which a first reading takes for text.
//!
//! Their files are read again in the right notation and without the units. Their rules are then
//! proposed as for plain numbers.

use std::collections::HashSet;

use super::evidence::{ENOUGH_ROWS, MAX_CHOICES, is_near_miss};
use super::sample::FileSample;
use crate::read::{Class, ReadOptions, classify};
use crate::value::{Notation, Unit};

/// Letters are no sign of a unit, since `A12` and `12 B` are codes.
const SYMBOLS: [char; 9] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '%'];
/// A decimal mark and a thousands mark. `None` leaves a file's own.
type NumberMarks = (Option<u8>, Option<char>);
/// Of two that explain as much, the first is taken.
const MARKS: [NumberMarks; 7] = [
    (None, None),
    (Some(b'.'), Some(',')),
    (Some(b','), None),
    (Some(b','), Some('.')),
    (None, Some(' ')),
    (Some(b','), Some(' ')),
    (None, Some('\'')),
];

/// How a group's files write their amounts.
pub(super) struct Amounts {
    marks: NumberMarks,
    /// One for each column.
    pub units: Vec<Option<Unit>>,
}

impl Amounts {
    /// `None` unless that makes numbers of a column of text, and changes no number of another column.
    pub(super) fn find(samples: &[FileSample], flags: &ReadOptions) -> Option<Amounts> {
        let columns: Vec<_> =
            (0..samples[0].width).filter_map(|at| Likely::of(samples, at)).collect();
        let obeys_flags = |&(point, thousands): &NumberMarks| {
            (point.is_none() || flags.decimal.is_none() || point == flags.decimal)
                && (thousands.is_none() || flags.thousands.is_none())
                && point.map(char::from).is_none_or(|point| Some(point) != flags.thousands)
        };
        let mut best: (NumberMarks, Vec<&Likely>) = ((None, None), Vec::new());
        for marks in MARKS.into_iter().filter(obeys_flags) {
            let fitting: Vec<_> = columns.iter().filter(|column| column.fits(marks)).collect();
            if fitting.len() > best.1.len() && keeps_numbers(samples, marks) {
                best = (marks, fitting);
            }
        }
        let (marks, fitting) = best;
        let mut units = vec![None; samples[0].width];
        fitting.iter().for_each(|column| units[column.at].clone_from(&column.unit));
        (!fitting.is_empty()).then_some(Amounts { marks, units })
    }

    pub(super) fn flags(&self, told: &ReadOptions) -> ReadOptions {
        let (decimal, thousands) = self.marks;
        ReadOptions { decimal, thousands, ..ReadOptions::default() }.or(told)
    }

    /// The reading options, with their values as the command line takes them.
    pub(super) fn options(&self) -> impl Iterator<Item = (&'static str, String)> {
        let (point, thousands) = self.marks;
        let decimal = point.map(|point| if point == b',' { "comma" } else { "point" }.into());
        let thousands =
            thousands.map(|mark| if mark == ' ' { "space".into() } else { mark.into() });
        let options = [("decimal", decimal), ("thousands", thousands)];
        options.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }
}

fn with_marks(own: Notation, (point, thousands): NumberMarks) -> Notation {
    Notation::new(point.unwrap_or(own.point), thousands.or(own.thousands))
}

/// `1.200` must not turn into 1200 for the sake of another column.
fn keeps_numbers(samples: &[FileSample], marks: NumberMarks) -> bool {
    samples.iter().all(|sample| {
        let notation = with_marks(sample.notation, marks);
        let is_kept = |cell: &[u8]| {
            sample.notation.parse(cell).is_none_or(|number| notation.parse(cell) == Some(number))
        };
        notation == sample.notation
            || sample.rows.iter().flatten().all(|cell| is_kept(cell.as_bytes()))
    })
}

/// A column that is not all numbers, but may be.
struct Likely<'a> {
    at: usize,
    unit: Option<Unit>,
    /// Those that hold a value, each with the notation of its file.
    cells: Vec<(&'a str, Notation)>,
}

impl<'a> Likely<'a> {
    fn of(samples: &'a [FileSample], at: usize) -> Option<Likely<'a>> {
        let mut cells = Vec::new();
        for sample in samples {
            cells.extend(sample.rows.iter().map(|row| (&*row[at], sample.notation)));
        }
        let is_amount = |&(cell, notation): &(&str, Notation)| {
            cell.contains(|c: char| c.is_ascii_digit()) && notation.parse(cell.as_bytes()).is_none()
        };
        cells.iter().find(|cell| is_amount(cell))?;
        cells
            .retain(|(cell, _)| !matches!(classify(cell.as_bytes()), Class::Empty | Class::Marker));
        let unit = cells.iter().find_map(|(cell, _)| unit_of(cell));
        // `one-of` guards a few rates better than a range does.
        let distinct = cells.iter().map(|(cell, _)| cell).collect::<HashSet<_>>().len();
        let are_choices = distinct <= MAX_CHOICES && cells.len() >= ENOUGH_ROWS.max(3 * distinct);
        // Telephone numbers are written in groups too, but all alike.
        let has_one_width = cells.windows(2).all(|pair| pair[0].0.len() == pair[1].0.len());
        let are_codes = unit.is_none() && has_one_width;
        (!are_choices && !are_codes).then_some(Likely { at, unit, cells })
    }

    /// A few words may remain. They keep the column text, and get a comment.
    fn fits(&self, marks: NumberMarks) -> bool {
        let (mut gained, mut words) = (0, 0);
        for &(cell, own) in &self.cells {
            let bare = self.unit.as_ref().and_then(|unit| unit.signed_digits(cell.as_bytes()));
            if with_marks(own, marks).parse(bare.as_deref().unwrap_or(cell.as_bytes())).is_none() {
                // One with digits needs other marks.
                if classify(cell.as_bytes()) == Class::Number {
                    return false;
                }
                words += 1;
            } else if own.parse(cell.as_bytes()).is_none() {
                gained += 1;
            }
        }
        gained > 0 && (words == 0 || is_near_miss(words, self.cells.len() as u64))
    }
}

/// Such as `£`, `R$` and `%`.
fn unit_of(cell: &str) -> Option<Unit> {
    let unit = cell.trim_matches(|c: char| !c.is_alphabetic() && !SYMBOLS.contains(&c));
    let is_unit = unit.ends_with(SYMBOLS) && unit.chars().count() <= 3 && unit != cell;
    Unit::new(unit).ok().filter(|_| is_unit)
}
