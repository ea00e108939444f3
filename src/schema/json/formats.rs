//! The values of `format` that are for strings.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::rules::subschema::Format;
use crate::schema::formats::{duration, is_base64, is_email, is_uri, is_uuid};
use crate::value::{DateFormat, Form};

pub(super) fn named(name: &str) -> Option<Format> {
    let (description, is_valid): (_, fn(&str) -> bool) = match name {
        "date" => ("a date such as 2024-01-31", is_date),
        "time" => ("a time with an offset, such as 14:30:00Z", is_time),
        "date-time" => ("a date and time with an offset, such as 2024-01-31T14:30:00Z", |text| {
            text.split_once(['T', 't']).is_some_and(|(date, time)| is_date(date) && is_time(time))
        }),
        "duration" => ("a duration such as P1DT2H", |text| {
            text.bytes().all(|byte| byte.is_ascii_alphanumeric()) && duration(text).is_some()
        }),
        "email" => ("an e-mail address", |text| text.is_ascii() && is_email(text)),
        "idn-email" => ("an e-mail address", is_email),
        "hostname" => ("a host name", is_hostname),
        "ipv4" => ("an IPv4 address", |text| text.parse::<Ipv4Addr>().is_ok()),
        "ipv6" => ("an IPv6 address", |text| text.parse::<Ipv6Addr>().is_ok()),
        "uri" => ("a URI", |text| text.is_ascii() && is_uri(text) && is_reference(text)),
        "iri" => ("an IRI", |text| is_uri(text) && is_reference(text)),
        "uri-reference" => ("a URI reference", |text| text.is_ascii() && is_reference(text)),
        "iri-reference" => ("an IRI reference", is_reference),
        "uuid" => ("a UUID", |text| text.len() == 36 && is_uuid(text)),
        "json-pointer" => ("a JSON Pointer", |text| {
            (text.is_empty() || text.starts_with('/'))
                && text.split('~').skip(1).all(|after| after.starts_with(['0', '1']))
        }),
        "byte" => ("base64", is_base64),
        _ => return None,
    };
    Some(Format { description, is_valid })
}

fn is_date(text: &str) -> bool {
    DateFormat::Iso.parse(text.as_bytes(), Some(Form::Date)).is_some()
}

/// As RFC 3339 has it: with seconds and an offset. A leap second ends a day in UTC.
fn is_time(text: &str) -> bool {
    let Some((clock, zone)) = text.find(['Z', 'z', '+', '-']).map(|at| text.split_at(at)) else {
        return false;
    };
    let offset = match zone.split_at(1) {
        ("Z" | "z", "") => Some(0),
        ("+", offset) => minutes(offset),
        ("-", offset) => minutes(offset).map(|minutes| -minutes),
        _ => None,
    };
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    let (clock, second) = clock.rsplit_once(':').unwrap_or_default();
    let (Some(local), Some(second), Some(offset)) = (minutes(clock), two_digits(second), offset)
    else {
        return false;
    };
    let is_last_minute = (local - offset).rem_euclid(24 * 60) == 24 * 60 - 1;
    is_digits(fraction) && (second < 60 || (second == 60 && is_last_minute))
}

/// Of a text such as `14:30`.
fn minutes(text: &str) -> Option<i32> {
    let (hour, minute) = text.split_once(':')?;
    let (hour, minute) = (two_digits(hour)?, two_digits(minute)?);
    (hour < 24 && minute < 60).then_some(60 * hour + minute)
}

fn two_digits(text: &str) -> Option<i32> {
    text.parse().ok().filter(|_| text.len() == 2 && is_digits(text))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_hostname(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    text.len() <= 253 && text.split('.').all(is_label)
}

/// Whether it has only the characters and the escapes that an IRI may have.
fn is_reference(text: &str) -> bool {
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    !text.contains(|c: char| c.is_control() || " <>\"\\^`{|}".contains(c))
        && text.matches('#').count() <= 1
        && text.split('%').skip(1).all(is_escape)
}
