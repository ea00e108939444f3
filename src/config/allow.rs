//! Reads `allow`.

use crate::document::{Mistake, Node};
use crate::findings::{Allowance, RowLimit};

/// A percentage with this many decimals is a whole number of billionths.
const DECIMALS: usize = 7;

/// The `allow` of a check or a column, if it has one.
pub(super) fn read(section: &Node) -> Result<Option<Allowance>, Mistake> {
    let Some(node) = section.get("allow") else { return Ok(None) };
    let read = match node.text() {
        Ok(text) => {
            billionths(text).map(|share| (RowLimit::Billionths(share), format!("{text:?}")))
        }
        Err(_) => node.count().ok().map(|count| (RowLimit::Count(count), count.to_string())),
    };
    let (limit, text) = read.ok_or_else(|| {
        node.mistake("`allow` is a number of rows, or a percentage from 0 to 100")
            .help("write allow = 5 or allow = \"2%\"")
    })?;
    Ok(Some(Allowance { id: node.span.start, limit, text }))
}

fn billionths(percentage: &str) -> Option<u64> {
    let number = percentage.strip_suffix('%')?.trim();
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if whole.is_empty() || !is_digits(whole) || !is_digits(fraction) {
        return None;
    }
    let share = format!("{whole}{fraction:0<DECIMALS$.DECIMALS$}").parse().ok()?;
    (share <= RowLimit::BILLION).then_some(share)
}

#[test]
fn a_percentage_is_read_exactly() {
    let good = ["2%", "0.5 %", "100%", "0.000000199%"].map(billionths);
    assert_eq!(good, [20_000_000, 5_000_000, 1_000_000_000, 1].map(Some));
    assert_eq!(["2", "%", "-1%", "+1%", "100.1%", "1e1%", "1.2.3%"].map(billionths), [None; 7]);
}
