//! The message for a count of changes that is out of bounds.

use super::counts::{Changes, EXAMPLES, Example, Kind};
use crate::plan::Previous;
use crate::result::Finding;
use crate::rules::margin::Margin;
use crate::value::{Cell, Notation};
use crate::words::{SHOWN, counted, shorten, with_separators};

/// How many cells of a row are shown beside its key, and how many characters of each.
const CELLS: usize = 3;
const CHARACTERS: usize = 30;

pub(super) fn too_few(kind: Kind, min: &Margin, changes: &Changes, old: &Previous) -> Finding {
    let message = format!("{}, but at least {min} should be", opening(kind, min, changes, old));
    let is_resent = kind == Kind::Changed && changes.count(kind) == 0;
    let hint = is_resent.then_some("the two have the same rows; was the same data sent again?");
    with_terms(Finding::new(message).with_hint(hint), kind, min, changes, old)
}

pub(super) fn too_many(kind: Kind, max: &Margin, changes: &Changes, old: &Previous) -> Finding {
    let examples = changes
        .of(kind)
        .flat_map(|(part, tally)| tally.examples.iter().map(move |one| (part, one)));
    let examples = Vec::from_iter(examples.take(EXAMPLES));
    let old_rows = old.cells_of(examples.iter().filter_map(|(_, example)| example.old));
    let mut rows = Vec::new();
    let mut shown = 0;
    for (part, example) in examples {
        let was = example.old.and_then(|entry| old_rows.get(&entry)).map_or(&[][..], Vec::as_slice);
        let word = if kind == Kind::Changed { format!("{} ", part.name()) } else { String::new() };
        rows.push(word + &row(part, example, was, old));
        shown += example.columns.len().max(1) as u64;
    }
    let more = changes.count(kind) - shown;
    let more =
        if more > 0 { with_separators(&format!(", and {more} more")) } else { String::new() };
    let limit = if max.of(1) == 0 { "none".into() } else { format!("at most {max}") };
    let opening = opening(kind, max, changes, old);
    let finding = Finding::new(format!("{opening}, but {limit} may be: {}{more}", rows.join(", ")));
    with_terms(finding.with_facts(rows), kind, max, changes, old)
}

/// Such as `2 of 40 rows (5%) were removed since HEAD`.
fn opening(kind: Kind, bound: &Margin, changes: &Changes, old: &Previous) -> String {
    let (count, whole) = (changes.count(kind), kind.whole(old));
    let noun = if kind == Kind::Emptied { "cell" } else { "row" };
    let amount = match count {
        0 => format!("no {noun}"),
        _ if kind == Kind::Removed && count == whole && count > 1 => format!("all {count} rows"),
        _ => counted(count, noun),
    };
    let share = match bound {
        Margin::Percent(_) if count > 0 && whole > 0 => {
            // Rounded up, so that it is never shown as the bound that it exceeds.
            let hundredths = (u128::from(count) * 10_000).div_ceil(whole.into());
            format!(" ({}% of {})", hundredths as f64 / 100.0, with_separators(&whole.to_string()))
        }
        _ => String::new(),
    };
    let verb = if count > 1 { "were" } else { "was" };
    format!("{}{share} {verb} {} since {}", with_separators(&amount), kind.name(), old.name)
}

fn with_terms(
    finding: Finding,
    kind: Kind,
    bound: &Margin,
    changes: &Changes,
    old: &Previous,
) -> Finding {
    let tallies =
        changes.of(kind).map(|(_, tally)| format!("{} {}", tally.count, tally.fingerprint));
    let terms = [kind.name().into(), bound.to_string()];
    finding.with_hint(old.advice.as_ref()).with_facts(terms).with_facts(tallies)
}

/// Such as `FR (France, EUR)`, or `TR (name: Turkey → Türkiye)`. `was` has the old cells.
fn row(kind: Kind, example: &Example, was: &[String], old: &Previous) -> String {
    let cell = |cells: &[String], column: usize| match cells.get(column) {
        Some(text) if !text.is_empty() => shorten(text.as_bytes(), CHARACTERS),
        _ => "empty".into(),
    };
    let cells = if kind == Kind::Added { &example.new } else { was };
    let others = (0..old.width).filter(|column| !old.key.contains(column));
    let mut details: Vec<String> = if matches!(kind, Kind::Added | Kind::Removed) {
        others.map(|column| cell(cells, column)).collect()
    } else {
        let edit = |column: usize| {
            let name = old
                .names
                .get(column)
                .map_or(format!("#{}", column + 1), |name| shorten(name.as_bytes(), CHARACTERS));
            let now = if old.new_columns[column].is_some() {
                cell(&example.new, column)
            } else {
                "no such column".into()
            };
            format!("{name}: {} → {now}", cell(was, column))
        };
        let differs = |&column: &usize| {
            was.get(column).is_some_and(|text| looks_edited(text, &example.new[column]))
        };
        match kind {
            Kind::Emptied => example.columns.iter().copied().map(edit).collect(),
            _ => others.filter(differs).map(edit).collect(),
        }
    };
    if details.len() > CELLS {
        details.splice(CELLS.., ["…".into()]);
    }
    let key = Vec::from_iter(old.key.iter().map(|&column| cell(cells, column))).join(" / ");
    if details.is_empty() {
        key
    } else {
        format!("{key} ({})", details.join(", ")).trim_start().into()
    }
}

/// Only chooses what to show of a row that is known to be edited.
fn looks_edited(old: &str, new: &str) -> bool {
    let old = shorten(old.as_bytes(), SHOWN);
    let [old, new] = [&*old, new].map(|text| Cell::untyped(text.as_bytes(), Notation::POINT));
    !old.equals(new, None)
}
