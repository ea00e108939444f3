//! Lines of cells, padded into columns by their width on a terminal.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

/// A wider cell sticks out, and does not push its whole column aside.
const MAX_WIDTH: usize = 60;

pub(super) type Styled = (String, Style);

pub(super) fn plain(text: impl ToString) -> Styled {
    (text.to_string(), Style::new())
}

/// `is_right` says, by column, which are aligned to the right.
pub(super) fn lines(
    rows: &[Vec<Styled>],
    gap: &str,
    is_right: impl Fn(usize) -> bool,
    paint: impl Fn(&str, Style) -> String,
) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, (text, _)) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[column] = widths[column].max(text.width().min(MAX_WIDTH));
    }
    let line = |row: &Vec<Styled>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, ((text, style), width))| {
            let padding = " ".repeat(width.saturating_sub(text.width()));
            if is_right(column) {
                padding + &paint(text, *style)
            } else {
                paint(text, *style) + &padding
            }
        });
        cells.collect::<Vec<_>>().join(gap).trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
