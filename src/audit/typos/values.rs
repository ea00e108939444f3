//! A rare value that is a typo of a common one in its column, such as `Birminghxm`.

use std::cmp::Reverse;

use super::rows::Rows;
use super::spelling::look;
use super::suspect::{FACTOR, MAX_USUAL, RARE, Record, Suspect};
use super::vocabulary::Vocabulary;
use crate::audit::doubt::{Cells, Doubt, cells};
use crate::audit::neighbours::Neighbours;
use crate::audit::stretch::{Distinct, Stretch, StretchColumn};
use crate::read::Class;
use crate::words::quoted;

/// If repeated values fill fewer of a column's cells than one in so many, they may repeat by chance,
/// and only those with `MIN_COMMON` cells are taken for right.
const CELLS_A_REPEAT: u64 = 10;
const MIN_COMMON: u64 = 10;

struct Pair<'a> {
    suspect: Suspect,
    rare: Distinct<'a>,
    usual: Distinct<'a>,
}

pub(super) fn search(stretch: &Stretch, vocabulary: &Vocabulary) -> Vec<Doubt> {
    let (mut pairs, mut rare) = (Vec::new(), Vec::new());
    for (at, column) in stretch.columns.iter().enumerate() {
        if column.cells_of(Class::Name) + column.cells_of(Class::Marker) == 0 {
            rare.push(0);
            continue;
        }
        let texts = column.counted().filter(|(_, meaning)| !meaning.class.is_typed());
        rare.push(texts.filter(|&(count, _)| count <= RARE).count());
        let mut found = pairs_among(at, column, vocabulary);
        weigh_rows(stretch, at, &mut found);
        pairs.extend(found);
    }
    let record = Record::of(stretch, &rare, pairs.iter().map(|pair| &pair.suspect));
    let doubt = |Pair { suspect, rare, usual }: &Pair| {
        let sureness = record.sureness(suspect)?;
        let (text, count) = (quoted(usual.text), cells(usual.count));
        let claim = format!("may be a typo of {text}, which is in {count}");
        let doubt = Doubt::new(suspect.column, Cells::Values(vec![rare.id]), claim, sureness);
        Some(doubt.suggesting((!suspect.has_rival).then_some(usual.raw)))
    };
    pairs.iter().filter_map(doubt).collect()
}

fn pairs_among<'a>(at: usize, column: &'a StretchColumn, vocabulary: &Vocabulary) -> Vec<Pair<'a>> {
    let texts = column.cells_of(Class::Name) + column.cells_of(Class::Marker);
    let is_repeated = |value: &Distinct| value.count >= FACTOR && !value.class.is_typed();
    let mut repeated = Vec::from_iter(column.values().filter(is_repeated));
    if repeated.iter().map(|value| value.count).sum::<u64>() * CELLS_A_REPEAT <= texts {
        repeated.retain(|value| value.count >= MIN_COMMON);
    }
    if repeated.is_empty() {
        return Vec::new();
    }
    repeated.sort_by_key(|value| Reverse(value.count));
    repeated.truncate(MAX_USUAL);
    let neighbours = Neighbours::of(repeated.iter().map(Distinct::as_str));
    let pair = |rare: Distinct<'a>| {
        let nearest = neighbours.nearest(rare.as_str());
        let first = nearest.first()?;
        let usual =
            Some(repeated[first.index]).filter(|usual| usual.count >= FACTOR * rare.count)?;
        let rival = nearest.get(1).map_or(0, |second| repeated[second.index].count);
        let look = look(first.text, &first.slips, rare.count, vocabulary)?;
        Some(Pair { suspect: Suspect::new(at, look, rare.count, usual.count, rival), rare, usual })
    };
    let may_be_typo = |value: &Distinct| value.count * FACTOR <= repeated[0].count;
    column.values_of(Class::Name).filter(may_be_typo).filter_map(pair).collect()
}

fn weigh_rows(stretch: &Stretch, column: usize, pairs: &mut [Pair]) {
    if pairs.is_empty() {
        return;
    }
    let rows =
        Rows::of(stretch, column, pairs.iter().flat_map(|pair| [pair.rare.id, pair.usual.id]));
    for pair in pairs {
        let (same, different) = rows.compare(pair.rare.id, pair.usual.id);
        if same != different {
            pair.suspect.add(if same > different { 1.0 } else { -1.5 });
        }
    }
}
