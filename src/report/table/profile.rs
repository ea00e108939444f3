//! What each column of an audited file holds, a line a column.

use crate::report::Look;
use crate::report::escape::{for_log, path_for_log};
use crate::report::style::{BOLD, DOUBTFUL, Styled, plain, titles};
use crate::result::{ColumnSummary, Figure, FileResult};
use crate::words::{counted, shorten};

const TITLES: [&str; 9] =
    ["column", "type", "missing", "distinct", "min", "median", "max", "values", "doubts"];
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const SHOWN_VALUES: usize = 3;
const SHOWN_CHARACTERS: usize = 24;

/// Empty unless the report is verbose and the file was audited.
pub(super) fn text(result: &FileResult, look: Look) -> String {
    if !look.is_verbose || result.profile.is_empty() {
        return String::new();
    }
    let mut rows = vec![titles(&TITLES)];
    rows.extend(result.profile.iter().enumerate().map(|(at, column)| row(at, column)));
    // The last title is left out if nothing stands under it.
    if rows[1..].iter().all(|row| row.len() < TITLES.len()) {
        rows[0].pop();
    }
    let table = look.lines(&rows, "  ", |column| (2..7).contains(&column));
    let lines: String = table.lines().map(|line| format!("  {line}\n")).collect();
    let has_estimates = result.profile.iter().any(ColumnSummary::has_estimates);
    let key =
        if has_estimates { "  ~ is an estimate, and ≥ a count that may be higher\n" } else { "" };
    format!("{}\n{lines}{key}\n", look.paint(&path_for_log(&result.path), BOLD))
}

fn row(at: usize, column: &ColumnSummary) -> Vec<Styled> {
    let more = if column.more_distinct { ">" } else { "" };
    let about = mark(column, Figure::Median, "~");
    let mut row = vec![
        plain(column.name().map_or_else(|| format!("#{}", at + 1), short)),
        plain(short(column.kind())),
        plain(column.missing),
        plain(format!("{more}{}", column.distinct)),
        plain(column.min().map(short).unwrap_or_default()),
        plain(
            column.median().map(|median| format!("{about}{}", short(median))).unwrap_or_default(),
        ),
        plain(column.max().map(short).unwrap_or_default()),
        plain(values(column)),
    ];
    row.extend(doubts(column).map(|doubts| (doubts, DOUBTFUL)));
    row
}

fn mark(column: &ColumnSummary, figure: Figure, mark: &'static str) -> &'static str {
    if column.estimated.contains(&figure) { mark } else { "" }
}

fn doubts(column: &ColumnSummary) -> Option<String> {
    let mut doubts = Vec::new();
    if column.findings > 0 {
        doubts.push(counted(column.findings, "finding"));
    }
    if column.other_type > 0 {
        doubts.push(format!("{} of another type", counted(column.other_type, "cell")));
    }
    (!doubts.is_empty()).then(|| doubts.join(", "))
}

fn short(text: &str) -> String {
    for_log(&shorten(text.as_bytes(), SHOWN_CHARACTERS))
}

/// The histogram as bars, if there is one, and the commonest values that it does not cover.
fn values(column: &ColumnSummary) -> String {
    let at_least = mark(column, Figure::Commonest, "≥");
    let commonest = column.commonest.iter().chain(&column.commonest_words).take(SHOWN_VALUES);
    let listed = commonest.map(|(value, count)| format!("{} ({at_least}{count})", short(value)));
    Vec::from_iter(bars(column).into_iter().chain(listed)).join(", ")
}

fn bars(column: &ColumnSummary) -> Option<String> {
    let highest = *column.histogram.iter().max()?;
    let bar = |&count: &u64| match count {
        0 => '·',
        _ => BARS[(count as f64 / highest as f64 * (BARS.len() - 1) as f64).round() as usize],
    };
    let bars: String = column.histogram.iter().map(bar).collect();
    Some(format!("{}{bars}", mark(column, Figure::Histogram, "~")))
}
