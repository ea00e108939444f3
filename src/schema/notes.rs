//! Notes on a descriptor: what is not implemented, and what is probably misspelt.

use std::ops::Range;

use crate::document::{Data, Document, Mistake, Node};
use crate::findings::About;
use crate::rules::descriptor::{DESCRIPTOR, UNSUPPORTED};

/// Finding a line takes a pass over the text, and a hostile descriptor could ask for millions.
const MAX_NOTES: usize = 200;

/// Published packages often misspell or misplace these, and are still valid by the standard.
const TABLE_KEYS: [&str; 3] = ["primaryKey", "uniqueKeys", "foreignKeys"];

pub(super) struct Notes<'a> {
    document: &'a Document,
    list: Vec<(&'static About, String)>,
}

impl<'a> Notes<'a> {
    pub(super) fn new(document: &'a Document) -> Notes<'a> {
        Notes { document, list: Vec::new() }
    }

    fn add(&mut self, rule: &'static About, span: &Range<usize>, message: String) {
        // The limit is for each rule, as `severity` may turn one off and not another.
        let count = self.list.iter().filter(|(other, _)| std::ptr::eq(*other, rule)).count();
        let note = match count {
            ..MAX_NOTES => self.document.brief(&Mistake::new(span.clone(), message)),
            MAX_NOTES => format!("{} has more faults than these {MAX_NOTES}", self.document.name),
            _ => return,
        };
        self.list.push((rule, note));
    }

    pub(super) fn unsupported(&mut self, span: &Range<usize>, message: impl Into<String>) {
        self.add(&UNSUPPORTED, span, message.into());
    }

    pub(super) fn suspect(&mut self, span: &Range<usize>, message: String) {
        self.add(&DESCRIPTOR, span, message);
    }

    /// Notes the keys of `node` that are nearly one of its `own`, or that belong `elsewhere`.
    /// Returns the other unknown ones, which are mostly metadata.
    pub(super) fn near_misses<'n>(
        &mut self,
        node: &'n Node,
        own: &[&str],
        elsewhere: (&[&str], &str),
    ) -> Vec<&'n Node> {
        let plain = |key: &str| key.to_lowercase().replace(['_', '-', ' '], "");
        let mut unknown = Vec::new();
        for (key, value) in node.entries().unwrap_or_default() {
            let Some(name) = key.text().ok().filter(|name| !own.contains(name) && name.len() <= 64)
            else {
                continue;
            };
            let is_near = |known: &str, min_len: usize| {
                let slips = usize::from(known.len() >= min_len);
                strsim::osa_distance(&plain(known), &plain(name)) <= slips
                    && node.get(known).is_none()
            };
            let (others, home) = elsewhere;
            let (known, message) = if let Some(known) = own.iter().find(|known| is_near(known, 4)) {
                (known, format!("`{name}` has no effect; did you mean `{known}`?"))
            } else if let Some(known) =
                others.iter().find(|&&known| known == name || is_near(known, 6))
            {
                (known, format!("`{name}` has no effect here; `{known}` belongs in {home}"))
            } else {
                unknown.push(key);
                continue;
            };
            if TABLE_KEYS.contains(known) || asks_for_nothing(name, value) {
                self.suspect(&key.span, message);
            } else {
                self.unsupported(&key.span, message);
            }
        }
        unknown
    }

    pub(super) fn into_list(self) -> Vec<(&'static About, String)> {
        self.list
    }
}

/// Whether the key would change nothing even if it were read, as `"required": false` would not.
fn asks_for_nothing(key: &str, value: &Node) -> bool {
    match &value.data {
        Data::Null => true,
        Data::Switch(is_on) => !is_on && matches!(key, "required" | "unique"),
        _ => false,
    }
}
