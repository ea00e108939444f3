//! A sample in, a layout out. Nothing here reads a file, or reports on one.

mod class;
mod comments;
mod delimiter;
mod table;

use std::collections::BTreeMap;

pub(crate) use class::{Class, classify, is_conflict_marker, is_intruder};
use comments::Comments;
use table::Rows;

use super::{
    Block, Delimiter, Doubt, Expectation, Flaw, Header, Layout, Position, ReadOptions,
    StandardDialect, Syntax, first_line,
};
use crate::value::{Cell, Notation, trim};

/// The start of a file's text, in whole lines.
pub(super) struct Sample<'a> {
    pub text: &'a [u8],
    /// Whether the file has no more.
    pub is_whole: bool,
}

/// The layout of a file of which `skipped` lines lie above `sample`, and the byte of the sample
/// at which its table starts.
pub(super) fn layout(
    sample: &Sample,
    skipped: u64,
    expected: &Expectation,
    block: &mut Block,
) -> (Layout, usize) {
    let options = expected.options;
    let mut layout = Layout::plain(0);
    let declared = delimiter::declared(sample.text).filter(|_| !options.is_strict());
    let text = &sample.text[declared.map_or(0, |(_, len)| len)..];
    // A spreadsheet does not show the `sep=` line, so it is no row.
    let top = Position { row: skipped + 1, line: skipped + 1 + u64::from(declared.is_some()) };

    let comments = split_below_comments(
        text,
        declared.map(|(delimiter, _)| delimiter),
        expected,
        &mut layout,
        block,
    );
    block.origin = below(top, comments.lines);
    layout.origin = block.origin;
    layout.notation = notation(&text[comments.bytes..], block, &layout.syntax, options);

    let records = trusted_records(block, options);
    let mut rows = Rows { block, records: &records, expected, notation: layout.notation };
    if options.guesses_layout() && options.skip_lines.is_none() {
        rows = skip_title(rows, &mut layout);
    }
    let comment = comments
        .last
        .filter(|_| layout.origin == block.origin)
        .map(|(line, above)| (line, below(top, above)));
    let data = find_header(rows, comment, &mut layout);
    note_doubts(data, sample.is_whole, &mut layout);

    let is_guess = [
        (
            "header",
            layout.header.is_some() && options.header.is_none() && expected.names.is_empty(),
        ),
        ("row_labels", layout.has_labels && options.row_labels.is_none()),
        ("skipped_lines", layout.origin.line > top.line && options.comment.is_none()),
        ("decimal", layout.notation.point == b',' && options.decimal.is_none()),
        ("dropped_columns", layout.padding > 0),
    ];
    layout
        .guessed
        .extend(is_guess.into_iter().filter_map(|(key, is_guess)| is_guess.then_some(key)));
    let start = (block.origin.line..layout.origin.line)
        .fold(comments.bytes, |at, _| at + first_line(&text[at..]).1);
    (layout, sample.text.len() - text.len() + start)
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
    let told = options.delimiter.or(options.is_strict().then_some(by_name));
    let delimiter = told
        .or(declared)
        .unwrap_or_else(|| delimiter::guess(&text[comments.bytes..], by_name, options));
    layout.syntax = options.syntax(delimiter);
    if told.is_none() && delimiter != by_name {
        layout.guessed.push("delimiter");
    }
    let mut split = |comments: &Comments| {
        block.load(&text[comments.bytes..]);
        block.split(&layout.syntax, &expected.limits);
        comments.may_hold_rows.then(|| {
            commonest(
                trusted_records(block, options).iter().map(|&record| block.record(record).len()),
            )
        })
    };
    if let Some(width) = split(&comments) {
        // With no table below them to compare with, such lines are the table.
        comments = Comments::find(text, options, |line| {
            width.is_none_or(|width| comments::cells(line, &layout.syntax).len() == width)
        });
        split(&comments);
    }
    comments
}

fn trusted_records(block: &Block, options: &ReadOptions) -> Vec<usize> {
    let keeps_blanks = options.keeps_blank_rows();
    let is_well_quoted = |record: usize| {
        block.flaws().is_empty()
            || block.flaws_of(record).iter().all(|&(_, flaw)| flaw >= Flaw::BadBytes)
    };
    let mut records = Vec::with_capacity(block.len());
    records.extend((0..block.len()).filter(|&record| {
        // The first row may be the header, whatever is wrong with its quotes.
        block
            .cells(record)
            .next()
            .is_some_and(|first| !is_intruder(first) || block.is_quoted(block.record(record).start))
            && (keeps_blanks || !block.is_blank(record))
            && (record == 0 || is_well_quoted(record))
    }));
    records
}

/// The commonest of `widths`, and the earliest on a tie.
fn commonest(widths: impl Iterator<Item = usize> + Clone) -> Option<usize> {
    let first = widths.clone().next()?;
    if widths.clone().all(|width| width == first) {
        return Some(first);
    }
    let mut counts = BTreeMap::new();
    for (at, width) in widths.enumerate() {
        counts.entry(width).or_insert((0, std::cmp::Reverse(at))).0 += 1;
    }
    counts.into_iter().max_by_key(|&(_, votes)| votes).map(|(width, _)| width)
}

fn notation(text: &[u8], block: &Block, syntax: &Syntax, options: &ReadOptions) -> Notation {
    let may_be_comma =
        || options.guesses_layout() && syntax.delimiter != Delimiter::COMMA && text.contains(&b',');
    let point = options.decimal.unwrap_or_else(|| match options.thousands {
        Some('.') => b',',
        Some(',') => b'.',
        _ if may_be_comma() && has_decimal_commas(block, syntax, options.thousands) => b',',
        _ => b'.',
    });
    Notation { point, thousands: options.thousands, any_grouping: false }
}

fn has_decimal_commas(block: &Block, syntax: &Syntax, thousands: Option<char>) -> bool {
    let (mut points, mut commas) = (0, 0);
    for cell in (0..block.len()).flat_map(|record| block.cells(record)).map(trim) {
        let reads = |point: u8, thousands: Option<char>| {
            Notation { point, thousands, any_grouping: false }.parse(cell).is_some()
        };
        // `1,000` could be either. Only a semicolon between cells speaks for a decimal comma.
        let could_be_grouped = || {
            syntax.delimiter.byte() != Some(b';')
                && !cell.starts_with(b"0")
                && reads(b'.', Some(','))
        };
        points += usize::from(cell.contains(&b'.') && reads(b'.', thousands));
        commas +=
            usize::from(cell.contains(&b',') && reads(b',', thousands) && !could_be_grouped());
    }
    commas > points
}

fn skip_title<'a>(rows: Rows<'a>, layout: &mut Layout) -> Rows<'a> {
    let count = rows.title_rows();
    if count == 0 {
        return rows;
    }
    let (block, first, start) = (rows.block, rows.records[0], rows.records[count]);
    // A row that was not trusted, or that runs over several lines, must be seen and reported.
    let is_plain = |record: usize| {
        block.is_blank(record) || rows.records[..count].binary_search(&record).is_ok()
    };
    if !(0..start).all(is_plain)
        || block.flaws_of(0).iter().any(|&(_, flaw)| flaw == Flaw::UnclosedQuote)
    {
        return rows;
    }
    layout.origin = block.position(start, 0);
    let text = block.cells(first).map(trim).find(|cell| !cell.is_empty()).unwrap_or_default();
    layout.doubts.push(Doubt::Title {
        position: block.position(first, 0),
        text: lossy(text),
        lines: layout.origin.line - 1,
    });
    rows.from(count)
}

/// Fills in the header and the columns, and returns the data rows.
fn find_header<'a>(
    rows: Rows<'a>,
    comment: Option<(&[u8], Position)>,
    layout: &mut Layout,
) -> Rows<'a> {
    let (block, options) = (rows.block, rows.expected.options);
    let told = options
        .header
        .or((!rows.expected.names.is_empty() || options.standard.is_some()).then_some(true));
    let is_recognised =
        told != Some(false) && options.guesses_layout() && rows.starts_with_header();
    let mut columns = rows.columns();
    let mut data = rows;

    if let Some((line, position)) = comment.filter(|_| !is_recognised && !rows.records.is_empty()) {
        let cells = comments::cells(trim(&line[1..]), &layout.syntax);
        let first = rows.records[0];
        let repeats = |(above, cell): (&&[u8], &[u8])| {
            Cell::untyped(above, rows.notation).equals(Cell::untyped(cell, rows.notation), None)
        };
        let fits = (columns.width..=columns.width + columns.padding).contains(&cells.len());
        let is_names = || cells[..columns.width].iter().all(|name| classify(name) == Class::Name);
        if fits
            && cells.iter().zip(block.cells(first)).take(columns.width).skip(1).any(repeats)
            && options.comment.is_none()
        {
            layout.doubts.push(Doubt::CommentLikeRow { position, text: lossy(line) });
        } else if fits && is_names() && told.is_none_or(|told| told && !rows.is_names(first)) {
            layout.header = Some(Header {
                names: cells[..columns.width].iter().map(|name| lossy(name)).collect(),
                position,
                is_short: false,
            });
        }
    }
    if layout.header.is_none() && (is_recognised || told == Some(true)) {
        let header_rows = header_records(rows, options.standard.as_ref());
        if let Some(&last) = header_rows.last() {
            data = rows.from(rows.records.partition_point(|&record| record <= last));
            columns = data.columns_under(last);
            let joint = options.standard.as_ref().map_or("", |dialect| &dialect.header_join);
            let named = (0..columns.width - usize::from(columns.has_short_header))
                .map(|column| name(block, &header_rows, column, joint));
            let names =
                columns.has_short_header.then(String::new).into_iter().chain(named).collect();
            layout.header = Some(Header {
                names,
                position: block.position(last, 0),
                is_short: columns.has_short_header,
            });
        }
    }
    (layout.width, layout.padding, layout.has_labels) =
        (columns.width, columns.padding, columns.has_labels);
    if layout.header.is_some()
        && told.is_none()
        && layout.width == 1
        && data.are_all_equal()
        && is_recognised
    {
        layout.doubts.push(Doubt::LoneName);
    }
    data
}

fn header_records(rows: Rows, dialect: Option<&StandardDialect>) -> Vec<usize> {
    match dialect {
        Some(dialect) if dialect.header_rows != [1] => dialect
            .header_rows
            .iter()
            .map(|&row| row as usize - 1)
            .filter(|&record| record < rows.block.len())
            .collect(),
        _ => {
            let is_comment = |record: usize| {
                dialect
                    .is_some_and(|dialect| dialect.comment_rows.contains(&rows.block.row(record)))
            };
            rows.records.iter().copied().find(|&record| !is_comment(record)).into_iter().collect()
        }
    }
}

fn name(block: &Block, header_rows: &[usize], column: usize, joint: &str) -> String {
    let parts = header_rows
        .iter()
        .filter_map(|&record| block.cells(record).nth(column))
        .map(trim)
        .filter(|part| !part.is_empty());
    parts.map(lossy).collect::<Vec<_>>().join(joint)
}

/// Notes what the data rows suggest of a guess gone wrong.
fn note_doubts(data: Rows, is_whole: bool, layout: &mut Layout) {
    let (block, options) = (data.block, data.expected.options);
    let fits = |&&record: &&usize| {
        (layout.width..=layout.width + layout.padding).contains(&block.record(record).len())
    };
    let Some(&first) = data.records.iter().find(fits) else { return };
    let position = block.position(first, 0);
    layout.first_row = Some(position);
    let mut cells = block.cells(first).skip(layout.data_columns().start);
    if layout.header.is_none() {
        let is_doubtful =
            options.header.is_none() && cells.any(|cell| classify(cell) == Class::Name);
        layout.first_row_hint = is_doubtful
            .then_some("the first row was read as data; if it names the columns, use --header");
    } else if cells.all(|cell| !classify(cell).is_typed())
        && data.records.last().is_some_and(|&last| !data.is_names(last))
    {
        layout.first_row_hint = Some(
            "the row under the header looks like units; remove it, or use --no-header with --skip-lines",
        );
    }
    if layout.width != 1 || options.standard.is_some() {
        return;
    }
    let is_text = |cell: usize| classify(block.cell(cell)) == Class::Name;
    let header_name = layout.name(0).map(str::as_bytes);
    let splits_on = |mark: &u8| {
        let count = |cell: &[u8]| trim(cell).iter().filter(|&byte| byte == mark).count();
        let each = count(block.cell(block.record(first).start));
        let is_even = |cell: usize| {
            !block.is_quoted(cell) && is_text(cell) && count(block.cell(cell)) == each
        };
        each > 0
            && header_name.is_none_or(|name| count(name) == each)
            && data.regular().all(|record| is_even(block.record(record).start))
    };
    // Saying what the delimiter is settles the unlikely ones.
    let marks = delimiter::CANDIDATES.iter().chain(if options.delimiter.is_none() {
        &b":~^\x01\x1f "[..]
    } else {
        &[]
    });
    if is_whole
        && layout.header.is_none()
        && data.records.len() == 1
        && is_text(block.record(first).start)
    {
        layout.doubts.push(Doubt::LoneText {
            position,
            text: lossy(trim(block.cell(block.record(first).start))),
        });
    } else if let Some(mark) = marks.copied().find(splits_on) {
        layout.doubts.push(Doubt::SplitsOn(mark.into()));
    }
}

fn lossy(text: &[u8]) -> String {
    String::from_utf8_lossy(text).into_owned()
}
