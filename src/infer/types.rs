//! The type of a column, and its markers for no value.

use std::collections::{BTreeMap, BTreeSet};

use super::FileSample;
use super::draft::{Claim, Subject};
use super::render::string;
use crate::read::{Class, classify};
use crate::value::{Cell, DateFormat, Form, Kind, Missing, Value};

/// One column's cells, file by file, in the type that they all have.
pub(super) struct SampledColumn<'a> {
    pub kind: Kind,
    pub files: Vec<Vec<Cell<'a>>>,
}

impl<'a> SampledColumn<'a> {
    pub(super) fn present(&self) -> impl Iterator<Item = Cell<'a>> {
        self.files.iter().flatten().copied().filter(|cell| cell.value.is_present())
    }

    pub(super) fn counts(&self) -> BTreeMap<&'a [u8], usize> {
        let mut counts = foldhash::HashMap::default();
        self.present().for_each(|cell| *counts.entry(cell.raw).or_default() += 1);
        counts.into_iter().collect()
    }
}

/// Markers such as `NA` that stand among numbers or dates. Among words, they may be words.
pub(super) fn markers(samples: &[FileSample]) -> BTreeSet<String> {
    let mut markers = BTreeSet::new();
    for (sample, column) in
        samples.iter().flat_map(|sample| (0..sample.width).map(move |column| (sample, column)))
    {
        let of_class = |class: Class| {
            sample
                .rows
                .iter()
                .map(move |row| &row[column])
                .filter(move |cell| classify(cell.as_bytes()) == class)
        };
        if of_class(Class::Name).next().is_none() {
            markers.extend(of_class(Class::Marker).cloned());
        }
    }
    markers
}

/// Whether a number is a code such as `007`, which is no amount.
pub(super) fn is_code(cell: Cell) -> bool {
    matches!(cell.raw, [b'0', b'0'..=b'9', ..]) && cell.raw.iter().all(u8::is_ascii_digit)
}

pub(super) fn is_plain_integer(cell: Cell) -> bool {
    cell.is_integer() && !cell.raw.iter().any(|byte| b".eE".contains(byte))
}

pub(super) fn read<'a>(
    samples: &'a [FileSample],
    at: usize,
    missing: &Missing,
) -> SampledColumn<'a> {
    let as_kind = |kind: Kind| {
        let fits = samples.iter().all(|sample| {
            (0..sample.rows.len())
                .all(|row| sample.cell(row, at, &kind, missing).value != Value::Invalid)
        });
        fits.then(|| SampledColumn {
            files: samples.iter().map(|sample| sample.column(at, &kind, missing)).collect(),
            kind,
        })
    };
    let text = SampledColumn {
        kind: Kind::Text,
        files: samples.iter().map(|sample| sample.column(at, &Kind::Text, missing)).collect(),
    };
    let Some(first) = text.present().next() else {
        return SampledColumn { kind: Kind::Untyped, ..text };
    };
    if let Some(numbers) = as_kind(Kind::Number) {
        let kind =
            if numbers.present().all(is_plain_integer) { Kind::Integer } else { Kind::Number };
        return if numbers.present().any(is_code) {
            text
        } else {
            SampledColumn { kind, ..numbers }
        };
    }
    let iso = [Form::Date, Form::DateTime, Form::Time]
        .into_iter()
        .find_map(|form| as_kind(Kind::Moment(Some(form), DateFormat::Iso)));
    let patterned = || {
        let form = Some(if first.raw.contains(&b':') { Form::DateTime } else { Form::Date });
        let spellings =
            if classify(first.raw) == Class::Date { DateFormat::common(form) } else { Vec::new() };
        let mut fitting =
            spellings.into_iter().filter_map(|spelling| as_kind(Kind::Moment(form, spelling)));
        // 01/02/2024 fits two patterns, and a wrong choice would fail tomorrow's data.
        fitting.next().filter(|_| fitting.next().is_none())
    };
    iso.or_else(|| as_kind(Kind::Boolean)).or_else(patterned).unwrap_or(text)
}

pub(super) fn type_claim(subject: Subject, kind: &Kind) -> Option<Claim> {
    let claim = |name: &str| Claim::new(subject, "type", format!("type = \"{name}\""));
    Some(match kind {
        Kind::Integer => claim("integer").or("type", "type = \"number\""),
        Kind::Number => claim("number"),
        Kind::Boolean => claim("boolean"),
        Kind::Text => claim("text"),
        Kind::Moment(Some(form), spelling) => {
            let format = spelling
                .format()
                .map(|format| format!(", format = {}", string(format)))
                .unwrap_or_default();
            Claim::new(subject, "type", format!("type = \"{}\"{format}", form.name()))
        }
        _ => return None,
    })
}
