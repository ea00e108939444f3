//! The pieces of a compiled pattern, each of which reads a few bytes of a cell.

use super::fields::{Field, Fields};
use super::zones::ZONES;

#[derive(Clone, Copy, Debug)]
pub(super) enum Item {
    /// Matches in either letter case.
    Literal(u8),
    /// One space or more.
    Spaces,
    Number(Number),
    /// One of these names, which count from 1.
    Name(Field, &'static [&'static str]),
    /// The digits of a fraction of a second: the fewest and the most.
    Fraction(u8, u8),
    /// A point and such digits, or nothing.
    OptionalFraction(u8, u8),
    Offset,
    ZoneName,
    /// Seconds since 1970.
    Timestamp,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    pub field: Field,
    pub fewest: u8,
    pub most: u8,
    /// How many digits must be left for the items that follow with nothing between.
    pub reserved: u8,
    /// Whether a space may stand for a leading zero.
    pub is_space_padded: bool,
    /// Whether the pattern says that there is no leading zero, as `%-d` does.
    pub is_unpadded: bool,
}

impl Item {
    /// Reads the start of `text`, and returns the rest.
    #[inline(always)]
    pub(super) fn read<'a>(&self, text: &'a [u8], fields: &mut Fields) -> Option<&'a [u8]> {
        match self {
            Item::Literal(byte) => {
                let (first, rest) = text.split_first()?;
                (first == byte || first.eq_ignore_ascii_case(byte)).then_some(rest)
            }
            Item::Number(number) => number.read(text, fields),
            Item::Spaces => skip_spaces(text),
            Item::Name(field, names) => read_name(*field, names, text, fields),
            Item::Fraction(fewest, most) => read_fraction(*fewest, *most, text, fields),
            Item::OptionalFraction(fewest, most) => match text.strip_prefix(b".") {
                Some(digits) => read_fraction(*fewest, *most, digits, fields),
                None => Some(text),
            },
            Item::Offset => read_offset(text, fields),
            Item::ZoneName => read_zone_name(text, fields),
            Item::Timestamp => read_timestamp(text, fields),
        }
    }

    /// The field that this item fills.
    pub(super) fn field(&self) -> Option<Field> {
        match self {
            Item::Literal(_) | Item::Spaces => None,
            Item::Number(Number { field, .. }) | Item::Name(field, _) => Some(*field),
            Item::Fraction(..) | Item::OptionalFraction(..) => Some(Field::Nanos),
            Item::Offset => Some(Field::UtcOffset),
            Item::ZoneName => Some(Field::Zone),
            Item::Timestamp => Some(Field::Timestamp),
        }
    }
}

impl Number {
    #[inline(always)]
    fn read<'a>(&self, mut text: &'a [u8], fields: &mut Fields) -> Option<&'a [u8]> {
        let (mut fewest, mut most) = (usize::from(self.fewest), usize::from(self.most));
        if self.is_space_padded
            && let [b' ', rest @ ..] = text
        {
            (text, fewest, most) = (rest, 1, most - 1);
        }
        if self.reserved > 0 && fewest < most {
            let reserved = usize::from(self.reserved);
            most = digits(text, most + reserved).1.checked_sub(reserved)?;
        }
        let (value, count) = digits(text, most);
        if count < fewest {
            return None;
        }
        fields.set(self.field, value)?;
        Some(&text[count..])
    }
}

/// The value of up to `most` digits at the start of `text`, and how many there are.
#[inline(always)]
fn digits(text: &[u8], most: usize) -> (i64, usize) {
    let (mut value, mut count) = (0_i64, 0);
    while count < most
        && let Some(digit @ b'0'..=b'9') = text.get(count)
    {
        value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
        count += 1;
    }
    (value, count)
}

#[inline]
fn skip_spaces(text: &[u8]) -> Option<&[u8]> {
    let mut rest = text;
    // The longer ones are U+00A0, and U+202F, which many programs write before AM and PM.
    while let [b' ' | b'\t'..=b'\r', after @ ..]
    | [0xC2, 0xA0, after @ ..]
    | [0xE2, 0x80, 0xAF, after @ ..] = rest
    {
        rest = after;
    }
    (rest.len() < text.len()).then_some(rest)
}

fn read_name<'a>(
    field: Field,
    names: &[&str],
    text: &'a [u8],
    fields: &mut Fields,
) -> Option<&'a [u8]> {
    let at = names.iter().position(|name| {
        text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
    })?;
    fields.set(field, at as i64 + 1)?;
    Some(&text[names[at].len()..])
}

fn read_fraction<'a>(
    fewest: u8,
    most: u8,
    text: &'a [u8],
    fields: &mut Fields,
) -> Option<&'a [u8]> {
    let (value, count) = digits(text, most.into());
    if count < fewest.into() {
        return None;
    }
    fields.set(Field::Nanos, value * 10_i64.pow(9 - count as u32))?;
    Some(&text[count..])
}

fn read_timestamp<'a>(text: &'a [u8], fields: &mut Fields) -> Option<&'a [u8]> {
    let (sign, text) = match text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] => (1, rest),
        _ => (1, text),
    };
    let (seconds, count) = digits(text, 18);
    fields.set(Field::TimestampSign, sign)?;
    fields.set(Field::Timestamp, seconds)?;
    (count > 0).then_some(&text[count..])
}

/// Reads `Z`, `+01`, `+0100`, `+01:00` or `+01:00:00`, and returns the rest.
fn read_offset<'a>(text: &'a [u8], fields: &mut Fields) -> Option<&'a [u8]> {
    let (sign, text) = match text {
        [b'Z' | b'z', rest @ ..] => return fields.set(Field::UtcOffset, 0).map(|()| rest),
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
    fields.set(Field::UtcOffset, sign * (hours * 60 + minutes))?;
    Some(text)
}

fn two_digits(text: &[u8]) -> Option<(i64, &[u8])> {
    let (value, count) = digits(text, 2);
    (count == 2).then(|| (value, &text[2..]))
}

/// Reads an abbreviation, and returns the rest.
fn read_zone_name<'a>(text: &'a [u8], fields: &mut Fields) -> Option<&'a [u8]> {
    let (name, rest) = text.split_at(text.iter().take_while(|c| c.is_ascii_alphabetic()).count());
    // strftime writes a zone that has no abbreviation as `+03`.
    if name.is_empty() {
        return read_offset(text, fields);
    }
    let at = ZONES.iter().position(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes()))?;
    // In `GMT+0100` the name only says what the offset counts from.
    let is_origin = ZONES[at].1 == [0] && matches!(rest, [b'+' | b'-', b'0'..=b'9', ..]);
    if !is_origin {
        fields.set(Field::Zone, at as i64)?;
    }
    Some(rest)
}
