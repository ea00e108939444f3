//! A sample in, a layout out. Nothing here reads a file, or reports on one.

mod body;
mod comments;
mod decimal;
mod delimiter;
mod doubts;
mod header;
mod lost_rows;
mod ragged;
mod table;
mod top;
mod trial;

use comments::Comments;
pub(super) use lost_rows::Skipped;
use table::{SampleRows, commonest};
use top::Top;

use super::class::is_intruder;
use super::lines::first_line;
use super::{
    Block, Delimiter, Doubt, Expectation, Flaw, Layout, NoteSigns, Position, ReadOptions,
    SkippedLines,
};

/// Where the search for a sample's first two rows ends.
pub(super) const MAX_SAMPLE_LINES: usize = 1 << 20;

/// The start of a file's text, in whole lines.
pub(super) struct Sample<'a> {
    pub text: &'a [u8],
    /// Whether the file has no more.
    pub is_whole: bool,
}

/// The layout of a file of which the `skipped` lines lie above `sample`, and the byte of the sample
/// at which its table starts.
pub(super) fn layout_of_text(
    sample: &Sample,
    skipped: &mut Skipped,
    expected: &Expectation,
    block: &mut Block,
) -> (Layout, usize) {
    let options = expected.options;
    let mut layout = Layout::plain(0);
    let (declared, sep_len) =
        delimiter::declared(sample.text).filter(|_| !options.is_strict()).unzip();
    let text = &sample.text[sep_len.unwrap_or(0)..];
    // A spreadsheet does not show the `sep=` line, so it is no row.
    let row = skipped.count + 1;
    let top = Position { row, line: row + u64::from(declared.is_some()) };

    let comments = split_below_comments(text, declared, expected, &mut layout, block);
    block.origin = below(top, comments.lines);
    if comments.last.is_none() && comments.lines > 0 {
        layout.blank_above = Some(below(top, comments.lines - 1));
    }
    let comment = comments.last.map(|(line, above)| (line, below(top, above)));
    let rest = Sample { text: &text[comments.bytes..], ..*sample };
    find_table(block, &rest, comment, skipped, expected, &mut layout);
    let start = (block.origin.line..layout.origin.line)
        .fold(comments.bytes, |at, _| at + first_line(&text[at..]).1);
    (layout, sample.text.len() - text.len() + start)
}

/// Finds the title, the header, the units and the signs of notes among the cells of `block`, which
/// were split from `sample`. Typed cells have no text there. `comment` is the last one above them.
pub(super) fn find_table(
    block: &Block,
    sample: &Sample,
    comment: Option<(&[u8], Position)>,
    skipped: &mut Skipped,
    expected: &Expectation,
    layout: &mut Layout,
) {
    let options = expected.options;
    layout.origin = block.origin;
    layout.notation = decimal::notation(sample.text, block, &layout.syntax, options);
    let records = trusted_records(block, options);
    let mut rows = SampleRows::new(block, &records, expected, layout.notation);
    let guesses_notes = options.guesses_extras() && options.skip_footer.is_none();
    if guesses_notes {
        rows = rows.above_notes();
    }
    let (rows, found_top) = find_top(rows, layout);
    let comment = comment.filter(|_| layout.origin == block.origin);
    let data = header::find_header(rows, found_top, comment, layout);
    layout.doubts.extend(lost_rows::above_table(rows, skipped, layout));
    doubts::note_doubts(data, sample.is_whole, layout);
    ragged::diagnose(rows, data, sample.text, layout);
    if guesses_notes {
        layout.notes = note_signs(data, layout);
    } else if options.skip_footer > Some(0) {
        layout.notes = Some(NoteSigns::new(block, data.records, layout.width, true));
    }

    let guesses_header =
        options.has_header().is_none() && options.guesses_layout() && expected.names.is_empty();
    let guesses = [
        ("header", layout.header.is_some() && guesses_header),
        ("row_labels", layout.has_labels && options.row_labels.is_none()),
        ("skipped_lines", layout.origin.row > skipped.count + 1 && options.comment.is_none()),
        ("decimal", layout.notation.point == b',' && options.decimal.is_none()),
        ("dropped_columns", layout.padding > 0),
    ];
    layout.guessed.extend(guesses.iter().filter(|(_, is_guess)| *is_guess).map(|(key, _)| key));
}

fn below(top: Position, lines: u64) -> Position {
    Position { row: top.row + lines, line: top.line + lines }
}

/// Settles the delimiter, and splits what is below the comments into `block`.
fn split_below_comments<'a>(
    text: &'a [u8],
    declared: Option<Delimiter>,
    expected: &Expectation,
    layout: &mut Layout,
    block: &mut Block,
) -> Comments<'a> {
    let options = expected.options;
    let mut comments = Comments::find(text, options, |_| false);
    if comments.bytes == text.len() {
        comments = Comments::find(text, options, |_| true);
    }
    let by_name = Delimiter::of_name(expected.is_tsv);
    let told = options
        .delimiter
        .or((options.is_strict() || options.guess_delimiter == Some(false)).then_some(by_name));
    block.load(&text[comments.bytes..]);
    let delimiter = told
        .or(declared)
        .unwrap_or_else(|| delimiter::guess(&text[comments.bytes..], block, expected));
    layout.syntax = options.syntax(delimiter);
    if told.is_none() && delimiter != by_name {
        layout.guessed.push("delimiter");
    }
    let split = |block: &mut Block| {
        // If no header is asked for, two copies of a repeated line are enough to guess from.
        if options.guesses_layout() && options.has_header().is_none() && expected.names.is_empty() {
            block.split_folding(2, &layout.syntax, &expected.limits);
        } else {
            block.split(&layout.syntax, &expected.limits);
        }
    };
    split(block);
    if comments.may_hold_rows {
        let records = trusted_records(block, options);
        let width = commonest(records.iter().map(|&record| block.record(record).len()));
        // With no table below them to compare with, such lines are the table.
        comments = Comments::find(text, options, |line| {
            width.is_none_or(|width| comments::cells(line, &layout.syntax).len() == width)
        });
        block.load(&text[comments.bytes..]);
        split(block);
    }
    comments
}

fn trusted_records(block: &Block, options: &ReadOptions) -> Vec<usize> {
    let keeps_blanks = options.keeps_blank_rows();
    let is_well_quoted = |record: usize| {
        block.flaws().is_empty()
            || block.flaws_of(record).iter().all(|&(_, flaw)| flaw >= Flaw::BadBytes)
    };
    let is_row = |record: usize| {
        let first = block.cells(record).next();
        first
            .is_some_and(|first| !is_intruder(first) || block.is_quoted(block.record(record).start))
            && (keeps_blanks || !block.is_blank(record))
    };
    let mut records = Vec::with_capacity(block.len());
    for record in 0..block.len() {
        // The first row may be the header, whatever is wrong with its quotes.
        if (block.starts_with_text(record) || is_row(record))
            && (record == 0 || is_well_quoted(record))
        {
            records.push(record);
        }
    }
    records
}

/// Skips what lies above the header.
fn find_top<'a>(rows: SampleRows<'a>, layout: &mut Layout) -> (SampleRows<'a>, Option<Top>) {
    let options = rows.expected.options;
    let guesses_title = options.guesses_layout() && options.skip_lines.is_none();
    if options.guesses_extras()
        && options.header_rows.is_none()
        && let Some(top) = Top::find(rows).filter(|top| top.title == 0 || guesses_title)
        && let Some(below) = skip_title(rows, top.title, layout)
    {
        return (below, Some(top));
    }
    let title = match options.header_rows {
        _ if !guesses_title => 0,
        Some(2..) => rows.lone_rows(),
        _ => rows.title_rows(),
    };
    (skip_title(rows, title, layout).unwrap_or(rows), None)
}

/// `None` if the first `count` rows cannot be skipped.
fn skip_title<'a>(
    rows: SampleRows<'a>,
    count: usize,
    layout: &mut Layout,
) -> Option<SampleRows<'a>> {
    if count == 0 {
        return Some(rows);
    }
    let (block, title, start) = (rows.block, &rows.records[..count], rows.records[count]);
    // A row that was not trusted must be seen and reported.
    let is_plain = |record: usize| block.is_blank(record) || title.binary_search(&record).is_ok();
    if !(0..start).all(is_plain)
        || block.flaws_of(0).iter().any(|&(_, flaw)| flaw == Flaw::UnclosedQuote)
    {
        return None;
    }
    layout.origin = block.position(start, 0);
    layout.doubts.push(Doubt::Title(SkippedLines::new(block, title[0], start - 1)));
    Some(rows.from(count))
}

/// Only a table with a header and with rows that differ has its notes guessed.
fn note_signs(data: SampleRows, layout: &Layout) -> Option<NoteSigns> {
    let header = layout.header.as_ref().filter(|_| layout.width >= 2)?;
    let is_named_by_rules = header.names.iter().any(|name| data.is_wanted(name.as_bytes()));
    let has_rows = data.records.iter().any(|&record| data.block.filled_cells(record) >= 2);
    (has_rows && (is_named_by_rules || !data.are_stripes()))
        .then(|| NoteSigns::new(data.block, data.records, layout.width, false))
}
