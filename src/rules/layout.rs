//! Guesses at a file's layout that could hide a fault.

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
            let (rule, at) = place(doubt, table.layout);
            out.add(rule, at.row, 0, || {
                let (message, hint) = describe(doubt, table.layout);
                Finding::new(message).with_hint(Some(hint)).on_line(at.line)
            });
        }
    }

    fn check_records(&self, rows: &TableRows, out: &mut Findings) {
        let Some(SkippedNotes { lines, text, lost_row }) = &rows.block.notes else { return };
        let position = rows.block.end();
        if let Some(below) = lost_row {
            let line = position.line + below;
            out.add(&SKIPPED_DATA, position.row, 0, || {
                let (message, hint) = describe_lost_row("skip-footer", line, text);
                Finding::new(message).with_hint(Some(hint)).on_line(line)
            });
            return;
        }
        out.add(&SKIPPED_FOOTER, position.row, 0, || {
            let skipped =
                SkippedLines { position, last_line: position.line + lines - 1, text: text.clone() };
            Finding::new(format!(
                "skipped {} as notes below the table, starting with {}",
                range(&skipped),
                quoted(text.as_bytes())
            ))
            .with_hint(Some(format!(
                "--skip-footer {lines} confirms this, and --skip-footer 0 reads it as data"
            )))
            .on_line(position.line)
        });
    }
}

fn describe_lost_row(option: &str, line: u64, text: &str) -> (String, String) {
    (
        format!(
            "`{option}` skipped line {line}, which looks like a row, starting with {}",
            quoted(text.as_bytes())
        ),
        format!("it was not checked; if it is data, lower `{option}` for this file"),
    )
}

fn range(skipped: &SkippedLines) -> String {
    match (skipped.position.line, skipped.last_line) {
        (first, last) if first == last => format!("line {first}"),
        (first, last) => format!("lines {first} to {last}"),
    }
}

fn place(doubt: &Doubt, layout: &Layout) -> (&'static About, Position) {
    match doubt {
        Doubt::Title(skipped) => (&SKIPPED_TITLE, skipped.position),
        Doubt::CommentLikeRow { position, .. } => (&SKIPPED_DATA, *position),
        Doubt::HeaderRows(skipped) | Doubt::Units(skipped) => (&SKIPPED_ROWS, skipped.position),
        Doubt::LostRow(_, skipped) => (&SKIPPED_DATA, skipped.position),
        Doubt::MostlyRagged { .. } => (&MOSTLY_RAGGED, Position::default()),
        Doubt::LoneName => {
            (&HEADER_NAME, layout.header.as_ref().map(|header| header.position).unwrap_or_default())
        }
        Doubt::LoneText { position, .. } => (&ONE_COLUMN, *position),
        Doubt::SplitsOn(_) => (&ONE_COLUMN, Position::default()),
    }
}

/// The message and the hint.
fn describe(doubt: &Doubt, layout: &Layout) -> (String, String) {
    match doubt {
        Doubt::Title(skipped) => (
            format!(
                "skipped {} above the table, starting with {}",
                range(skipped),
                quoted(skipped.text.as_bytes())
            ),
            format!(
                "--skip-lines {} confirms this, and --skip-lines 0 reads it as data",
                skipped.last_line
            ),
        ),
        Doubt::HeaderRows(skipped) => (
            format!("took {} as one header", range(skipped)),
            format!(
                "--header-rows {} confirms this, and --header-rows 1 reads all but the first as data",
                layout.header_rows
            ),
        ),
        Doubt::Units(skipped) => (
            format!(
                "skipped {} as units under the header, starting with {}",
                range(skipped),
                quoted(skipped.text.as_bytes())
            ),
            format!(
                "--skip-after-header {} confirms this, and --skip-after-header 0 reads it as data",
                layout.skipped_after_header
            ),
        ),
        Doubt::LostRow(option, skipped) => {
            describe_lost_row(option, skipped.position.line, &skipped.text)
        }
        Doubt::MostlyRagged { cause, mend } => {
            (format!("nearly every row is ragged: {cause}"), mend.clone())
        }
        Doubt::CommentLikeRow { text, .. } => (
            format!("skipped {} as a comment, though it looks like a row", quoted(text.as_bytes())),
            "--comment '#' confirms this; if it is a row, put its first cell in quotes".into(),
        ),
        Doubt::LoneName => {
            let name = quoted(layout.name(0).unwrap_or("").as_bytes());
            (
                format!("{name} was taken as the header of the only column"),
                "--header confirms this, and --no-header checks it as data".into(),
            )
        }
        Doubt::LoneText { text, .. } => (
            format!("the file holds nothing but {}", quoted(text.as_bytes())),
            "it may be an error message that was saved in place of the data".into(),
        ),
        Doubt::SplitsOn(mark) => {
            let flag = match mark {
                ' ' => "space".into(),
                '\t' => "tab".into(),
                _ => format!("{mark:?}"),
            };
            (
                format!("the file was read as one column, but every row splits evenly on {mark:?}"),
                format!("if that is its delimiter, use --delimiter {flag}"),
            )
        }
    }
}
