//! A code with one label in many rows, and another in few: a zip code and its city.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::reading::{sample, sought_rows};
use crate::audit::doubt::{Cells, Doubt, rows};
use crate::audit::stretch::{Stretch, StretchColumn};
use crate::read::Class;
use crate::relations::{self, Role};
use crate::value::Kind;
use crate::words::quoted;

const MAX_DEPENDENCIES: usize = 60;
/// A dependency that more than one in so many rows break is none.
const ROWS_AN_EXCEPTION: usize = 8;
/// So many rows must agree, for each one that has this other label.
const MAJORITY: u32 = 5;

/// One column's usual value for each value of another.
struct Link {
    code: usize,
    label: usize,
    /// By the code's id: the label's, and in how many rows.
    usual: Vec<(u32, u32)>,
    pairs: HashMap<(u32, u32), u32>,
    /// The share of exceptions among the rows that repeat a code.
    noise: f64,
}

impl Link {
    fn new(stretch: &Stretch, code: usize, label: usize) -> Link {
        let (codes, labels) = (&stretch.columns[code], &stretch.columns[label]);
        let mut pairs = HashMap::<_, u32>::default();
        for row in 0..stretch.rows() {
            if let Some(pair) = known(codes, row).zip(known(labels, row)) {
                *pairs.entry(pair).or_default() += 1;
            }
        }
        let mut usual = vec![(0, 0); codes.values().len()];
        for (&(code, label), &count) in &pairs {
            let best = &mut usual[code as usize];
            if (count, best.0) > (best.1, label) {
                *best = (label, count);
            }
        }
        let (all, agreeing) =
            (pairs.values().sum::<u32>(), usual.iter().map(|it| it.1).sum::<u32>());
        let repeats = all as usize - usual.iter().filter(|it| it.1 > 0).count();
        Link { code, label, usual, pairs, noise: f64::from(all - agreeing) / repeats.max(1) as f64 }
    }

    /// The label that so many other rows give a row's code, if its own is a rare one for that code.
    fn objection(&self, code: Option<u32>, label: Option<u32>) -> Option<(u32, u32)> {
        let (usual, count) = self.usual[code? as usize];
        let own = self.pairs.get(&(code?, label?)).copied().unwrap_or(1);
        (Some(usual) != label && count >= MAJORITY * own).then_some((usual, count))
    }
}

/// A marker such as `NA` is no code and no label.
fn known(column: &StretchColumn, row: usize) -> Option<u32> {
    let (_, meaning) = column.counted_in(row)?;
    column.ids[row].filter(|_| meaning.class != Class::Marker)
}

pub(crate) fn broken_dependencies(stretch: &Stretch) -> Vec<Doubt> {
    let sought = sought_rows(stretch);
    let sample = sample(stretch, &sought, |_| Some((Role::Label, &Kind::Text)));
    let mut found = relations::dependencies(&sample, sought.len() / ROWS_AN_EXCEPTION);
    // Events of one day go with those of another only as a rule of thumb.
    let is_date = |at: usize| {
        stretch.columns[at].values().next().is_some_and(|value| value.class == Class::Date)
    };
    let is_measure =
        |at: usize| stretch.columns[at].values().any(|value| value.number.fract() != 0.0);
    found.retain(|it| !(is_date(it.code) && is_date(it.label) || is_measure(it.code)));
    found.sort_by_key(|it| (it.exceptions.len() * 100 / it.support, Reverse(it.codes)));
    let links = found.iter().take(MAX_DEPENDENCIES).map(|it| Link::new(stretch, it.code, it.label));
    let links = Vec::from_iter(links.filter(|link| is_no_chance(stretch, link)));
    if links.iter().all(|link| link.noise == 0.0) {
        return Vec::new();
    }
    (0..stretch.rows()).flat_map(|row| blame(stretch, &links, row)).collect()
}

/// A label that is mostly the same agrees with itself in any group.
fn is_no_chance(stretch: &Stretch, link: &Link) -> bool {
    let labels = &stretch.columns[link.label];
    let filled = labels.filled() as f64;
    let commonest = labels.highest_count() as f64;
    let is_mutual = || Link::new(stretch, link.label, link.code).noise <= 0.2;
    let most = if link.noise > 0.02 && is_mutual() { 0.2 } else { 0.02 };
    link.noise <= most && link.noise <= 0.2 * (1.0 - commonest / filled)
}

/// Either end of a broken link may be the wrong cell. It is the one whose mending settles the most.
fn blame(stretch: &Stretch, links: &[Link], row: usize) -> Option<Doubt> {
    let own = |at: usize| known(&stretch.columns[at], row);
    let objections = links
        .iter()
        .filter_map(|link| Some((link, link.objection(own(link.code), own(link.label))?)));
    let objections = Vec::from_iter(objections);
    let judge = |&(link, (usual, count)): &(&Link, (u32, u32))| {
        let mended = |at: usize| if at == link.label { Some(usual) } else { own(at) };
        let left = links
            .iter()
            .filter(|it| it.objection(mended(it.code), mended(it.label)).is_some())
            .count();
        let column = &stretch.columns[link.label];
        let neighbours =
            [row.wrapping_sub(1), row + 1].map(|row| column.ids.get(row).copied().flatten());
        let like = |id| neighbours.iter().filter(|&&other| other == id).count() as i32;
        let is_stranger = column.cell(row).is_some_and(|cell| {
            cell.count * u64::from(MAJORITY) <= column.value(usual).count && cell.count <= 2
        });
        (
            2 * (objections.len() as i32 - left as i32) + like(Some(usual)) - like(own(link.label))
                + 2 * i32::from(is_stranger),
            count,
        )
    };
    let mut judged =
        Vec::from_iter(objections.iter().map(|objection| (judge(objection), objection)));
    // If nothing else tells, a name is more likely wrong than a code, and a later column than an earlier one.
    let is_name = |at: usize| {
        stretch.columns[at].cell(row).is_some_and(|cell| !cell.text.iter().any(u8::is_ascii_digit))
    };
    judged.sort_by_key(|((merit, count), (link, _))| {
        Reverse((*merit, is_name(link.label), link.label, *count))
    });
    let &((merit, _), &(link, (usual, count))) = judged.first()?;
    let rival = judged.iter().find(|(_, (other, _))| other.label != link.label);
    let lead = merit - rival.map_or(0, |((merit, _), _)| *merit);
    if merit < 2 || (lead == 0 && link.noise > 0.02) {
        return None;
    }
    let (codes, usual) = (&stretch.columns[link.code], stretch.columns[link.label].value(usual));
    let own = stretch.columns[link.label].cell(row)?;
    let is_rounding = usual.number.fract() != 0.0 && (own.number / usual.number - 1.0).abs() < 0.02;
    if is_rounding {
        return None;
    }
    let claim = format!(
        "does not go with {} in {}, which has {} in {}",
        quoted(codes.cell(row)?.text),
        codes.title,
        quoted(usual.text),
        rows(count as usize)
    );
    let sureness =
        0.6 + 0.05 * f64::from(lead.min(4)) + 0.15 * (1.0 - f64::from(MAJORITY) / f64::from(count));
    let doubt = Doubt::new(link.label, Cells::Rows(vec![row]), claim, sureness);
    let is_clear = lead > 0 || (is_name(link.label) && !is_name(link.code));
    Some(doubt.suggesting(is_clear.then_some(usual.text)))
}
