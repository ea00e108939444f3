//! Edits the text of a rules file.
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
}

impl Text {
    pub(super) fn new(text: String) -> Result<Text, Error> {
        let document = Document::parse(text).map_err(|error| {
            Error::Rules(format!("the rules file cannot be edited in this style: {error}"))
        })?;
        Ok(Text { document })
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

    /// The number of the first line of what is at `key`.
    pub(super) fn line(&self, key: &Key) -> usize {
        self.as_str()[..self.extent(key).start].matches('\n').count() + 1
    }

    fn span(&self, key: &Key) -> Range<usize> {
        self.get(key).and_then(Item::span).unwrap_or_default()
    }

    fn line_start(&self, at: usize) -> usize {
        self.as_str()[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    /// Before the line break.
    fn line_end(&self, at: usize) -> usize {
        at + self.as_str()[at..].lines().next().map_or(0, str::len)
    }

    /// Line breaks in `new` become those of the file.
    fn splice(
        &mut self,
        edits: impl IntoIterator<Item = (Range<usize>, String)>,
    ) -> Result<(), Error> {
        let mut text = self.as_str().to_owned();
        let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut edits = Vec::from_iter(edits);
        edits.sort_by_key(|(range, _)| range.start);
        for (range, new) in edits.into_iter().rev() {
            text.replace_range(range, &new.replace("\r\n", "\n").replace('\n', line_break));
        }
        *self = Text::new(text)?;
        Ok(())
    }

    fn insert(&mut self, at: usize, new: String) -> Result<(), Error> {
        self.splice([(at..at, new)])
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
    fn host(&self, key: &Key) -> Key {
        let mut above = (1..key.0.len()).rev().map(|steps| key.first(steps));
        above.find(|above| self.get(above).is_some_and(Text::is_written)).unwrap_or_default()
    }

    /// The outermost values at and below `key`, and with `has_headers` all headers, in the file's order.
    fn parts(&self, key: &Key, has_headers: bool) -> Vec<Key> {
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
    fn members(&self, host: &Key) -> Vec<Key> {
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
    fn statement(&self, key: &Key) -> Range<usize> {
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
    fn extent(&self, key: &Key) -> Range<usize> {
        let parts = self.parts(key, true);
        match (parts.first(), parts.last()) {
            (Some(first), Some(last)) => self.statement(first).start..self.span(last).end,
            _ => 0..0,
        }
    }

    /// Whether `range` shares its lines with nothing but a comma and a comment.
    fn is_alone(&self, range: &Range<usize>) -> bool {
        let text = self.as_str();
        let after = text[range.end..self.line_end(range.end)].trim_start_matches([' ', '\t', ',']);
        text[self.line_start(range.start)..range.start].trim().is_empty()
            && (after.is_empty() || after.starts_with('#'))
    }

    /// The start of the line that `at` is in, or of the comments directly above it.
    fn above_comments(&self, at: usize) -> usize {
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
    fn comment(&self, mut at: usize) -> (usize, &str) {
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

    /// The edit that adds `words` to the comment of the line that `at` is in.
    fn remark(&self, at: usize, words: &str) -> (Range<usize>, String) {
        let (end, comment) = self.comment(at);
        let words = words.replace(char::is_control, " ");
        (end..end, format!("{}{words}", if comment.is_empty() { "  # " } else { "; " }))
    }

    /// Adds `words` once to the comment after `key`, if that may give evidence which is now stale.
    pub(super) fn qualify_evidence(&mut self, key: &Key, words: &str) -> Result<(), Error> {
        let at = self.span(key).end;
        let comment = self.comment(at).1;
        if !comment.contains(|c: char| c.is_ascii_digit()) || comment.contains(words) {
            return Ok(());
        }
        self.splice([self.remark(at, words)])
    }

    /// Replaces the value at `key`, or adds it as the last of its table.
    pub(super) fn set(&mut self, key: &Key, value: &str) -> Result<(), Error> {
        if self.get(key).is_some() {
            return self.splice([(self.span(key), value.into())]);
        }
        let host = self.host(key);
        let members = self.members(&host);
        let shared =
            |member: &&Key| member.0.iter().zip(&key.0).take_while(|(a, b)| a == b).count();
        let entry = format!("{} = {value}", key.dotted_from(host.0.len()));
        self.add_after(&host, members.iter().max_by_key(shared), &entry)
    }

    pub(super) fn push(&mut self, list: &Key, value: &str) -> Result<(), Error> {
        self.add_after(list, self.members(list).last(), value)
    }

    fn add_after(&mut self, host: &Key, member: Option<&Key>, entry: &str) -> Result<(), Error> {
        let (is_inline, span) = (self.get(host).is_some_and(Item::is_value), self.span(host));
        let Some(last) = member.map(|member| self.statement(member)) else {
            let (inside, is_blank) = (span.start + 1, self.spelling(host) == "{}");
            return match is_inline {
                true => self.insert(inside, format!(" {entry}{}", if is_blank { " " } else { "" })),
                false => self.insert(self.line_end(span.start), format!("\n{entry}")),
            };
        };
        if !self.is_alone(&last) {
            return self.insert(last.end, format!(", {entry}"));
        }
        let (text, end) = (self.as_str(), self.line_end(last.end));
        let line = format!("\n{}{entry}", &text[self.line_start(last.start)..last.start]);
        let has_comma = text[last.end..end].trim_start().starts_with(',');
        match (is_inline, has_comma) {
            (false, _) => self.insert(end, line),
            (true, true) => self.insert(end, line + ","),
            (true, false) => self.splice([(last.end..last.end, ",".into()), (end..end, line)]),
        }
    }

    /// Adds a table with these `entries` at `key`, before its sibling `next` or else after all, and
    /// in the style of its neighbour.
    pub(super) fn add_table(
        &mut self,
        key: &Key,
        entries: &[String],
        next: Option<&str>,
    ) -> Result<(), Error> {
        let (parent, names) = (key.parent(), self.names(&key.parent()));
        let next = next.filter(|next| names.iter().any(|name| name == next));
        let inline =
            if entries.is_empty() { "{}".into() } else { format!("{{ {} }}", entries.join(", ")) };
        let Some(neighbour) =
            next.or(names.last().map(String::as_str)).map(|name| parent.join(name))
        else {
            return self.set(key, &inline);
        };
        let (first, extent) = (self.parts(&neighbour, true).remove(0), self.extent(&neighbour));
        if self.get(&first).is_some_and(Item::is_table) {
            let table = format!("[{}]\n{}", key.dotted_from(0), entries.join("\n"));
            return match next {
                Some(_) => self
                    .insert(self.above_comments(extent.start), format!("{}\n\n", table.trim_end())),
                None => self.insert(self.line_end(extent.end), format!("\n\n{}", table.trim_end())),
            };
        } else if next.is_none() {
            return self.set(key, &inline);
        }
        let host = self.host(&first);
        let entry = format!("{} = {inline}", key.dotted_from(host.0.len()));
        let comma = if self.get(&host).is_some_and(Item::is_value) { "," } else { "" };
        if self.is_alone(&self.statement(&first)) {
            let indent = &self.as_str()[self.line_start(extent.start)..extent.start];
            self.insert(self.above_comments(extent.start), format!("{indent}{entry}{comma}\n"))
        } else {
            self.insert(extent.start, format!("{entry}, "))
        }
    }

    /// Puts these tables of `parent` in this order, each with its comments. Returns false if they
    /// share lines.
    pub(super) fn reorder(&mut self, parent: &Key, names: &[String]) -> Result<bool, Error> {
        let extents = Vec::from_iter(names.iter().map(|name| self.extent(&parent.join(name))));
        let lines =
            |extent: &Range<usize>| self.above_comments(extent.start)..self.line_end(extent.end);
        let wanted = Vec::from_iter(extents.iter().map(lines));
        let mut places = wanted.clone();
        places.sort_by_key(|place| place.start);
        let style = |name: &String| {
            let first = self.parts(&parent.join(name), true).remove(0);
            (self.get(&first).is_some_and(Item::is_table), self.host(&first))
        };
        if !extents.iter().all(|extent| self.is_alone(extent))
            || places.windows(2).any(|pair| pair[0].end > pair[1].start)
            || names.iter().any(|name| style(name) != style(&names[0]))
            || self.get(parent).is_some_and(Item::is_value)
        {
            return Ok(false);
        }
        let moved = Vec::from_iter(wanted.into_iter().map(|lines| self.as_str()[lines].to_owned()));
        self.splice(places.into_iter().zip(moved)).map(|()| true)
    }

    /// Takes out the rule at `key`, and what would be left empty without it. Lines of its own become
    /// comments, and otherwise the line's comment names it. Either way, `why` follows.
    pub(super) fn remove(&mut self, key: &Key, why: &str) -> Result<(), Error> {
        let is_only = |key: &Key| match self.get(&key.parent()).and_then(Item::as_array) {
            Some(list) => list.len() == 1,
            None => self.names(&key.parent()).len() == 1,
        };
        let mut key = key.clone();
        while key.0.len() > key.section().0.len() + 1 && is_only(&key) {
            key = key.parent();
        }
        let (parts, mut edits) = (self.parts(&key, true), Vec::new());
        let text = self.as_str();
        for (at, part) in parts.iter().enumerate() {
            let range = self.statement(part);
            if self.is_alone(&range) {
                let starts =
                    text[range.clone()].match_indices('\n').map(|(end, _)| range.start + end + 1);
                edits.extend(starts.chain([range.start]).map(|start| (start..start, "# ".into())));
                if at + 1 == parts.len() {
                    edits.push(self.remark(range.end, &format!("since dropped: {why}")));
                }
                continue;
            }
            let rule = Vec::from_iter(text[range.clone()].split_whitespace()).join(" ");
            edits.push(self.remark(range.end, &format!("since dropped `{rule}`: {why}")));
            edits.push((self.with_comma(range), String::new()));
        }
        self.splice(edits)
    }

    /// A member of an inline table or list, with the comma and the spaces that part it from the others.
    fn with_comma(&self, range: Range<usize>) -> Range<usize> {
        const SPACE: [char; 2] = [' ', '\t'];
        let text = self.as_str();
        let before = text[..range.start].trim_end_matches(SPACE);
        let after = text[range.end..].trim_start_matches(SPACE);
        if let Some(rest) = after.strip_prefix(',') {
            range.start..text.len() - rest.trim_start_matches(SPACE).len()
        } else if before.ends_with(',') {
            before.len() - 1..range.end
        } else {
            before.len()..text.len() - after.len()
        }
    }

    /// Adds whole checks at the end.
    pub(super) fn append(&mut self, checks: &str) -> Result<(), Error> {
        let text = self.as_str();
        let gap = if text.is_empty() {
            ""
        } else if text.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        self.insert(text.len(), format!("{gap}{checks}\n"))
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
