//! Settles which row, or which comment, names the columns.

use std::collections::BTreeSet;

use super::table::{Columns, SampleRows, lossy};
use super::top::{Top, joined_names};
use super::{comments, lost_rows};
use crate::read::{Block, Class, Doubt, Header, Layout, Position, SkippedLines, classify};
use crate::value::trim;

/// Fills in the header and the columns, and returns the data rows.
pub(super) fn find_header<'a>(
    rows: SampleRows<'a>,
    top: Option<Top>,
    comment: Option<(&[u8], Position)>,
    layout: &mut Layout,
) -> SampleRows<'a> {
    let (block, options) = (rows.block, rows.expected.options);
    let told = options.has_header().or((!rows.expected.names.is_empty()).then_some(true));
    let is_recognised = top.is_some()
        || options.header_rows > Some(1)
        || (told != Some(false) && options.guesses_layout() && rows.starts_with_header());
    let mut columns = rows.columns();
    let mut data = rows;

    if let Some((line, position)) = comment.filter(|_| !is_recognised && !rows.records.is_empty()) {
        let mark_len = options.comment.map_or(1, |mark| mark.as_bytes().len());
        let cells = comments::cells(trim(&line[mark_len..]), &layout.syntax);
        let first = rows.records[0];
        let repeats = |(above, cell): (&&[u8], &[u8])| rows.are_equal(above, cell);
        let fits = (columns.width..=columns.width + columns.padding).contains(&cells.len());
        let is_names = || cells[..columns.width].iter().all(|name| classify(name) == Class::Name);
        // Above a row of words, only a name that the rules use shows the comment to be the header.
        let beats_first_row =
            || !rows.is_names(first) || cells.iter().any(|name| rows.is_wanted(name));
        if fits
            && cells.iter().zip(block.cells(first)).take(columns.width).skip(1).any(repeats)
            && options.comment.is_none()
        {
            layout.doubts.push(Doubt::CommentLikeRow { position, text: lossy(line) });
        } else if fits && is_names() && told.is_none_or(|told| told && beats_first_row()) {
            let names = cells[..columns.width].iter().map(|name| lossy(name)).collect();
            layout.header = Some(Header { names, position, ..Header::default() });
        }
    }
    if layout.header.is_none() && (is_recognised || told == Some(true)) {
        let records = header_records(rows, top);
        if let Some(&last) = records.last() {
            data = rows.from(rows.records.partition_point(|&record| record <= last));
            data = skip_below_header(data, &records, top, layout);
            let names;
            (columns, names) = name_columns(data, &records);
            layout.header = Some(Header {
                names,
                position: block.position(last, 0),
                is_short: columns.has_short_header,
                unsaved_formulas: unsaved_formulas(block, &records),
            });
        }
    }
    if let Some(names) = rows.expected.inherited_names
        && layout.header.as_ref().is_some_and(|header| header.names != names)
    {
        // The first row of a later part is data, unless it repeats the header.
        layout.header = Some(Header { names: names.into(), ..Header::default() });
        (data, columns.width, columns.padding, layout.last_skipped_row) = (rows, names.len(), 0, 0);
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

fn header_records(rows: SampleRows, top: Option<Top>) -> Vec<usize> {
    let options = rows.expected.options;
    if let Some(numbers) = options.header_at.as_ref().filter(|numbers| **numbers != [1]) {
        let records = numbers.iter().map(|&row| row as usize - 1);
        return records.filter(|&record| record < rows.block.len()).collect();
    }
    let is_comment = |record: usize| options.comment_rows().contains(&rows.block.row(record));
    let count = options.header_rows.map_or(top.map_or(1, |top| top.header), |count| count as usize);
    rows.records.iter().copied().filter(|&record| !is_comment(record)).take(count).collect()
}

fn unsaved_formulas(block: &Block, header: &[usize]) -> Vec<usize> {
    let columns = header.iter().flat_map(|&record| block.unsaved_formulas(record));
    BTreeSet::from_iter(columns).into_iter().collect()
}

/// Notes the rows of the `header`, and skips those of `data` that hold units.
fn skip_below_header<'a>(
    data: SampleRows<'a>,
    header: &[usize],
    top: Option<Top>,
    layout: &mut Layout,
) -> SampleRows<'a> {
    let (block, options) = (data.block, data.expected.options);
    let (first, last) = (header[0], header[header.len() - 1]);
    // A header whose number of rows was given may go on below the sample.
    let unseen = options.header_rows.map_or(0, |count| count.saturating_sub(header.len() as u64));
    layout.header_rows = header.len() as u64 + unseen;
    layout.skipped_after_header = options.skip_after_header.unwrap_or(0);
    if let Some(top) = top {
        if top.header > 1 {
            layout.guessed.push("header_rows");
            layout.doubts.push(Doubt::HeaderRows(SkippedLines::new(block, first, last)));
        }
        if top.units > 0 && options.skip_after_header.is_none() {
            let last_units = data.records[top.units - 1];
            layout.skipped_after_header = (last_units - last) as u64;
            layout.guessed.push("skipped_after_header");
            layout.doubts.push(Doubt::Units(SkippedLines::new(block, data.records[0], last_units)));
        }
    }
    layout.last_skipped_row =
        block.row(last).saturating_add(unseen).saturating_add(layout.skipped_after_header);
    let skipped =
        data.records.partition_point(|&record| block.row(record) <= layout.last_skipped_row);
    if options.skip_after_header > Some(0) {
        layout.doubts.extend(lost_rows::under_header(data, skipped));
    }
    // Rules that name columns would miss them in a header that has taken in a row.
    if options.header_rows > Some(1) && data.expected.names.is_empty() {
        layout.doubts.extend(lost_rows::in_header(data, last));
    }
    data.from(skipped)
}

fn name_columns(data: SampleRows, header: &[usize]) -> (Columns, Vec<String>) {
    let (block, options) = (data.block, data.expected.options);
    let joint = options.header_join.as_deref().filter(|_| options.header_rows.is_none());
    if let Some(joint) = joint.or((header.len() == 1).then_some("")) {
        let columns = data.columns_under(header[header.len() - 1]);
        let name = |column: usize| {
            let parts = header.iter().filter_map(|&record| block.cell_in(record, column)).map(trim);
            parts.filter(|part| !part.is_empty()).map(lossy).collect::<Vec<_>>().join(joint)
        };
        let named = (0..columns.width - usize::from(columns.has_short_header)).map(name);
        let corner = columns.has_short_header.then(String::new);
        return (columns, corner.into_iter().chain(named).collect());
    }
    let widths = |record: &usize| (block.record(*record).len(), block.filled_width(*record));
    let mut columns = data.columns_under(header.iter().copied().max_by_key(widths).unwrap_or(0));
    let named_width = header.iter().map(|&record| block.filled_width(record)).max().unwrap_or(0);
    let full_width = (columns.width + columns.padding).max(named_width);
    columns.width = columns.width.max(named_width);
    (columns.padding, columns.has_short_header) = (full_width - columns.width, false);
    let names = joined_names(block, header, columns.width);
    columns.has_labels = options.row_labels.unwrap_or(columns.has_labels && names[0].is_empty());
    (columns, names)
}
