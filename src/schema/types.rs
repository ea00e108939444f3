//! A field's type, format and options, as a [`Kind`].

use std::sync::Arc;

use super::{Notes, formats};
use crate::document::{Mistake, Node};
use crate::value::{Custom, DateFormat, Form, Kind, Notation, Value, parse_any_format};

const TYPES: &[&str] = &[
    "string",
    "number",
    "integer",
    "boolean",
    "object",
    "array",
    "list",
    "date",
    "time",
    "datetime",
    "year",
    "yearmonth",
    "duration",
    "geopoint",
    "geojson",
    "any",
];

fn custom(
    description: impl Into<String>,
    parse: impl Fn(&str) -> Option<Value> + Send + Sync + 'static,
) -> Kind {
    Kind::Custom(Arc::new(Custom {
        description: description.into(),
        parse: Box::new(parse),
        is_boolean: false,
    }))
}

/// A type whose values stay text.
fn text_that_is(
    description: impl Into<String>,
    is_valid: impl Fn(&str) -> bool + Send + Sync + 'static,
) -> Kind {
    custom(description, move |text| is_valid(text).then_some(Value::Verbatim))
}

pub(super) fn read(field: &Node, notes: &mut Notes) -> Result<(&'static str, Kind), Mistake> {
    let name = field.get("type").map_or(Ok("string"), |node| node.one_of(TYPES, "type"))?;
    let format = field.get("format").map_or(Ok("default"), Node::text)?;
    let format =
        if format.is_empty() { "default" } else { format.strip_prefix("fmt:").unwrap_or(format) };
    let kind = kind(name, format, field)?;
    let is_moment = form_of(name).is_some();
    if let (None, Some(node)) = (&kind, field.get("format")) {
        let mut message =
            format!("the format {format:?} is not known for the type {name}, and is not checked");
        if is_moment && let Err(why) = DateFormat::schema_pattern(format, form_of(name)) {
            message += &format!(": {why}");
        }
        notes.unsupported(&node.span, message);
    }
    // A date in a format that is not understood must not be judged by another.
    let fallback = if is_moment { "any" } else { name };
    match kind {
        Some(kind) => Ok((name, kind)),
        None => Ok((fallback, self::kind(fallback, "default", field)?.unwrap_or(Kind::Verbatim))),
    }
}

fn form_of(name: &str) -> Option<Form> {
    [Form::Date, Form::Time, Form::DateTime].into_iter().find(|form| form.name() == name)
}

/// `None` if the type has no such format.
fn kind(name: &str, format: &str, field: &Node) -> Result<Option<Kind>, Mistake> {
    let form = form_of(name);
    Ok(Some(match (name, format) {
        ("any", _) | ("string", "default") => Kind::Verbatim,
        ("string", "email") => text_that_is("an e-mail address", formats::is_email),
        ("string", "uri") => text_that_is("a URI", formats::is_uri),
        ("string", "binary") => text_that_is("base64", formats::is_base64),
        ("string", "uuid") => text_that_is("a UUID", formats::is_uuid),
        ("integer" | "number", "default") => number(field, name == "integer")?,
        ("boolean", "default") => boolean(field)?,
        ("object", "default") => {
            text_that_is("a JSON object", |text| formats::json(text).is_object())
        }
        ("array", "default") => text_that_is("a JSON array", |text| formats::json(text).is_array()),
        ("list", "default") => list(field)?,
        ("year", "default") => custom("a year such as 2024", formats::year),
        ("yearmonth", "default") => custom("a year and month such as 2024-01", formats::year_month),
        ("duration", "default") => custom("a duration such as P1DT2H", formats::duration),
        ("geopoint", "default") => text_that_is("a point such as \"90, 45\"", formats::is_point),
        ("geopoint", "array") => text_that_is("a point such as [90, 45]", formats::is_point_array),
        ("geopoint", "object") => {
            text_that_is("a point such as {\"lon\": 90, \"lat\": 45}", formats::is_point_object)
        }
        ("geojson", "default") => {
            text_that_is("GeoJSON", |text| formats::is_geojson(&formats::json(text)))
        }
        ("geojson", "topojson") => text_that_is("TopoJSON", formats::is_topojson),
        ("year", "%Y") | ("yearmonth", "%Y-%m") => return kind(name, "default", field),
        // Only dates and times have more than one spelling for `any` to allow.
        (_, "any") if form.is_none() => return kind(name, "default", field),
        _ if form.is_none() => return Ok(None),
        (_, "default") => Kind::Moment(form, DateFormat::Standard),
        (_, "any") => custom(format!("a {name} in a known format"), move |text| {
            parse_any_format(text.trim().as_bytes(), form?)
        }),
        (_, pattern) => {
            let spelling = DateFormat::schema_pattern(pattern, form).ok();
            return Ok(spelling.map(|spelling| Kind::Moment(form, spelling)));
        }
    }))
}

fn number(field: &Node, integer: bool) -> Result<Kind, Mistake> {
    let mark = |key: &str| {
        let Some(node) =
            field.get(key).filter(|node| node.text().is_ok_and(|text| !text.is_empty()))
        else {
            return Ok(None);
        };
        let is_usable =
            |mark: &char| !mark.is_alphanumeric() && (mark.is_ascii() || key == "groupChar");
        match node.text()?.parse() {
            Ok(mark) if is_usable(&mark) => Ok(Some(mark)),
            _ => Err(node.mistake(format!("`{key}` must be one punctuation mark"))),
        }
    };
    let notation = Notation {
        point: mark("decimalChar")?.map_or(b'.', |mark| mark as u8),
        thousands: mark("groupChar")?,
        any_grouping: true,
    };
    let bare = field.get("bareNumber").map_or(Ok(true), Node::switch)?;
    Ok(Kind::Standard { integer, notation, bare })
}

fn boolean(field: &Node) -> Result<Kind, Mistake> {
    let spellings = |key: &str, usual: [&str; 4]| match field.get(key) {
        Some(list) => list.list()?.iter().map(|item| item.scalar().map(str::to_owned)).collect(),
        None => Ok(usual.map(str::to_owned).to_vec()),
    };
    let yes: Vec<String> = spellings("trueValues", ["true", "True", "TRUE", "1"])?;
    let no: Vec<String> = spellings("falseValues", ["false", "False", "FALSE", "0"])?;
    let description = format!("a boolean ({} or {})", yes.join(", "), no.join(", "));
    let parse = move |text: &str| {
        let has = |spellings: &[String]| spellings.iter().any(|spelling| spelling == text);
        (has(&yes) || has(&no)).then(|| Value::Boolean(has(&yes)))
    };
    Ok(Kind::Custom(Arc::new(Custom { description, parse: Box::new(parse), is_boolean: true })))
}

pub(super) fn list_delimiter(field: &Node) -> Result<&str, Mistake> {
    let delimiter = field.get("delimiter").map_or(Ok(""), Node::text)?;
    Ok(if delimiter.is_empty() { "," } else { delimiter })
}

fn list(field: &Node) -> Result<Kind, Mistake> {
    let types = ["string", "integer", "number", "boolean", "date", "time", "datetime"];
    let name =
        field.get("itemType").map_or(Ok("string"), |node| node.one_of(&types, "item type"))?;
    let item = kind(name, "default", field)?.unwrap_or(Kind::Verbatim);
    let delimiter = list_delimiter(field)?.to_owned();
    let description = format!("a list of {name} items, with {delimiter:?} between them");
    Ok(text_that_is(description, move |text| {
        text.split(&delimiter).all(|part| item.parse_literal(part).value != Value::Invalid)
    }))
}
