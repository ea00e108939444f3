//! What sets a note apart from a row of one table.

use std::borrow::Cow;

use super::wording::{
    is_footnote_number, is_prose, is_sentence, mark, names_a_trailer, starts_with_label,
};
use crate::read::class::is_intruder;
use crate::read::{Block, Class, classify};
use crate::value::trim;

const ROWS_JUDGED: usize = 200;
/// A record with more cells that are not empty is no note.
const MAX_CELLS: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NoteSigns {
    /// Whether `skip-footer` says which lines are notes. They are then only checked for a lost row.
    pub(super) are_pinned: bool,
    width: usize,
    /// A bit for each of the first columns that holds more text than numbers and dates.
    text_columns: u64,
    /// Whether the first column holds only numbers or dates, which no sentence can be the start of.
    follows_values: bool,
    follows_numbers: bool,
    follows_sentences: bool,
    /// A bit for each kind of mark that the first column has of its own.
    own_marks: u8,
}

/// A record at the end of the file.
pub(super) struct LastLine<'a> {
    /// The cells that are not empty, with their columns.
    pub cells: Vec<(usize, Cow<'a, str>)>,
    pub width: usize,
    /// Whether a space follows each delimiter, as in a sentence with commas.
    pub has_spaced_delimiters: bool,
    /// False if it has a fault, which must be seen and reported, or too many cells for a note.
    pub is_sound: bool,
}

impl<'a> LastLine<'a> {
    pub(super) fn new() -> LastLine<'a> {
        LastLine { cells: Vec::new(), width: 0, has_spaced_delimiters: true, is_sound: true }
    }

    pub(super) fn push(&mut self, cell: &'a [u8]) {
        let text = trim(cell);
        self.has_spaced_delimiters &= self.width == 0 || cell.starts_with(b" ");
        if !text.is_empty() && self.cells.len() == MAX_CELLS {
            self.is_sound = false;
        } else if !text.is_empty() {
            self.is_sound &=
                !text.contains(&0) && !is_intruder(text) && str::from_utf8(text).is_ok();
            self.cells.push((self.width, String::from_utf8_lossy(text)));
        }
        self.width += 1;
    }

    pub(super) fn first(&self) -> &str {
        self.cells.first().map_or("", |(_, text)| text)
    }
}

impl NoteSigns {
    /// `rows` are records of the table in `block`.
    pub(crate) fn new(block: &Block, rows: &[usize], width: usize, are_pinned: bool) -> NoteSigns {
        let mut signs =
            NoteSigns { are_pinned, width, follows_values: true, ..NoteSigns::default() };
        let mut text_surplus = [0i32; u64::BITS as usize];
        let full = rows.iter().filter(|&&record| {
            let mut filled = block.cells(record).filter(|cell| !trim(cell).is_empty());
            filled.nth(width.clamp(1, 2) - 1).is_some()
        });
        for (at, &record) in full.take(ROWS_JUDGED).enumerate() {
            signs.add_first_cell(trim(block.first_cell(record)));
            // A few rows tell what the other columns hold.
            if at < ROWS_JUDGED / 20 {
                for (cell, surplus) in block.cells(record).zip(&mut text_surplus).skip(1) {
                    let class = classify(cell);
                    let has_words =
                        class == Class::Name && cell.iter().any(u8::is_ascii_alphabetic);
                    *surplus += i32::from(has_words) - i32::from(class.is_typed());
                }
            }
        }
        for (column, surplus) in text_surplus.into_iter().enumerate() {
            signs.text_columns |= u64::from(surplus > 0) << column;
        }
        signs
    }

    fn add_first_cell(&mut self, cell: &[u8]) {
        // Notes in a short file are among the sample's rows, but they are never the first.
        if self.follows_values {
            let class = classify(cell);
            self.follows_values = class.is_typed();
            self.follows_numbers |= class == Class::Number;
        }
        let is_one_word = cell.iter().all(u8::is_ascii_graphic);
        if !is_one_word && let Ok(text) = str::from_utf8(cell) {
            self.follows_sentences |= is_sentence(text);
            self.own_marks |= mark(text).map_or(0, |mark| 1 << mark as u8);
        }
    }

    /// Whether a line that is not blank may stand among notes.
    pub(super) fn could_be_note(self, line: &LastLine) -> bool {
        let [(first_column, first), later @ ..] = &line.cells[..] else { return false };
        if later.is_empty() {
            return true;
        } else if line.width < self.width && line.has_spaced_delimiters {
            return first.contains(' ');
        }
        let is_out_of_place = |(column, text): &(usize, Cow<str>)| {
            *column < u64::BITS as usize
                && self.text_columns >> column & 1 == 0
                && classify(text.as_bytes()) == Class::Name
        };
        let starts_as_note = *first_column > 0
            || (is_footnote_number(first) && !self.follows_numbers)
            || starts_with_label(first, false);
        starts_as_note
            && later.iter().all(is_out_of_place)
            && later.iter().any(|(_, text)| is_prose(text))
    }

    /// Whether a line that could be a note is surely one, and not a row that has lost cells.
    pub(super) fn opens_notes(self, line: &LastLine, follows_blank: bool) -> bool {
        let text = line.first();
        if let [_, (_, second), ..] = &line.cells[..] {
            let is_footnote = is_footnote_number(text)
                && self.width > 2
                && second.starts_with(char::is_uppercase);
            return is_footnote || starts_with_label(text, false);
        }
        let has_new_mark = mark(text).is_some_and(|mark| self.own_marks >> mark as u8 & 1 == 0);
        let stands_apart = follows_blank
            || self.follows_values
            || (line.width >= self.width && is_sentence(text) && !self.follows_sentences);
        starts_with_label(text, follows_blank)
            || (is_prose(text)
                && (has_new_mark || (stands_apart && classify(text.as_bytes()) == Class::Name)))
    }

    /// Whether a line that `skip-footer` skips may be a row, be it one with gaps or cut off.
    /// `is_first` tells that no note lies above it, and `is_ended` that it has a line end.
    pub(super) fn could_be_row(self, line: &LastLine, is_first: bool, is_ended: bool) -> bool {
        let text = line.first();
        if names_a_trailer(text) || (self.could_be_note(line) && self.opens_notes(line, true)) {
            false
        } else if self.width == 1 {
            is_first && self.follows_values && classify(text.as_bytes()).is_typed()
        } else if line.cells.len() == 1 {
            is_first && (line.width > 1 || !is_ended) && text.contains(char::is_alphanumeric)
        } else {
            !self.could_be_note(line) && (is_first || line.width >= self.width)
        }
    }
}
