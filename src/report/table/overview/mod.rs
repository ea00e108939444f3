//! The table for a first look at files that the built-in rule does not suit. It starts with what
//! is wrong whatever the rules, and has a fixed number of lines however many files there are.

mod entry;
mod section;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use entry::{Category, Entry, is_structural};
use section::Section;

use super::built_in;
use crate::report::escape::for_log;
use crate::report::style::{DIM, Styled, note, plain, verdict};
use crate::report::{Look, words};
use crate::result::{FileResult, Summary};
use crate::words::counted;

const LISTED_RULES: usize = 10;
const LISTED_GUESSES: usize = 4;
const LISTED_NOTES: usize = 5;
const MOST_FILES: usize = 20;

pub(super) struct Overview {
    look: Look,
    /// One for each [`Category`].
    sections: [Section; 5],
    files_by_rule: BTreeMap<String, u64>,
    files_by_guess: BTreeMap<String, u64>,
    has_other_tables: bool,
}

impl Overview {
    pub(super) const MAX_LINES: usize = 95;

    pub(super) fn new(look: Look) -> Overview {
        Overview {
            look,
            sections: [
                Section::new("Structural faults", MOST_FILES),
                Section::new("Could not be checked", 10),
                Section::new("Faults in cells", 10),
                Section::new("Only warnings", 5),
                Section::new("Well formed, but not grids of the built-in rule", 10),
            ],
            files_by_rule: BTreeMap::new(),
            files_by_guess: BTreeMap::new(),
            has_other_tables: false,
        }
    }

    /// A file whose findings are already shown is only counted.
    pub(super) fn add(&mut self, result: &FileResult, is_shown: bool) {
        for guess in words::guesses(&result.dialect) {
            *self.files_by_guess.entry(guess).or_default() += 1;
        }
        for (rule, _) in result.by_rule() {
            *self.files_by_rule.entry(rule.into()).or_default() += 1;
        }
        if result.needs_attention() && !is_shown {
            self.has_other_tables |= built_in::is_other_table(result);
            let (category, rule) = Category::of(result);
            self.sections[category as usize].add(rule, || Entry::new(result, self.look));
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.sections.iter().all(|section| section.files == 0)
    }

    pub(super) fn has_other_tables(&self) -> bool {
        self.has_other_tables
    }

    /// Whether any file is a well-formed grid with a few faults.
    pub(super) fn has_grids(&self) -> bool {
        self.sections[Category::Cells as usize].files > 0
    }

    /// `shown_lines` stand above it, and count towards its length.
    pub(super) fn text(&self, summary: &Summary, shown_lines: usize) -> String {
        let end = self.rules(summary) + &self.guesses() + &self.ending(summary);
        let room = Overview::MAX_LINES.saturating_sub(shown_lines + end.lines().count());
        let lines = |limit| self.sections.iter().map(|section| section.lines(limit)).sum::<usize>();
        let limit = (1..=MOST_FILES).rev().find(|&limit| lines(limit) <= room).unwrap_or(1);
        let mut spare = room.saturating_sub(lines(limit));
        let sections =
            self.sections.iter().map(|section| section.text(limit, &mut spare, self.look));
        sections.collect::<String>() + &end
    }

    fn rules(&self, summary: &Summary) -> String {
        let files = |rule: &str| self.files_by_rule.get(rule).copied().unwrap_or(0);
        let mut rules = words::by_rule(summary);
        // Warnings must not push a rare structural fault off the list.
        rules.sort_by_key(|&(rule, _)| (!is_structural(rule), Reverse(files(rule))));
        let rows = rules
            .iter()
            .map(|&(rule, count)| vec![plain(files(rule)), plain(count), plain(for_log(rule))]);
        self.short_table(&["files", "count", "rule"], rows.collect(), LISTED_RULES, "other rule")
    }

    fn guesses(&self) -> String {
        let mut guesses: Vec<_> = self.files_by_guess.iter().collect();
        guesses.sort_by_key(|&(_, files)| Reverse(files));
        let rows = guesses.iter().map(|(guess, files)| vec![plain(files), plain(for_log(guess))]);
        self.short_table(&["files", "read with"], rows.collect(), LISTED_GUESSES, "other way")
    }

    /// Columns of numbers, and then one of text.
    fn short_table(
        &self,
        names: &[&str],
        mut rows: Vec<Vec<Styled>>,
        limit: usize,
        noun: &str,
    ) -> String {
        let numbers = names.len() - 1;
        if rows.len() > limit + 1 {
            let mut last = vec![plain(""); numbers];
            last.push((format!("and {}", counted(rows.len() - limit, noun)), DIM));
            rows.splice(limit.., [last]);
        }
        self.look.counts(names, numbers, rows)
    }

    fn ending(&self, summary: &Summary) -> String {
        let mut notes = words::caveats(summary);
        if notes.len() > LISTED_NOTES + 1 {
            let more = format!("and {}", counted(notes.len() - LISTED_NOTES, "more note"));
            notes.splice(LISTED_NOTES.., [more]);
        }
        notes.push("-v shows all files, and -v --max-findings 0 all their findings".into());
        let notes: String = notes.iter().map(|text| note(text, self.look)).collect();
        notes + &built_in::advice(self.look) + &verdict(summary, self.look)
    }
}
