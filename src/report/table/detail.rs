//! One file's findings, and the excerpt of its grid.

use anstyle::Style;

use super::align::{self, Styled, plain};
use super::{BAD, BOLD, DIM, DOUBTFUL, OTHER};
use crate::report::Look;
use crate::report::escape::{for_log, path_for_log};
use crate::report::words::{self, Mark};
use crate::result::{Excerpt, FileResult, Finding, Severity};

pub(super) fn text(result: &FileResult, look: Look) -> String {
    let (mut text, mut hints) = (String::new(), Vec::new());
    for finding in words::findings(result).iter() {
        text += &(line(result, finding, look) + "\n");
        if let Some(hint) = finding.hint.clone().filter(|hint| !hints.contains(hint)) {
            text += &format!("    {} {}\n", look.paint("hint:", OTHER), for_log(&hint));
            hints = hints.into_iter().rev().take(20).chain([hint]).collect();
        }
    }
    text.extend(words::unlisted(result).map(|note| format!("    {}\n", look.paint(&note, DIM))));
    text.extend(
        result.excerpt.as_ref().map(|excerpt| format!("\n{}", grid(result, excerpt, look))),
    );
    text + "\n"
}

/// One finding, with no line end.
pub(super) fn line(result: &FileResult, finding: &Finding, look: Look) -> String {
    let (label, style) = match finding.severity {
        _ if result.error.is_some() => ("not checked: ", BAD),
        Severity::Error => ("", BAD),
        Severity::Warning => ("warning: ", DOUBTFUL),
        Severity::Accepted => ("accepted: ", DIM),
    };
    let (place, rule) = (
        words::location(&path_for_log(&result.path), finding),
        format!("[{}]", for_log(&finding.rule)),
    );
    format!(
        "{}: {}{} {}",
        look.paint(&place, BOLD),
        look.paint(label, style),
        for_log(&words::located_message(finding)),
        look.paint(&rule, style)
    )
}

/// `[5]` is at fault, and `(0)` is what it was compared with.
fn grid(result: &FileResult, excerpt: &Excerpt, look: Look) -> String {
    let marked = |text: &str, mark: Mark, usual: Style| -> Styled {
        match mark {
            Mark::Fault => (format!("[{}]", for_log(text)), BAD),
            Mark::Other => (format!("({})", for_log(text)), OTHER),
            Mark::None => (format!(" {} ", for_log(text)), usual),
        }
    };
    let edge = (if excerpt.first_column > 1 { "│ …" } else { "│" }.to_owned(), DIM);
    let titles = (0..excerpt.width()).map(|at| marked(&excerpt.title(at), Mark::None, DIM));
    let mut rows = vec![
        [plain("   "), marked("line", Mark::None, DIM), edge.clone()]
            .into_iter()
            .chain(titles)
            .collect(),
    ];
    for row in &excerpt.rows {
        let start = [
            plain(""),
            marked(&row.line.to_string(), words::mark(result, row, None), DIM),
            edge.clone(),
        ];
        let cells = row.cells.iter().enumerate().map(|(at, cell)| {
            marked(cell, words::mark(result, row, Some(excerpt.column(at))), Style::new())
        });
        rows.push(
            start.into_iter().chain(cells).chain(row.more.then(|| ("…".into(), DIM))).collect(),
        );
    }
    let is_numbers = |at: usize| {
        excerpt
            .rows
            .iter()
            .filter_map(|row| row.cells.get(at))
            .any(|cell| cell.parse::<f64>().is_ok())
    };
    align::lines(
        &rows,
        " ",
        |column| column.checked_sub(3).is_none_or(is_numbers),
        |text, style| look.paint(text, style),
    )
}
