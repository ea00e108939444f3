//! The rule under which `--audit` reports its doubts.

use super::family::Family;
use crate::findings::{About, Example};

pub(super) const FAMILY: Family = Family { rules: &[&SUSPECT], ..Family::WITHOUT_KEYS };

pub(crate) static SUSPECT: About = About::new(
    "suspect",
    "Under `--audit`, every cell fits its column.",
    "This marks a word, a spreadsheet error or a placeholder among numbers, a second date format, a typo, a broken shape, text that was encoded twice, and a code that a spreadsheet has changed. It also marks a cell that breaks a dependency, a sum or an order of its row, a stray from another column or unit, and a repeat.",
    Example::new("", b"item,share\nrent,0.4\nfood,0.2\n", b"item,share\nrent,0.4\nfood,#DIV/0!\n")
        .audited(),
)
.warning();
