//! The rules that suit any column: that its cells are there, and are not all the same.

use super::column::Column;
use crate::infer::draft::Proposal;
use crate::infer::round::roundest;
use crate::infer::rule::{Bounds, Rule, Statistic};
use crate::infer::study::{ENOUGH_ROWS, SURE_CELLS, count_of};
use crate::value::Kind;

/// The room that a share gets, in standard errors.
pub(super) const ERRORS: f64 = 5.0;

/// The cells that are empty or hold a marker. A placeholder was written on purpose.
pub(super) fn lost_cells(column: &Column) -> u64 {
    let profile = &column.evidence.profile;
    let marked = match column.kind {
        Kind::Text => {
            column.markers.texts().map(|marker| profile.values.count(marker.as_bytes())).sum()
        }
        _ => profile.markers,
    };
    profile.empty + marked
}

/// Where other columns lose cells, a full one may be full by luck, unless it has very many cells.
pub(super) fn gaps(column: &Column, should_be_full: bool) -> Option<Proposal> {
    let evidence = column.evidence;
    let rows = evidence.present.least / (1.0 - evidence.missing_share.most);
    let has_enough_rows = rows >= ENOUGH_ROWS as f64;
    let is_sure = should_be_full || evidence.profile.cells >= SURE_CELLS;
    let max = share_above(evidence.missing_share.most, rows);
    let share = Bounds::of_share(0.0, max).filter(|_| has_enough_rows).map(Rule::MissingShare);
    let is_full = lost_cells(column) == 0 && column.placeholders.is_empty();
    let required = (is_full && (is_sure || !has_enough_rows)).then_some(Rule::Required);
    Proposal::first_of(required.into_iter().chain(share))
}

/// A round share that `count` cells will hardly exceed, if `share` is the most so far.
pub(super) fn share_above(share: f64, count: f64) -> f64 {
    // On this scale, chance moves a small share as far as a large one.
    let angle = share.sqrt().asin() + (ERRORS * 0.6 / count.sqrt()).max(0.15);
    let max = angle.min(std::f64::consts::FRAC_PI_2).sin().powi(2);
    roundest(max, max + (0.3 * max).min(0.3 * (1.0 - max)))
}

/// Catches a column that is stuck at one value. Only values that are sure to come again count.
pub(super) fn variety(column: &Column) -> Option<Rule> {
    let evidence = column.evidence;
    let values = &evidence.profile.values;
    let filled = evidence.profile.filled() as f64;
    let commonest = values.commonest().first().map_or(0, |&(_, count)| count) as f64;
    let markers = evidence.profile.markers + count_of(&evidence.profile, &column.placeholders);
    let others_a_file = (1.0 - (commonest + markers as f64) / filled) * evidence.present.least;
    if !column.has_enough_values() || others_a_file < 15.0 || evidence.distinct.least < 2.0 {
        return None;
    }
    let min = (evidence.distinct.least / 5.0).clamp(2.0, 10.0);
    let is_date = matches!(column.kind, Kind::Moment(..));
    let min = if is_date { 2.0 } else { roundest(min, (min / 2.0).max(2.0)).floor() };
    Some(Rule::Statistic(Statistic::Distinct, Bounds::at_least(min)?))
}
