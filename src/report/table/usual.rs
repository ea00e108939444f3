//! The usual table: each file's findings as they come, and then a row a file and the totals.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use super::{built_in, detail, profile};
use crate::report::escape::{for_log, path_for_log};
use crate::report::style::{BAD, DIM, DOUBTFUL, GOOD, Styled, note, plain, titles, verdict};
use crate::report::{Look, Writer, words};
use crate::result::{FileResult, Status, Summary};
use crate::words::counted;

/// Without `--verbose`, this many files of each status have their findings shown, and a row.
const DETAILED_FILES: u64 = 20;
const LISTED_FILES: u64 = 50;
const LISTED_FOLDERS: usize = 10;

#[derive(Default)]
pub(super) struct TableWriter {
    pub look: Look,
    /// The files that need attention so far, by status.
    counts: [u64; 3],
    rows: Vec<Vec<Styled>>,
    /// Those of them that have no row, by folder.
    unlisted: BTreeMap<String, u64>,
    /// For each guess on files that have no row: how many, and the first.
    guesses: BTreeMap<String, (u64, String)>,
    /// Whether the built-in rule failed a file so badly that it may not have been meant.
    pub has_doubt_of_rule: bool,
}

impl TableWriter {
    pub(super) fn new(look: Look) -> TableWriter {
        TableWriter { look, ..TableWriter::default() }
    }

    /// The folders with the most files that have no row.
    fn folder_rows(&self) -> Vec<Vec<Styled>> {
        let mut folders: Vec<_> = self.unlisted.iter().collect();
        folders.sort_by_key(|&(_, count)| Reverse(count));
        let (listed, others) = folders.split_at(folders.len().min(LISTED_FOLDERS));
        let mut rows: Vec<_> = listed
            .iter()
            .map(|(folder, count)| vec![plain(count), plain(for_log(folder))])
            .collect();
        if !others.is_empty() {
            let count: u64 = others.iter().map(|&(_, count)| count).sum();
            rows.push(vec![plain(count), (counted(others.len(), "other folder"), DIM)]);
        }
        rows
    }
}

fn row(result: &FileResult) -> Vec<Styled> {
    let style = match result.status {
        Status::Pass if result.warnings > 0 => DOUBTFUL,
        Status::Pass => GOOD,
        Status::Fail | Status::Error => BAD,
    };
    let status = (result.status.name().into(), style);
    let counts = [result.rows, result.columns, result.violations, result.warnings]
        .map(|count| if result.error.is_some() { plain("-") } else { plain(count) });
    let guesses = (for_log(&words::guesses(&result.dialect).join(", ")), DIM);
    [status, plain(path_for_log(&result.path))].into_iter().chain(counts).chain([guesses]).collect()
}

impl Writer for TableWriter {
    fn add(&mut self, result: &FileResult, out: &mut Vec<u8>) -> io::Result<()> {
        if self.look.is_quiet {
            return Ok(());
        }
        let count = &mut self.counts[result.status as usize];
        *count += u64::from(result.needs_attention());
        if result.needs_attention() && (self.look.is_verbose || *count <= DETAILED_FILES) {
            out.extend(detail::text(result, self.look).bytes());
        }
        out.extend(profile::text(result, self.look).bytes());
        if self.look.is_verbose || (result.needs_attention() && *count <= LISTED_FILES) {
            self.rows.push(row(result));
            return Ok(());
        } else if result.needs_attention() {
            *self.unlisted.entry(words::folder(&result.path).into()).or_default() += 1;
        }
        for guess in words::guesses(&result.dialect) {
            self.guesses.entry(guess).or_insert_with(|| (0, result.path.clone())).0 += 1;
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Vec<u8>) -> io::Result<()> {
        let look = self.look;
        if !self.rows.is_empty() {
            let has_guesses = self.rows.iter().any(|row| !row[6].0.is_empty());
            let guesses = if has_guesses { "read with" } else { "" };
            let names = ["status", "file", "rows", "columns", "violations", "warnings", guesses];
            self.rows.insert(0, titles(&names));
            writeln!(out, "{}", look.lines(&self.rows, "  ", |column| (2..6).contains(&column)))?;
        }
        let mut counts = look.counts(&["more files", "in"], 1, self.folder_rows());
        let guesses = self.guesses.iter().map(|(guess, (count, path))| {
            vec![plain(count), plain(for_log(guess)), plain(for_log(path))]
        });
        let files = if self.rows.is_empty() { "files" } else { "other files" };
        counts += &look.counts(&[files, "read with", "such as"], 1, guesses.collect());
        if !look.is_quiet {
            let rules = words::by_rule(summary).into_iter();
            let rules = rules.map(|(rule, count)| vec![plain(count), plain(for_log(rule))]);
            counts += &look.counts(&["count", "rule"], 1, rules.collect());
        }
        out.extend(counts.bytes());
        let undetailed: u64 =
            self.counts.iter().map(|count| count.saturating_sub(DETAILED_FILES)).sum();
        let cut = (undetailed > 0 && !look.is_verbose).then(|| {
            format!(
                "the findings of {} are not shown; -v shows all",
                counted(undetailed, "more file")
            )
        });
        for text in words::caveats(summary).into_iter().chain(cut) {
            out.extend(note(&text, look).bytes());
        }
        if self.has_doubt_of_rule {
            out.extend(built_in::advice(look).bytes());
        }
        out.write_all(verdict(summary, look).as_bytes())
    }
}
