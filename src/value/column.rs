//! Parses a whole column at once, with a tight loop for each common type.
//!
//! A cell that a loop does not recognise goes to [`Parser::parse_as_spelled`], which defines what
//! cells mean.

use std::ops::Range;

use super::number::{FloatReader, store};
use super::{Cell, DateFormat, Kind, Notation, Parser, Small, Value, trim};

impl Parser<'_> {
    /// Parses `cells`, which lie in `text`, into `values`.
    pub(crate) fn parse_column(
        &self,
        text: &[u8],
        cells: impl Iterator<Item = Range<usize>> + Clone,
        values: &mut [Value],
    ) {
        self.parse_by_kind(text, cells.clone(), values);
        if self.has_numeric_markers() {
            let markers: Vec<Cell> = self.numeric_markers().collect();
            for (slot, cell) in values.iter_mut().zip(cells) {
                if markers.iter().any(|marker| self.is_number(*slot, &text[cell.clone()], marker)) {
                    *slot = Value::Missing;
                }
            }
        }
    }

    /// The kind is matched once, so each arm is a tight loop. Values are written straight into
    /// their slots, because copying one that was just built stalls the processor.
    fn parse_by_kind(
        &self,
        text: &[u8],
        cells: impl Iterator<Item = Range<usize>> + Clone,
        values: &mut [Value],
    ) {
        let is_word =
            |cell: &Range<usize>| text.get(cell.start).is_some_and(u8::is_ascii_alphabetic);
        let slots = values.iter_mut().zip(cells.clone());
        // With a digit as the point, no fraction can be read.
        let whole = |notation| Notation { point: b'0', ..notation };
        match self.kind {
            Kind::Untyped | Kind::Sortable
                if cells.clone().next().as_ref().is_some_and(is_word) =>
            {
                self.parse_words(text, cells, values)
            }
            Kind::Untyped
                if cells.clone().next().is_some_and(|cell| self.is_dashed(&text[cell])) =>
            {
                slots.for_each(|(slot, cell)| match &text[cell] {
                    raw if self.is_dashed(raw) => self.mark_text(trim(raw), Value::Text, slot),
                    raw => self.parse_into(raw, slot),
                })
            }
            Kind::Integer => self.parse_numbers(text, cells, whole(self.notation), values),
            Kind::Standard { integer: true, notation, .. } => {
                self.parse_numbers(text, cells, whole(*notation), values)
            }
            Kind::Standard { notation, .. } => self.parse_numbers(text, cells, *notation, values),
            Kind::Untyped | Kind::Sortable | Kind::Number => {
                self.parse_numbers(text, cells, self.notation, values)
            }
            Kind::Measured { integer, unit } => {
                let reader = FloatReader::new(self.notation);
                let read = |cell: Range<usize>| {
                    let raw = Some(&text[cell.clone()])
                        .filter(|raw| !self.missing.contains(trim(raw)))?;
                    let (digits, is_negative) = unit.usual_digits(raw)?;
                    let size =
                        reader.read(text, cell.start + digits.start, cell.start + digits.end)?;
                    let number = if is_negative { size.negated() } else { size };
                    (!integer || number.is_integer()).then_some(number)
                };
                slots.for_each(|(slot, cell)| match read(cell.clone()) {
                    Some(number) => store(number, slot),
                    None => self.parse_into(&text[cell], slot),
                })
            }
            Kind::Text => {
                slots.for_each(|(slot, cell)| self.mark_text(trim(&text[cell]), Value::Text, slot))
            }
            Kind::Verbatim => {
                slots.for_each(|(slot, cell)| self.mark_text(&text[cell], Value::Verbatim, slot))
            }
            Kind::Moment(form, format @ (DateFormat::Iso | DateFormat::Standard)) => slots
                .for_each(|(slot, cell)| {
                    let text = &text[cell];
                    match format.parse_iso(text, *form).filter(|_| !self.missing.contains(text)) {
                        Some(moment) => *slot = moment,
                        None => self.parse_into(text, slot),
                    }
                }),
            Kind::Moment(form, DateFormat::Pattern(pattern)) => slots.for_each(|(slot, cell)| {
                let (raw, text) = (&text[cell.clone()], trim(&text[cell]));
                let is_marker = self.missing.contains(text) || self.missing.contains(raw);
                match pattern.parse_usual(text, *form).filter(|_| !is_marker) {
                    Some(moment) => *slot = moment,
                    None => self.parse_into(raw, slot),
                }
            }),
            _ => slots.for_each(|(slot, cell)| self.parse_into(&text[cell], slot)),
        }
    }

    /// Whether a cell starts as `2024-01-31` does, and so is no number.
    #[inline(always)]
    fn is_dashed(&self, raw: &[u8]) -> bool {
        matches!(raw, [_, _, _, b'0'..=b'9', b'-', ..]) && self.notation.thousands != Some('-')
    }

    /// For a column without a type, in which most cells start with a letter and so are text.
    #[inline(never)]
    fn parse_words(
        &self,
        text: &[u8],
        cells: impl Iterator<Item = Range<usize>>,
        values: &mut [Value],
    ) {
        let marker_lengths = self.missing.lengths;
        for (slot, cell) in values.iter_mut().zip(cells) {
            let raw = &text[cell];
            match raw {
                [first, .., last]
                    if first.is_ascii_alphabetic()
                        && *last > b' '
                        && marker_lengths >> raw.len().min(63) & 1 == 0 =>
                {
                    *slot = Value::Text
                }
                [first, ..] if first.is_ascii_alphabetic() => {
                    self.mark_text(trim(raw), Value::Text, slot)
                }
                [] => self.mark_text(raw, Value::Text, slot),
                _ => self.parse_into(raw, slot),
            }
        }
    }

    /// Parses the column's usual numbers first, in a loop without calls. A second pass takes the
    /// cells that are left.
    #[inline(never)]
    fn parse_numbers(
        &self,
        text: &[u8],
        cells: impl Iterator<Item = Range<usize>> + Clone,
        notation: Notation,
        values: &mut [Value],
    ) {
        let reader = FloatReader::new(notation);
        #[cfg(target_arch = "x86_64")]
        if let Some(point) = reader.only_mark()
            && self.starts_with_long_cells(cells.clone())
            && let Some(is_done) = super::number::read_floats(text, cells.clone(), point, values)
        {
            if !is_done {
                self.parse_long_numbers(text, cells, reader, values);
            }
            return;
        }
        let is_done = match notation.point {
            b'0' => {
                self.parse_short_numbers(text, cells.clone(), Small::parse_integer_word, values)
            }
            point => {
                let parse = |word, len| Small::parse_word(word, len, point);
                self.parse_short_numbers(text, cells.clone(), parse, values)
            }
        };
        if !is_done {
            self.parse_long_numbers(text, cells, reader, values);
        }
    }

    /// Gives `parse` each cell of up to eight bytes as a word. Any other cell, and one that it
    /// refuses, becomes invalid. Returns whether there was none.
    #[inline(never)]
    fn parse_short_numbers(
        &self,
        text: &[u8],
        cells: impl Iterator<Item = Range<usize>>,
        parse: impl Fn(u64, usize) -> Option<Small>,
        values: &mut [Value],
    ) -> bool {
        let lengths = 0b1_1111_1110 & !self.missing.lengths;
        let mut is_done = true;
        for (slot, cell) in values.iter_mut().zip(cells) {
            let len = cell.end - cell.start;
            let word = text
                .get(cell.start..cell.start + 8)
                .filter(|_| len <= 8 && lengths >> len & 1 == 1);
            match word.and_then(|word| parse(u64::from_le_bytes(word.try_into().ok()?), len)) {
                Some(number) => *slot = Value::Number(number),
                None => (*slot, is_done) = (Value::Invalid, false),
            }
        }
        is_done
    }

    /// Whether many of the first cells are longer than a word, and no marker could pass for a number.
    #[cfg(target_arch = "x86_64")]
    fn starts_with_long_cells(&self, cells: impl Iterator<Item = Range<usize>>) -> bool {
        !self.missing.has_digits && cells.take(8).filter(|cell| cell.len() > 8).count() >= 4
    }

    /// Parses the cells whose values are still invalid.
    #[inline(never)]
    fn parse_long_numbers(
        &self,
        text: &[u8],
        cells: impl Iterator<Item = Range<usize>>,
        reader: FloatReader,
        values: &mut [Value],
    ) {
        for (slot, cell) in values.iter_mut().zip(cells) {
            if !matches!(slot, Value::Invalid) {
                continue;
            }
            let raw = &text[cell.clone()];
            match reader.read(text, cell.start, cell.end) {
                Some(number) if !self.missing.contains(raw) => store(number, slot),
                _ => self.parse_into(raw, slot),
            }
        }
    }

    #[inline(always)]
    fn mark_text(&self, text: &[u8], value: Value, slot: &mut Value) {
        if self.missing.contains(text) { *slot = Value::Missing } else { *slot = value }
    }

    #[inline(never)]
    fn parse_into(&self, raw: &[u8], slot: &mut Value) {
        *slot = self.parse_as_spelled(raw);
    }
}
