//! One file's findings, and the excerpt of its grid.

use anstyle::Style;

use crate::report::drawing::{Drawing, Mark};
use crate::report::escape::{for_log, path_for_log};
use crate::report::fold::{Fold, Folded, fold};
use crate::report::style::{ALSO_BAD, BAD, BOLD, DIM, DOUBTFUL, OTHER, Styled, plain};
use crate::report::{Look, words};
use crate::result::{ColumnCount, FileResult, Finding, Severity};
use crate::words::{counted, quoted};

const HINTS_OF_A_FOLD: usize = 3;
const VALUES_OF_A_FOLD: usize = 3;
/// So many columns get a line for findings that no entry counts.
const MORE_COLUMNS: usize = 10;
/// A hint is not repeated while it is among so many last ones.
const REMEMBERED_HINTS: usize = 20;

pub(super) fn text(result: &FileResult, look: Look) -> String {
    let (mut text, mut hints) = (String::new(), Vec::new());
    let findings = words::findings(result);
    let Folded { folds, rest } = if look.is_verbose || look.is_unfolded {
        Folded { folds: findings.iter().map(Fold::lone).collect(), rest: Vec::new() }
    } else {
        fold(result, &findings)
    };
    for fold in folds {
        text += &(line(result, fold.findings[0], look) + "\n");
        if fold.count > 1 {
            text += &format!("    {}\n", for_log(&extent(&fold)));
        }
        let new_hints = fold.findings.iter().filter_map(|finding| finding.hint());
        for hint in new_hints.take(HINTS_OF_A_FOLD) {
            if !hints.iter().rev().take(REMEMBERED_HINTS).any(|&shown| shown == hint) {
                text += &format!("    {} {}\n", look.paint("hint:", OTHER), for_log(hint));
                hints.push(hint);
            }
        }
    }
    text += &more_by_column(result, &rest, look);
    text.extend(words::unlisted(result).map(|note| format!("    {}\n", look.paint(&note, DIM))));
    text.extend(Drawing::of(result).map(|drawing| format!("\n{}", grid(&drawing, look))));
    text + "\n"
}

/// Where the findings are that no entry counts.
fn more_by_column(result: &FileResult, rest: &[(&ColumnCount, u64)], look: Look) -> String {
    let mut text = String::new();
    for (column, count) in rest.iter().take(MORE_COLUMNS) {
        let style = if column.severity == Severity::Error { BAD } else { DOUBTFUL };
        text += &format!(
            "{}: {count} more in {} {}\n",
            look.paint(&path_for_log(&result.path), BOLD),
            for_log(&words::column(column.column, column.column_name.as_deref())),
            look.paint(&format!("[{}]", for_log(&column.rule)), style)
        );
    }
    if rest.len() > MORE_COLUMNS {
        text += &format!(
            "    and more in at least {}\n",
            counted(rest.len() - MORE_COLUMNS, "other column")
        );
    }
    text
}

/// Such as `9 like this, on lines 4–11, 15: "x" ×7, "y" ×2`.
fn extent(fold: &Fold) -> String {
    let at_least = if fold.is_exact { "" } else { "at least " };
    let text = format!("{at_least}{} like this, on lines {}", fold.count, fold.lines());
    let commonest = fold.commonest(VALUES_OF_A_FOLD);
    if commonest.is_empty() {
        return text;
    }
    let valued = fold.valued();
    let named = commonest.iter().map(|&(_, count)| count).fold(0, u64::saturating_add);
    let values = commonest.iter().map(|&(value, count)| {
        let times = if count > 1 { format!(" ×{count}") } else { String::new() };
        quoted(value.as_bytes()) + &times
    });
    let values: Vec<String> = values.chain((named < valued).then(|| "…".into())).collect();
    let among =
        if fold.count > valued { format!("; of the first {valued}") } else { String::new() };
    format!("{text}{among}: {}", values.join(", "))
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

/// `[5]` is at fault, `(0)` is what it was compared with, and `{7}` has a violation of its own.
fn grid(drawing: &Drawing, look: Look) -> String {
    let marked = |text: &str, mark: Mark, usual: Style| -> Styled {
        match mark {
            Mark::Fault => (format!("[{}]", for_log(text)), BAD),
            Mark::Other => (format!("({})", for_log(text)), OTHER),
            Mark::AlsoFaulty => (format!("{{{}}}", for_log(text)), ALSO_BAD),
            Mark::None => (format!(" {} ", for_log(text)), usual),
        }
    };
    let edge = (if drawing.is_cut_left { "│ …" } else { "│" }.to_owned(), DIM);
    let titles = drawing.titles.iter().map(|title| marked(title, Mark::None, DIM));
    let mut rows = vec![
        [plain("   "), marked("line", Mark::None, DIM), edge.clone()]
            .into_iter()
            .chain(titles)
            .collect(),
    ];
    for row in &drawing.rows {
        let line = row.line.map_or("⋮".into(), |line| line.to_string());
        let start = [plain(""), marked(&line, row.mark, DIM), edge.clone()];
        let cells = row.cells.iter().map(|(cell, mark)| marked(cell, *mark, Style::new()));
        rows.push(
            start.into_iter().chain(cells).chain(row.more.then(|| ("…".into(), DIM))).collect(),
        );
    }
    let is_numbers = |at: usize| {
        let mut cells = drawing.rows.iter().filter_map(|row| row.cells.get(at));
        cells.any(|(cell, _)| cell.parse::<f64>().is_ok())
    };
    look.lines(&rows, " ", |column| column.checked_sub(3).is_none_or(is_numbers))
}
