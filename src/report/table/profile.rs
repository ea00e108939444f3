//! What each column of an audited file holds, a line a column.

use crate::report::Look;
use crate::report::escape::{for_log, path_for_log};
use crate::report::style::{BOLD, Styled, plain, titles};
use crate::result::{ColumnSummary, FileResult};
use crate::words::shorten;

const TITLES: [&str; 8] =
    ["column", "type", "missing", "distinct", "min", "median", "max", "values"];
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
    let table = look.lines(&rows, "  ", |column| (2..7).contains(&column));
    let lines: String = table.lines().map(|line| format!("  {line}\n")).collect();
    format!("{}\n{lines}\n", look.paint(&path_for_log(&result.path), BOLD))
}

fn row(at: usize, column: &ColumnSummary) -> Vec<Styled> {
    let more = if column.more_distinct { ">" } else { "" };
    vec![
        plain(column.name().map_or_else(|| format!("#{}", at + 1), short)),
        plain(short(column.kind())),
        plain(column.missing),
        plain(format!("{more}{}", column.distinct)),
        plain(column.min().map(short).unwrap_or_default()),
        plain(column.median().map(short).unwrap_or_default()),
        plain(column.max().map(short).unwrap_or_default()),
        plain(values(column)),
    ]
}

fn short(text: &str) -> String {
    for_log(&shorten(text.as_bytes(), SHOWN_CHARACTERS))
}

/// The histogram as bars, or else the commonest values.
fn values(column: &ColumnSummary) -> String {
    let Some(&highest) = column.histogram.iter().max() else {
        let commonest = column.commonest().take(SHOWN_VALUES);
        let listed: Vec<_> =
            commonest.map(|(value, count)| format!("{} ({count})", short(value))).collect();
        return listed.join(", ");
    };
    let bar = |&count: &u64| match count {
        0 => '·',
        _ => BARS[(count as f64 / highest as f64 * (BARS.len() - 1) as f64) as usize],
    };
    column.histogram.iter().map(bar).collect()
}
