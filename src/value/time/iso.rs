//! ISO 8601, which is read here for speed. The calendar is jiff's.

use jiff::civil::Date;

use super::moment::{Clock, EPOCH, Form};
use crate::value::{Offset, Value};

/// The value, and the form in which it is written.
#[inline(always)]
pub(super) fn parse(text: &[u8], needs_seconds: bool) -> Option<(Value, Form)> {
    let &[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, ref rest @ ..] = text else {
        let (time, offset) = parse_clock(text, needs_seconds)?;
        return Some((Value::Time(time.on(EPOCH, offset)), Form::Time));
    };
    let year = i16::from(two(y0, y1)?) * 100 + i16::from(two(y2, y3)?);
    let day = Date::new(year, two(m0, m1)?, two(d0, d1)?).ok()?;
    match rest {
        [] => Some((Value::Date(Clock::MIDNIGHT.on(day, Offset::NONE), Offset::NONE), Form::Date)),
        [b'T' | b't' | b' ', clock @ ..] => {
            let (time, offset) = parse_clock(clock, needs_seconds)?;
            Some((Value::Date(time.on(day, offset), offset), Form::DateTime))
        }
        _ => None,
    }
}

#[inline(always)]
fn parse_clock(text: &[u8], needs_seconds: bool) -> Option<(Clock, Offset)> {
    let &[h0, h1, b':', m0, m1, ref rest @ ..] = text else { return None };
    let (second, nanos, zone) = match *rest {
        [b':', s0, s1, b'.', ref rest @ ..] => {
            let (digits, zone) =
                rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
            // Finer than a nanosecond could only be rounded.
            if digits.is_empty() || digits.iter().skip(9).any(|&digit| digit != b'0') {
                return None;
            }
            let nanos = (0..9).fold(0, |sum, at| {
                sum * 10 + digits.get(at).map_or(0, |digit| u32::from(digit - b'0'))
            });
            (two(s0, s1)?, nanos, zone)
        }
        [b':', s0, s1, ref zone @ ..] => (two(s0, s1)?, 0, zone),
        _ if needs_seconds => return None,
        _ => (0, 0, rest),
    };
    let clock = Clock::new(two(h0, h1)?.into(), two(m0, m1)?.into(), second.into(), nanos)?;
    let (sign, hours, minutes) = match *zone {
        [] => return Some((clock, Offset::NONE)),
        [b'Z' | b'z'] => (b'+', 0, 0),
        [sign @ (b'+' | b'-'), h0, h1] => (sign, two(h0, h1)?, 0),
        [sign @ (b'+' | b'-'), h0, h1, m0, m1] | [sign @ (b'+' | b'-'), h0, h1, b':', m0, m1] => {
            (sign, two(h0, h1)?, two(m0, m1)?)
        }
        _ => return None,
    };
    let offset =
        (hours < 24 && minutes < 60).then_some(i16::from(hours) * 60 + i16::from(minutes))?;
    Some((clock, Offset::east(if sign == b'-' { -offset } else { offset })))
}

#[inline(always)]
fn two(tens: u8, ones: u8) -> Option<i8> {
    let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
    (tens < 10 && ones < 10).then(|| (tens * 10 + ones) as i8)
}
