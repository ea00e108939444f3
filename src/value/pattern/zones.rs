//! UTC offsets, as `%z` reads them in digits and `%Z` in letters.

use super::fields::{DateField, Fields};
use super::item::digits;
use crate::value::Offset;

/// Abbreviations, and the minutes east of UTC that each can mean.
#[rustfmt::skip]
const ZONES: &[(&str, &[i16])] = &[
    ("UTC", &[0]), ("GMT", &[0]), ("UT", &[0]), ("Z", &[0]),
    // Europe and Africa
    ("WET", &[0]), ("WEST", &[60]), ("BST", &[60]), ("CET", &[60]), ("CEST", &[120]),
    ("MET", &[60]), ("MEST", &[120]), ("MEZ", &[60]), ("MESZ", &[120]), ("EET", &[120]),
    ("EEST", &[180]), ("MSK", &[180]), ("WAT", &[60]), ("CAT", &[120]), ("SAST", &[120]),
    ("EAT", &[180]),
    // The Americas
    ("NST", &[-210]), ("NDT", &[-150]), ("ADT", &[-180]), ("EST", &[-300]), ("EDT", &[-240]),
    ("CDT", &[-300]), ("MST", &[-420]), ("MDT", &[-360]), ("PST", &[-480]), ("PDT", &[-420]),
    ("AKST", &[-540]), ("AKDT", &[-480]), ("HST", &[-600]), ("HDT", &[-540]), ("BRT", &[-180]),
    // Asia and Oceania
    ("IDT", &[180]), ("PKT", &[300]), ("WIB", &[420]), ("WITA", &[480]), ("WIT", &[540]),
    ("HKT", &[480]), ("SGT", &[480]), ("JST", &[540]), ("KST", &[540]), ("AWST", &[480]),
    ("ACST", &[570]), ("ACDT", &[630]), ("AEST", &[600]), ("AEDT", &[660]), ("NZST", &[720]),
    ("NZDT", &[780]),
    // Chicago, Havana or China; India, Ireland or Israel; the Atlantic or Arabia
    ("CST", &[-360, -300, 480]), ("IST", &[330, 60, 120]), ("AST", &[-240, 180]),
];

/// Reads `Z`, `+01`, `+0100`, `+01:00` or `+01:00:00`, and returns the rest.
pub(super) fn read_offset<'a>(text: &'a [u8], fields: &mut Fields) -> Option<&'a [u8]> {
    let (sign, text) = match text {
        [b'Z' | b'z', rest @ ..] => return fields.set(DateField::UtcOffset, 0).map(|()| rest),
        [b'+', rest @ ..] => (1, rest),
        [b'-', rest @ ..] => (-1, rest),
        _ => return None,
    };
    let (hours, text) = two_digits(text)?;
    let colon: &[u8] = if text.starts_with(b":") { b":" } else { b"" };
    let next_part = |text: &'a [u8]| text.strip_prefix(colon).and_then(two_digits);
    let (minutes, text) = next_part(text).unwrap_or((0, text));
    let (seconds, text) = next_part(text).unwrap_or((0, text));
    if hours > 23 || minutes > 59 || seconds != 0 {
        return None;
    }
    fields.set(DateField::UtcOffset, sign * (hours * 60 + minutes))?;
    Some(text)
}

fn two_digits(text: &[u8]) -> Option<(i64, &[u8])> {
    let (value, count) = digits(text, 2);
    (count == 2).then(|| (value, &text[2..]))
}

/// Reads an abbreviation, and returns the rest.
pub(super) fn read_name<'a>(text: &'a [u8], fields: &mut Fields) -> Option<&'a [u8]> {
    let (name, rest) = text.split_at(text.iter().take_while(|c| c.is_ascii_alphabetic()).count());
    // strftime writes a zone that has no abbreviation as `+03`.
    if name.is_empty() {
        return read_offset(text, fields);
    }
    let at = ZONES.iter().position(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes()))?;
    // In `GMT+0100` the name only says what the offset counts from.
    let is_origin = ZONES[at].1 == [0] && matches!(rest, [b'+' | b'-', b'0'..=b'9', ..]);
    if !is_origin {
        fields.set(DateField::Zone, at as i64)?;
    }
    Some(rest)
}

/// `None` if the name and the digits disagree, or the name alone has several meanings.
#[inline(always)]
pub(super) fn offset(fields: &Fields) -> Option<Offset> {
    let written = fields.get(DateField::UtcOffset).map(|minutes| minutes as i16);
    let meanings = fields.get(DateField::Zone).map(|at| ZONES[at as usize].1);
    match (written, meanings) {
        (None, None) => Some(Offset::NONE),
        (Some(minutes), None) | (None, Some(&[minutes])) => Some(Offset::east(minutes)),
        (Some(minutes), Some(meanings)) if meanings.contains(&minutes) => {
            Some(Offset::east(minutes))
        }
        _ => None,
    }
}
