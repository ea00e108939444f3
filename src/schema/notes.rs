//! Warnings about a descriptor: what is not implemented, and what is probably misspelt.

use std::ops::Range;

use crate::document::{Document, Mistake, Node};
use crate::engine::About;
use crate::rules::descriptor::{DESCRIPTOR, UNSUPPORTED};

/// Finding a line takes a pass over the text, and a hostile descriptor could ask for millions.
const MAX_NOTES: usize = 200;

pub(super) struct Notes<'a> {
    document: &'a Document,
    list: Vec<(&'static About, String)>,
}

impl<'a> Notes<'a> {
    pub(super) fn new(document: &'a Document) -> Notes<'a> {
        Notes { document, list: Vec::new() }
    }

    fn add(&mut self, rule: &'static About, span: &Range<usize>, message: String) {
        match self.list.len() {
            ..MAX_NOTES => {
                self.list.push((rule, self.document.brief(&Mistake::new(span.clone(), message))))
            }
            MAX_NOTES => self.list.push((
                rule,
                format!("{} has more warnings than these {MAX_NOTES}", self.document.name),
            )),
            _ => {}
        }
    }

    pub(super) fn unsupported(&mut self, span: &Range<usize>, message: String) {
        self.add(&UNSUPPORTED, span, message);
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
        for (key, _) in node.entries().unwrap_or_default() {
            let Some(name) = key.text().ok().filter(|name| !own.contains(name) && name.len() <= 64)
            else {
                continue;
            };
            let is_near = |known: &&&str| {
                strsim::osa_distance(&plain(known), &plain(name)) <= usize::from(known.len() > 5)
                    && node.get(known).is_none()
            };
            let (others, home) = elsewhere;
            if let Some(known) = own.iter().find(is_near) {
                self.suspect(&key.span, format!("`{name}` has no effect; did you mean `{known}`?"));
            } else if let Some(known) =
                others.iter().find(is_near).or(others.iter().find(|&&known| known == name))
            {
                let message = format!("`{name}` has no effect here; `{known}` belongs in {home}");
                self.suspect(&key.span, message);
            } else {
                unknown.push(key);
            }
        }
        unknown
    }

    pub(super) fn into_list(self) -> Vec<(&'static About, String)> {
        self.list
    }
}
