//! The text of a rules file or a descriptor: reading it, parsing it, and pointing into it.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use toml::de::{DeTable, DeValue};

use super::node::MAX_DEPTH;
use super::strings::written_offset;
use super::{Data, Mistake, Node, yaml};
use crate::error::{RulesError, TextPosition};
use crate::value::without_bom;

const MAX_BYTES: u64 = 16 << 20;

pub(crate) struct Document {
    /// The path as messages show it.
    pub name: String,
    text: String,
}

impl Document {
    /// The error is a whole sentence, which starts with `name`.
    pub(crate) fn read(path: &Path, name: &str) -> Result<Document, String> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| format!("{name} cannot be read: {error}"))?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(format!("{name} is larger than 16 MiB, the most that rules may take"));
        }
        let text = str::from_utf8(&bytes).map_err(|error| {
            format!("{name} is not UTF-8 on line {}", line_after(&bytes[..error.valid_up_to()]))
        })?;
        Ok(Document::new(name.into(), text))
    }

    pub(crate) fn new(name: String, text: &str) -> Document {
        Document { name, text: without_bom(text).into() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// In bytes.
    pub(crate) fn size(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn toml(&self) -> Result<Node, Mistake> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let message = format!("this is not valid TOML: {}", error.message());
            Mistake::new(error.span().unwrap_or(0..0), message)
        })?;
        Ok(from_toml(0..0, &DeValue::Table(table.into_inner())))
    }

    /// JSON, or YAML if its name says so.
    pub(crate) fn descriptor(&self) -> Result<Node, Mistake> {
        let name = self.name.to_ascii_lowercase();
        if name.ends_with(".yaml") || name.ends_with(".yml") {
            yaml::parse(&self.text)
        } else {
            self.json()
        }
    }

    pub(crate) fn json(&self) -> Result<Node, Mistake> {
        let value = serde_json::from_str(&self.text).map_err(|error| {
            let above = self.text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let at = above.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            let message = format!("this is not valid JSON: {error}");
            Mistake::new(at..at, message.split(" at line").next().unwrap_or(""))
        })?;
        self.json_node(value, 0)
    }

    /// `serde_json` gives no positions, but a raw value is a slice of the text, and so has one.
    fn json_node(&self, value: &RawValue, depth: usize) -> Result<Node, Mistake> {
        let raw = value.get();
        let start = raw.as_ptr().addr() - self.text.as_ptr().addr();
        let span = start..start + raw.len();
        if depth > MAX_DEPTH {
            return Err(Mistake::too_deep(span));
        }
        let invalid = |error: serde_json::Error| {
            Mistake::new(span.clone(), format!("this is not valid JSON: {error}"))
        };
        let inner = |value: &RawValue| self.json_node(value, depth + 1);
        let data = match raw.as_bytes()[0] {
            b'n' => Data::Null,
            b't' | b'f' => Data::Switch(raw == "true"),
            b'"' => Data::Text(serde_json::from_str(raw).map_err(invalid)?),
            b'[' => {
                let items: Vec<&RawValue> = serde_json::from_str(raw).map_err(invalid)?;
                Data::List(items.into_iter().map(inner).collect::<Result<_, _>>()?)
            }
            b'{' => {
                let Members(members) = serde_json::from_str(raw).map_err(invalid)?;
                let entry = |(key, value)| Ok((inner(key)?, inner(value)?));
                Data::Table(members.into_iter().map(entry).collect::<Result<_, _>>()?)
            }
            _ => Data::Number(raw.into()),
        };
        Ok(Node { span, data })
    }

    /// The start of the character that byte `at` belongs to.
    fn floor(&self, at: usize) -> usize {
        (0..=at.min(self.text.len())).rev().find(|&at| self.text.is_char_boundary(at)).unwrap_or(0)
    }

    fn line_of(&self, span: &Range<usize>) -> usize {
        line_after(&self.text.as_bytes()[..self.floor(span.start)])
    }

    /// On one line, for a result.
    pub(crate) fn brief(&self, mistake: &Mistake) -> String {
        let help = mistake.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        format!("{}, line {}: {}{help}", self.name, self.line_of(&mistake.span), mistake.message)
    }

    pub(crate) fn error(&self, mut mistake: Mistake) -> RulesError {
        if let Some(within) = mistake.within.take() {
            let written = self.text.get(mistake.span.clone()).unwrap_or_default();
            let place = |offset| mistake.span.start + written_offset(written, offset);
            mistake.span = place(within.start)..place(within.end);
        }
        let start = self.floor(mistake.span.start);
        let column = self.text[..start].chars().rev().take_while(|&c| c != '\n').count() + 1;
        let span = start..self.floor(mistake.span.end).max(start);
        RulesError {
            rendered: self.render(&mistake).into(),
            position: Some(TextPosition { line: self.line_of(&span), column, span }),
            message: mistake.message.into(),
            help: mistake.help.map(Into::into),
        }
    }

    /// With the line, a caret and the suggestion.
    fn render(&self, mistake: &Mistake) -> String {
        let start = self.floor(mistake.span.start);
        let line_start = self.text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line = self.text[line_start..].lines().next().unwrap_or("");
        if line.len() > 2000 {
            return self.brief(mistake);
        }
        let span = (start - line_start).min(line.len())
            ..(self.floor(mistake.span.end).max(start) - line_start).min(line.len());
        let snippet = Snippet::source(line)
            .line_start(self.line_of(&mistake.span))
            .path(&self.name)
            .annotation(AnnotationKind::Primary.span(span));
        let help = mistake.help.iter().map(|help| Level::HELP.message(help));
        let report = Renderer::plain().render(&[Level::ERROR
            .primary_title(&mistake.message)
            .element(snippet)
            .elements(help)]);
        report.trim_start_matches("error: ").into()
    }
}

/// The number of the line that the byte after `text` is on.
fn line_after(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count() + 1
}

fn from_toml(span: Range<usize>, value: &DeValue) -> Node {
    let data = match value {
        DeValue::String(text) => Data::Text(text.to_string()),
        DeValue::Integer(integer) => Data::Number(
            i128::from_str_radix(integer.as_str(), integer.radix())
                .map_or_else(|_| integer.to_string(), |value| value.to_string()),
        ),
        DeValue::Float(float) => Data::Number(float.as_str().into()),
        DeValue::Boolean(is_on) => Data::Switch(*is_on),
        DeValue::Datetime(moment) => Data::Text(moment.to_string()),
        DeValue::Array(items) => {
            Data::List(items.iter().map(|item| from_toml(item.span(), item.get_ref())).collect())
        }
        DeValue::Table(entries) => {
            Data::Table(Vec::from_iter(entries.iter().map(|(key, value)| {
                let key = Node { span: key.span(), data: Data::Text(key.get_ref().to_string()) };
                (key, from_toml(value.span(), value.get_ref()))
            })))
        }
    };
    Node { span, data }
}

/// An object's keys and values, both raw.
#[derive(Default)]
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Members<'a>, D::Error> {
        deserializer.deserialize_map(Members::default())
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Members<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Members<'a>, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Members)
    }
}
