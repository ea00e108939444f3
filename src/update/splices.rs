//! Sets, adds, moves and removes values in the text of a rules file, each in the style around it.

use std::ops::Range;

use toml_edit::Item;

use super::key::Key;
use super::text::Text;
use crate::error::Error;

impl Text {
    fn insert(&mut self, at: usize, new: String) -> Result<(), Error> {
        self.splice([(at..at, new)])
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
            let next = rest.trim_start_matches(SPACE);
            // A comment keeps its distance.
            range.start..text.len() - if next.starts_with('#') { rest.len() } else { next.len() }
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
}
