//! Guesses at a file's layout that could hide a fault.

use std::fmt::Display;

use super::names::HEADER_NAME;
use crate::engine::{Table, TableRows, TableRule};
use crate::findings::{About, Example, Findings};
use crate::read::{Doubt, Layout, Position, SkippedLines, SkippedNotes};
use crate::result::Finding;
use crate::rules::Family;
use crate::words::quoted;

pub(super) const FAMILY: Family = Family {
    rules: &[
        &ONE_COLUMN,
        &SKIPPED_TITLE,
        &SKIPPED_ROWS,
        &SKIPPED_FOOTER,
        &SKIPPED_DATA,
        &MOSTLY_RAGGED,
    ],
    ..Family::WITHOUT_KEYS
};

static ONE_COLUMN: About = About::new(
    "one-column",
    "A file that reads as one column is meant to have one.",
    "This marks a lone text cell, such as a saved error page, and rows that all split evenly on another separator.",
    Example::new("", b"oak,elm\noak,elm\n", b"404: Not Found\n"),
).warning();

static SKIPPED_TITLE: About = About::new(
    "skipped-title",
    "Nothing above the table was skipped on a guess.",
    "Lines are a title when they lie above a header and are no rows of its table, or are narrow and a blank row follows. `--skip-lines N` confirms the guess, and `--skip-lines 0` turns it off.",
    Example::new("", b"1,2\n1,2\n", b"Weekly report\n\n1,2\n1,2\n"),
).warning();

static SKIPPED_ROWS: About = About::new(
    "skipped-rows",
    "No row under the first was taken for names or units on a guess.",
    "`--header-rows N` and `--skip-after-header N` confirm the guess, and `--header` turns it off.",
    Example::new(
        "",
        b"name,volts,amps\na,208,1.5\nb,240,2\n",
        b"name,volts,amps\n,V,A\na,208,1.5\nb,240,2\n",
    ),
)
.warning();

static SKIPPED_FOOTER: About = About::new(
    "skipped-footer",
    "Nothing below the table was skipped on a guess.",
    "Lines of text at the end are notes if the first starts as `Source:` or `1)` does, or is a sentence after a blank row. `--skip-footer N` confirms the guess, and `--skip-footer 0` turns it off.",
    Example::new("", b"town,pupils\nAsh,120\nElm,80\n", b"town,pupils\nAsh,120\nElm,80\nSource: county survey\n"),
).warning();

static SKIPPED_DATA: About = About::new(
    "skipped-data",
    "No line that looks like a row of the table is skipped.",
    "A file that comes without the title, units or notes that its reading options expect, or that was cut off, would otherwise lose rows unseen. A row of totals is no such row.",
    Example::new(
        "skip-footer = 1",
        b"town,pupils\nAsh,120\nElm,80\nSource: county survey\n",
        b"town,pupils\nAsh,120\nElm,80\nOak,45\n",
    ),
);

static MOSTLY_RAGGED: About = About::new(
    "mostly-ragged",
    "Most rows have as many cells as the header.",
    "When nearly every row is ragged, this says once what is likely wrong, and what mends it.",
    Example::new("header = true", b"x,y\n1,2\n3,4\n", b"x,y,z\n1,2\n3,4\n5,6\n7,8\n"),
)
.warning();

pub(super) struct Doubts;

impl TableRule for Doubts {
    fn check_header(&self, table: &Table, out: &mut Findings) {
        for doubt in &table.layout.doubts {
            report(doubt, table.layout, out);
        }
    }

    fn check_records(&self, rows: &TableRows, out: &mut Findings) {
        let Some(SkippedNotes { lines, text, lost_row }) = &rows.block.notes else { return };
        let position = rows.block.end();
        if let Some(below) = lost_row {
            let line = position.line + below;
            let position = Position { line, ..position };
            let skipped = SkippedLines { position, last_line: line, text: text.clone() };
            return report(&Doubt::LostRow("skip-footer", skipped), rows.table.layout, out);
        }
        let last_line = position.line + lines - 1;
        let skipped = SkippedLines { position, last_line, text: text.clone() };
        let message = describe_skip(&skipped, "as notes below the table");
        let hint = how_to_confirm("skip-footer", lines);
        out.add(&SKIPPED_FOOTER, position.row, 0, || {
            Finding::new(message).with_hint(Some(hint)).on_line(position.line)
        });
    }
}

fn describe_skip(skipped: &SkippedLines, how: &str) -> String {
    format!("skipped {} {how}, starting with {}", range(skipped), quoted(skipped.text.as_bytes()))
}

fn how_to_confirm(option: &str, lines: impl Display) -> String {
    format!("--{option} {lines} confirms this, and --{option} 0 reads it as data")
}

fn range(skipped: &SkippedLines) -> String {
    match (skipped.position.line, skipped.last_line) {
        (first, last) if first == last => format!("line {first}"),
        (first, last) => format!("lines {first} to {last}"),
    }
}

fn report(doubt: &Doubt, layout: &Layout, out: &mut Findings) {
    let mut add = |rule, at: Position, message: &str, hint: &str| {
        out.add(rule, at.row, 0, || Finding::new(message).with_hint(Some(hint)).on_line(at.line));
    };
    match doubt {
        Doubt::Title(skipped) => {
            let message = describe_skip(skipped, "above the table");
            let hint = how_to_confirm("skip-lines", skipped.last_line);
            add(&SKIPPED_TITLE, skipped.position, &message, &hint);
        }
        Doubt::HeaderRows(skipped) => {
            let message = format!("took {} as one header", range(skipped));
            let hint = format!(
                "--header-rows {} confirms this, and --header-rows 1 reads all but the first as data",
                layout.header_rows
            );
            add(&SKIPPED_ROWS, skipped.position, &message, &hint);
        }
        Doubt::Units(skipped) => {
            let message = describe_skip(skipped, "as units under the header");
            let hint = how_to_confirm("skip-after-header", layout.skipped_after_header);
            add(&SKIPPED_ROWS, skipped.position, &message, &hint);
        }
        Doubt::LostRow(option, SkippedLines { position, text, .. }) => {
            let (line, text) = (position.line, quoted(text.as_bytes()));
            let message = format!(
                "`{option}` skipped line {line}, which looks like a row, starting with {text}"
            );
            let hint = format!("it was not checked; if it is data, lower `{option}` for this file");
            add(&SKIPPED_DATA, *position, &message, &hint);
        }
        Doubt::MostlyRagged { cause, mend } => {
            let message = format!("nearly every row is ragged: {cause}");
            add(&MOSTLY_RAGGED, Position::default(), &message, mend);
        }
        Doubt::CommentLikeRow { position, text } => {
            let text = quoted(text.as_bytes());
            let message = format!("skipped {text} as a comment, though it looks like a row");
            let hint = "--comment '#' confirms this; if it is a row, put its first cell in quotes";
            add(&SKIPPED_DATA, *position, &message, hint);
        }
        Doubt::LoneName => {
            let at = layout.header.as_ref().map(|header| header.position).unwrap_or_default();
            let name = quoted(layout.name(0).unwrap_or("").as_bytes());
            let message = format!("{name} was taken as the header of the only column");
            let hint = "--header confirms this, and --no-header checks it as data";
            add(&HEADER_NAME, at, &message, hint);
        }
        Doubt::LoneText { position, text } => {
            let message = format!("the file holds nothing but {}", quoted(text.as_bytes()));
            let hint = "it may be an error message that was saved in place of the data";
            add(&ONE_COLUMN, *position, &message, hint);
        }
        Doubt::SplitsOn(mark) => {
            let flag = match mark {
                ' ' => "space".into(),
                '\t' => "tab".into(),
                _ => format!("{mark:?}"),
            };
            let message =
                format!("the file was read as one column, but every row splits evenly on {mark:?}");
            let hint = format!("if that is its delimiter, use --delimiter {flag}");
            add(&ONE_COLUMN, Position::default(), &message, &hint);
        }
    }
}
