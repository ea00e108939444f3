//! `type`, and the keys that refine it. Parsing does the work: this reports the cells that it marked invalid.

mod date_hints;
mod number_hints;

use std::sync::Arc;

pub(crate) use number_hints::not_a_number;

use super::characters::{self, short_text};
use super::range::PLACEHOLDER;
use crate::document::{Mistake, Node};
use crate::engine::{RowBatch, TableRule};
use crate::findings::{About, Example, Findings};
use crate::plan::ColumnRef;
use crate::profile::looks_like_placeholder;
use crate::read::{Class, Layout, classify};
use crate::result::{Breach, Finding, Need};
use crate::rules::{Family, Key, Scope, Section};
use crate::value::Parser;
use crate::value::{
    Cell, Custom, DateFormat, Form, Kind, LocalFormat, Unit, Value, Zone, parse_boolean,
};
use crate::words::{nearest, quoted};

pub(super) const FAMILY: Family = Family {
    rules: &[&TYPE],
    keys: &[
        Key::new(
            Scope::Cells,
            "type",
            r#"{"enum": ["text", "integer", "number", "boolean", "date", "time", "datetime", "duration"]}"#,
            "`text`, `integer`, `number`, `boolean`, `date`, `time`, `datetime` or `duration`.",
        ),
        Key::new(
            Scope::Cells,
            "format",
            Key::TEXT,
            "A strptime pattern for a date or a time. The default is ISO 8601.",
        ),
        Key::new(
            Scope::Cells,
            "timezone",
            Key::TEXT,
            "The zone of a `date` or `datetime` that has no offset, such as `\"Europe/Berlin\"`. The default is UTC.",
        ),
        Key::new(
            Scope::Cells,
            "unit",
            Key::TEXT,
            "Text such as `\"$\"` or `\"%\"` that may stand before or after an `integer` or a `number`. `(5)` and `5-` are then negative.",
        ),
        Key::new(
            Scope::Cells,
            "true-values",
            Key::VALUES,
            "The spellings of true in a `boolean` column, in place of `true` and `1`.",
        ),
        Key::new(
            Scope::Cells,
            "false-values",
            Key::VALUES,
            "The spellings of false, in place of `false` and `0`.",
        ),
    ],
    read,
};

pub(super) static TYPE: About = About::new(
    "type",
    "Each cell is of its column's type.",
    "A rule that needs a number or a date implies that type. A cell of the wrong type gets this finding alone. `integer` accepts `12.0`; `NaN` and infinity are not numbers; `boolean` is `true` or `false` in any case, `1` or `0`; `text` keeps `007` apart from `7`. A local time that its `timezone` skips is not a `datetime`.",
    Example::new("column.size.type = \"integer\"", b"size\n12\n12.0\n", b"size\n12\ntwelve\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let setting = section.setting("type");
    let typing = section.check.typing(section.target);
    (typing.declared, typing.setting) = (Some(declared(section.node)?), setting);
    Ok(())
}

/// The type that the keys of `section` describe.
pub(crate) fn declared(section: &Node) -> Result<Kind, Mistake> {
    let format = section.get("format");
    let moment = |form: Form| {
        let Some(node) = format else { return Ok(Kind::Moment(Some(form), DateFormat::Iso)) };
        let format =
            DateFormat::pattern(node.text()?).and_then(|format| format.for_form(Some(form)));
        let unusable = |why| {
            node.mistake(format!("this format cannot be used: {why}"))
                .help("a format looks like \"%d.%m.%Y %H:%M\"")
        };
        format.map(|format| Kind::Moment(Some(form), format)).map_err(unusable)
    };
    let names = ["text", "integer", "number", "boolean", "date", "time", "datetime", "duration"];
    let mut kind = match section.get("type").map(|node| node.one_of(&names, "type")).transpose()? {
        Some("date") => moment(Form::Date)?,
        Some("time") => moment(Form::Time)?,
        Some("datetime") => moment(Form::DateTime)?,
        Some("duration") => Kind::Duration,
        Some("integer") => Kind::Integer,
        Some("number") => Kind::Number,
        Some("boolean") => Kind::Boolean,
        _ => Kind::Text,
    };
    if let Some(node) = format
        && !matches!(kind, Kind::Moment(..))
    {
        return Err(node.mistake("`format` needs a `type` of \"date\", \"time\" or \"datetime\""));
    }
    if let Some(node) = section.get("timezone") {
        kind = in_zone(kind, node)?;
    }
    if let Some(node) = section.get("unit") {
        kind = in_unit(kind, node)?;
    }
    let words = section.get("true-values").or(section.get("false-values"));
    match words {
        Some(_) if kind == Kind::Boolean => boolean_words(section),
        Some(node) => Err(node.mistake("this needs type = \"boolean\"")),
        None => Ok(kind),
    }
}

fn in_zone(kind: Kind, node: &Node) -> Result<Kind, Mistake> {
    let Kind::Moment(form @ Some(Form::Date | Form::DateTime), spelling) = kind else {
        return Err(node.mistake("`timezone` needs a `type` of \"date\" or \"datetime\""));
    };
    let name = node.text()?;
    let zone = Zone::named(name).ok_or_else(|| {
        node.mistake(format!("unknown time zone {}", quoted(name.as_bytes()))).help(zone_help(name))
    })?;
    Ok(Kind::Moment(form, DateFormat::Local(Box::new(LocalFormat { spelling, zone }))))
}

fn zone_help(unknown: &str) -> String {
    let names = Zone::all_names();
    let city = format!("/{}", unknown.to_lowercase().replace(' ', "_"));
    let names = || names.iter().map(String::as_str);
    let of_city = names().find(|name| name.to_lowercase().ends_with(&city));
    // The name nearest to an abbreviation or an offset is some other zone.
    match of_city.or(nearest(unknown, names()).filter(|_| unknown.contains('/'))) {
        Some(name) => format!("did you mean \"{name}\"?"),
        None => "use an IANA name, such as \"Europe/Berlin\" or \"UTC\"".into(),
    }
}

fn in_unit(kind: Kind, node: &Node) -> Result<Kind, Mistake> {
    if !matches!(kind, Kind::Integer | Kind::Number) {
        return Err(node.mistake("`unit` needs a `type` of \"integer\" or \"number\""));
    }
    let unit = Unit::new(node.text()?).map_err(|why| node.mistake(why))?;
    Ok(Kind::Measured { integer: kind == Kind::Integer, unit })
}

/// The side that is not listed keeps its usual spellings.
fn boolean_words(section: &Node) -> Result<Kind, Mistake> {
    let listed = |key: &str| -> Result<Option<Vec<String>>, Mistake> {
        let Some(node) = section.get(key) else { return Ok(None) };
        let words = node.one_or_more()?.iter().map(|word| Ok(word.scalar()?.trim().to_owned()));
        words.collect::<Result<_, _>>().map(Some)
    };
    let (yes, no) = (listed("true-values")?, listed("false-values")?);
    let is = |words: &Option<Vec<String>>, meaning: bool, text: &str| match words {
        Some(words) => words.iter().any(|word| word == text),
        None => parse_boolean(text.as_bytes()) == Some(meaning),
    };
    let mut all = yes.iter().chain(&no).flatten();
    if let Some(both) = all.find(|word| is(&yes, true, word) && is(&no, false, word)) {
        let message = format!("{both:?} would be both true and false");
        return Err(section.require("type")?.mistake(message));
    }
    let shown = |words: &Option<Vec<String>>, usual: &str| {
        words.as_ref().map_or(usual.into(), |words| words.join(", "))
    };
    let description = format!("a boolean ({} or {})", shown(&yes, "true"), shown(&no, "false"));
    let parse = move |text: &str| {
        let text = text.trim_matches([' ', '\t']);
        let is_true = is(&yes, true, text);
        (is_true || is(&no, false, text)).then_some(Value::Boolean(is_true))
    };
    Ok(Kind::Custom(Arc::new(Custom { description, parse: Box::new(parse), is_boolean: true })))
}

pub(super) struct Types;

impl TableRule for Types {
    fn check_batch(&self, batch: &RowBatch, out: &mut Findings) {
        for &column in batch.typed_columns() {
            let mut rows = batch.rows_with(column, |value| matches!(value, Value::Invalid));
            if rows.is_empty() {
                continue;
            }
            let Some(severity) = out.severity_of(&TYPE) else { return };
            rows.retain(|&row| out.claim_cell(batch.id(row, column), severity));
            batch.flag_each(out, &TYPE, &rows, column, |row, subject| {
                mistyped(subject, batch.parser(column).kind, batch.cell(row, column), batch.layout)
                    .with_breach(decimals_breach(batch, row, column))
            });
        }
    }
}

/// For a number with decimals where whole ones are wanted. A key stays whole.
fn decimals_breach(batch: &RowBatch, row: usize, column: usize) -> Option<Breach> {
    let parser = batch.parser(column);
    let kind = &match parser.kind {
        Kind::Integer => Kind::Number,
        Kind::Measured { integer: true, unit } => {
            Kind::Measured { integer: false, unit: unit.clone() }
        }
        _ => return None,
    };
    let raw = batch.raw(row, column);
    let number = Cell { value: Parser { kind, ..parser }.parse(raw), raw }.approximate()?;
    let mut is_key = false;
    let mut settings = Vec::new();
    for bound in batch.binding.checks() {
        let is_own = |&target: &ColumnRef| {
            bound.columns(target).contains(&column) || bound.is_match(target, column)
        };
        is_key |= bound.check.unique_keys.iter().flatten().any(is_own);
        let named = bound.check.columns.iter().enumerate();
        let named = named.filter(|&(at, _)| is_own(&ColumnRef::Column(at)));
        let typings = named.map(|(_, named)| &named.typing).chain(&bound.check.cells);
        let whole = typings.filter(|typing| typing.declared.as_ref() == Some(parser.kind));
        settings.extend(whole.filter_map(|typing| typing.setting));
    }
    let breach = settings.first().filter(|_| !is_key)?.needs(Need::Decimals);
    Some(breach.doubted(number < -99.0 && looks_like_placeholder(number), PLACEHOLDER))
}

fn mistyped(subject: String, kind: &Kind, cell: Cell, layout: &Layout) -> Finding {
    if let Kind::Moment(form, DateFormat::Local(local)) = kind
        && local.spelling.parse(cell.text(), *form).is_some()
    {
        let zone = local.zone.name();
        let message = format!("{subject} does not exist in {zone}, where the clocks skip it");
        let hint = "if the clock that wrote it ignores daylight saving, leave out `timezone`";
        return Finding::new(message).with_hint(Some(hint));
    }
    let words = "if the column is spelled so, list its words in `true-values` and `false-values`";
    Finding::new(format!("{subject} is not {}", kind.describe()))
        .with_hint(wrong_type(kind, cell, layout))
        .with_hint(is_boolean_word(kind, cell).then_some(words))
}

fn is_boolean_word(kind: &Kind, cell: Cell) -> bool {
    const WORDS: &str = "t f y n yes no on off ja nein oui non si wahr falsch vrai faux x -1";
    *kind == Kind::Boolean
        && WORDS.split(' ').any(|word| word.as_bytes().eq_ignore_ascii_case(cell.text()))
}

/// Why a cell may not be of its column's type.
pub(super) fn wrong_type(kind: &Kind, cell: Cell, layout: &Layout) -> Option<String> {
    if classify(cell.text()) == Class::Marker {
        let key = if kind.is_from_schema() { "missingValues" } else { "missing" };
        return Some(format!("if it stands for no value, list it in `{key}`"));
    }
    let text = short_text(cell.text())?;
    let of_the_type = || match kind {
        Kind::Integer => number_hints::not_an_integer(text, layout),
        Kind::Number => not_a_number(text, layout),
        Kind::Measured { integer, unit } => {
            number_hints::not_measured(text, *integer, unit, layout)
        }
        Kind::Standard { integer, bare, .. } => number_hints::not_standard(text, *integer, *bare),
        Kind::Moment(form, format) => {
            date_hints::not_a_date(text, *form, format.spelling(), kind.is_from_schema())
        }
        Kind::Duration if text.matches(':').count() == 1 => {
            Some("a duration needs hours, minutes and seconds, as in 0:09:05 or 9:05:00".into())
        }
        _ => None,
    };
    let of_a_character = || characters::foreign_digit(text).or_else(|| characters::invisible(text));
    // A no-break space between groups of digits calls for an option, not for its removal.
    if number_hints::has_spaced_groups(text) || number_hints::unit_of(text).is_some() {
        of_the_type().or_else(of_a_character)
    } else {
        of_a_character().or_else(of_the_type)
    }
}
