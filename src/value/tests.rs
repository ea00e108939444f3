use std::cmp::Ordering;

use bigdecimal::BigDecimal;
use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

const NUMBER: &str =
    "[+-]?([019]{1,22}\\.?[019]{0,22}|\\.[019]{1,4}|[01]\\.?0{0,3})([eE][+-]?[0-3]{1,2})?";

pub(super) fn cell(text: &str) -> Cell<'_> {
    Cell::untyped(text.as_bytes(), Notation::POINT)
}

fn key(text: &str) -> Vec<u8> {
    let mut key = Vec::new();
    cell(text).write_key(&mut key);
    key
}

pub(super) fn big(text: &str) -> BigDecimal {
    text.replacen('+', "", usize::from(text.starts_with('+'))).parse().unwrap()
}

fn date(text: &str) -> Value {
    DateFormat::Iso.parse(text.as_bytes(), None).unwrap()
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn numbers_agree_with_bigdecimal(a in NUMBER, b in NUMBER) {
        prop_assert_eq!(cell(&a).order(cell(&b)), Some(big(&a).cmp(&big(&b))));
        prop_assert_eq!(key(&a) == key(&b), big(&a) == big(&b));
        prop_assert_eq!(cell(&a).is_integer(), big(&a).is_integer());
        prop_assert_eq!(Decimal::parse(&a).unwrap().minus(&Decimal::parse(&b).unwrap()).big(), big(&a) - big(&b));
    }

    #[test]
    fn the_word_parser_agrees_with_the_plain_one(text in "[-+.,0-9/:e é]{1,8}|-?[0-9]{0,4}\\.?[0-9]{1,3}|[1 ]1[1.e][1e]-1 ?", after in "[0-9.,]{8}") {
        let padded = format!("{text}{after}");
        let standard = Kind::Standard { integer: true, notation: Notation::POINT, bare: true };
        for kind in [Kind::Untyped, Kind::Integer, standard] {
            for notation in [Notation::POINT, Notation { point: b',', ..Notation::POINT }] {
                let parser = Parser { kind: &kind, missing: &Missing::default(), notation };
                let mut values = [Value::Missing];
                parser.parse_column(padded.as_bytes(), std::iter::once(0..text.len()), &mut values);
                prop_assert_eq!(values[0], parser.parse(text.as_bytes()));
            }
        }
    }

    #[test]
    fn iso_dates_agree_with_jiff(text in "[12][0-9]{3}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-5][0-9]:[0-5][0-9](\\.[0-9]{1,9})?(Z|[+-][01][0-9]:[03]0)") {
        let ours = DateFormat::Iso.parse(text.as_bytes(), None).and_then(|value| value.nanos_since(date("1970-01-01")));
        prop_assert_eq!(ours, text.parse::<jiff::Timestamp>().ok().map(|instant| instant.as_nanosecond()));
    }
}

#[test]
fn a_value_is_two_words() {
    assert_eq!(size_of::<Value>(), 16);
}

#[test]
fn exponents_of_any_length_compare_exactly() {
    let (nines, power) = ("9".repeat(40), format!("1{}", "0".repeat(40)));
    assert_eq!(key(&format!("10e{nines}")), key(&format!("1e{power}")));
    assert_eq!(key(&format!("0.1e-{nines}")), key(&format!("1e-{power}")));
    assert_eq!(key(&format!("0e{nines}")), key("-0"));
    assert_eq!(
        cell(&format!("1e{nines}")).order(cell(&format!("1e{power}"))),
        Some(Ordering::Less)
    );
    assert!(cell("1e999999999").decimal().is_none());
}

#[test]
fn near_numbers_are_text() {
    for text in [
        "", ".", "-", "1e", "e1", "1e+", "NaN", "inf", "0x10", "1_000", "１", "1.2.3", "--1", "1 2",
    ] {
        assert_eq!(cell(text).value, Value::Text, "{text}");
    }
}

#[test]
fn thousands_come_in_groups() {
    let notation = Notation { thousands: Some(','), ..Notation::POINT };
    let parse = |text: &str| notation.parse(text.as_bytes());
    assert_eq!(parse("1,234,567.5"), Some(cell("1234567.5").value));
    assert_eq!(parse("12,34,567"), Some(cell("1234567").value));
    assert_eq!([parse("1,5"), parse("1,23"), parse("1234,567"), parse(",123")], [None; 4]);
}

#[test]
fn months_keep_to_the_calendar() {
    let month = Period::parse("1mo").unwrap();
    for (from, to) in
        [("2024-01-31", "2024-02-29"), ("2024-02-29", "2024-03-31"), ("2024-04-30", "2024-05-31")]
    {
        assert!(month.separates(date(from), date(to)), "{from}");
    }
    assert!(!month.separates(date("2024-01-15"), date("2024-02-16")));
    assert_eq!(month.count(date("2024-01-15"), date("2024-04-15")), Some(3));
    assert!(
        Period::parse("1d")
            .unwrap()
            .separates(date("2024-03-31T00:00+01:00"), date("2024-04-01T00:00+02:00"))
    );
}

#[test]
fn patterns_read_what_python_reads() {
    let parse = |pattern: &str, text: &str| {
        DateFormat::pattern(pattern).unwrap().parse(text.as_bytes(), Some(Form::DateTime))
    };
    assert_eq!(parse("%Y-%m", "2024-02"), Some(date("2024-02-01")));
    assert_eq!(parse("%Y%m%d:%H%M", "20160101:0010"), Some(date("2016-01-01 00:10")));
    assert_eq!(
        parse("%d.%m.%Y %H:%M%z", "1.2.2024 10:00+01:00"),
        Some(date("2024-02-01 10:00+01"))
    );
    assert_eq!([parse("%d.%m.%Y", "30.02.2024"), parse("%d.%m.%Y", "31.01.24")], [None; 2]);
    assert!(DateFormat::pattern("%Q%").is_err() && DateFormat::pattern("DD.MM.YYYY").is_err());
}

#[test]
fn an_amount_keeps_its_sign_and_gains_no_point() {
    let notation = Notation { thousands: Some(','), any_grouping: true, point: b'.' };
    let kind = Kind::Standard { integer: false, notation, bare: false };
    let long = "1234567890".repeat(3);
    let (in_parentheses, negative) = (format!("(${long})"), format!("-{long}"));
    let amounts: [(&str, &[&str]); 6] = [
        (
            "-5",
            &["($5.00)", "$(5)", "(5) €", "5-", "5 €-", "−5", "–$5", "$-5", "-$5", "$ - 5", "<5>"],
        ),
        ("5", &["5 (net)", "+$5", "5.-", "Rs 5/-", "5-year", "5 kg-m", "5 m²", "<5"]),
        ("95", &["Rs.95", "Rs. 95", "S/.95", "руб.95"]),
        ("0.95", &["$.95", ".95 kg", "Rs. .95"]),
        ("-0.95", &["-.95", "-$.95", "($.95)"]),
        (&negative, &[&in_parentheses]),
    ];
    for (number, texts) in amounts {
        for text in texts {
            assert!(kind.parse_literal(text).equals(cell(number), None), "{text}");
        }
    }
    for text in ["(-5)", "--5", "-5-", "(5", "5)", "+/-5", "5 CR", "5Dr", "▲5", "5½", ",5", "5-6"]
    {
        assert_eq!(kind.parse_literal(text).value, Value::Invalid, "{text}");
    }
}

#[test]
fn a_numeric_marker_matches_by_value() {
    let missing =
        Missing::new(["-9999", "99.9", "000", "1234567890123456789012"].map(Into::into).to_vec());
    let is_missing = |kind: &Kind, point: u8, text: &str| {
        let notation = Notation { point, ..Notation::POINT };
        let parser = Parser { kind, missing: &missing, notation };
        let mut values = [Value::Text];
        let padded = format!("{text}        ");
        parser.parse_column(padded.as_bytes(), std::iter::once(0..text.len()), &mut values);
        assert_eq!(values[0], parser.parse(text.as_bytes()), "{text}");
        values[0] == Value::Missing
    };
    let dates = Kind::Moment(None, DateFormat::Iso);
    for kind in [Kind::Untyped, Kind::Sortable, Kind::Number, Kind::Integer, dates] {
        for text in ["-9999.0", "-9.999e3", "99.90", "000", "1234567890123456789012.0"] {
            assert!(is_missing(&kind, b'.', text), "{text} as {kind:?}");
        }
        assert!(is_missing(&kind, b',', "-9999,00") && is_missing(&kind, b',', "99,9"));
        assert!(!["9999", "-9999.1", "0"].iter().any(|text| is_missing(&kind, b'.', text)));
    }
    let standard = Kind::Standard { integer: false, notation: Notation::POINT, bare: true };
    let pattern = Kind::Moment(None, DateFormat::schema_pattern("%Y", None).unwrap());
    for kind in [Kind::Text, Kind::Verbatim, standard, pattern] {
        assert!(is_missing(&kind, b'.', "-9999") && !is_missing(&kind, b'.', "-9999.0"));
    }
}
