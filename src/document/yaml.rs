//! YAML as the tree that JSON would give. As in YAML 1.2, `NO` and `on` are text.

use std::collections::HashMap;
use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle, Span, StrInput, Tag};

use super::node::{Data, MAX_DEPTH, Mistake, Node};

/// Aliases of aliases could otherwise make a few lines fill the memory.
const MAX_COPIED_BYTES: usize = 64 << 20;

pub(super) fn parse(text: &str) -> Result<Node, Mistake> {
    // The parser counts characters, and a span counts bytes.
    let offsets = text.char_indices().map(|(at, _)| at).collect();
    let mut reader = Reader {
        text,
        offsets,
        events: Parser::new_from_str(text),
        anchors: HashMap::new(),
        copied: 0,
    };
    let mut root = None;
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => {
                return root.ok_or_else(|| Mistake::new(0..0, "this file is empty"));
            }
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (_, span) if root.is_some() => {
                return Err(Mistake::new(span, "a second YAML document starts here"));
            }
            first => root = Some(reader.node(first, 0)?),
        }
    }
}

struct Reader<'a> {
    text: &'a str,
    offsets: Vec<usize>,
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    copied: usize,
}

impl<'a> Reader<'a> {
    fn bytes(&self, span: Span) -> Range<usize> {
        let [start, end] = [span.start, span.end]
            .map(|at| self.offsets.get(at.index()).map_or(self.text.len(), |&at| at));
        start..end
    }

    fn next(&mut self) -> Result<(Event<'a>, Range<usize>), Mistake> {
        match self.events.next() {
            Some(Ok((event, span))) => Ok((event, self.bytes(span))),
            Some(Err(error)) => {
                let span = self.bytes(Span::empty(*error.marker()));
                Err(Mistake::new(span, format!("this is not valid YAML: {}", error.info())))
            }
            None => Ok((Event::StreamEnd, 0..0)),
        }
    }

    fn node(
        &mut self,
        (event, span): (Event, Range<usize>),
        depth: usize,
    ) -> Result<Node, Mistake> {
        if depth > MAX_DEPTH {
            return Err(Mistake::too_deep(span));
        }
        let (data, anchor) = match event {
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).cloned();
                let node = node.ok_or_else(|| {
                    Mistake::new(span.clone(), "this alias stands inside its own anchor")
                })?;
                self.count_copy(&node, depth, &span)?;
                return Ok(node);
            }
            Event::Scalar(text, style, anchor, tag) => {
                (scalar(text.into_owned(), style, tag.as_deref()), anchor)
            }
            Event::SequenceStart(anchor, _) => (Data::List(self.items(depth)?), anchor),
            Event::MappingStart(anchor, _) => (Data::Table(entries(self.items(depth)?)?), anchor),
            _ => return Err(Mistake::new(span, "this is not valid YAML: a value is missing")),
        };
        let node = Node { span, data };
        if anchor > 0 {
            self.count_copy(&node, depth, &node.span)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    /// Those of a list, or the keys and values of a table.
    fn items(&mut self, depth: usize) -> Result<Vec<Node>, Mistake> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd, _) => return Ok(items),
                first => items.push(self.node(first, depth + 1)?),
            }
        }
    }

    fn count_copy(&mut self, node: &Node, depth: usize, at: &Range<usize>) -> Result<(), Mistake> {
        self.copied += size_of::<Node>() + node.scalar().map_or(0, str::len);
        if depth > MAX_DEPTH {
            return Err(Mistake::too_deep(at.clone()));
        } else if self.copied > MAX_COPIED_BYTES {
            return Err(Mistake::new(
                at.clone(),
                "the aliases up to here expand to more than 64 MiB",
            ));
        }
        let mut count = |inner| self.count_copy(inner, depth + 1, at);
        match &node.data {
            Data::List(items) => items.iter().try_for_each(count),
            Data::Table(entries) => {
                entries.iter().try_for_each(|(key, value)| count(key).and_then(|()| count(value)))
            }
            _ => Ok(()),
        }
    }
}

/// A number is what JSON takes for one, so `007` and `1_000` keep their spelling.
fn scalar(text: String, style: ScalarStyle, tag: Option<&Tag>) -> Data {
    if style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str") {
        return Data::Text(text);
    }
    let is_number = || {
        text.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            && serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok()
    };
    match text.as_str() {
        "" | "~" | "null" | "Null" | "NULL" => Data::Null,
        "true" | "True" | "TRUE" => Data::Switch(true),
        "false" | "False" | "FALSE" => Data::Switch(false),
        _ if is_number() => Data::Number(text),
        _ => Data::Text(text),
    }
}

/// A key `<<` brings in the entries of other tables, unless this one has their keys.
fn entries(items: Vec<Node>) -> Result<Vec<(Node, Node)>, Mistake> {
    let (mut entries, mut merged, mut names) =
        (Vec::new(), Vec::new(), foldhash::HashSet::default());
    let mut items = items.into_iter();
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        let name = key.scalar()?.to_owned();
        if name == "<<" {
            for table in value.items() {
                merged.extend_from_slice(table.entries()?);
            }
        } else if names.insert(name.clone()) {
            entries.push((Node { data: Data::Text(name), ..key }, value));
        } else {
            return Err(key.mistake("this key comes twice"));
        }
    }
    entries.extend(
        merged
            .into_iter()
            .filter(|(key, _)| key.text().is_ok_and(|name| names.insert(name.into()))),
    );
    Ok(entries)
}
