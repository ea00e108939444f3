//! Claims about the columns of a table: which kinds are tried on which column.

use super::draft::{Claim, Draft, MAX_NEAR_MISSES, Shows, Subject, is_near_miss, near_miss};
use super::evidence::{ColumnEvidence, Evidence};
use super::render::string;
use super::round::{literal, min_and_max, roundest};
use super::types::{self, SampledColumn, type_claim};
use super::{FileSample, keys, numbers, presence, series, texts};
use crate::read::{Class, classify};
use crate::value::{DateFormat, Form, Kind, Missing, Unit, Value};
use crate::words::shorten;

/// From fewer rows than this, whatever holds is as likely to be chance.
pub(super) const ENOUGH_ROWS: usize = 20;
/// From fewer cells, an exception as rare as one in a thousand may well be still to come.
pub(super) const SURE_CELLS: u64 = 5000;
/// A wider table of numbers says so once, under `cells`.
const MAX_LISTED_COLUMNS: usize = 100;

/// All that is known of one column.
pub(super) struct KnownColumn<'a> {
    pub at: usize,
    pub name: String,
    pub sample: SampledColumn<'a>,
    pub evidence: &'a ColumnEvidence,
    /// Numbers such as -9999, which count as missing.
    pub placeholders: Vec<f64>,
    /// Those of the whole check.
    pub markers: Missing,
    /// It has been taken off the cells.
    unit: Option<Unit>,
}

impl KnownColumn<'_> {
    pub(super) fn claim(&self, rule: &'static str, text: impl Into<String>) -> Claim {
        Claim::new(Subject::Column(self.at), rule, text)
    }

    fn type_claim(&self) -> Option<Claim> {
        let subject = Subject::Column(self.at);
        if self.unit.is_some() && self.sample.kind.serves(&Kind::Number) {
            // Whole prices today do not rule out cents tomorrow.
            return Some(Claim::new(subject, "type", self.number_type()));
        }
        type_claim(subject, &self.sample.kind)
    }

    fn number_type(&self) -> String {
        let unit = self.unit.as_ref().map(|unit| format!(", unit = {}", string(unit.text())));
        format!("type = \"number\"{}", unit.unwrap_or_default())
    }

    /// A claim such as `median = { min = 2 }`, if there are `bounds`.
    pub(super) fn statistic(&self, key: &str, bounds: Option<String>) -> Option<Claim> {
        Some(self.claim("statistic", format!("{key} = {{ {} }}", bounds?)))
    }

    /// Whether even the shortest file has values enough for a statistic.
    pub(super) fn has_enough_values(&self) -> bool {
        self.evidence.present.least >= ENOUGH_ROWS as f64
    }
}

pub(super) fn propose(samples: &[FileSample], evidence: &Evidence, draft: &mut Draft) {
    let columns: Vec<KnownColumn> = (evidence.columns.iter().enumerate())
        .map(|(at, evidence)| study(samples, at, evidence, draft))
        .collect();
    let data = &columns[usize::from(samples[0].has_labels)..];

    let gaps = || columns.iter().map(presence::lost_cells).filter(|&gaps| gaps > 0);
    let is_complete = gaps().next().is_none();
    // A column with many gaps is optional. One with few shows that cells get lost here.
    let loses_cells = gaps().any(|gaps| gaps * 5 < evidence.all_rows);
    draft.claims.extend(row_count(evidence));
    if data.len() > MAX_LISTED_COLUMNS
        && data
            .iter()
            .all(|column| column.sample.kind.serves(&Kind::Number) && column.unit.is_none())
    {
        let cells = Subject::Key("cells");
        draft.placeholders.clear();
        draft.claims.extend(type_claim(cells, &Kind::Number));
        draft.claims.extend(is_complete.then(|| Claim::new(cells, "required", "required = true")));
        let width = format!("columns = {}", data.len());
        draft.claims.push(Claim::new(Subject::Key("grid"), "shape", width));
        draft.claims.extend(type_claim(Subject::Column(0), &columns[0].sample.kind));
        let series = series::propose(&columns[..1], draft);
        return draft.claims.extend(series);
    }

    draft.claims.push(Claim::new(Subject::Check, "extra-column", "other-columns = \"forbid\""));
    if samples[0].names.is_some() && columns.len() > 1 {
        draft.claims.push(Claim::new(Subject::Check, "column-order", "column-order = \"listed\""));
    }
    let series = series::propose(&columns, draft);
    for column in &columns {
        let order = series.iter().find(|claim| claim.subject == Subject::Column(column.at));
        let is_key = keys::is_key(column);
        let mut claims = Vec::from_iter(column.type_claim());
        let names_rows = is_key || order.is_some() || draft.group_by == Some(column.at);
        claims.extend(presence::gaps(column, names_rows || !loses_cells));
        let is_distinct_by_order =
            order.is_some_and(|order| !order.is_grouped && order.is_strict());
        if is_key && !is_distinct_by_order {
            claims.push(column.claim("unique", "unique = true"));
        }
        match column.sample.kind {
            Kind::Integer | Kind::Number => claims.extend(numbers::propose(column, evidence.files)),
            Kind::Text => claims.extend(texts::propose(column, is_key)),
            Kind::Moment(Some(Form::Date | Form::DateTime), _) => claims.extend(earliest(column)),
            _ => {}
        }
        let has_spread = claims.iter().any(|claim| claim.shows == Some(Shows::Spread));
        if !is_key && !has_spread && !is_distinct_by_order {
            claims.extend(presence::variety(column));
        }
        draft.claims.extend(claims);
        let note = near_number(column).or_else(|| near_date(column));
        draft.notes.extend(note.map(|note| (Subject::Column(column.at), note)));
        let gaps = presence::lost_cells(column);
        if is_near_miss(gaps, evidence.all_rows) {
            draft.notes.push((Subject::Column(column.at), near_miss("required = true", gaps)));
        }
    }
    draft.claims.extend(series);
    keys::propose(&columns, evidence.files, draft);
}

/// The sample gives the type, unless the rest of the rows speak against it.
fn study<'a>(
    samples: &'a [FileSample],
    at: usize,
    evidence: &'a ColumnEvidence,
    draft: &mut Draft,
) -> KnownColumn<'a> {
    let numbers = &evidence.profile.numbers;
    let markers = draft.missing();
    let mut sample = types::read(samples, at, &markers);
    let mut placeholders = Vec::new();
    if sample.kind.serves(&Kind::Number) {
        placeholders = numbers.placeholders();
    }
    if !placeholders.is_empty() {
        let written: Vec<String> = placeholders.iter().copied().map(literal).collect();
        sample = types::read(samples, at, &markers.with(&Missing::new(written.clone())));
        draft.placeholders.insert(at, written);
    }
    if sample.kind == Kind::Integer && evidence.integer_share.least < 1.0 {
        sample.kind = Kind::Number;
    }
    let (name, unit) = (draft.columns[at].clone(), draft.units.get(at).cloned().flatten());
    KnownColumn { at, name, sample, evidence, placeholders, markers, unit }
}

/// A note on a column that only a few words keep from being numbers.
fn near_number(column: &KnownColumn) -> Option<String> {
    let profile = &column.evidence.profile;
    let words = profile.words() + profile.dates;
    if column.sample.kind != Kind::Text || !is_near_miss(words, profile.numbers.count) {
        return None;
    }
    let word = column.sample.present().find(|cell| classify(cell.raw) == Class::Name)?;
    let word = string(&shorten(word.raw, 40));
    Some(format!("{}, such as {word}", near_miss(&column.number_type(), words)))
}

/// A note on a column that only a few cells keep from being dates.
fn near_date(column: &KnownColumn) -> Option<String> {
    let profile = &column.evidence.profile;
    if column.sample.kind != Kind::Text || profile.dates * 2 < profile.present() {
        return None;
    }
    let cells: Vec<_> =
        column.sample.present().filter_map(|cell| str::from_utf8(cell.raw).ok()).collect();
    let misfits = DateFormat::common(None).into_iter().map(|spelling| {
        let kind = Kind::Moment(None, spelling);
        let misfits = cells.iter().filter(|cell| kind.parse_literal(cell).value == Value::Invalid);
        misfits.take(MAX_NEAR_MISSES as usize + 1).collect::<Vec<_>>()
    });
    let fewest = misfits.min_by_key(Vec::len)?;
    let example = string(&shorten(fewest.first()?.as_bytes(), 40));
    is_near_miss(fewest.len() as u64, cells.len() as u64)
        .then(|| format!("type = \"date\" holds for all but a few rows, such as {example}"))
}

/// A table that stands alone, or is longer each time, is likely to go on growing.
fn row_count(evidence: &Evidence) -> Option<Claim> {
    let rows = evidence.rows;
    if rows.least < ENOUGH_ROWS as f64 {
        return None;
    }
    let is_steady = evidence.files >= 3 && rows.most < 1.5 * rows.least;
    let (shrink, grow) = if is_steady { (2.0, 2.0) } else { (3.0, 4.0) };
    let min = roundest(rows.least / shrink, rows.least / shrink * 0.75).floor();
    let is_growing =
        evidence.is_lengthening && (evidence.files < 3 || rows.most > 1.1 * rows.least);
    let max =
        if is_growing { f64::NAN } else { roundest(rows.most * grow, rows.most * grow * 1.3) };
    // A count cannot be written as `1e7`.
    let bounds = min_and_max(min.min(5e6), if max < 1e7 { max } else { f64::NAN })?;
    Some(Claim::new(Subject::Key("grid"), "shape", format!("rows = {{ {bounds} }}")))
}

/// A year well before the first one. It catches the 1900 or 1970 that a lost date turns into.
fn earliest(column: &KnownColumn) -> Option<Claim> {
    const SECONDS_A_YEAR: f64 = 31_556_952.0;
    let year = |value: Value| match value {
        Value::Date(moment, _) => Some(1970.0 + moment.seconds as f64 / SECONDS_A_YEAR),
        _ => None,
    };
    let years: Vec<f64> = column.sample.present().filter_map(|cell| year(cell.value)).collect();
    let first = years.iter().copied().reduce(f64::min)?;
    let room = (years.iter().copied().reduce(f64::max)? - first).max(5.0);
    let year = roundest(first - room, first - 2.0 * room);
    let is_worth_it = years.len() >= ENOUGH_ROWS && year >= 1000.0;
    is_worth_it.then(|| column.claim("range", format!("min = \"{year}-01-01\"")))
}
