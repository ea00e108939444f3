//! Whether the built-in rule suits a file, as far as its result tells.

use crate::report::Look;
use crate::report::style::{BOLD, DOUBTFUL};
use crate::result::FileResult;

const BELOW: &str = "below-equal";
const RIGHT: &str = "right-different";
const RAGGED: &str = "ragged-row";
/// One wrong cell breaks the rule in up to four pairs of cells.
const FAULTS_OF_A_CELL: u64 = 4;
const MANY_FAULTS: u64 = 20;

pub(super) fn applies_to(result: &FileResult) -> bool {
    result.config.is_none() && result.profile.is_empty()
}

pub(super) fn has_id(rule: &str) -> bool {
    rule == BELOW || rule == RIGHT
}

pub(super) fn faults(result: &FileResult) -> u64 {
    count(result, BELOW).saturating_add(count(result, RIGHT))
}

/// Whether the file is plainly some other kind of table, and not a grid with a few faults.
pub(super) fn is_other_table(result: &FileResult) -> bool {
    let (rows, columns) = (result.rows.saturating_sub(count(result, RAGGED)), result.columns);
    let (changes, faults) = (count(result, BELOW), faults(result));
    let pairs = rows.saturating_sub(1).saturating_mul(columns);
    // Under a header, a few changing rows are already likelier a small table than a broken grid.
    let few = if result.dialect.header { 1 } else { FAULTS_OF_A_CELL };
    let mostly_changes = changes > few && changes > pairs / 2;
    let of_two_bad_rows = if result.dialect.header { 0 } else { columns.saturating_mul(4) };
    let has_many = faults > MANY_FAULTS.max(of_two_bad_rows);
    let is_widespread = faults >= pairs / 10 || changes >= rows.saturating_sub(1);
    mostly_changes || (changes > FAULTS_OF_A_CELL && has_many && is_widespread)
}

/// Whether the reader may not have meant this rule.
pub(super) fn is_in_doubt(result: &FileResult) -> bool {
    faults(result) > MANY_FAULTS || is_other_table(result)
}

/// Says which rule was used, and what else there is.
pub(super) fn advice(look: Look) -> String {
    format!(
        "{} with no rules file, the built-in rule was used: every cell must equal\n      \
         the cell below it and differ from the cell to its right. For other tables:\n        \
         {}  finds broken files and odd cells, with no rules\n        \
         {}     writes rules from good data\n",
        look.paint("note:", DOUBTFUL),
        look.paint("gridcheck --audit", BOLD),
        look.paint("gridcheck init", BOLD),
    )
}

fn count(result: &FileResult, rule: &str) -> u64 {
    result.by_rule.get(rule).copied().filter(|_| applies_to(result)).unwrap_or(0)
}
