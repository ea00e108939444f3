//! How a column goes on from row to row, in the whole file or within groups.

use std::cmp::Ordering;

use super::column::Column;
use crate::infer::draft::Proposal;
use crate::infer::names;
use crate::infer::rule::{Relation, Rule};
use crate::infer::study::{ENOUGH_ROWS, FileSample, SURE_CELLS};
use crate::value::{Cell, Kind, Period, describe_nanos};

/// Equal steps are rarely chance, so fewer will do than for a mere order.
const ENOUGH_STEPS: usize = 5;
const FIRST_ROWS: usize = 60;
/// So many columns are tried for grouping, up to three at once.
const MAX_GROUP_COLUMNS: usize = 8;

type Pair<'a> = (Cell<'a>, Cell<'a>);

/// The order of each column, and the columns to group by, if another has a step only within their groups.
pub(super) fn propose(
    columns: &[Column],
    samples: &[FileSample],
) -> (Vec<Option<Proposal>>, Vec<usize>) {
    let mut orders = Vec::from_iter(columns.iter().map(|column| order(column, &[])));
    let Some(group) = group_columns(columns, &orders, samples) else { return (orders, Vec::new()) };
    let group_by = Vec::from_iter(group.iter().map(|column| column.at));
    for (column, whole) in columns.iter().zip(&mut orders) {
        let is_constant = relation(whole) == Some(&Relation::Equal);
        // The order of the groups themselves is an accident of how the file was sorted.
        if group_by.contains(&column.at) {
            *whole = None;
        } else if !is_step(whole) && !is_constant {
            *whole = order(column, &group).or(whole.take());
        }
    }
    (orders, group_by)
}

/// Only a column of times can suggest groups. Line numbers in an order have steps, but are no series.
fn group_columns<'a>(
    columns: &'a [Column<'a>],
    orders: &[Option<Proposal>],
    samples: &[FileSample],
) -> Option<Vec<&'a Column<'a>>> {
    let is_time =
        |column: &&Column| matches!(column.kind, Kind::Moment(..)) || names::is_time(&column.name);
    let times = columns.iter().filter(is_time).filter(|time| !is_step(&orders[time.at]));
    let times = Some(Vec::from_iter(times)).filter(|times| !times.is_empty())?;
    // The first rows may all be of one group.
    let can_group = |column: &&Column| {
        matches!(column.kind, Kind::Text | Kind::Integer)
            && column.evidence.profile.values.len() >= 2
            && column.counts().len() <= column.present().count() / 3
            && !counts_lines(column)
    };
    let mut candidates = Vec::from_iter(columns.iter().filter(can_group).take(MAX_GROUP_COLUMNS));
    candidates.sort_by_key(|column| column.kind != Kind::Text);
    let mut choices =
        Vec::from_iter((1_u32..1 << candidates.len()).filter(|it| it.count_ones() <= 3));
    choices.sort_by_key(|bits| bits.count_ones());
    let chosen = |bits: u32| {
        let places = (0..candidates.len()).filter(|at| bits >> at & 1 == 1);
        Vec::from_iter(places.map(|at| candidates[at]))
    };
    let steps = |time: &Column, group: &[&Column]| {
        group.iter().all(|column| column.at != time.at)
            && samples.iter().all(|sample| comes_once(time, group, sample))
            && is_step(&order(time, group))
    };
    choices.into_iter().map(chosen).find(|group| times.iter().any(|time| steps(time, group)))
}

/// Whether no group has a time twice, also among the rows from further down the file.
fn comes_once(time: &Column, group: &[&Column], sample: &FileSample) -> bool {
    let mut seen = foldhash::HashSet::default();
    let rows = (0..sample.kept_rows()).map(|row| sample.row(row));
    rows.filter(|row| !row[time.at].is_empty()).all(|row| {
        seen.insert((&row[time.at], Vec::from_iter(group.iter().map(|column| &row[column.at]))))
    })
}

fn relation(order: &Option<Proposal>) -> Option<&Relation> {
    if let Rule::Below(relation) = &order.as_ref()?.rule { Some(relation) } else { None }
}

fn is_step(order: &Option<Proposal>) -> bool {
    matches!(relation(order), Some(Relation::Step(_) | Relation::Period(_)))
}

/// Whether no value can come twice in a file.
pub(super) fn is_strict(order: &Option<Proposal>) -> bool {
    order.as_ref().is_some_and(|order| !order.is_grouped)
        && !matches!(relation(order), Some(Relation::Equal | Relation::NonDecreasing))
}

fn order(column: &Column, group: &[&Column]) -> Option<Proposal> {
    let relations = relations(column, &pairs(column, group, usize::MAX));
    let order = Proposal::first_of(relations.into_iter().map(Rule::Below))?;
    Some(Proposal { is_grouped: !group.is_empty(), ..order })
}

/// Whether most cells are one more than the cell above, as in 1, 2, 3, 1, 2.
fn counts_lines(column: &Column) -> bool {
    let pairs = pairs(column, &[], FIRST_ROWS);
    let is_next = |(above, cell): &&Pair| {
        above.approximate().is_some_and(|above| cell.approximate() == Some(above + 1.0))
    };
    pairs.iter().filter(is_next).count() * 5 > pairs.len() * 2
}

/// Each cell with the one above it in its group, in the first `rows` of each file.
fn pairs<'a>(column: &Column<'a>, group: &[&Column], rows: usize) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    for (file, cells) in column.files.iter().enumerate() {
        let cells = &cells[..cells.len().min(rows)];
        if group.is_empty() {
            pairs.extend(cells.windows(2).map(|pair| (pair[0], pair[1])));
            continue;
        }
        let mut last = foldhash::HashMap::default();
        for (row, &cell) in cells.iter().enumerate() {
            let key = Vec::from_iter(group.iter().map(|column| column.files[file][row].raw));
            pairs.extend(last.insert(key, cell).map(|above| (above, cell)));
        }
    }
    pairs
}

/// All that the pairs keep, from the strongest to the weakest.
fn relations(column: &Column, all: &[Pair]) -> Vec<Relation> {
    let mut pairs = all.to_vec();
    pairs.retain(|(above, cell)| above.value.is_present() && cell.value.is_present());
    let is_time = matches!(column.kind, Kind::Moment(..));
    let all_are = |wanted: &[Ordering]| {
        pairs
            .iter()
            .all(|(above, cell)| cell.order(*above).is_some_and(|way| wanted.contains(&way)))
    };
    if all_are(&[Ordering::Equal]) {
        // A column with one value may only lack its rare ones so far, as a seldom set flag does.
        let is_meant = column.counts().len() > 1
            || column.evidence.profile.cells >= SURE_CELLS
            || names::is_unit(&column.name);
        let is_sure = is_meant && pairs.len() == all.len() && pairs.len() >= ENOUGH_ROWS / 2;
        return Vec::from_iter(is_sure.then_some(Relation::Equal));
    } else if !is_time && !column.kind.serves(&Kind::Number) {
        return Vec::new();
    }
    // A table that was only sorted by an amount may have a tie in it, or come in another order.
    let is_sequence = is_time
        || column.at == 0
        || names::is_counter(&column.name)
        || names::is_time(&column.name);
    let orders = [
        (Relation::Increasing, &[Ordering::Greater][..], is_sequence),
        (Relation::Decreasing, &[Ordering::Less], is_sequence),
        // A number that seldom changes is in order by chance.
        (Relation::NonDecreasing, &[Ordering::Greater, Ordering::Equal], is_time),
    ];
    let enough = if is_time { ENOUGH_ROWS / 2 } else { ENOUGH_ROWS };
    let orders = orders
        .into_iter()
        .filter(|&(_, wanted, is_likely)| is_likely && pairs.len() >= enough && all_are(wanted));
    let step = if pairs.len() >= ENOUGH_STEPS { step(&pairs) } else { None };
    step.into_iter().chain(orders.map(|(relation, ..)| relation)).collect()
}

/// The step of all `pairs`.
fn step(pairs: &[Pair]) -> Option<Relation> {
    let (above, cell) = pairs[0];
    let Some(nanos) = cell.value.nanos_since(above.value) else {
        let change = |(above, cell): &Pair| Some(cell.decimal()?.minus(&above.decimal()?));
        let step = change(&pairs[0])?;
        let holds = pairs.iter().all(|pair| change(pair).as_ref() == Some(&step));
        return (holds && step.to_string().len() <= 18).then_some(Relation::Step(step));
    };
    let sign = if nanos < 0 { "-" } else { "" };
    let lengths = ["1mo", "3mo", "6mo", "1y", &describe_nanos(nanos), "1d"]
        .map(|length| format!("{sign}{length}"));
    let fits = |length: &String| {
        Period::parse(length).is_some_and(|period| {
            pairs.iter().all(|(above, cell)| period.separates(above.value, cell.value))
        })
    };
    lengths.into_iter().find(fits).map(Relation::Period)
}
