//! A whole row twice, and a repeat in a column that is otherwise a key.

use foldhash::HashMap;

use super::reading::{cells, is_named_as_code, kind_of};
use crate::audit::doubt::{Cells, Doubt, rows};
use crate::audit::stretch::{Stretch, StretchColumn};
use crate::profile::{Letters, Meaning, plain_number};
use crate::read::Class;
use crate::value::{Kind, Value};

/// Among fewer rows, a column may lack repeats by chance.
const MIN_ROWS: usize = 20;
/// Where more rows than one in so many repeat, repeats are allowed.
const ROWS_A_REPEAT: usize = 100;
/// A column rises if at most one in so many of its steps does not.
const STEPS_A_FALL: usize = 20;

pub(crate) fn repeats(stretch: &Stretch) -> Vec<Doubt> {
    let nearly_keys = (0..stretch.columns.len()).filter(|&at| {
        let (column, rows) = (&stretch.columns[at], stretch.rows());
        rows >= MIN_ROWS
            && column.values().len() * 2 >= rows
            && column.filled() as usize * 10 >= rows * 9
    });
    let mut nearly_keys = Vec::from_iter(nearly_keys);
    // A row can only come twice if its most varied cell does.
    let Some(&best) = nearly_keys.iter().max_by_key(|&&at| stretch.columns[at].values().len())
    else {
        return Vec::new();
    };
    let copies = copied_rows(stretch, best);
    nearly_keys.retain(|&at| stretch.columns[at].highest_count() > 1);
    let mut doubts = Vec::new();
    for at in nearly_keys {
        let of_key = out_of_sequence(stretch, at).unwrap_or_else(|| lone_repeats(stretch, at));
        let is_copied = |doubt: &Doubt| matches!(&doubt.cells, Cells::Rows(rows) if copies.contains_key(&rows[0]));
        doubts.extend(of_key.into_iter().filter(|doubt| !is_copied(doubt)));
    }
    if !copies.is_empty()
        && are_few(copies.len(), stretch.rows())
        && stretch.columns.len() > 1
        && is_unlikely(stretch, best, copies.len())
    {
        doubts.extend(copies.iter().map(|(&row, &first)| {
            let (line, others) =
                (stretch.position(first, 0).line, rows(stretch.rows() - 2 * copies.len()));
            let claim = format!("repeats line {line} in every cell, while {others} come only once");
            Doubt::new(0, Cells::WholeRows(vec![row]), claim, 0.85)
        }));
    }
    doubts
}

fn are_few(repeats: usize, rows: usize) -> bool {
    repeats <= (rows / ROWS_A_REPEAT).max(1)
}

/// A few measurements may all be the same in two rows by chance, unless they seldom repeat at all.
fn is_unlikely(stretch: &Stretch, best: usize, copies: usize) -> bool {
    let rows = stretch.rows() as f64;
    let chance = |at: usize| {
        let pairs = stretch.columns[at]
            .values()
            .map(|value| (value.count * (value.count - 1)) as f64)
            .sum::<f64>();
        let empty = rows - stretch.columns[at].filled() as f64;
        (pairs + empty * empty - 2.0 * copies as f64).max(0.0) / (rows * rows)
    };
    let others =
        (0..stretch.columns.len()).filter(|&at| at != best).map(chance).fold(1.0, f64::min);
    // Columns hang together, so only the two most varied ones count.
    rows * rows / 2.0 * chance(best) * others < 0.02
}

/// Those whose value is in another row too.
fn repeated_rows(column: &StretchColumn) -> impl Iterator<Item = usize> {
    let rows = if column.highest_count() > 1 { column.ids.len() } else { 0 };
    (0..rows).filter(|&row| column.counted_in(row).is_some_and(|(count, _)| count > 1))
}

/// Each row that equals an earlier one, with that one.
fn copied_rows(stretch: &Stretch, varied: usize) -> HashMap<usize, usize> {
    let (mut firsts, mut copies) = (HashMap::default(), HashMap::default());
    for row in repeated_rows(&stretch.columns[varied]) {
        let ids = Vec::from_iter(stretch.columns.iter().map(|column| column.ids[row]));
        let first = *firsts.entry(ids).or_insert(row);
        copies.extend((first != row).then_some((row, first)));
    }
    copies
}

/// In a column in no order, the later of two equal cells is doubted.
fn lone_repeats(stretch: &Stretch, at: usize) -> Vec<Doubt> {
    let column = &stretch.columns[at];
    let present = column.filled() - column.cells_of(Class::Marker);
    let is_first_code = at == 0 && column.cells_of(Class::Name) == present;
    if !(is_named_as_code(column) || is_first_code) {
        return Vec::new();
    }
    let values = || column.counted().filter(|(_, meaning)| meaning.class != Class::Marker);
    let repeats = present as usize - values().count();
    let is_code = |(_, it): (u64, &Meaning)| {
        !it.letters.has(Letters::SPACE) && (it.class != Class::Number || it.number.fract() == 0.0)
    };
    if repeats == 0 || !are_few(repeats, stretch.rows()) || !values().all(is_code) {
        return Vec::new();
    }
    if repeats > 2 && are_by_chance(column, repeats) {
        return Vec::new();
    }
    let (mut firsts, singles) =
        (HashMap::default(), values().filter(|&(count, _)| count == 1).count());
    let doubt = |row: usize| {
        let cell = column.cell(row).filter(|cell| cell.class != Class::Marker)?;
        let first = Some(*firsts.entry(cell.id).or_insert(row)).filter(|&first| first != row)?;
        Some(Doubt::new(at, Cells::Rows(vec![row]), claim(stretch, first, at, singles), 0.6))
    };
    repeated_rows(column).filter_map(doubt).collect()
}

/// Whether codes that were drawn at random, with the characters that each place has, would repeat about
/// as often. In a key they repeat far less, or have so many places that none should.
fn are_by_chance(column: &StretchColumn, repeats: usize) -> bool {
    const PLACES: usize = 24;
    let mut seen = [[false; 256]; PLACES];
    for value in column.values() {
        seen.iter_mut()
            .zip(value.text.iter().rev())
            .for_each(|(place, &byte)| place[usize::from(byte)] = true);
    }
    let choices =
        seen.iter().map(|place| place.iter().filter(|&&is_seen| is_seen).count().max(1) as f64);
    let expected = (column.filled() as f64).powi(2) / 2.0 / choices.product::<f64>();
    (expected / 5.0..expected * 5.0).contains(&(repeats as f64))
}

fn claim(stretch: &Stretch, other: usize, at: usize, singles: usize) -> String {
    format!(
        "is also on line {}, while {} have a value of their own",
        stretch.position(other, at).line,
        rows(singles)
    )
}

/// Whether the numbers that come once fall so often that the rest cannot make a rising column.
fn often_falls(column: &StretchColumn) -> bool {
    let cells = (0..column.ids.len()).filter_map(|row| column.counted_in(row));
    let singles = cells.filter(|&(count, it)| count == 1 && it.class == Class::Number);
    let mut last = f64::NEG_INFINITY;
    let mut falls = singles.filter(|(_, it)| it.number < std::mem::replace(&mut last, it.number));
    falls.nth(column.ids.len() / STEPS_A_FALL).is_some()
}

/// In a column that rises, the order shows which of two equal cells is wrong. `None` if it does not rise.
fn out_of_sequence(stretch: &Stretch, at: usize) -> Option<Vec<Doubt>> {
    let (column, kind) = (&stretch.columns[at], kind_of(&stretch.columns[at]));
    if kind == Kind::Text || (kind == Kind::Number && often_falls(column)) {
        return None;
    }
    let singles = column.counted().filter(|&(count, _)| count == 1).count();
    let number = |cell: crate::value::Cell| match cell.value {
        Value::Date(moment, _) => moment.seconds as f64,
        _ => cell.approximate().unwrap_or(f64::NAN),
    };
    let numbers = Vec::from_iter(cells(stretch, at, &kind, 0..stretch.rows()).map(number));
    // The cells that come once show the sequence. A repeated one fits it, or does not.
    let is_single = |row: &usize| {
        column.cell(*row).is_some_and(|cell| cell.count == 1) && !numbers[*row].is_nan()
    };
    let anchors = Vec::from_iter((0..stretch.rows()).filter(is_single));
    let steps = Vec::from_iter(
        anchors
            .windows(2)
            .map(|pair| (numbers[pair[1]] - numbers[pair[0]]) / (pair[1] - pair[0]) as f64),
    );
    let rising = steps.iter().filter(|&&step| step > 0.0).count();
    if steps.len() < MIN_ROWS / 2 || (steps.len() - rising) * STEPS_A_FALL > steps.len() {
        return None;
    }
    let mut sorted = steps.clone();
    let step = *sorted.select_nth_unstable_by(steps.len() / 2, f64::total_cmp).1;
    let is_even = steps.iter().filter(|&&other| other == step).count() * 10 >= steps.len() * 9;
    let expected = |row: usize| {
        let next = anchors.partition_point(|&anchor| anchor < row);
        let around = [next.checked_sub(1), Some(next)].map(|at| anchors.get(at?).copied());
        let from = |anchor: usize| numbers[anchor] + step * (row as f64 - anchor as f64);
        let exact = match around.map(|anchor| anchor.map(from)) {
            [Some(low), Some(high)] => (low == high).then_some(low),
            [low, high] => low.or(high),
        };
        let [low, high] = around.map(|anchor| anchor.map(|anchor| numbers[anchor]));
        (exact.filter(|_| is_even), low.unwrap_or(f64::NEG_INFINITY), high.unwrap_or(f64::INFINITY))
    };
    let (mut fitting, mut misfits) = (HashMap::default(), Vec::new());
    for row in (0..stretch.rows()).filter(|row| !is_single(row) && !numbers[*row].is_nan()) {
        let (exact, low, high) = expected(row);
        if exact.map_or(low < numbers[row] && numbers[row] < high || low > high, |exact| {
            exact == numbers[row]
        }) {
            fitting.entry(column.ids[row]).or_insert(row);
        } else {
            misfits.push((row, exact));
        }
    }
    // A second list that starts again below the first is no fault.
    let runs_on = |pair: &&[(usize, Option<f64>)]| {
        pair[0].0 + 1 == pair[1].0 && numbers[pair[0].0] < numbers[pair[1].0]
    };
    if misfits.windows(2).filter(runs_on).count() * 2 > misfits.len() {
        return Some(Vec::new());
    }
    let doubt = |(row, exact): (usize, Option<f64>)| {
        let claim =
            claim(stretch, *fitting.get(&column.ids[row])?, at, singles) + ", in rising order";
        let right = exact.filter(|_| kind == Kind::Number).map(plain_number);
        Some(
            Doubt::new(at, Cells::Rows(vec![row]), claim, 0.92)
                .suggesting(right.as_ref().map(String::as_bytes)),
        )
    };
    let doubts = Vec::from_iter(misfits.into_iter().filter_map(doubt));
    (!doubts.is_empty()).then_some(doubts)
}
