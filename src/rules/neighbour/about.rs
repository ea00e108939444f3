//! The explanations of the neighbour rules, each relation in both directions.

use crate::findings::{About, Example};

/// The `below` and the `right` rule of one relation. An example is three cells that keep it, and
/// a third cell that breaks it.
macro_rules! both {
    ($name:literal, $written:literal, $holds:literal, $detail:expr, [$a:literal, $b:literal, $good:literal], $bad:literal) => {
        [
            both!("below", "above it", "\n", $name, $written, $holds, $detail, $a, $b, $good, $bad),
            both!(
                "right",
                "to its left",
                ",",
                $name,
                $written,
                $holds,
                $detail,
                $a,
                $b,
                $good,
                $bad
            ),
        ]
    };
    ($key:literal, $side:literal, $gap:literal, $name:literal, $written:literal, $holds:literal, $detail:expr, $a:literal, $b:literal, $good:literal, $bad:literal) => {
        About::new(
            concat!($key, "-", $name),
            concat!("Each cell ", $holds, " ", $side, "."),
            $detail,
            Example::new(
                concat!("cells.", $key, " = ", $written),
                concat!($a, $gap, $b, $gap, $good, "\n").as_bytes(),
                concat!($a, $gap, $b, $gap, $bad, "\n").as_bytes(),
            ),
        )
    };
}

const EQUALITY: &str = "Numbers are compared by exact value, and anything else as text. Missing cells are compared too.";
const ORDER: &str = "Untyped cells compare as numbers, ISO dates or text, and a pair of mixed kinds is a violation. A missing or mistyped cell is stepped over.";
const AMOUNT: &str = "The amount is a number, or a duration such as `\"60s\"`, `\"1d\"` or `\"1mo\"`. It starts afresh after a missing or mistyped cell, and after a malformed row.";
const RUN: &str = "A longer run, as from a stuck sensor, gets one finding, on its first cell too many. A missing cell ends a run.";

pub(super) static EQUAL: [About; 2] =
    both!("equal", "\"equal\"", "equals the one", EQUALITY, ["1", "1", "1.0"], "2");
pub(super) static DIFFERENT: [About; 2] =
    both!("different", "\"different\"", "differs from the one", EQUALITY, ["1", "2", "1"], "2");
pub(super) static INCREASING: [About; 2] =
    both!("increasing", "\"increasing\"", "is greater than the one", ORDER, ["8", "9", "10"], "9");
pub(super) static NON_DECREASING: [About; 2] = both!(
    "non-decreasing",
    "\"non-decreasing\"",
    "is at least the one",
    ORDER,
    ["8", "9", "9"],
    "7"
);
pub(super) static DECREASING: [About; 2] =
    both!("decreasing", "\"decreasing\"", "is less than the one", ORDER, ["10", "9", "8"], "9");
pub(super) static NON_INCREASING: [About; 2] = both!(
    "non-increasing",
    "\"non-increasing\"",
    "is at most the one",
    ORDER,
    ["9", "8", "8"],
    "10"
);
pub(super) static STEP: [About; 2] = both!(
    "step",
    "{ step = 0.1 }",
    "is exactly one step from the one",
    AMOUNT,
    ["0.1", "0.2", "0.3"],
    "0.5"
);
pub(super) static MAX_CHANGE: [About; 2] = both!(
    "max-change",
    "{ max-change = 5 }",
    "is within a set distance of the one",
    AMOUNT,
    ["20", "24", "19"],
    "31"
);
pub(super) static MAX_REPEAT: [About; 2] = both!(
    "max-repeat",
    "{ max-repeat = 2 }",
    "ends only a short run of equal cells with those",
    RUN,
    ["7", "7", "8"],
    "7"
);

const RELATIONS: [&[About; 2]; 9] = [
    &EQUAL,
    &DIFFERENT,
    &INCREASING,
    &NON_DECREASING,
    &DECREASING,
    &NON_INCREASING,
    &STEP,
    &MAX_CHANGE,
    &MAX_REPEAT,
];

pub(super) static ALL: [&About; 18] = {
    let mut all = [&EQUAL[0]; 18];
    let mut at = 0;
    while at < all.len() {
        all[at] = &RELATIONS[at % 9][at / 9];
        at += 1;
    }
    all
};
