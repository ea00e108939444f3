//! Keys: in one file, and across the files of a group.

use super::column::Column;
use super::series;
use crate::infer::draft::Proposal;
use crate::infer::names;
use crate::infer::rule::Rule;
use crate::infer::study::{ENOUGH_ROWS, Evidence, is_near_miss};
use crate::value::{Cell, Kind};

/// A file whose dates lie this close together is one delivery, and not all data to date.
const DELIVERY_NANOS: i128 = 100 * 86_400 * 1_000_000_000;

const MAX_LIST_KEYS: usize = 5;
/// In a shorter list, codes may differ by luck.
const LONG_LIST: usize = 50;

/// A key with a repeat or two counts, so that it ends as a near miss.
pub(super) fn is_key(column: &Column) -> bool {
    let is_likely = match column.kind {
        Kind::Text => column.at == 0 || names::is_key(&column.name),
        Kind::Integer => names::is_key(&column.name),
        _ => false,
    };
    let (evidence, repeats) = (column.evidence, column.evidence.repeats);
    is_likely
        && evidence.present.most >= ENOUGH_ROWS as f64
        && evidence.distinct.most > 1.0
        && (repeats == 0 || is_near_miss(repeats, evidence.profile.cells))
}

/// The columns that each name the rows of a code list, as a country's name, letters and number do.
/// Such a list has a column of abbreviations, or comes again in file after file.
pub(super) fn of_code_list(columns: &[Column], evidence: &Evidence) -> Vec<usize> {
    let all_differ = |column: &&Column| {
        let own = column.evidence;
        own.repeats == 0 && own.missing_share.most == 0.0 && own.present.least >= ENOUGH_ROWS as f64
    };
    let distinct = Vec::from_iter(columns.iter().filter(all_differ));
    let comes_again = |column: &Column| {
        column.files.len() >= 3 && column.counts().len() * 2 <= column.present().count()
    };
    let has_events = columns.iter().any(|column| matches!(column.kind, Kind::Moment(..)));
    let has_abbreviations = evidence.rows.least >= LONG_LIST as f64
        && !has_events
        && distinct.iter().any(|column| column.present().all(is_abbreviation));
    let names_rows = |column: &&&Column| match column.kind {
        Kind::Text => has_abbreviations || comes_again(column),
        Kind::Integer => has_abbreviations && is_crowded(column) && !names::is_rank(&column.name),
        _ => false,
    };
    distinct.iter().filter(names_rows).map(|column| column.at).take(MAX_LIST_KEYS).collect()
}

fn is_abbreviation(cell: Cell) -> bool {
    let is_in_one_case = |test: fn(&u8) -> bool| cell.raw.iter().all(test);
    cell.raw.len() <= 4
        && (is_in_one_case(u8::is_ascii_uppercase) || is_in_one_case(u8::is_ascii_lowercase))
}

/// Whether whole numbers lie so close together that chance would have repeated ten of them.
fn is_crowded(column: &Column) -> bool {
    let count = column.evidence.present.least;
    let places = 2.0 * column.evidence.interquartile_range.most;
    count * count / 2.0 / places >= 10.0
}

/// `orders` has the order of each column, if it has one.
pub(super) fn unique_across_files(
    columns: &[Column],
    orders: &[Option<Proposal>],
    files: usize,
    awaits_more_files: bool,
) -> Option<Proposal> {
    let mut times = columns.iter().filter(|column| matches!(column.kind, Kind::Moment(..)));
    let key = columns.iter().find(|column| is_key(column));
    let key = key.or_else(|| times.find(|time| series::is_strict(&orders[time.at])))?;
    let reason = if files > 1 && is_apart(key) {
        "so a delivery that is sent again fails"
    } else if files == 1 && awaits_more_files && is_serial(key) && columns.iter().any(is_one_period)
    {
        "the file seems to hold one period, not all data to date"
    } else {
        return None;
    };
    Some(Proposal::because(Rule::UniqueAcrossFiles(key.name.clone()), reason))
}

fn is_apart(key: &Column) -> bool {
    let cells = key.present().count();
    let repeats = cells - key.counts().len();
    repeats == 0 || is_near_miss(repeats as u64, cells as u64)
}

/// Whether each row gets a new key. Line numbers start again in the next file, and names come again.
fn is_serial(key: &Column) -> bool {
    let cells = &key.files[0];
    match key.kind {
        Kind::Integer => {
            cells.iter().filter_map(|cell| cell.approximate()).all(|number| number > 1.0)
        }
        Kind::Text => cells.iter().all(|cell| cell.raw.iter().any(u8::is_ascii_digit)),
        _ => true,
    }
}

/// Whether a column holds a few dates that lie close together. One date alone may be that of a stocktaking.
fn is_one_period(column: &Column) -> bool {
    let Some(first) = column.present().next() else { return false };
    let is_close = |cell: Cell| {
        cell.value.nanos_since(first.value).is_some_and(|nanos| nanos.abs() < DELIVERY_NANOS)
    };
    column.evidence.distinct.least > 1.0 && column.present().all(is_close)
}
