//! Whether a text is in one of Table Schema's less common types and formats.

use serde_json::Value as Json;

use crate::value::{DateFormat, Decimal, Notation, Small, Value};

/// `null` if the text is not JSON.
pub(super) fn json(text: &str) -> Json {
    serde_json::from_str(text).unwrap_or_default()
}

pub(super) fn is_email(text: &str) -> bool {
    let is_word = |word: &str, signs: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || signs.contains(c))
    };
    text.split_once('@').is_some_and(|(local, domain)| {
        local.split('.').all(|word| is_word(word, "!#$%&'*+-/=?^_`{|}~"))
            && domain.contains('.')
            && domain.split('.').all(|word| is_word(word, "-"))
    })
}

pub(super) fn is_uri(text: &str) -> bool {
    text.split_once(':').is_some_and(|(scheme, rest)| {
        let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        is_scheme
            && !rest.contains(|c: char| c.is_whitespace() || c.is_control() || "<>\"".contains(c))
    })
}

pub(super) fn is_base64(text: &str) -> bool {
    let packed = text.replace(['\r', '\n'], "");
    let digits = packed.trim_end_matches('=');
    packed.len().is_multiple_of(4)
        && packed.len() - digits.len() <= 2
        && digits.chars().all(|c| c.is_ascii_alphanumeric() || "+/".contains(c))
}

pub(super) fn is_uuid(text: &str) -> bool {
    let lengths = || text.split('-').map(str::len);
    (lengths().eq([8, 4, 4, 4, 12]) || lengths().eq([32]))
        && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}

pub(super) fn year(text: &str) -> Option<Value> {
    let text = text.trim();
    let is_year = text.len() == 4 && text.bytes().all(|byte| byte.is_ascii_digit());
    if is_year { Notation::POINT.parse(text.as_bytes()) } else { None }
}

pub(super) fn year_month(text: &str) -> Option<Value> {
    let text = text.trim();
    if text.len() == 7 {
        DateFormat::Iso.parse(format!("{text}-01").as_bytes(), None)
    } else {
        None
    }
}

/// The length in seconds. A year and a month count as their means, so that durations have an order.
pub(super) fn duration(text: &str) -> Option<Value> {
    const DATE: &[(char, i64)] =
        &[('Y', 31_556_952), ('M', 2_629_746), ('W', 604_800), ('D', 86_400)];
    const TIME: &[(char, i64)] = &[('H', 3600), ('M', 60), ('S', 1)];
    let text = text.trim();
    let body = text
        .strip_prefix('-')
        .unwrap_or(text)
        .strip_prefix('P')
        .filter(|body| !body.is_empty() && !body.ends_with('T'))?;
    let (date, time) = body.split_once('T').unwrap_or((body, ""));
    let mut total = Small::integer(0);
    for (mut rest, units) in [(date, DATE), (time, TIME)] {
        for &(letter, seconds) in units {
            let Some((amount, after)) = rest.split_once(letter) else { continue };
            let amount = Decimal::parse(amount)
                .filter(|_| amount.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))?
                .small()?
                .reduced();
            total =
                total.plus(Small { mantissa: amount.mantissa.checked_mul(seconds)?, ..amount })?;
            rest = after;
        }
        if !rest.is_empty() {
            return None;
        }
    }
    Some(Value::Number(if text.starts_with('-') { total.negated() } else { total }))
}

fn is_on_earth(lon: Option<f64>, lat: Option<f64>) -> bool {
    lon.zip(lat).is_some_and(|(lon, lat)| lon.abs() <= 180.0 && lat.abs() <= 90.0)
}

/// Published packages quote their degrees too.
fn degrees(value: &Json) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

pub(super) fn is_point(text: &str) -> bool {
    text.split_once(',')
        .is_some_and(|(lon, lat)| is_on_earth(lon.trim().parse().ok(), lat.trim().parse().ok()))
}

pub(super) fn is_point_array(text: &str) -> bool {
    matches!(json(text).as_array().map(Vec::as_slice), Some([lon, lat]) if is_on_earth(degrees(lon), degrees(lat)))
}

pub(super) fn is_point_object(text: &str) -> bool {
    let point = json(text);
    point.as_object().is_some_and(|members| members.len() == 2)
        && is_on_earth(degrees(&point["lon"]), degrees(&point["lat"]))
}

pub(super) fn is_geojson(value: &Json) -> bool {
    let all = |key: &str| value[key].as_array().is_some_and(|items| items.iter().all(is_geojson));
    match value["type"].as_str() {
        Some("Point") => is_nested_position(&value["coordinates"], 0),
        Some("MultiPoint" | "LineString") => is_nested_position(&value["coordinates"], 1),
        Some("MultiLineString" | "Polygon") => is_nested_position(&value["coordinates"], 2),
        Some("MultiPolygon") => is_nested_position(&value["coordinates"], 3),
        Some("GeometryCollection") => all("geometries"),
        Some("FeatureCollection") => all("features"),
        Some("Feature") => {
            value.get("geometry").is_some_and(|geometry| geometry.is_null() || is_geojson(geometry))
        }
        _ => false,
    }
}

fn is_nested_position(value: &Json, depth: usize) -> bool {
    value.as_array().is_some_and(|items| match depth {
        0 => items.len() >= 2 && items.iter().all(Json::is_number),
        _ => items.iter().all(|item| is_nested_position(item, depth - 1)),
    })
}

pub(super) fn is_topojson(text: &str) -> bool {
    let value = json(text);
    value["type"] == "Topology" && value["objects"].is_object() && value["arcs"].is_array()
}
