//! Compares two versions of one table.

use super::columns::Columns;
use super::key::{self, Search};
use super::result::{KeyOrigin, TableDiff};
use super::rows::{Pairing, Rows, Tally};
use super::sample::Sample;
use super::version::{Run, Version};
use crate::words::counted;

/// How many cells are sampled at first, and then if those mislead. Each takes 8 bytes.
const SAMPLE_CELLS: [usize; 2] = [200_000, 20_000_000];

/// A table that was added or deleted has only one version.
pub(super) fn compare(old: Option<Version>, new: Option<Version>, run: Run) -> TableDiff {
    let name = |version: &Option<Version>| version.as_ref().map(|version| version.name.clone());
    let names = (name(&old), name(&new));
    let outcome = differences(old, new, run);
    let diff = outcome.unwrap_or_else(|why| TableDiff { error: Some(why), ..TableDiff::default() });
    TableDiff { old: names.0, new: names.1, ..diff }
}

fn differences(
    mut old: Option<Version>,
    mut new: Option<Version>,
    run: Run,
) -> Result<TableDiff, String> {
    let (mut before, mut after) = match (&mut old, &mut new) {
        (Some(old), Some(new)) if old.has_rules() && !new.has_rules() => {
            sample_alike(old, new, run)?
        }
        (Some(old), Some(new)) => sample_alike(new, old, run).map(|(new, old)| (old, new))?,
        _ => (sample(old.as_ref(), 0, run)?, sample(new.as_ref(), 0, run)?),
    };
    for (version, sample) in [(&mut old, &before), (&mut new, &after)] {
        version.iter_mut().for_each(|version| version.width = Some(sample.head.width));
    }
    let (old, new) = (old.as_ref(), new.as_ref());
    let columns = Columns::of(&before, &after);
    let pair = |key: &[usize]| Pairing { columns: &columns, key, run }.rows(old, new);
    let mut key = stated_key(&before, &after, &columns)?;
    let mut rows = None;
    if key.is_none() {
        let mut search = key::find(&before, &after, &columns);
        if before.is_partial || after.is_partial {
            if let Search::Found(key) = &search {
                rows = Some(pair(key)?).filter(|rows| !rows.repeats_key());
            }
            // The key repeats further down, or the tops of the versions hold different rows.
            if rows.is_none() && !matches!(search, Search::NothingUnique) {
                before = sample(old, SAMPLE_CELLS[1], run)?;
                after = sample(new, SAMPLE_CELLS[1], run)?;
                search = key::find(&before, &after, &columns);
            }
        }
        if let Search::Found(found) = search {
            key = Some((KeyOrigin::Found, found));
        }
    }
    let (key_origin, key) = key.map_or((None, Vec::new()), |(origin, key)| (Some(origin), key));
    let Rows { changed, old: old_tally, new: new_tally } = rows.map_or_else(|| pair(&key), Ok)?;
    let mut columns = columns.describe(&before.head, &after.head);
    for (column, _, _) in changed.iter().flat_map(|row| row.edits()) {
        columns[column].edited += 1;
    }
    let notes = [(old, &old_tally), (new, &new_tally)].into_iter();
    let notes = notes.filter_map(|(version, tally)| Some(notes_on(&version?.name, tally)));
    Ok(TableDiff {
        old_rows: old_tally.result.rows,
        new_rows: new_tally.result.rows,
        key,
        key_origin,
        columns,
        rows: changed,
        notes: notes.flatten().collect(),
        ..TableDiff::default()
    })
}

/// The columns of `new` that identify a row in the tops of both versions.
pub(crate) fn find_key(old: &Version, new: &Version, run: Run) -> Option<Vec<usize>> {
    for cells in [SAMPLE_CELLS[0], 10 * SAMPLE_CELLS[0]] {
        let (before, after) =
            (Sample::read(old, cells, run).ok()?, Sample::read(new, cells, run).ok()?);
        match key::find(&before, &after, &Columns::of(&before, &after)) {
            Search::Found(key) => return Some(key),
            Search::Unpaired if before.is_partial || after.is_partial => {}
            _ => break,
        }
    }
    None
}

fn sample(version: Option<&Version>, cells: usize, run: Run) -> Result<Sample, String> {
    version.map_or_else(|| Ok(Sample::default()), |version| Sample::read(version, cells, run))
}

/// Has `other` read by the rules of `leader`, so that equal cells get equal values.
fn sample_alike(
    leader: &mut Version,
    other: &mut Version,
    run: Run,
) -> Result<(Sample, Sample), String> {
    let read = |version: &Version| Sample::read(version, SAMPLE_CELLS[0], run);
    let mut first = read(leader)?;
    let own_reading = other.reading.clone();
    if !other.has_rules() {
        other.reading = leader.reading.clone();
    }
    other.rules = leader.rules.clone();
    let mut second = read(other);
    let fits = |sample: &Sample| {
        let names = &sample.head.names;
        sample.rows() > 0 && names.iter().any(|name| first.head.names.contains(name))
            || (names.is_empty() && sample.head.width == first.head.width)
    };
    // It may be in another format than the one that the rules state.
    if other.reading != own_reading && !second.as_ref().is_ok_and(fits) {
        other.reading = own_reading;
        second = read(other);
    }
    let mut second = second?;
    // A header that is guessed in only one version would count as a row of the other.
    let misses_header = |version: &Version, sample: &Sample, names: &[String]| {
        let known = sample.first_row.iter().zip(names).filter(|(cell, name)| cell == name);
        version.reading.header.is_none()
            && sample.head.names.is_empty()
            && known.count() * 2 > names.len()
    };
    if misses_header(leader, &first, &second.head.names) {
        leader.reading.header = Some(true);
        first = read(leader)?;
    } else if misses_header(other, &second, &first.head.names) {
        other.reading.header = Some(true);
        second = read(other)?;
    }
    // Programs spell the same date or boolean in their own ways.
    let stored = Vec::from_iter(first.stored().chain(second.stored()));
    if !stored.is_empty() && !run.options.compares_text {
        (leader.stored, other.stored) = (stored.clone(), stored);
        (first, second) = (read(leader)?, read(other)?);
    }
    Ok((first, second))
}

/// The first key of the flags or the rules that both versions have, with its new columns.
fn stated_key(
    old: &Sample,
    new: &Sample,
    columns: &Columns,
) -> Result<Option<(KeyOrigin, Vec<usize>)>, String> {
    if old.head.width == 0 || new.head.width == 0 {
        return Ok(None);
    }
    for (origin, key) in &new.head.keys {
        let lacking = match key {
            Some(key) if columns.in_old(key).is_some() => return Ok(Some((*origin, key.clone()))),
            Some(_) => "old",
            None => "new",
        };
        if *origin == KeyOrigin::Given {
            let names = if key.is_some() { &old.head.names } else { &new.head.names };
            let known = match crate::words::shorten(names.join(", ").as_bytes(), 200) {
                known if known.is_empty() => "no header, so write #1 for its first column".into(),
                known => known,
            };
            return Err(format!("the {lacking} version lacks a column of --key; it has {known}"));
        }
    }
    Ok(None)
}

fn notes_on(name: &str, tally: &Tally) -> Vec<String> {
    let mut notes = Vec::new();
    if tally.repeats_key {
        notes.push(format!("the key repeats in {name}, so an edited row may be paired wrongly"));
    }
    if let Some(first) = tally.malformed.first() {
        let (rows, line) = (counted(tally.malformed.len(), "malformed row"), first.line);
        notes.push(format!("{name} has {rows}, from line {line}, compared only as text"));
    }
    let dialect = &tally.result.dialect;
    let skipped = dialect.skipped_lines + dialect.skipped_after_header + dialect.skipped_footer;
    if skipped > 0 {
        notes.push(format!(
            "{name} has {} outside its table, not compared",
            counted(skipped, "line")
        ));
    }
    notes
}
