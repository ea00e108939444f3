//! A code, an amount or a time whose shape is a slip from the usual one, such as `35x33` among five digits.

use std::cell::LazyCell;
use std::cmp::Reverse;

use super::masks::{Group, Masks};
use crate::audit::doubt::{Cells, Doubt, cells};
use crate::audit::neighbours::{Neighbour, Neighbours};
use crate::audit::stretch::{Distinct, StretchColumn};
use crate::read::Class;
use crate::value::Slip;
use crate::value::shape::{DIGIT, runs};
use crate::words::quoted;

/// How many times as common as a broken shape the usual one must be.
const FACTOR: u64 = 10;
/// The same for a shape that is nothing like the usual one, and so may be a code of another kind.
const UNLIKE_FACTOR: u64 = 100;
/// A value that comes more often is meant, unless the column is very long.
const MAX_REPEATS: u64 = 2;
const CELLS_A_REPEAT: u64 = 1000;
/// A value that comes so often is one that a broken code may stand for.
const MIN_KNOWN: u64 = 3;
const MAX_KNOWN: usize = 10_000;
const SURENESS: f64 = 0.96;
const UNLIKE_SURENESS: f64 = 0.8;

pub(super) fn search(at: usize, column: &StretchColumn) -> Vec<Doubt> {
    let Some(masks) = Masks::of(column) else { return Vec::new() };
    let usual = masks.usual();
    let neighbours = Neighbours::of(usual.iter().map(|group| group.mask.as_str()));
    let known = LazyCell::new(|| Known::of(&usual));
    let max_repeats = MAX_REPEATS.max(masks.cells / CELLS_A_REPEAT);
    let mut doubts = Vec::new();
    for group in masks.groups.iter().filter(|group| group.cells * FACTOR <= masks.cells) {
        let mut nearest = neighbours.nearest(&group.mask);
        let is_unlike = nearest.is_empty();
        // Of the shapes that it is near, any may be a good reason for it.
        if nearest.iter().any(|near| is_variety(group, usual[near.index], near)) {
            continue;
        }
        let has_rival = nearest.len() > 1;
        nearest.retain(|near| is_broken(group, usual[near.index], near));
        let (like, sureness) = match nearest.first() {
            Some(near) => (usual[near.index], SURENESS),
            None if is_unlike && is_out_of_place(group, usual[0], &masks) => {
                (usual[0], UNLIKE_SURENESS)
            }
            None => continue,
        };
        let claim = format!(
            "has another shape than the {} like {}",
            cells(like.cells),
            quoted(like.example().text)
        );
        let only = nearest.first().filter(|_| !has_rival);
        for value in group.values.iter().filter(|value| value.count <= max_repeats) {
            let mended = match (known.meant_by(value), only.and_then(|near| undo(value, near))) {
                (Some(known), Some(undone)) => (known == undone).then_some(known),
                (known, undone) => known.or(undone),
            };
            let doubt = Doubt::new(at, Cells::Values(vec![value.id]), claim.clone(), sureness);
            doubts.push(doubt.suggesting(mended.as_deref()));
        }
    }
    doubts
}

/// Whether right values often differ so: `-5` and `1.5` from `15`, `12A` from `12`, or `<5` from `5`.
fn is_variety(group: &Group, usual: &Group, near: &Neighbour) -> bool {
    let class = group.values[0].class;
    if class == Class::Marker || (class == Class::Number && usual.example().class == Class::Number)
    {
        return true;
    }
    let differ_in_decimals = group.outline != usual.outline
        && without_decimals(&group.outline) == without_decimals(&usual.outline);
    if differ_in_decimals && usual.example().class != Class::Date {
        return true;
    }
    let [(at, slip)] = near.slips[..] else { return false };
    let is_part = |c: Option<&char>| c.is_some_and(char::is_ascii_alphanumeric);
    let (before, after) = (near.text[..at].last(), near.text.get(at + slip.widths().1));
    match slip {
        Slip::Added('<' | '>' | '~' | '+') if before.is_none() => true,
        Slip::Added('-') | Slip::Lost('-') | Slip::Replaced { written: '-', .. }
            if !is_part(before) =>
        {
            true
        }
        Slip::Added('A') if before == Some(&'9') => !is_part(after),
        Slip::Added('+') | Slip::Replaced { written: 'A', .. } => after.is_none(),
        Slip::Added('a') => {
            after.is_none() && group.values.iter().all(|it| matches!(it.text, [.., b'a'..=b'c']))
        }
        // Another sign that comes again has a meaning.
        Slip::Replaced { meant, written } => {
            is_sign(meant) && is_sign(written) && group.outline_cells > MAX_REPEATS
        }
        _ => false,
    }
}

fn without_decimals(outline: &[u8]) -> String {
    String::from_utf8_lossy(outline).replace("9.9", "9")
}

fn is_sign(class: char) -> bool {
    !class.is_ascii_alphanumeric()
}

fn is_broken(group: &Group, usual: &Group, near: &Neighbour) -> bool {
    if group.outline != usual.outline {
        let is_slight = near.slips.len() == 1;
        let factor = if is_slight { FACTOR } else { UNLIKE_FACTOR };
        return group.outline_cells * factor <= usual.outline_cells;
    }
    // Only the length of a run differs, which is a fault if that run has just one right length.
    let lengths = runs(group.mask.as_bytes()).zip(runs(usual.mask.as_bytes()));
    let mut differing = lengths.enumerate().filter(|(_, (own, usual))| own.len() != usual.len());
    group.cells * FACTOR <= usual.cells
        && differing
            .any(|(run, (own, _))| usual.has_fixed_length(run) && !outgrew(group, run, own, usual))
}

/// A serial number goes on from `A999` to `A1000`.
fn outgrew(group: &Group, run: usize, own: &[u8], usual: &Group) -> bool {
    let starts_with_one = |value: &Distinct| {
        runs(value.text).nth(run).is_some_and(|digits| digits.starts_with(b"10"))
    };
    own[0] == DIGIT
        && group.mask.len() > usual.mask.len()
        && group.values.iter().any(starts_with_one)
}

/// Whether nearly all of the column is codes of one shape. Numbers and dates have searches of their own.
fn is_out_of_place(group: &Group, usual: &Group, masks: &Masks) -> bool {
    (masks.cells - usual.cells) * UNLIKE_FACTOR <= masks.cells
        && without_decimals(&group.outline) != without_decimals(&usual.outline)
        && usual.example().class == Class::Name
        && group.values[0].class != Class::Marker
}

/// The value without its slip, if the shapes show both where that is and what was meant.
fn undo(value: &Distinct, near: &Neighbour) -> Option<Vec<u8>> {
    let [(at, slip)] = near.slips[..] else { return None };
    let mut text: Vec<char> = value.as_str().chars().collect();
    match slip {
        // Of a run that is too long, any character may be the wrong one.
        Slip::Added(class) if is_sign(class) || near.text[..at].last() != Some(&class) => {
            text.remove(at);
        }
        Slip::Lost(sign) if is_sign(sign) => text.insert(at, sign),
        Slip::Replaced { meant, written } if is_sign(meant) && is_sign(written) => text[at] = meant,
        Slip::Swapped(..) => text.swap(at, at + 1),
        _ => return None,
    }
    Some(String::from_iter(text).into())
}

/// The values of the usual shapes that repeat.
struct Known<'a> {
    values: Vec<Distinct<'a>>,
    neighbours: Neighbours,
}

impl<'a> Known<'a> {
    fn of(usual: &[&Group<'a>]) -> Known<'a> {
        let values = usual.iter().flat_map(|group| &group.values).copied();
        let mut values: Vec<Distinct> = values.filter(|value| value.count >= MIN_KNOWN).collect();
        values.sort_by_key(|value| Reverse(value.count));
        values.truncate(MAX_KNOWN);
        Known { neighbours: Neighbours::of(values.iter().map(Distinct::as_str)), values }
    }

    /// The only one that is a slip from `broken`.
    fn meant_by(&self, broken: &Distinct) -> Option<Vec<u8>> {
        match &self.neighbours.nearest(broken.as_str())[..] {
            [only] if only.slips.len() == 1 => Some(self.values[only.index].text.into()),
            _ => None,
        }
    }
}
