//! All that is known of one column: its type, its sampled cells, and what all its rows show.

use std::collections::BTreeMap;

use crate::infer::draft::Proposal;
use crate::infer::round::literal;
use crate::infer::rule::Rule;
use crate::infer::study::{ColumnEvidence, ENOUGH_ROWS, FileSample, is_code};
use crate::read::{Class, classify};
use crate::value::{Cell, DateFormat, Form, Kind, Missing, Value};

pub(super) struct Column<'a> {
    pub at: usize,
    pub name: String,
    pub kind: Kind,
    /// The sampled cells, file by file.
    pub files: Vec<Vec<Cell<'a>>>,
    pub evidence: &'a ColumnEvidence,
    /// Numbers such as -9999, which count as missing.
    pub placeholders: Vec<f64>,
    /// Those of the whole check.
    pub markers: &'a Missing,
    /// The markers and the placeholders.
    pub missing: Missing,
}

impl<'a> Column<'a> {
    /// The sample gives the type, unless the rest of the rows speak against it.
    pub(super) fn new(
        samples: &'a [FileSample],
        at: usize,
        name: String,
        evidence: &'a ColumnEvidence,
        markers: &'a Missing,
    ) -> Column<'a> {
        let mut kind = find_kind(samples, at, markers);
        let is_numeric = kind.serves(&Kind::Number);
        let placeholders =
            if is_numeric { evidence.profile.numbers.placeholders() } else { vec![] };
        let missing =
            markers.with(&Missing::new(placeholders.iter().copied().map(literal).collect()));
        if !placeholders.is_empty() {
            kind = find_kind(samples, at, &missing);
        }
        if kind == Kind::Integer && evidence.integer_share.least < 1.0 {
            kind = Kind::Number;
        }
        let files = samples.iter().map(|file| file.column(at, &kind, &missing).collect()).collect();
        Column { at, name, kind, files, evidence, placeholders, markers, missing }
    }

    pub(super) fn present(&self) -> impl Iterator<Item = Cell<'a>> {
        self.files.iter().flatten().copied().filter(|cell| cell.value.is_present())
    }

    pub(super) fn counts(&self) -> BTreeMap<&'a [u8], usize> {
        let mut counts = foldhash::HashMap::default();
        self.present().for_each(|cell| *counts.entry(cell.raw).or_default() += 1);
        counts.into_iter().collect()
    }

    /// Whether even the shortest file has values enough for a statistic.
    pub(super) fn has_enough_values(&self) -> bool {
        self.evidence.present.least >= ENOUGH_ROWS as f64
    }
}

/// Months, ISO weeks and quarters.
const PERIODS: [&str; 10] =
    ["%Y-%m", "%Y/%m", "%YM%m", "%m/%Y", "%b %Y", "%B %Y", "%G-W%V", "%GW%V", "%Y-Q%q", "%YQ%q"];

/// `4711-03` is a part number, and `2024-1` may be a term or a quarter.
fn is_period(cell: Cell) -> bool {
    const YEARS_1700_TO_2200: std::ops::Range<i64> = -8_520_336_000..7_258_118_400;
    let is_spelled_out = cell.raw.len() >= 7 || cell.raw.iter().any(u8::is_ascii_alphabetic);
    is_spelled_out
        && matches!(cell.value, Value::Date(at, _) if YEARS_1700_TO_2200.contains(&{ at.seconds }))
}

/// Whether it names a year and the next one, as `2010/11` does.
fn may_be_season(cell: Cell) -> bool {
    let number = |digits: &[u8]| str::from_utf8(digits).ok()?.parse::<u32>().ok();
    let Some((year, [b'-' | b'/', next @ ..])) = cell.raw.split_at_checked(4) else { return false };
    number(year).is_some_and(|year| number(next) == Some((year + 1) % 100))
}

/// The type that all sampled cells of a column have.
fn find_kind(samples: &[FileSample], at: usize, missing: &Missing) -> Kind {
    let all = |kind: &Kind, test: fn(Cell) -> bool| {
        let mut cells = samples.iter().flat_map(|file| file.column(at, kind, missing));
        cells.all(|cell| cell.value == Value::Missing || test(cell))
    };
    let fits = |kind: &Kind| all(kind, |cell| cell.value != Value::Invalid);
    let mut texts = samples.iter().flat_map(|file| file.column(at, &Kind::Text, missing));
    let Some(first) = texts.find(|cell| cell.value.is_present()) else { return Kind::Untyped };
    if fits(&Kind::Number) && all(&Kind::Number, |cell| !is_code(cell)) {
        return if all(&Kind::Number, is_plain_integer) { Kind::Integer } else { Kind::Number };
    } else if fits(&Kind::Number) {
        return Kind::Text;
    }
    let forms = [Form::Date, Form::DateTime, Form::Time];
    let iso = forms.map(|form| Kind::Moment(Some(form), DateFormat::Iso));
    if let Some(kind) = iso.into_iter().chain([Kind::Boolean]).find(fits) {
        return kind;
    }
    let periods = PERIODS.iter().flat_map(|format| DateFormat::pattern(format));
    let mut periods = periods.map(|format| Kind::Moment(Some(Form::Date), format));
    if let Some(kind) = periods.find(|kind| fits(kind) && all(kind, is_period))
        && !all(&Kind::Text, may_be_season)
    {
        return kind;
    }
    let form = Some(if first.raw.contains(&b':') { Form::DateTime } else { Form::Date });
    let formats =
        if classify(first.raw) == Class::Date { DateFormat::common(form) } else { vec![] };
    let mut fitting = formats.into_iter().map(|format| Kind::Moment(form, format)).filter(fits);
    match (fitting.next(), fitting.next()) {
        (Some(kind), None) => kind,
        // 01/02/2024 fits two formats, and a wrong choice would fail tomorrow's data.
        _ => Kind::Text,
    }
}

pub(super) fn is_plain_integer(cell: Cell) -> bool {
    cell.is_integer() && !cell.raw.iter().any(|byte| b".eE".contains(byte))
}

pub(super) fn type_rule(kind: &Kind) -> Option<Proposal> {
    let own = (*kind != Kind::Untyped).then(|| Rule::Type(kind.clone(), None));
    let wider = (*kind == Kind::Integer).then_some(Rule::Type(Kind::Number, None));
    Proposal::first_of(own.into_iter().chain(wider))
}
