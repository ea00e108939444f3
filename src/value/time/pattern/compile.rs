//! The text of a pattern to its items, and the patterns that are refused.

use super::fields::{Field, FieldSet};
use super::item::{Item, Number};

const MONTHS: &[&str] = &[
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const SHORT_MONTHS: &[&str] =
    &["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAYS: &[&str] =
    &["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const SHORT_WEEKDAYS: &[&str] = &["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

pub(super) fn items(source: &str) -> Result<Vec<Item>, String> {
    let mut items = Vec::new();
    append(source, &mut items)?;
    items.dedup_by(|a, b| matches!((a, b), (Item::Spaces, Item::Spaces)));
    share_digits(&mut items);
    Ok(items)
}

fn append(mut source: &str, items: &mut Vec<Item>) -> Result<(), String> {
    while let Some(first) = source.chars().next() {
        let (text, rest) = source.split_at(first.len_utf8());
        source = rest;
        if first == '%' {
            let after =
                rest.trim_start_matches(|c: char| c.is_ascii_digit() || "-_^#.:".contains(c));
            let flags = &rest[..rest.len() - after.len()];
            let letter =
                after.chars().next().ok_or("it ends in a lone %; write %% for that sign")?;
            source = &after[letter.len_utf8()..];
            match abbreviation(letter) {
                Some(longer) => append(longer, items)?,
                None => items.push(directive(letter, flags).ok_or_else(|| unknown(letter, flags))?),
            }
        } else if first.is_whitespace() {
            items.push(Item::Spaces);
        } else {
            items.extend(text.bytes().map(Item::Literal));
        }
    }
    Ok(())
}

fn unknown(letter: char, flags: &str) -> String {
    match letter {
        'Q' => {
            "names such as Europe/Paris cannot be read; %z reads +01:00, and %Z reads CET".into()
        }
        _ => format!("%{flags}{} is not a known directive", letter.escape_debug()),
    }
}

fn abbreviation(letter: char) -> Option<&'static str> {
    Some(match letter {
        'c' => "%a %b %d %H:%M:%S %Y",
        'D' | 'x' => "%m/%d/%y",
        'F' => "%Y-%m-%d",
        'R' => "%H:%M",
        'r' => "%I:%M:%S %p",
        'T' | 'X' => "%H:%M:%S",
        _ => return None,
    })
}

fn directive(letter: char, flags: &str) -> Option<Item> {
    let width = match flags.trim_start_matches(['-', '_', '^', '#', '0', '.', ':']) {
        "" => None,
        digits => Some(digits.parse::<u8>().ok().filter(|&width| width <= 9)?),
    };
    let number = |field: Field, fewest: u8, most: u8| {
        Item::Number(Number {
            field,
            fewest,
            most: width.unwrap_or(most).max(fewest),
            reserved: 0,
            is_space_padded: flags.contains('_') || "dekl".contains(letter),
            is_unpadded: flags.contains('-'),
        })
    };
    Some(match letter {
        'f' if flags.contains('.') => {
            Item::OptionalFraction(width.unwrap_or(1), width.unwrap_or(9))
        }
        'z' => Item::Offset,
        _ if flags.contains(['.', ':']) => return None,
        'f' | 'N' => Item::Fraction(width.unwrap_or(1), width.unwrap_or(9)),
        'Y' => number(Field::Year, 4, 4),
        'y' => number(Field::ShortYear, 2, 2),
        'C' => number(Field::Century, 2, 2),
        'G' => number(Field::WeekYear, 4, 4),
        'g' => number(Field::ShortWeekYear, 2, 2),
        'q' => number(Field::Quarter, 1, 1),
        'm' => number(Field::Month, 1, 2),
        'd' | 'e' => number(Field::Day, 1, 2),
        'j' => number(Field::DayOfYear, 1, 3),
        'U' => number(Field::SundayWeek, 1, 2),
        'W' => number(Field::MondayWeek, 1, 2),
        'V' => number(Field::IsoWeek, 1, 2),
        'u' => number(Field::Weekday, 1, 1),
        'w' => number(Field::DaysSinceSunday, 1, 1),
        'H' | 'k' => number(Field::Hour, 1, 2),
        'I' | 'l' => number(Field::Hour12, 1, 2),
        'M' => number(Field::Minute, 1, 2),
        'S' => number(Field::Second, 1, 2),
        'B' => Item::Name(Field::Month, MONTHS),
        'b' | 'h' => Item::Name(Field::Month, SHORT_MONTHS),
        'A' => Item::Name(Field::Weekday, WEEKDAYS),
        'a' => Item::Name(Field::Weekday, SHORT_WEEKDAYS),
        'p' | 'P' => Item::Name(Field::HalfOfDay, &["AM", "PM"]),
        'Z' => Item::ZoneName,
        's' => Item::Timestamp,
        'n' | 't' => Item::Spaces,
        '%' => Item::Literal(b'%'),
        _ => return None,
    })
}

/// Where numbers touch, as in `%H%M`, only the first may lack its leading zero. So `130` is 01:30,
/// and a date that was cut short, such as `2024011`, is no date.
fn share_digits(items: &mut [Item]) {
    let mut reserved: u8 = 0;
    for at in (0..items.len()).rev() {
        let follows_number = at > 0 && matches!(items[at - 1], Item::Number(_));
        reserved = match &mut items[at] {
            Item::Number(number) => {
                if follows_number && !number.is_unpadded {
                    number.fewest = number.most;
                }
                number.reserved = reserved;
                if number.is_space_padded && !follows_number {
                    0
                } else {
                    reserved.saturating_add(number.fewest)
                }
            }
            Item::Literal(b'0'..=b'9') => reserved.saturating_add(1),
            Item::Fraction(fewest, _) => *fewest,
            _ => 0,
        };
    }
}

/// Refuses a pattern with a field that could neither set the value nor be checked against it.
pub(super) fn check(items: &[Item]) -> Result<(), &'static str> {
    let given: FieldSet = items.iter().filter_map(Item::field).collect();
    let has = |field: Field| given.has(field);
    let has_year = given.meets(FieldSet::YEAR);
    let has_week_year = given.meets(FieldSet::WEEK_YEAR);
    let has_week = given.meets(FieldSet::WEEK);
    let has_weekday = given.meets(FieldSet::WEEKDAY);
    let has_part_of_year = given.meets(FieldSet::PART_OF_YEAR);
    let names_a_day = (has(Field::Month) && has(Field::Day)) || has(Field::DayOfYear);
    let has_date_or_clock = given.meets(FieldSet::DATE) || given.meets(FieldSet::CLOCK);

    if has(Field::Timestamp) && has_date_or_clock {
        Err("%s is a whole date and time, and goes only with %f, %z and %Z")
    } else if !has_date_or_clock && !has(Field::Timestamp) && !has(Field::Nanos) {
        Err("it has no field such as %Y or %H")
    } else if has_year && names_a_day {
        Ok(())
    } else if has_week_year && !has(Field::IsoWeek) {
        Err("%G and %g are the year of an ISO week, and need %V; the calendar's year is %Y")
    } else if has(Field::IsoWeek) && has_year && !has_week_year {
        Err("the ISO week %V goes with the year %G; the weeks of %Y are %W and %U")
    } else if has_week && (names_a_day || (has_part_of_year && !has_year && !has_week_year)) {
        Err("a week cannot be checked against a month or a day without the year, %Y")
    } else if has_weekday && !has_week && (has_year || has_part_of_year) {
        Err("a weekday cannot be checked without a week, or a year, a month and a day")
    } else {
        Ok(())
    }
}
