use proptest::prelude::*;

use super::Pattern;
use crate::testing::seeded;
use crate::value::{DateFormat, Form, Offset, Value, parse_any_format};

fn iso(text: &str) -> Value {
    DateFormat::Iso.parse(text.as_bytes(), None).unwrap()
}

fn parse(pattern: &str, text: &str, form: Form) -> Option<Value> {
    DateFormat::pattern(pattern).unwrap().parse(text.as_bytes(), Some(form))
}

/// Each case is a pattern, a cell, and its value in ISO 8601 or nothing.
fn assert_reads(form: Form, cases: &[(&str, &str, &str)]) {
    for (pattern, text, value) in cases {
        let wanted = (!value.is_empty()).then(|| iso(value));
        assert_eq!(parse(pattern, text, form), wanted, "{text} as {pattern}");
    }
}

#[test]
fn these_are_read_as_python_reads_them() {
    let cases = [
        ("%Y-%j", "2024-366", "2024-12-31"),
        ("%Y-%W-%w", "2024-10-0", "2024-03-10"),
        ("%Y-%U-%a", "2024-10-sun", "2024-03-10"),
        ("%G-W%V-%u", "2025-W01-1", "2024-12-30"),
        ("%G-W%V-%u", "2024-W53-1", ""),
        ("%d.%m.%y", "1.2.68", "2068-02-01"),
        ("%d.%m.%y", "1.2.69", "1969-02-01"),
        ("%d.%m.%y", "1.2.9", ""),
        ("%d.%m.%Y", "20.24.24", ""),
        ("%Y%m%d%H%M%S", "20240102030405", "2024-01-02 03:04:05"),
        ("%Y-%m-%dT%H", "2024-01-02t03", "2024-01-02 03:00"),
        ("%c", "Tue Jan  2 03:04:05 2024", "2024-01-02 03:04:05"),
        ("%x %X", "01/02/24 03:04:05", "2024-01-02 03:04:05"),
        ("%d %B %Y", "2 JANUARY 2024", "2024-01-02"),
        ("%d %B %Y", "2 Jan 2024", ""),
        ("%d %b %Y", "2Jan2024", ""),
        ("%Y年%m月%d日", "2024年1月2日", "2024-01-02"),
        ("%Y-%m-%d %H:%M%z", "2024-01-02 03:04-0330", "2024-01-02 03:04-03:30"),
        ("%Y-%m-%d %H:%M%z", "2024-01-02 03:04+2400", ""),
    ];
    assert_reads(Form::DateTime, &cases);
    let cases = [
        ("%M:%S", "59:59", "00:59:59"),
        ("%M:%S", "60:00", ""),
        ("%H%M", "0930", "09:30"),
        ("%H%M", "930", "09:30"),
        ("%H", "7", "07:00"),
        ("%S.%f", "1.5", "00:00:01.5"),
        ("%I:%M %p", "12:30 am", "00:30"),
        ("%I:%M %p", "12:30\u{202f}PM", "12:30"),
        ("%I:%M %p", "13:30 PM", ""),
        ("%I:%M %p", "0:30 AM", ""),
        ("%I:%M", "12:30", "00:30"),
        ("%H:%M:%S", "23:59:60", ""),
        ("%d.%m.%Y %H:%M", "30.02.2024 10:00", ""),
    ];
    assert_reads(Form::Time, &cases);
}

#[test]
fn fields_that_python_drops_count() {
    let cases = [
        ("%Y-%W", "2024-10", "2024-03-04"),
        ("%Y-%W", "2025-00", "2025-01-01"),
        ("%Y-%W", "2024-00", ""),
        ("%Y-%W", "2025-53", ""),
        ("%Y-%U", "2024-10", "2024-03-10"),
        ("%G-W%V", "2020-W53", "2020-12-28"),
        ("%V", "53", "2004-12-27"),
        ("%W", "53", "2012-12-31"),
        ("%j", "366", "2000-12-31"),
        ("%j", "367", ""),
        ("%j", "0", ""),
        ("%Y-%j", "2023-366", ""),
        ("%F %j", "2024-01-02 003", ""),
        ("%F %V", "2024-01-02 02", ""),
        ("%a %F", "Tue 2024-01-02", "2024-01-02"),
        ("%a %F", "Wed 2024-01-02", ""),
        ("%A", "Sunday", "2000-01-09"),
        ("%w", "0", "2000-01-02"),
        ("%u", "8", ""),
        ("%C%y", "1901", "1901-01-01"),
        ("%Y %y", "2024 23", ""),
        ("%m %b", "02 Jan", ""),
        ("%Y-Q%q", "2024-Q3", "2024-07-01"),
        ("%Y-Q%q", "2024-Q5", ""),
        ("%F %p", "2024-01-02 PM", "2024-01-02 12:00"),
        ("%F %H %p", "2024-01-02 01 PM", "2024-01-02 13:00"),
        ("%F %H %p", "2024-01-02 13 AM", ""),
        ("%s.%f", "-0.5", "1969-12-31 23:59:59.5Z"),
        ("%s", "1704164645000", ""),
        ("%Y%m%d", "2024011", ""),
        ("%F %H%M", "2024-01-02 130", "2024-01-02 01:30"),
    ];
    assert_reads(Form::DateTime, &cases);
}

#[test]
fn a_zone_gives_its_offset() {
    let cases = [
        ("%F %R %Z", "2024-07-01 12:00 CEST", "2024-07-01 12:00+02"),
        ("%F %R %Z", "2024-07-01 12:00 +03", "2024-07-01 12:00+03"),
        ("%F %R %Z", "2024-07-01 12:00 IST", ""),
        ("%F %R %Z", "2024-07-01 12:00 XYZ", ""),
        ("%F %R %Z", "2024-07-01 12:00 GMT+1", ""),
        ("%F %R %z %Z", "2024-07-01 12:00 +0530 IST", "2024-07-01 12:00+05:30"),
        ("%F %R %z %Z", "2024-07-01 12:00 +0100 CEST", ""),
        ("%F %R %Z%z", "2024-07-01 12:00 GMT+0100", "2024-07-01 12:00+01"),
    ];
    assert_reads(Form::DateTime, &cases);
    assert!(matches!(iso("2024-07-01 12:00"), Value::Date(_, Offset::NONE)));
    assert_ne!(iso("2024-07-01 12:00"), iso("2024-07-01 12:00Z"));
}

#[test]
fn a_day_ends_at_24() {
    assert_eq!(iso("2024-12-31T24:00:00"), iso("2025-01-01"));
    assert!(iso("24:00").quick_order(&iso("23:59:59")).unwrap().is_gt());
    for text in ["24:01", "24:00:01", "24:00:00.1", "25:00", "23:60"] {
        assert_eq!(DateFormat::Iso.parse(text.as_bytes(), None), None, "{text}");
    }
    let cases =
        [("%a %F %H", "Tue 2024-01-02 24", "2024-01-03"), ("%F %R", "2024-01-02 24:01", "")];
    assert_reads(Form::DateTime, &cases);
}

#[test]
fn a_field_that_cannot_count_is_refused() {
    let patterns = [
        "%Y-%V", "%G", "%G-%m-%d", "%a %d %b", "%Y %a", "%m %W", "%s %Y", "%z", "%%", "%Y%",
        "%F %Q", "%K",
    ];
    for pattern in patterns {
        assert!(DateFormat::pattern(pattern).is_err(), "{pattern}");
    }
    assert!(DateFormat::schema_pattern("%Y-%m-%d", Some(Form::Time)).is_err());
}

#[test]
fn any_reads_the_usual_spellings() {
    let any = |text: &str| parse_any_format(text.as_bytes(), Form::DateTime);
    for text in ["02-Jan-24", "2024.01.02", "January 2nd, 2024", "Tuesday, 2 Jan 2024", "02JAN2024"]
    {
        assert_eq!(any(text), Some(iso("2024-01-02")), "{text}");
    }
    for text in ["Tue, 02 Jan 2024 15:04:00 GMT", "20240102T150400Z", "2/1/2024 3:04pm UTC"] {
        assert_eq!(any(text), Some(iso("2024-01-02 15:04Z")), "{text}");
    }
    for text in
        ["soon", "12", "1.5", "45356", "10:30", "30 Feb 2024", "Mon, 02 Jan 2024", "2024-13"]
    {
        assert_eq!(any(text), None, "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn what_strftime_writes_is_read_back(days in 0..40_000_i32, seconds in 0..86_400_i32) {
        let span = jiff::Span::new().days(days).seconds(seconds);
        let at = jiff::civil::date(1950, 1, 1).at(0, 0, 0, 0).checked_add(span).unwrap();
        let patterns = [
            "%Y%j%H%M%S", "%G%V%u %T", "%Y %U %w %I%M%S%p", "%C%y %W %A %T", "%e %B %Y %k:%M:%S",
            "%F %T %a %j %U %W %V %G %g %q",
        ];
        for pattern in patterns {
            let text = jiff::fmt::strtime::format(pattern, at).unwrap();
            prop_assert_eq!(parse(pattern, &text, Form::DateTime), Some(iso(&at.to_string())));
        }
    }

    #[test]
    fn steps_read_what_the_items_read(
        seconds in 0..2_000_000_000_i64,
        at in 0..40_usize,
        cut in 0..2_usize,
        put in "[-0-9 .:/aApPmM\u{a0}]{0,2}",
    ) {
        let time = jiff::Timestamp::from_second(seconds).unwrap();
        let patterns = [
            "%d.%m.%Y", "%-m/%-d/%y %-I:%M:%S %p", "%d-%b-%Y", "%A, %-d %B %Y %R", "%Y%m%d %H%M",
            "%FT%T.%3f%z", "%b %d %Y %T %-j", "%m0%y",
        ];
        for source in patterns {
            let pattern = Pattern::new(source).unwrap();
            let mut text = jiff::fmt::strtime::format(source, time).unwrap();
            let plain = pattern.parse_by_items(text.as_bytes(), None);
            prop_assert!(plain.is_some(), "{} as {}", text, source);
            prop_assert_eq!(pattern.parse_usual(text.as_bytes(), None), plain);
            let at = at % text.len();
            text.replace_range(at..at + cut, &put);
            let text = text.as_bytes();
            prop_assert_eq!(pattern.parse(text, None), pattern.parse_by_items(text, None));
        }
    }

    #[test]
    fn any_cell_is_read_by_any_pattern_as_by_its_items(
        pattern in "(%[-_.19]?[a-zA-Z]|[ é0]){1,4}".prop_filter_map("refused", |text| Pattern::new(&text).ok()),
        text in "[0-9]{1,4}|[0-9]{0,20}[-+ :.éZ]?[0-9]{0,9}",
    ) {
        prop_assert_eq!(pattern.parse(text.as_bytes(), None), pattern.parse_by_items(text.as_bytes(), None));
    }
}
