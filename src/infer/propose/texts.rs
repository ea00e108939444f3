//! The rules of a column of text: its categories, or the look of its values.

use super::codes;
use super::column::Column;
use super::presence::share_above;
use crate::infer::round::roundest;
use crate::infer::rule::{Bounds, Rule, Statistic};
use crate::infer::study::{ENOUGH_ROWS, MAX_CHOICES};

const MAX_SPELLINGS: usize = 25;
const MAX_CHOICE_BYTES: usize = 60;

pub(super) fn propose(column: &Column, is_key: bool) -> Vec<Rule> {
    let categories = Categories::of(column).filter(|_| !is_key);
    if let Some(closed) = categories.as_ref().filter(|categories| categories.are_closed()) {
        return vec![Rule::OneOf(closed.listed())];
    }
    if let Some(pattern) = codes::pattern(column) {
        return vec![Rule::Pattern(pattern)];
    }
    let spellings =
        categories.filter(Categories::have_letters).map(|open| Rule::SpelledAs(open.listed()));
    let case = letter_case(column).filter(|_| spellings.is_none());
    [spellings, case, length(column)].into_iter().flatten().collect()
}

/// The few values that a column repeats, with their counts.
struct Categories<'a> {
    counts: Vec<(&'a [u8], u64)>,
    /// Whether each file has every value.
    are_in_each_file: bool,
}

impl<'a> Categories<'a> {
    fn of(column: &Column<'a>) -> Option<Categories<'a>> {
        let values = &column.evidence.profile.values;
        let mut counts = values.commonest();
        let are_in_each_file = column.evidence.distinct.least as usize == counts.len();
        counts.retain(|(text, _)| !column.markers.texts().any(|marker| marker.as_bytes() == *text));
        let total: u64 = counts.iter().map(|&(_, count)| count).sum();
        let are_few = values.is_complete()
            && (1..=MAX_SPELLINGS).contains(&counts.len())
            && total >= ENOUGH_ROWS.max(3 * counts.len()) as u64
            && counts.iter().all(|(text, _)| text.len() <= MAX_CHOICE_BYTES);
        are_few.then_some(Categories { counts, are_in_each_file })
    }

    /// A rare value, or one that only some files have, suggests others that are yet to be seen.
    fn are_closed(&self) -> bool {
        let total: u64 = self.counts.iter().map(|&(_, count)| count).sum();
        let rarest = self.counts[self.counts.len() - 1].1;
        (2..=MAX_CHOICES).contains(&self.counts.len())
            && self.are_in_each_file
            && (rarest >= 30 || (rarest >= 5 && rarest * 3 * self.counts.len() as u64 >= total))
    }

    fn have_letters(&self) -> bool {
        self.listed().iter().any(|text| text.contains(char::is_alphabetic))
    }

    fn listed(&self) -> Vec<String> {
        let texts = self.counts.iter().map(|(text, _)| String::from_utf8_lossy(text).into_owned());
        let mut texts = Vec::from_iter(texts);
        texts.sort_unstable();
        texts
    }
}

/// Catches a column that has been put into capitals, or taken out of them.
fn letter_case(column: &Column) -> Option<Rule> {
    let (share, count) = (column.evidence.upper_case_share, column.evidence.present.least);
    let max = share_above(share.most, count).max(0.5);
    let min = 1.0 - share_above(1.0 - share.least, count).max(0.5);
    let has_letters = column.evidence.profile.words() * 2 > column.evidence.profile.numbers.count;
    let bounds =
        Bounds::of_share(min, max).filter(|_| has_letters && column.has_enough_values())?;
    Some(Rule::Statistic(Statistic::UpperCaseShare, bounds))
}

/// Catches a column that has been cut short.
fn length(column: &Column) -> Option<Rule> {
    let mean = column.evidence.mean_length.least;
    if !column.has_enough_values() || mean < 3.5 {
        return None;
    }
    let min = roundest(0.65 * mean, (0.45 * mean).max(2.1));
    Some(Rule::Statistic(Statistic::MeanLength, Bounds::at_least(min)?))
}
