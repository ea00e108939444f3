//! The text of a rules file, and where each value, key and comment stands in it.
//!
//! `toml_edit` says where each value is and in which style it is written, and each edit is a splice
//! at that place. Printing its tree instead would change line ends, and regroup dotted keys.

use std::collections::HashMap;
use std::ops::Range;

use toml_edit::{Document, Item};

use super::key::{Key, Step};
use crate::error::Error;

pub(super) struct Text {
    document: Document<String>,
    /// Positions that move with the text around them.
    marks: Vec<usize>,
}

impl Text {
    pub(super) fn new(text: String) -> Result<Text, Error> {
        let document = Document::parse(text).map_err(|error| {
            Error::Rules(format!("the rules file cannot be edited in this style: {error}"))
        })?;
        Ok(Text { document, marks: Vec::new() })
    }

    pub(super) fn as_str(&self) -> &str {
        self.document.raw()
    }

    pub(super) fn get(&self, key: &Key) -> Option<&Item> {
        key.find(self.document.as_item())
    }

    /// The names in the table at `key`.
    pub(super) fn names(&self, key: &Key) -> Vec<String> {
        let table = self.get(key).and_then(Item::as_table_like);
        table.iter().flat_map(|table| table.iter()).map(|(name, _)| name.into()).collect()
    }

    /// A value as it is spelled.
    pub(super) fn spelling(&self, key: &Key) -> &str {
        &self.as_str()[self.span(key)]
    }

    /// The key of each value and each check, by where it starts.
    pub(super) fn keys_by_position(&self) -> HashMap<usize, Key> {
        let mut keys = HashMap::new();
        Key::default().walk(self.document.as_item(), &mut |key, item| {
            if let Some(span) = item.span().filter(|_| item.is_value() || key.0.len() == 2) {
                keys.insert(span.start, key.clone());
            }
        });
        keys
    }

    /// Remembers where `key` stands.
    pub(super) fn mark(&mut self, key: &Key) {
        self.marks.push(self.extent(key).start);
    }

    /// The line that each mark is on now, in the order in which they were made.
    pub(super) fn marked_lines(&self) -> impl Iterator<Item = usize> {
        self.marks.iter().map(|&mark| self.as_str()[..mark].matches('\n').count() + 1)
    }

    pub(super) fn span(&self, key: &Key) -> Range<usize> {
        self.get(key).and_then(Item::span).unwrap_or_default()
    }

    pub(super) fn line_start(&self, at: usize) -> usize {
        self.as_str()[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    /// Before the line break.
    pub(super) fn line_end(&self, at: usize) -> usize {
        at + self.as_str()[at..].lines().next().map_or(0, str::len)
    }

    /// Line breaks in `new` become those of the file.
    pub(super) fn splice(
        &mut self,
        edits: impl IntoIterator<Item = (Range<usize>, String)>,
    ) -> Result<(), Error> {
        let mut text = self.as_str().to_owned();
        let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let (mut edits, mut marks) = (Vec::from_iter(edits), self.marks.clone());
        edits.sort_by_key(|(range, _)| range.start);
        for (range, new) in edits.into_iter().rev() {
            let new = new.replace("\r\n", "\n").replace('\n', line_break);
            for mark in marks.iter_mut().filter(|mark| **mark >= range.start) {
                *mark =
                    if *mark < range.end { range.start } else { *mark - range.len() + new.len() };
            }
            text.replace_range(range, &new);
        }
        *self = Text { marks, ..Text::new(text)? };
        Ok(())
    }

    /// Whether it has a header or brackets of its own, or is a plain value, and is not just a step
    /// in dotted keys.
    fn is_written(item: &Item) -> bool {
        match item {
            Item::Table(table) => !table.is_dotted() && !table.is_implicit(),
            _ => item.as_inline_table().is_none_or(|table| !table.is_dotted()),
        }
    }

    /// The nearest header or brackets that `key` stands within.
    pub(super) fn host(&self, key: &Key) -> Key {
        let mut above = (1..key.0.len()).rev().map(|steps| key.first(steps));
        above.find(|above| self.get(above).is_some_and(Text::is_written)).unwrap_or_default()
    }

    /// The outermost values at and below `key`, and with `has_headers` all headers, in the file's order.
    pub(super) fn parts(&self, key: &Key, has_headers: bool) -> Vec<Key> {
        let Some(item) = self.get(key) else { return Vec::new() };
        let mut parts = Vec::from_iter(Text::is_written(item).then(|| key.clone()));
        if item.is_table() && Text::is_written(item) && !has_headers {
            return Vec::new();
        } else if item.is_table() || parts.is_empty() {
            parts.extend(
                self.names(key).iter().flat_map(|name| self.parts(&key.join(name), has_headers)),
            );
        }
        parts.sort_by_key(|part| self.span(part).start);
        parts
    }

    /// The values that stand directly under a header or within brackets.
    pub(super) fn members(&self, host: &Key) -> Vec<Key> {
        let mut members = match self.get(host).and_then(Item::as_array) {
            Some(list) => Vec::from_iter((0..list.len()).map(|at| host.with(Step::Index(at)))),
            None => self
                .names(host)
                .iter()
                .flat_map(|name| self.parts(&host.join(name), false))
                .collect(),
        };
        members.sort_by_key(|member| self.span(member).start);
        members
    }

    /// A header, an item of a list, or a value with its key.
    pub(super) fn statement(&self, key: &Key) -> Range<usize> {
        let (span, host, text) = (self.span(key), self.host(key), self.as_str());
        let Some(name) = key.name().filter(|_| self.get(key).is_some_and(Item::is_value)) else {
            return span;
        };
        let mut start = if self.get(&host).is_some_and(Item::is_value) {
            let ends = self.members(&host).into_iter().map(|member| self.span(&member).end);
            ends.filter(|&end| end <= span.start).max().unwrap_or(self.span(&host).start + 1)
        } else {
            let table = self.get(&key.parent()).and_then(Item::as_table_like);
            let name = table.and_then(|table| table.key(name)?.span());
            self.line_start(name.unwrap_or(span.clone()).start)
        };
        loop {
            start =
                text.len() - text[start..].trim_start_matches([' ', '\t', '\r', '\n', ',']).len();
            if !text[start..].starts_with('#') {
                return start..span.end;
            }
            start = self.line_end(start);
        }
    }

    /// From the first statement at or below `key` to the last.
    pub(super) fn extent(&self, key: &Key) -> Range<usize> {
        let parts = self.parts(key, true);
        match (parts.first(), parts.last()) {
            (Some(first), Some(last)) => self.statement(first).start..self.span(last).end,
            _ => 0..0,
        }
    }

    /// Whether `range` shares its lines with nothing but a comma and a comment.
    pub(super) fn is_alone(&self, range: &Range<usize>) -> bool {
        let text = self.as_str();
        let after = text[range.end..self.line_end(range.end)].trim_start_matches([' ', '\t', ',']);
        text[self.line_start(range.start)..range.start].trim().is_empty()
            && (after.is_empty() || after.starts_with('#'))
    }

    /// The start of the line that `at` is in, or of the comments directly above it.
    pub(super) fn above_comments(&self, at: usize) -> usize {
        let mut start = self.line_start(at);
        while start > 0
            && self.as_str()[self.line_start(start - 1)..]
                .trim_start_matches([' ', '\t'])
                .starts_with('#')
        {
            start = self.line_start(start - 1);
        }
        start
    }

    /// The end of the line that `at` is in, past any string that goes on below, and that line's comment.
    pub(super) fn comment(&self, mut at: usize) -> (usize, &str) {
        let mut strings = Vec::new();
        Key::default().walk(self.document.as_item(), &mut |_, item| {
            strings.extend(item.span().filter(|_| item.is_str()));
            let names = item
                .as_table_like()
                .into_iter()
                .flat_map(|table| table.iter().filter_map(|(name, _)| table.key(name)?.span()));
            strings.extend(names);
        });
        let text = self.as_str();
        loop {
            let end = self.line_end(at);
            let mark = text[at..end].find('#').map_or(end, |mark| at + mark);
            match strings.iter().find(|string| string.start < mark && mark < string.end) {
                Some(string) => at = string.end,
                None => return (end, &text[mark..end]),
            }
        }
    }

    /// The lines of a check, with the comments above it.
    pub(super) fn lines_of(&self, check: &Key) -> &str {
        let extent = self.extent(check);
        &self.as_str()[self.above_comments(extent.start)..self.line_end(extent.end)]
    }
}

/// A string as TOML spells it, on one line.
pub(super) fn string(text: &str) -> String {
    // JSON's escapes are all TOML's too.
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007F")
}
