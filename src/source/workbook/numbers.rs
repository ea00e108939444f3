//! Writes numbers as a spreadsheet shows them, but never rounds a whole number: it may be an id.

use std::fmt::Write;
use std::ops::RangeInclusive;

use bigdecimal::BigDecimal;

/// A spreadsheet shows this many significant digits, which hides the noise of binary fractions.
const DIGITS: usize = 15;
/// So many digits tell any two floats apart.
const FLOAT_DIGITS: u64 = 17;
/// From this size on, rounding would change digits before the point.
const LONG: f64 = 1e15;
/// More than any float has before its point.
const MAX_STORED_BYTES: usize = 400;
/// The powers of ten at which a number is written without an exponent.
const PLAIN_EXPONENTS: RangeInclusive<i32> = -10..=20;

/// Whether [`write_number`] would give this very text, as it does for most stored numbers.
pub(super) fn is_written_plainly(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let whole_len = unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (whole, rest) = unsigned.split_at(whole_len);
    match (whole, rest) {
        ([], _) | ([b'0', _, ..], _) => false,
        (_, []) => whole_len <= DIGITS && text != "-0",
        (_, [b'.', fraction @ .., b'1'..=b'9']) => {
            unsigned.len() <= DIGITS + 1
                && fraction.iter().all(u8::is_ascii_digit)
                && !fraction.starts_with(b"0000000000")
        }
        _ => false,
    }
}

/// Writes a `number` that is stored as `text`, which may have more digits than a float.
pub(super) fn write_stored(text: &str, number: f64, out: &mut String) {
    let is_long = number.is_finite() && number.abs() >= LONG && text.len() <= MAX_STORED_BYTES;
    if is_long && let Ok(exact) = text.parse::<BigDecimal>() {
        // Excel prints a float with 17 digits. Those past the 15 that were typed are noise.
        let is_noise = text.contains(['e', 'E'])
            && exact.digits() <= FLOAT_DIGITS
            && format!("{number:.*e}", DIGITS - 1).parse() == Ok(number);
        if !is_noise {
            return out.push_str(&exact.normalized().to_plain_string());
        }
    }
    write_number(number, out);
}

pub(super) fn write_number(number: f64, out: &mut String) {
    if !number.is_finite() {
        out.push_str("#NUM!");
    } else if number.fract() == 0.0 && number.abs() < LONG {
        let _ = write!(out, "{}", number as i64);
    } else {
        if number < 0.0 {
            out.push('-');
        }
        write_digits(number.abs(), out);
    }
}

fn write_digits(number: f64, out: &mut String) {
    let mut scientific = String::with_capacity(24);
    let _ = if number < LONG {
        write!(scientific, "{number:.*e}", DIGITS - 1)
    } else {
        write!(scientific, "{number:e}")
    };
    let (mantissa, exponent) = scientific.split_once('e').expect("the format has an exponent");
    let exponent: i32 = exponent.parse().expect("an exponent is a number");
    let mantissa = mantissa.trim_end_matches('0');
    let (first, rest) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let places = exponent.unsigned_abs() as usize;
    let _ = if !PLAIN_EXPONENTS.contains(&exponent) {
        write!(out, "{}e{exponent}", mantissa.trim_end_matches('.'))
    } else if exponent < 0 {
        write!(out, "0.{first:0>places$}{rest}")
    } else if rest.len() <= places {
        write!(out, "{first}{rest:0<places$}")
    } else {
        write!(out, "{first}{}.{}", &rest[..places], &rest[places..])
    };
}
