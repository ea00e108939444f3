//! Claims about how a column goes on from row to row, in the whole file or within groups.

use std::cmp::Ordering;

use super::columns::{ENOUGH_ROWS, KnownColumn, SURE_CELLS};
use super::draft::{Claim, Draft, Subject};
use super::names;
use super::types::SampledColumn;
use crate::value::{Cell, Kind, Period, describe_nanos};

/// Equal steps are rarely chance, so fewer will do than for a mere order.
const ENOUGH_STEPS: usize = 5;
const FIRST_ROWS: usize = 60;
const MAX_GROUP_COLUMNS: usize = 8;

type Pair<'a> = (Cell<'a>, Cell<'a>);

/// Sets the draft's `group_by`, if some column has a step only within groups.
pub(super) fn propose(known: &[KnownColumn], draft: &mut Draft) -> Vec<Claim> {
    let columns: Vec<&SampledColumn> = known.iter().map(|column| &column.sample).collect();
    let claim = |at: usize, group: Option<usize>| {
        let pairs = |rows: usize| pairs(columns[at], group.map(|group| columns[group]), rows);
        // Most columns are no series, and show it at once.
        let first = pairs(FIRST_ROWS);
        if first.len() >= ENOUGH_ROWS && !may_be_series(&first) {
            return None;
        }
        let claim = relation(&known[at], &pairs(usize::MAX));
        claim.map(|claim| Claim { is_grouped: group.is_some(), ..claim })
    };
    let is_step =
        |claim: &Option<Claim>| claim.as_ref().is_some_and(|claim| claim.rule() == "below-step");
    let whole: Vec<Option<Claim>> = (0..columns.len()).map(|at| claim(at, None)).collect();
    // Only a column of times can suggest groups. Line numbers within an order have steps too, but
    // are no series.
    let is_time = |&at: &usize| {
        matches!(columns[at].kind, Kind::Moment(..)) || names::is_time(&known[at].name)
    };
    let series: Vec<usize> = (0..columns.len()).filter(is_time).collect();
    let can_group = |&at: &usize| {
        let (groups, cells) = (columns[at].counts().len(), columns[at].present().count());
        matches!(columns[at].kind, Kind::Text | Kind::Integer)
            && groups >= 2
            && groups * 3 <= cells
            && !counts_lines(columns[at])
    };
    let candidates = if series.is_empty() { 0 } else { MAX_GROUP_COLUMNS };
    let groups: Vec<usize> = (0..columns.len()).filter(can_group).take(candidates).collect();
    let has_steps = |group: usize| {
        series
            .iter()
            .any(|&at| at != group && !is_step(&whole[at]) && is_step(&claim(at, Some(group))))
    };
    draft.group_by = groups
        .iter()
        .copied()
        .filter(|&at| matches!(columns[at].kind, Kind::Text))
        .chain(groups.iter().copied())
        .find(|&group| has_steps(group));
    let best = |(at, whole): (usize, Option<Claim>)| {
        let is_settled =
            is_step(&whole) || whole.as_ref().is_some_and(|claim| claim.rule() == "below-equal");
        // The order of the groups themselves is an accident of how the file was sorted.
        match draft.group_by {
            Some(group) if group == at => None,
            Some(group) if !is_settled => claim(at, Some(group)).or(whole),
            _ => whole,
        }
    };
    whole.into_iter().enumerate().filter_map(best).collect()
}

/// Whether most cells are one more than the cell above, as in 1, 2, 3, 1, 2.
fn counts_lines(column: &SampledColumn) -> bool {
    let pairs = pairs(column, None, FIRST_ROWS);
    let is_next = |(above, cell): &&Pair| {
        above.approximate().is_some_and(|above| cell.approximate() == Some(above + 1.0))
    };
    pairs.iter().filter(is_next).count() * 5 > pairs.len() * 2
}

/// Each cell with the one above it in its group, in the first `rows` of each file.
fn pairs<'a>(
    column: &SampledColumn<'a>,
    group: Option<&SampledColumn>,
    rows: usize,
) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    for (file, cells) in column.files.iter().enumerate() {
        let cells = &cells[..cells.len().min(rows)];
        let Some(group) = group else {
            pairs.extend(cells.windows(2).map(|pair| (pair[0], pair[1])));
            continue;
        };
        let mut last = foldhash::HashMap::default();
        for (&cell, key) in cells.iter().zip(&group.files[file]) {
            pairs.extend(last.insert(key.raw, cell).map(|above| (above, cell)));
        }
    }
    pairs
}

/// False if the cells go both up and down.
fn may_be_series(pairs: &[Pair]) -> bool {
    let goes = |way: Ordering| {
        pairs.iter().any(|(above, cell)| {
            cell.value.is_present() && above.value.is_present() && cell.order(*above) == Some(way)
        })
    };
    !(goes(Ordering::Less) && goes(Ordering::Greater))
}

fn relation(column: &KnownColumn, all: &[Pair]) -> Option<Claim> {
    let kind = &column.sample.kind;
    let pairs: Vec<Pair> = all
        .iter()
        .copied()
        .filter(|(above, cell)| above.value.is_present() && cell.value.is_present())
        .collect();
    let subject = Subject::Column(column.at);
    let is_time = matches!(kind, Kind::Moment(..));
    let all_are = |wanted: &[Ordering]| {
        pairs
            .iter()
            .all(|(above, cell)| cell.order(*above).is_some_and(|order| wanted.contains(&order)))
    };
    if all_are(&[Ordering::Equal]) {
        // A column with one value may only lack its rare ones so far, such as a flag that is seldom
        // set.
        let is_meant = column.sample.counts().len() > 1
            || column.evidence.profile.cells >= SURE_CELLS
            || names::is_unit(&column.name);
        return (is_meant && pairs.len() == all.len() && pairs.len() >= ENOUGH_ROWS / 2)
            .then(|| Claim::new(subject, "below-equal", "below = \"equal\""));
    } else if !is_time && !kind.serves(&Kind::Number) {
        return None;
    }
    // A table that was only sorted by an amount may have a tie in it, or come in another order.
    let is_sequence = is_time
        || column.at == 0
        || names::is_counter(&column.name)
        || names::is_time(&column.name);
    let orders = [
        ("below-increasing", &[Ordering::Greater][..], is_sequence),
        ("below-decreasing", &[Ordering::Less], is_sequence),
        // A number that seldom changes is in order by chance.
        ("below-non-decreasing", &[Ordering::Greater, Ordering::Equal], is_time),
    ];
    let enough = if is_time { ENOUGH_ROWS / 2 } else { ENOUGH_ROWS };
    let orders = orders
        .into_iter()
        .filter(|&(_, wanted, is_likely)| is_likely && pairs.len() >= enough && all_are(wanted));
    let orders =
        orders.map(|(rule, ..)| (rule, format!("below = \"{}\"", &rule["below-".len()..])));
    let step = if pairs.len() >= ENOUGH_STEPS { step(&pairs) } else { None };
    let step = step.map(|step| ("below-step", format!("below = {{ step = {step} }}")));
    let forms: Vec<_> = step.into_iter().chain(orders).collect();
    (!forms.is_empty()).then(|| Claim::of_forms(subject, forms))
}

/// The step of all `pairs`, in TOML.
fn step(pairs: &[Pair]) -> Option<String> {
    let (above, cell) = pairs[0];
    let Some(nanos) = cell.value.nanos_since(above.value) else {
        let change = |(above, cell): &Pair| Some(cell.decimal()?.minus(&above.decimal()?));
        let step = change(&pairs[0])?;
        return pairs
            .iter()
            .all(|pair| change(pair).as_ref() == Some(&step))
            .then(|| step.to_string())
            .filter(|text| text.len() <= 18);
    };
    let sign = if nanos < 0 { "-" } else { "" };
    let lengths = ["1mo", "3mo", "6mo", "1y", &describe_nanos(nanos), "1d"]
        .map(|length| format!("{sign}{length}"));
    let fits = |length: &String| {
        Period::parse(length).is_some_and(|period| {
            pairs.iter().all(|(above, cell)| period.separates(above.value, cell.value))
        })
    };
    lengths.into_iter().find(fits).map(|length| format!("\"{length}\""))
}
