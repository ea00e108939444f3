//! The files of one category, in as many lines as there is room for.

use std::collections::BTreeMap;

use super::entry::Entry;
use crate::report::Look;
use crate::report::style::{BOLD, DIM};
use crate::words::counted;

/// The title, the count of what is left out, and a blank line.
const FRAME_LINES: usize = 3;
/// A section that is cut has the detail of only its first few grids, if that is short.
const SAMPLES: usize = 3;
const SAMPLE_LINES: usize = 13;

pub(super) struct Section {
    title: &'static str,
    /// The most files that it names.
    limit: usize,
    pub files: usize,
    /// For each rule its first files, each with its place among all.
    by_rule: BTreeMap<String, Vec<(usize, Entry)>>,
}

impl Section {
    pub(super) fn new(title: &'static str, limit: usize) -> Section {
        Section { title, limit, files: 0, by_rule: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, rule: &str, entry: impl FnOnce() -> Entry) {
        let entries = self.by_rule.entry(rule.into()).or_default();
        if entries.len() < self.limit {
            entries.push((self.files, entry()));
        }
        self.files += 1;
    }

    /// The most lines that it takes with a line a file, if it names up to `limit` of them.
    pub(super) fn lines(&self, limit: usize) -> usize {
        if self.files == 0 { 0 } else { FRAME_LINES + self.files.min(self.limit).min(limit) }
    }

    /// Names up to `limit` files, with their detail while that fits the `spare` lines.
    pub(super) fn text(&self, limit: usize, spare: &mut usize, look: Look) -> String {
        if self.files == 0 {
            return String::new();
        }
        let entries = self.chosen(limit.min(self.limit));
        let left_out = self.files - entries.len();
        let title = format!("{}: {}", self.title, counted(self.files, "file"));
        let mut text = look.paint(&title, BOLD.underline()) + "\n";
        for (at, entry) in entries.into_iter().enumerate() {
            let fits = |detail: &&String| {
                let lines = detail.lines().count();
                let is_sample = at < SAMPLES && has_excerpt(detail) && lines <= SAMPLE_LINES;
                (left_out == 0 || is_sample) && lines <= *spare
            };
            match entry.detail.as_ref().filter(fits) {
                Some(detail) => {
                    let end = if has_excerpt(detail) { "\n\n" } else { "\n" };
                    let detail = detail.trim_end().to_owned() + end;
                    *spare -= detail.lines().count().saturating_sub(1);
                    text += &detail;
                }
                None => text += &entry.line,
            }
        }
        if left_out > 0 {
            text += &look.paint(&format!("and {}", counted(left_out, "more file")), DIM);
            text += "\n";
        }
        text.trim_end().to_owned() + "\n\n"
    }

    /// The rules take turns, so that a common fault does not hide a rare one.
    fn chosen(&self, limit: usize) -> Vec<&Entry> {
        let turns =
            (0..limit).flat_map(|turn| self.by_rule.values().filter_map(move |all| all.get(turn)));
        let mut chosen: Vec<&(usize, Entry)> = turns.take(limit).collect();
        chosen.sort_by_key(|(place, _)| place);
        chosen.into_iter().map(|(_, entry)| entry).collect()
    }
}

fn has_excerpt(detail: &str) -> bool {
    detail.trim_end().contains("\n\n")
}
