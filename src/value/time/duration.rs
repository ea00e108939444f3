//! Cells such as `9:05:00` and `25:15:00`, whose hours do not stop at a day.

use crate::value::{Moment, Value};

const SECOND: i128 = 1_000_000_000;

/// Reads `[-]H:MM:SS[.fraction]`, as the time that lies so long after midnight.
///
/// The seconds are required, since `9:05` could be hours and minutes, or minutes and seconds.
pub(crate) fn parse_duration(text: &[u8]) -> Option<Value> {
    let (sign, text) = text.strip_prefix(b"-").map_or((1, text), |rest| (-1, rest));
    let (hours, rest) = text.split_at(text.iter().position(|&byte| byte == b':')?);
    let [b':', m1, m2, b':', s1, s2, fraction @ ..] = rest else { return None };
    let (hours, minutes, seconds) = (number(hours)?, number(&[*m1, *m2])?, number(&[*s1, *s2])?);
    if minutes >= 60 || seconds >= 60 {
        return None;
    }
    let nanos = match fraction {
        [] => 0,
        [b'.' | b',', digits @ ..] => number(digits)? * 10_i128.pow(9 - digits.len() as u32),
        _ => return None,
    };
    let total = sign * ((hours * 3600 + minutes * 60 + seconds) * SECOND + nanos);
    let (seconds, nanos) = (total.div_euclid(SECOND) as i64, total.rem_euclid(SECOND) as u32);
    Some(Value::Time(Moment { seconds, nanos }))
}

/// Of one to nine digits.
fn number(digits: &[u8]) -> Option<i128> {
    let is_valid = (1..=9).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit);
    is_valid.then(|| digits.iter().fold(0, |sum, digit| sum * 10 + i128::from(digit - b'0')))
}
