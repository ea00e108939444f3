//! How a terminal shows things: colours, aligned columns, notes and the verdict.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::escape::for_log;
use super::{Look, words};
use crate::result::{Status, Summary};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(super) const ALSO_BAD: Style = AnsiColor::Red.on_default();
pub(super) const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const OTHER: Style = AnsiColor::Cyan.on_default();

/// A wider cell sticks out, and does not push its whole column aside.
const MAX_WIDTH: usize = 60;

pub(super) type Styled = (String, Style);

pub(super) fn plain(text: impl ToString) -> Styled {
    (text.to_string(), Style::new())
}

impl Look {
    pub(super) fn paint(self, text: &str, style: Style) -> String {
        if self.has_color && !text.is_empty() {
            format!("{style}{text}{style:#}")
        } else {
            text.into()
        }
    }

    /// `is_right` says, by column, which are aligned to the right.
    pub(super) fn lines(
        self,
        rows: &[Vec<Styled>],
        gap: &str,
        is_right: impl Fn(usize) -> bool,
    ) -> String {
        let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for (column, (text, _)) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            widths[column] = widths[column].max(text.width().min(MAX_WIDTH));
        }
        let line = |row: &Vec<Styled>| {
            let cells =
                row.iter().zip(&widths).enumerate().map(|(column, ((text, style), width))| {
                    let padding = " ".repeat(width.saturating_sub(text.width()));
                    if is_right(column) {
                        padding + &self.paint(text, *style)
                    } else {
                        self.paint(text, *style) + &padding
                    }
                });
            cells.collect::<Vec<_>>().join(gap).trim_end().to_owned() + "\n"
        };
        rows.iter().map(line).collect()
    }

    /// A table that starts with `numbers` columns of counts, and a blank line. Empty with no rows.
    pub(super) fn counts(
        self,
        names: &[&str],
        numbers: usize,
        mut rows: Vec<Vec<Styled>>,
    ) -> String {
        if rows.is_empty() {
            return String::new();
        }
        rows.insert(0, titles(names));
        self.lines(&rows, "  ", |column| column < numbers) + "\n"
    }
}

pub(super) fn titles(titles: &[&str]) -> Vec<Styled> {
    titles.iter().map(|&title| (title.to_owned(), DIM)).collect()
}

pub(super) fn note(text: &str, look: Look) -> String {
    format!("{} {}\n", look.paint("note:", DOUBTFUL), for_log(text))
}

pub(super) fn verdict(summary: &Summary, look: Look) -> String {
    let (word, style) = match summary.status() {
        Status::Pass => ("PASS", GOOD.bold()),
        Status::Fail => ("FAIL", BAD),
        Status::Error => ("ERROR", BAD),
    };
    format!(
        "{} {} {}\n",
        look.paint(word, style),
        words::totals(summary),
        look.paint(&format!("({:.2} s)", summary.seconds), DIM)
    )
}
