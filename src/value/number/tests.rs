//! Each shortcut for numbers, held to the plain way.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, Zero};
use proptest::prelude::*;

use super::long::Long;
use super::*;
use crate::testing::seeded;
use crate::value::tests::{big, cell};
use crate::value::{Kind, Missing, Parser, Small, Value};

const FLOAT: &str = "-?[0-9]{1,3}\\.[0-9]{6,15}(e[-+]?[0-9]{1,2})?";
const GROUPED: &str = "-?[0-9]{1,3}(,[0-9]{3}){0,4}(\\.[0-9]{2})?|[0-9]{9,18}";
const NEAR_AMOUNT: &str = "-?[$]? ?-?[0-9]{0,4}([.,][0-9]{2,4}){0,3}(e1)? ?[$]?";
const NEAR_FLOAT: &str = "[-+ ]?0{0,6}[0-9]{0,20}[.,/:]?0{0,6}[0-9]{0,20}([eEdé][-+]?[0-9]{0,8})? ?|[-+.0-9eE]{0,12}|9223372036854775[.]?80[678]";
/// Long runs of few digits, so that two numbers often start alike.
const LONG: &str = "-?(1{17,19}|1{35,38}|0)[019]{0,3}\\.0{0,30}[019]{0,3}(e-?[0-4]{1,2})?";

fn estimate(text: &str) -> Estimate {
    Estimate::of_cell(cell(text))
}

/// A unit, and a cell that its shortcut takes.
fn usual_amounts() -> impl Strategy<Value = (Unit, String)> {
    let units = prop::sample::select(&["", "$", "€", "km", "m2", "k m", "k."][..]);
    let shape = "-?(U ?|[-($€ km2])?[0-9]([0-9.]?[0-9.])?( ?U|[-)$€ km2])?";
    (units, shape).prop_filter_map("not usual", |(unit, shape)| {
        let (unit, text) = (Unit::new(unit).unwrap(), shape.replace('U', unit));
        unit.usual_digits(text.as_bytes()).map(|_| (unit, text))
    })
}

/// The cells with nothing between them, after `before`, and where each lies.
fn joined(before: &str, cells: &[String]) -> (String, Vec<std::ops::Range<usize>>) {
    let mut text = before.to_owned();
    let mut append = |cell: &String| {
        text.push_str(cell);
        text.len() - cell.len()..text.len()
    };
    let spans = cells.iter().map(&mut append).collect();
    (text, spans)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[cfg(target_arch = "x86_64")]
    #[test]
    fn floats_are_read_by_vectors(cells in prop::collection::vec(prop_oneof![FLOAT, "-?[0-9]{1,18}"], 1..140), before in "[-0-9.,e]{32}") {
        let (text, spans) = joined(&before, &cells);
        let mut values = vec![Value::Missing; cells.len()];
        let is_done = read_floats(text.as_bytes(), spans.into_iter(), b'.', &mut values);
        let has_vectors = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("lzcnt");
        prop_assert_eq!(is_done, has_vectors.then_some(true));
        if has_vectors {
            prop_assert_eq!(values, cells.iter().map(|text| cell(text).value).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_column_of_floats_is_read_as_its_cells_are(
        first in prop::collection::vec(FLOAT, 8),
        rest in prop::collection::vec(prop_oneof![FLOAT, NEAR_FLOAT, "[-.,01e°]{0,4}(e-05)?"], 0..140),
        marker in "|NA|1|-0",
    ) {
        let cells = [first, rest].concat();
        let ((text, spans), missing) = (joined("", &cells), Missing::new(vec![marker]));
        let standard = Kind::Standard { integer: false, notation: Notation::POINT, bare: true };
        for kind in [Kind::Untyped, Kind::Number, Kind::Integer, standard] {
            for notation in [Notation::POINT, Notation { point: b',', ..Notation::POINT }] {
                let parser = Parser { kind: &kind, missing: &missing, notation };
                let mut values = vec![Value::Missing; cells.len()];
                parser.parse_column(text.as_bytes(), spans.iter().cloned(), &mut values);
                for (value, cell) in values.into_iter().zip(&cells) {
                    prop_assert_eq!(value, parser.parse(cell.as_bytes()), "{}", cell);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn floats_are_read_by_words(text in prop_oneof![FLOAT, GROUPED], around in "[-0-9.,e]{24}") {
        let padded = format!("{around}{text};{around}");
        let notation = Notation { thousands: Some(','), ..Notation::POINT };
        let number = FloatReader::new(notation).read(padded.as_bytes(), 24, 24 + text.len());
        prop_assert!(number.is_some());
        prop_assert_eq!(number.map(Value::Number), notation.parse(text.as_bytes()));
    }

    #[test]
    fn a_column_is_read_as_its_cells_are(text in prop_oneof![NEAR_FLOAT, NEAR_AMOUNT], before in "[-0-9.,e]{20,26}", after in "[-0-9.,e]{0,26}") {
        let padded = format!("{before}{text}{after}");
        let standard = |integer, bare| Kind::Standard { integer, notation: Notation::POINT, bare };
        let grouped = Notation { point: b',', thousands: Some('.'), any_grouping: false };
        let dollars = |integer| Kind::Measured { integer, unit: Unit::new("$").unwrap() };
        let grouped_integer = Kind::Standard { integer: true, notation: grouped, bare: true };
        let kinds = [
            Kind::Untyped, Kind::Integer, standard(true, true), standard(false, false),
            grouped_integer, dollars(true), dollars(false),
        ];
        for kind in kinds {
            for notation in [Notation::POINT, grouped] {
                let parser = Parser { kind: &kind, missing: &Missing::default(), notation };
                let (span, mut values) = (before.len()..before.len() + text.len(), [Value::Missing]);
                parser.parse_column(padded.as_bytes(), std::iter::once(span), &mut values);
                prop_assert_eq!(values[0], parser.parse(text.as_bytes()));
            }
        }
    }

    #[test]
    fn a_column_of_words_is_read_as_its_cells_are(text in "[ \t]?(NA|n|1|é|[a-z]{1,3})?[ \t]?", markers in prop::sample::subsequence(vec!["", "NA", "n"], 0..=3)) {
        let missing = Missing::new(markers.into_iter().map(Into::into).collect());
        let parser = Parser { kind: &Kind::Untyped, missing: &missing, notation: Notation::POINT };
        let (row, mut values) = (format!("word{text}after"), [Value::Invalid; 2]);
        parser.parse_column(row.as_bytes(), [0..4, 4..4 + text.len()].into_iter(), &mut values);
        prop_assert_eq!(values, [Value::Text, parser.parse(text.as_bytes())]);
    }

    #[test]
    fn short_integers_are_read_as_one_word(text in "-?[0-9]{1,7}|[0-9]{8}|[-0-9/:.]{1,3}", after in "[-0-9.,]{7}") {
        let word = u64::from_le_bytes(*format!("{text}{after}").as_bytes().first_chunk().unwrap());
        let expected = text.parse::<i64>().ok().map(|_| cell(&text).value);
        prop_assert_eq!(Small::parse_integer_word(word, text.len()).map(Value::Number), expected);
    }

    #[test]
    fn first_digits_agree_with_all_digits(a in LONG, b in LONG) {
        prop_assert!(cell(&a).leading().is_some());
        prop_assert_eq!(cell(&a).order(cell(&b)), Some(big(&a).cmp(&big(&b))));
        prop_assert_eq!(cell(&a).is_integer(), big(&a).is_integer());
        let is_small = Long::scan(a.as_bytes(), b'.').small().is_some();
        prop_assert_eq!(matches!(cell(&a).value, Value::Number(_)), is_small);
        let (x, y) = (cell(&a).decimal().unwrap(), cell(&b).decimal().unwrap());
        prop_assert_eq!(x.cmp(&y), big(&a).cmp(&big(&b)));
        prop_assert_eq!(x.minus(&y).big(), big(&a) - big(&b));
    }

    #[test]
    fn a_threshold_clears_what_is_on_its_side(text in FLOAT, limit in prop_oneof![FLOAT, "-?[0-9]{1,2}"]) {
        let (value, bound) = (cell(&text).value, cell(&limit).value);
        let (Value::Number(a), Value::Number(b)) = (value, bound) else { panic!("too long") };
        for side in [Ordering::Less, Ordering::Greater] {
            let is_on_side = big(&text).cmp(&big(&limit)) == side;
            let is_clear = Threshold::new(bound, side).unwrap().count_clear(&[Value::Missing, value]) == 2;
            prop_assert_eq!(is_clear, is_on_side && a.exponent <= b.exponent);
        }
    }

    #[test]
    fn an_accumulator_loses_nothing(texts in prop::collection::vec(prop_oneof![FLOAT, LONG, "9{37}"], 0..6)) {
        let (mut sum, mut plain) = (Accumulator::default(), BigDecimal::zero());
        for text in &texts {
            let number = cell(text).decimal().unwrap();
            (0..20).for_each(|_| sum += &number);
            plain += big(text) * BigDecimal::from(20);
        }
        prop_assert_eq!(sum.total(), plain);
    }

    /// The exact result, moved ever so little, is where an estimate would go wrong.
    #[test]
    fn an_estimate_is_never_sure_and_wrong(a in FLOAT, b in FLOAT, c in FLOAT, places in 5..25_i64) {
        let (x, y, z) = (estimate(&a), estimate(&b), estimate(&c));
        let results = [
            (x.plus(y).minus(z), big(&a) + big(&b) - big(&c)),
            (x.minus(y).times(z), (big(&a) - big(&b)) * big(&c)),
            (x.times(z).over(z), big(&a)),
        ];
        for (rough, exact) in results {
            let beside = |number: &BigDecimal| rough.minus(estimate(&number.to_scientific_notation()));
            prop_assert_eq!(beside(&exact).sign(), None);
            let nudge = exact.abs() * BigDecimal::new(1.into(), places);
            prop_assert_ne!(beside(&(&exact + &nudge)).sign(), Some(Ordering::Greater));
            prop_assert_ne!(beside(&(&exact - &nudge)).sign(), Some(Ordering::Less));
        }
    }

    #[test]
    fn the_usual_amounts_are_peeled_as_any((unit, text) in usual_amounts()) {
        prop_assert_eq!(unit.usual_digits(text.as_bytes()), unit.digits(text.as_bytes()));
    }
}

#[test]
fn the_shortcuts_take_what_they_are_for() {
    let euro = Unit::new("€").unwrap();
    for text in ["-€5", "€ 5", "-5 €", "5€", "1234"] {
        assert!(euro.usual_digits(text.as_bytes()).is_some(), "{text}");
    }
    assert!(matches!(Decimal::parse("1234567890123456789012345"), Some(Decimal::Wide(_))));
    let gap = estimate("0.30000000000000004").minus(estimate("0.1"));
    assert_eq!(gap.is_within(estimate("0.2000001")), Some(true));
    assert_eq!(gap.is_within(estimate("0.1999999")), Some(false));
    assert_eq!(gap.is_within(estimate("0.2")), None);
}

#[test]
fn an_estimate_has_no_sign_beyond_the_floats() {
    let (tiny, huge) = (estimate("1e-200"), estimate("1e200"));
    let results =
        [tiny.times(tiny), huge.times(huge), huge.over(Estimate::ZERO), estimate("1e-400")];
    assert!(results.iter().all(|result| result.sign().is_none()));
}
