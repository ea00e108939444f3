//! A TOML, JSON or YAML value that knows where it was written, and keeps its numbers exact.

use std::ops::Range;

use crate::paths::Globs;
use crate::value::{Decimal, Kind, OwnedCell, Value};
use crate::words::{nearest, shorten};

pub(super) const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub span: Range<usize>,
    pub data: Data,
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Null,
    Switch(bool),
    Number(String),
    /// A string, or one of TOML's dates.
    Text(String),
    List(Vec<Node>),
    Table(Vec<(Node, Node)>),
}

/// Something wrong at one place in a rules file or a descriptor.
#[derive(Debug)]
pub(crate) struct Mistake {
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<String>,
    /// If `span` is that of a TOML string, the bytes of its value that are at fault.
    pub(super) within: Option<Range<usize>>,
}

impl Mistake {
    pub(crate) fn new(span: Range<usize>, message: impl Into<String>) -> Mistake {
        Mistake { span, message: message.into(), help: None, within: None }
    }

    pub(super) fn too_deep(span: Range<usize>) -> Mistake {
        Mistake::new(
            span.start..span.start,
            format!("this is nested more than {MAX_DEPTH} levels deep"),
        )
    }

    /// Places a mistake in the value of `string` in the document that holds the string.
    pub(crate) fn inside(self, string: &Node) -> Mistake {
        Mistake { span: string.span.clone(), within: Some(self.span.clone()), ..self }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Mistake {
        Mistake { help: Some(help.into()), ..self }
    }
}

impl Node {
    pub(crate) fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake::new(self.span.clone(), message)
    }

    pub(crate) fn min_above_max(&self) -> Mistake {
        self.mistake("`min` is above `max`").help("are the two the wrong way round?")
    }

    /// Moves all spans further into the text.
    pub(crate) fn shift(&mut self, by: usize) {
        self.span = self.span.start + by..self.span.end + by;
        match &mut self.data {
            Data::List(items) => items.iter_mut().for_each(|item| item.shift(by)),
            Data::Table(entries) => {
                for (key, value) in entries {
                    key.shift(by);
                    value.shift(by);
                }
            }
            _ => {}
        }
    }

    fn expected(&self, what: &str) -> Mistake {
        let found = match &self.data {
            Data::Null => "null",
            Data::Switch(_) => "true or false",
            Data::Number(number) => number,
            Data::Text(_) => "a string",
            Data::List(_) => "a list",
            Data::Table(_) => "a table",
        };
        self.mistake(format!("expected {what}, found {}", shorten(found.as_bytes(), 40)))
    }

    /// A null counts as absent.
    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        let is_key = |name: &Node| matches!(&name.data, Data::Text(name) if name == key);
        let (_, value) = self.entries().ok()?.iter().rfind(|(name, _)| is_key(name))?;
        Some(value).filter(|value| !matches!(value.data, Data::Null))
    }

    pub(crate) fn require(&self, key: &str) -> Result<&Node, Mistake> {
        self.entries()?;
        self.get(key).ok_or_else(|| self.mistake(format!("`{key}` is missing here")))
    }

    pub(crate) fn entries(&self) -> Result<&[(Node, Node)], Mistake> {
        if let Data::Table(entries) = &self.data {
            Ok(entries)
        } else {
            Err(self.expected("a table"))
        }
    }

    /// The entries of the table at `key`, or none if it is absent.
    pub(crate) fn entries_at(&self, key: &str) -> Result<&[(Node, Node)], Mistake> {
        self.get(key).map_or(Ok(&[]), Node::entries)
    }

    pub(crate) fn allow_only(&self, keys: &[&str]) -> Result<(), Mistake> {
        self.entries()?.iter().try_for_each(|(key, _)| key.one_of(keys, "key").map(drop))
    }

    pub(crate) fn list(&self) -> Result<&[Node], Mistake> {
        if let Data::List(items) = &self.data { Ok(items) } else { Err(self.expected("a list")) }
    }

    pub(crate) fn filled_list(&self) -> Result<&[Node], Mistake> {
        match self.list()? {
            [] => Err(self.mistake("this list is empty")),
            items => Ok(items),
        }
    }

    /// The items of a list, or else this value alone.
    pub(crate) fn items(&self) -> &[Node] {
        if let Data::List(items) = &self.data { items } else { std::slice::from_ref(self) }
    }

    /// The [items](Self::items) at `key`, or none if it is absent.
    pub(crate) fn items_at(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    pub(crate) fn one_or_more(&self) -> Result<&[Node], Mistake> {
        if self.items().is_empty() { self.filled_list() } else { Ok(self.items()) }
    }

    pub(crate) fn text(&self) -> Result<&str, Mistake> {
        if let Data::Text(text) = &self.data { Ok(text) } else { Err(self.expected("a string")) }
    }

    /// Any single value, as a cell would spell it.
    pub(crate) fn scalar(&self) -> Result<&str, Mistake> {
        match &self.data {
            Data::Text(text) | Data::Number(text) => Ok(text),
            Data::Switch(is_on) => Ok(if *is_on { "true" } else { "false" }),
            _ => Err(self.expected("a single value")),
        }
    }

    pub(crate) fn switch(&self) -> Result<bool, Mistake> {
        if let Data::Switch(is_on) = self.data {
            Ok(is_on)
        } else {
            Err(self.expected("true or false").help("write it without quotes"))
        }
    }

    pub(crate) fn count(&self) -> Result<u64, Mistake> {
        let count = if let Data::Number(number) = &self.data { number.parse().ok() } else { None };
        count.ok_or_else(|| self.expected("a whole number, 0 or more"))
    }

    pub(crate) fn decimal(&self) -> Result<Decimal, Mistake> {
        self.scalar()
            .ok()
            .and_then(Decimal::parse)
            .ok_or_else(|| self.expected("a number within 2000 places of the decimal point"))
    }

    /// These `patterns` as globs, with a mistake at the place of one that is not valid.
    pub(crate) fn globs(patterns: &[Node]) -> Result<Globs, Mistake> {
        let texts = patterns.iter().map(Node::text).collect::<Result<Vec<_>, _>>()?;
        Globs::new(&texts).map_err(|(at, why)| patterns[at].mistake(why))
    }

    /// This value as a number, a date, a boolean or text, whichever it reads as.
    pub(crate) fn untyped_cell(&self) -> Result<OwnedCell, Mistake> {
        let mut cell = Kind::Sortable.parse_literal(self.scalar()?);
        if let Data::Switch(is_on) = self.data {
            cell.value = Value::Boolean(is_on);
        }
        Ok(cell.into())
    }

    /// This string, which must be among `choices`. `noun` is what they are.
    pub(crate) fn one_of<'c>(&self, choices: &[&'c str], noun: &str) -> Result<&'c str, Mistake> {
        let all = || format!("use one of `{}`", choices.join("`, `"));
        let text = self.text().map_err(|mistake| mistake.help(all()))?;
        choices.iter().copied().find(|&choice| choice == text).ok_or_else(|| {
            let help = nearest(text, choices.iter().copied())
                .map_or_else(all, |near| format!("did you mean `{near}`?"));
            self.mistake(format!("unknown {noun} `{}`", shorten(text.as_bytes(), 60))).help(help)
        })
    }
}
