//! Comment lines and blank lines above the table.

use crate::read::lines::first_line;
use crate::read::{ReadOptions, Syntax};
use crate::value::trim;

/// The lines at the top of a sample that are not part of its table.
#[derive(Default)]
pub(super) struct Comments<'a> {
    pub bytes: usize,
    pub lines: u64,
    /// The last comment, and how many lines are above it.
    pub last: Option<(&'a [u8], u64)>,
    /// Whether any of them has no space after its `#`, and so could be a row such as `#N/A,1`.
    pub may_hold_rows: bool,
}

impl<'a> Comments<'a> {
    /// Stops at the first line that is no comment, or that could be a row and `is_row`.
    pub(super) fn find(
        text: &'a [u8],
        options: &ReadOptions,
        is_row: impl Fn(&[u8]) -> bool,
    ) -> Comments<'a> {
        let mut found = Comments::default();
        let (mut at, mut lines) = (0, 0);
        let mark = options.comment.as_ref().map_or(&b"#"[..], |mark| mark.as_bytes());
        while options.guesses_layout()
            && text.get(at).is_some_and(|&first| first == mark[0] || first.is_ascii_whitespace())
        {
            let (line, next) = first_line(&text[at..]);
            if line.starts_with(mark) {
                let could_be_row =
                    options.comment.is_none() && !matches!(line, [_] | [_, b' ', ..]);
                if could_be_row && is_row(line) {
                    break;
                }
                found.may_hold_rows |= could_be_row;
                found.last = Some((line, lines));
            } else if !line.iter().all(|&byte| byte == b' ') {
                break;
            }
            (at, lines) = (at + next, lines + 1);
            if !(options.keeps_blank_rows() && trim(line).is_empty()) {
                (found.bytes, found.lines) = (at, lines);
            }
        }
        found
    }
}

/// The cells of one line, without their quotes and outer spaces.
pub(super) fn cells<'a>(line: &'a [u8], syntax: &Syntax) -> Vec<&'a [u8]> {
    let mut cells = Vec::new();
    Syntax { comment: None, ..*syntax }
        .record(line, 0, |field| cells.push(trim(field.content(line))));
    cells
}
