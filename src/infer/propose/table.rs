//! The rules of a table: which kinds are tried on which column.

use super::column::{Column, type_rule};
use super::references::JoinColumn;
use super::{between, keys, numbers, presence, series, texts};
use crate::infer::draft::{Draft, NearMiss, Section, Subject};
use crate::infer::round::roundest;
use crate::infer::rule::{Bounds, Rule, Statistic};
use crate::infer::study::{
    ENOUGH_ROWS, Evidence, FileSample, MAX_NEAR_MISSES, Study, is_near_miss, missing,
};
use crate::read::{Class, classify};
use crate::value::{DateFormat, Form, Kind, Unit, Value};
use crate::words::shorten;

/// A wider table of numbers says so once, under `cells`.
const MAX_LISTED_COLUMNS: usize = 100;

/// `earlier` are older versions of the files. Returns the columns that may join other tables.
pub(super) fn propose(study: &Study, earlier: &[FileSample], draft: &mut Draft) -> Vec<JoinColumn> {
    let Study { samples, evidence, units, .. } = study;
    let all_versions = Vec::from_iter(samples.iter().chain(earlier));
    let markers = missing(&draft.markers);
    let columns: Vec<Column> = (evidence.columns.iter().zip(&draft.columns).enumerate())
        .map(|(at, (evidence, name))| Column::new(samples, at, name.clone(), evidence, &markers))
        .collect();
    let unit = |column: &Column| units.get(column.at).cloned().flatten();
    let gaps = Vec::from_iter(columns.iter().map(presence::lost_cells));
    draft.section(Subject::Grid).add(row_count(evidence));

    let data = &columns[usize::from(samples[0].has_labels)..];
    let is_plain_number =
        |column: &Column| column.kind.serves(&Kind::Number) && unit(column).is_none();
    if data.len() > MAX_LISTED_COLUMNS && data.iter().all(is_plain_number) {
        draft.section(Subject::Grid).add([Rule::Columns(data.len())]);
        draft.section(Subject::Cells).add(type_rule(&Kind::Number));
        let is_full = gaps.iter().all(|&gaps| gaps == 0);
        draft.section(Subject::Cells).add(is_full.then_some(Rule::Required));
        let order = series::propose(&columns[..1], samples).0.remove(0);
        draft.section(Subject::Column(0)).add(type_rule(&columns[0].kind).into_iter().chain(order));
        between::propose(&columns, &all_versions, draft);
        return Vec::new();
    }

    let (orders, group_by) = series::propose(&columns, samples);
    draft.group_by.clone_from(&group_by);
    let other_keys = keys::of_code_list(&columns, evidence);
    let awaits_more_files = draft.files.iter().any(|glob| glob.contains(['*', '[', '?']));
    let check = draft.section(Subject::Check);
    check.add([Rule::NoOtherColumns]);
    check.add((samples[0].names.is_some() && columns.len() > 1).then_some(Rule::ColumnOrder));
    check.add(keys::unique_across_files(&columns, &orders, evidence.files, awaits_more_files));

    // A column with many gaps is optional. One with few shows that cells get lost here.
    let loses_cells = gaps.iter().any(|&gaps| gaps > 0 && gaps * 5 < evidence.all_rows);
    let mut join_columns = Vec::new();
    for ((column, order), gaps) in columns.iter().zip(orders).zip(gaps) {
        let section = draft.section(Subject::Column(column.at));
        section.placeholders.clone_from(&column.placeholders);
        match unit(column).filter(|_| column.kind.serves(&Kind::Number)) {
            // Whole prices today do not rule out cents tomorrow.
            Some(unit) => section.add([Rule::Type(Kind::Number, Some(unit))]),
            None => section.add(type_rule(&column.kind)),
        }
        let is_key = keys::is_key(column) || other_keys.contains(&column.at);
        let names_rows = keys::is_key(column) || order.is_some() || group_by.contains(&column.at);
        section.add(presence::gaps(column, names_rows || !loses_cells));
        add_value_rules(column, is_key, series::is_strict(&order), evidence.files, section);
        section.add(order);
        section.near_misses.extend(near_number(column, unit(column)).or_else(|| near_date(column)));
        let required = NearMiss { rule: Rule::Required, rows: Some(gaps), example: None };
        section.near_misses.extend(is_near_miss(gaps, evidence.all_rows).then_some(required));
        join_columns.extend(JoinColumn::of(column, section));
    }
    between::propose(&columns, &all_versions, draft);
    join_columns
}

/// In a strict order no value comes twice, so no further rule needs to say that they differ.
fn add_value_rules(
    column: &Column,
    is_key: bool,
    is_strict: bool,
    files: usize,
    section: &mut Section,
) {
    section.add((is_key && !is_strict).then_some(Rule::Unique));
    match column.kind {
        Kind::Integer | Kind::Number => section.add(numbers::propose(column, files)),
        Kind::Text => section.add(texts::propose(column, keys::is_key(column))),
        Kind::Moment(Some(Form::Date | Form::DateTime), _) => section.add(earliest(column)),
        _ => {}
    }
    let is_spread = |rule: &Rule| matches!(rule, Rule::Statistic(Statistic::InterquartileRange, _));
    if !is_key && !is_strict && !section.rules().any(is_spread) {
        section.add(presence::variety(column));
    }
}

/// For a column that only a few words keep from being numbers.
fn near_number(column: &Column, unit: Option<Unit>) -> Option<NearMiss> {
    let profile = &column.evidence.profile;
    let words = profile.words() + profile.dates;
    if column.kind != Kind::Text || !is_near_miss(words, profile.numbers.count) {
        return None;
    }
    let word = column.present().find(|cell| classify(cell.raw) == Class::Name)?;
    let example = Some(shorten(word.raw, 40).to_string());
    Some(NearMiss { rule: Rule::Type(Kind::Number, unit), rows: Some(words), example })
}

/// For a column that only a few cells keep from being dates.
fn near_date(column: &Column) -> Option<NearMiss> {
    let profile = &column.evidence.profile;
    if column.kind != Kind::Text || profile.dates * 2 < profile.present() {
        return None;
    }
    let cells: Vec<_> = column.present().filter_map(|cell| str::from_utf8(cell.raw).ok()).collect();
    let misfits = DateFormat::common(None).into_iter().map(|spelling| {
        let kind = Kind::Moment(None, spelling);
        let misfits = cells.iter().filter(|cell| kind.parse_literal(cell).value == Value::Invalid);
        misfits.take(MAX_NEAR_MISSES as usize + 1).collect::<Vec<_>>()
    });
    let fewest = misfits.min_by_key(Vec::len)?;
    let example = Some(shorten(fewest.first()?.as_bytes(), 40).to_string());
    let rule = Rule::Type(Kind::Moment(Some(Form::Date), DateFormat::Iso), None);
    let is_near = is_near_miss(fewest.len() as u64, cells.len() as u64);
    is_near.then_some(NearMiss { rule, rows: None, example })
}

/// A table that stands alone, or is longer each time, is likely to go on growing.
fn row_count(evidence: &Evidence) -> Option<Rule> {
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
    Bounds::new(min.min(5e6), if max < 1e7 { max } else { f64::NAN }).map(Rule::Rows)
}

/// A year well before the first one. It catches the 1900 or 1970 that a lost date turns into.
fn earliest(column: &Column) -> Option<Rule> {
    const SECONDS_A_YEAR: f64 = 31_556_952.0;
    let year = |value: Value| match value {
        Value::Date(moment, _) => Some(1970.0 + moment.seconds as f64 / SECONDS_A_YEAR),
        _ => None,
    };
    let years: Vec<f64> = column.present().filter_map(|cell| year(cell.value)).collect();
    let first = years.iter().copied().reduce(f64::min)?;
    let room = (years.iter().copied().reduce(f64::max)? - first).max(5.0);
    let year = roundest(first - room, first - 2.0 * room);
    (years.len() >= ENOUGH_ROWS && year >= 1000.0).then_some(Rule::FromYear(year))
}
