//! How a cell may relate to the one before it. Nothing here knows of rows or columns.

use std::cmp::Ordering;

use crate::rules::margin::Margin;
use crate::value::{Cell, Decimal, Estimate, Period, Value};

#[derive(Clone, Debug)]
pub(crate) enum Relation {
    Equal,
    Different,
    /// Each cell lies on `side` of the one before or, unless `is_strict`, is equal to it.
    Order {
        side: Ordering,
        is_strict: bool,
    },
    Step(Amount),
    MaxChange(Amount),
    /// `max-change` as a percentage of the cell before.
    MaxShare(Margin),
    /// A cell may rise freely.
    MaxDecrease(Margin),
    MaxRepeat(u64),
}

#[derive(Clone, Debug)]
pub(crate) enum Amount {
    Number(Decimal),
    /// With the text that it was written as.
    Time(Period, String),
}

/// What a relation does with a cell.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Take {
    Compare,
    /// Compares the next cell with the one before this.
    Skip,
    /// Compares the next cell with nothing.
    Restart,
}

impl Relation {
    /// The verdict on two cells of which it is known only whether they are equal. For
    /// `max-repeat`, false means that the run goes on.
    #[inline(always)]
    pub(crate) fn holds_if_equal(&self, are_equal: bool) -> bool {
        are_equal == matches!(self, Relation::Equal)
    }

    /// Whether the relation still holds between two cells that have others between them.
    #[inline(always)]
    pub(super) fn is_transitive(&self) -> bool {
        matches!(self, Relation::Equal | Relation::Order { .. })
    }

    #[inline(always)]
    pub(super) fn take(&self, value: Value) -> Take {
        let is_comparable = match (value, self) {
            (Value::Number(_), _) | (Value::Missing, Relation::Equal | Relation::Different) => true,
            (Value::Missing | Value::Invalid, _) => false,
            // A column that declares another type is exempt from a step over all cells.
            (
                Value::Text | Value::Boolean(_),
                Relation::Step(_)
                | Relation::MaxChange(_)
                | Relation::MaxShare(_)
                | Relation::MaxDecrease(_),
            ) => false,
            _ => true,
        };
        match (is_comparable, self.is_transitive()) {
            (true, _) => Take::Compare,
            (false, true) => Take::Skip,
            (false, false) => Take::Restart,
        }
    }

    /// Sorts pairs of an earlier and a later value by what the values alone can tell. Those that
    /// surely hold are dropped. The relation is looked at once, so each arm is a tight loop.
    #[inline(always)]
    pub(super) fn sift<'v, 't>(
        &self,

        pairs: impl Iterator<Item = (&'v Value, &'v Value)> + Clone,
        texts: impl Fn(usize) -> (&'t [u8], &'t [u8]),
        tolerance: Option<&Decimal>,
        sifted: &mut Sifted,
    ) {
        let is_exact = tolerance.is_none();
        let slack = || tolerance.map_or(Estimate::ZERO, Estimate::of_decimal);
        // Between long floats, an estimate of the change is quicker than the change itself.
        let change = |before: &Value, value: &Value| match (before, value) {
            (Value::Number(before), Value::Number(value)) if before.exponent == value.exponent => {
                value.plus(before.negated())
            }
            _ => None,
        };
        let rough_change =
            |before: &Value, value: &Value| Estimate::of(value).minus(Estimate::of(before));
        // With a tolerance, a pair that fails exactly may still hold.
        let unless_near = |holds: bool| (holds || is_exact).then_some(holds);
        // Only a guess, which keeps the loop for numbers short. Text that it misses is a doubt.
        let has_text = || {
            pairs.clone().take(8).any(|pair| matches!(pair, (Value::Text, _) | (_, Value::Text)))
        };
        match self {
            Relation::Equal if !is_exact => {
                let slack = slack();
                sifted.fill(pairs, |at, before, value| match (before, value) {
                    (Value::Text, Value::Text) => are_equal_texts(texts(at)),
                    _ if value.quick_order(before)?.is_eq() => Some(true),
                    _ => rough_change(before, value).is_within(slack),
                });
            }
            Relation::Equal if !has_text() => {
                sifted.fill(pairs, |_, before, value| Some(value.quick_order(before)?.is_eq()))
            }
            Relation::Different if is_exact && !has_text() => {
                sifted.fill(pairs, |_, before, value| Some(value.quick_order(before)?.is_ne()))
            }
            Relation::Equal => sifted.fill(pairs, |at, before, value| match (before, value) {
                (Value::Text, Value::Text) => are_equal_texts(texts(at)),
                _ if are_text_and_number(before, value) => Some(false),
                _ => Some(value.quick_order(before)?.is_eq()),
            }),
            Relation::Different => sifted.fill(pairs, |at, before, value| match (before, value) {
                (Value::Text, Value::Text) => {
                    are_equal_texts(texts(at)).map(|are_equal| !are_equal)
                }
                _ if are_text_and_number(before, value) => Some(true),
                _ if is_exact => Some(value.quick_order(before)?.is_ne()),
                _ => None,
            }),
            Relation::MaxRepeat(_) if is_exact => sifted
                .fill(pairs, |_, before, value| value.quick_order(before)?.is_ne().then_some(true)),
            &Relation::Order { side, is_strict } => {
                sifted.fill(pairs, |_, before, value| {
                    value.quick_order(before).and_then(|order| {
                        unless_near(order == side || (order.is_eq() && !is_strict))
                    })
                });
            }
            Relation::Step(Amount::Time(period, _)) => sifted.fill(pairs, |_, before, value| {
                (value.nanos_since(*before)? == period.nanos?).then_some(true)
            }),
            Relation::Step(Amount::Number(step)) => {
                let (small, rough, slack) = (step.small(), Estimate::of_decimal(step), slack());
                sifted.fill(pairs, |_, before, value| {
                    let exact = || unless_near(change(before, value)?.compare(small?).is_eq());
                    exact().or_else(|| rough_change(before, value).minus(rough).is_within(slack))
                });
            }
            Relation::MaxChange(Amount::Number(limit)) => {
                let (small, rough) = (limit.small(), Estimate::of_decimal(limit).plus(slack()));
                sifted.fill(pairs, |_, before, value| {
                    let exact =
                        || unless_near(change(before, value)?.abs().compare(small?).is_le());
                    exact().or_else(|| rough_change(before, value).is_within(rough))
                });
            }
            Relation::MaxShare(margin) => {
                let (share, slack) = (Estimate::of_decimal(&Decimal::Big(margin.of(1))), slack());
                sifted.fill(pairs, |_, before, value| match value.quick_order(before)? {
                    Ordering::Equal => Some(true),
                    _ => rough_change(before, value)
                        .is_within(Estimate::of(before).abs().times(share).plus(slack)),
                });
            }
            Relation::MaxDecrease(_) => sifted
                .fill(pairs, |_, before, value| value.quick_order(before)?.is_ge().then_some(true)),
            _ => sifted.fill(pairs, |_, _, _| None),
        }
    }

    #[inline]
    pub(super) fn holds(&self, before: Cell, cell: Cell, tolerance: Option<&Decimal>) -> bool {
        let change = || Some(cell.decimal()?.minus(&before.decimal()?));
        let slack = tolerance.unwrap_or(&Decimal::ZERO);
        match self {
            Relation::Equal | Relation::Different | Relation::MaxRepeat(_) => {
                self.holds_if_equal(cell.equals(before, tolerance))
            }
            Relation::Order { side, is_strict } => {
                cell.order(before) == Some(*side) || (!is_strict && cell.equals(before, tolerance))
            }
            Relation::Step(Amount::Number(step)) => {
                change().is_some_and(|change| change.minus(step).abs() <= *slack)
            }
            Relation::MaxChange(Amount::Number(limit)) => {
                change().is_some_and(|change| change.abs() <= limit.plus(slack))
            }
            Relation::MaxShare(margin) => {
                change().zip(before.decimal()).is_some_and(|(change, before)| {
                    change.abs().big() <= margin.of(before.big()) + slack.big()
                })
            }
            Relation::MaxDecrease(margin) => {
                change().zip(before.decimal()).is_some_and(|(change, before)| {
                    -change.big() <= margin.of(before.big()) + slack.big()
                })
            }
            Relation::Step(Amount::Time(period, _)) => period.separates(before.value, cell.value),
            Relation::MaxChange(Amount::Time(period, _)) => period.covers(before.value, cell.value),
        }
    }
}

#[inline(always)]
fn are_text_and_number(a: &Value, b: &Value) -> bool {
    matches!((a, b), (Value::Text, Value::Number(_)) | (Value::Number(_), Value::Text))
}

/// `None` if the answer may depend on outer spaces or on Unicode normalisation.
#[inline(always)]
fn are_equal_texts((a, b): (&[u8], &[u8])) -> Option<bool> {
    if a.first() == b.first() && a == b {
        return Some(true);
    }
    let (a, b) = a.iter().zip(b).find(|(a, b)| a != b)?;
    (a.is_ascii_graphic() && b.is_ascii_graphic()).then_some(false)
}

/// The pairs that [`Relation::sift`] did not drop, by their places.
#[derive(Default)]
pub(super) struct Sifted {
    pub faults: Vec<usize>,
    pub doubts: Vec<usize>,
}

impl Sifted {
    #[inline(always)]
    fn fill<'v>(
        &mut self,
        pairs: impl Iterator<Item = (&'v Value, &'v Value)>,
        holds: impl Fn(usize, &Value, &Value) -> Option<bool>,
    ) {
        self.faults.clear();
        self.doubts.clear();
        for (at, (before, value)) in pairs.enumerate() {
            match holds(at, before, value) {
                Some(true) => {}
                Some(false) => self.faults.push(at),
                None => self.doubts.push(at),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::value::Notation;

    const CELL: &str = "[ \t]?[e1é]{0,2}[ef2 \u{301}]?";

    #[test]
    fn plain_words_need_no_second_look() {
        let [paid, pain] = [b"paid", b"pain"].map(|text| Cell::untyped(text, Notation::POINT));
        let (mut sifted, pairs) = (Sifted::default(), [(&paid.value, &pain.value)]);
        Relation::Equal.sift(pairs.into_iter(), |_| (paid.raw, pain.raw), None, &mut sifted);
        assert_eq!((sifted.faults, sifted.doubts), (vec![0], vec![]));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn sifting_agrees_with_comparing(a in CELL, b in CELL, is_exact: bool) {
            let [before, cell] = [&a, &b].map(|text| Cell::untyped(text.as_bytes(), Notation::POINT));
            let tolerance = Decimal::parse("1").filter(|_| !is_exact);
            for relation in [Relation::Equal, Relation::Different] {
                let (mut sifted, pairs) = (Sifted::default(), [(&before.value, &cell.value)]);
                relation.sift(pairs.into_iter(), |_| (before.raw, cell.raw), tolerance.as_ref(), &mut sifted);
                if sifted.doubts.is_empty() {
                    prop_assert_eq!(sifted.faults.is_empty(), relation.holds(before, cell, tolerance.as_ref()));
                }
            }
        }
    }
}
