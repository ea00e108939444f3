//! The explanations of the neighbour rules, each relation in each direction.

use crate::findings::{About, Example};

/// The `below` and the `right` rule of one relation. An example is three cells that keep it, and
/// a third cell that breaks it. With `previous`, there is a third rule, for the last two cells.
macro_rules! each {
    ($name:literal, $written:literal, $holds:literal, $detail:expr, [$a:literal, $b:literal, $good:literal], $bad:literal $(, $previous:ident)?) => {
        [
            each!("below", "above it", "\n", $name, $written, $holds, $detail, $a, $b, $good, $bad),
            each!("right", "to its left", ",", $name, $written, $holds, $detail, $a, $b, $good, $bad),
            $(About::new(
                concat!(stringify!($previous), "-", $name),
                concat!("Each cell ", $holds, " in the previous version."),
                PREVIOUS,
                Example::new(
                    concat!("change.key = [\"id\"]\ncolumn.n.previous = ", $written),
                    concat!("id,n\na,", $good, "\n").as_bytes(),
                    concat!("id,n\na,", $bad, "\n").as_bytes(),
                )
                .after(concat!("id,n\na,", $b, "\n")),
            ).of_neighbours(),)?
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
        .of_neighbours()
    };
}

const EQUALITY: &str = "Numbers are compared by exact value, and anything else as text. Missing cells are compared too.";
const ORDER: &str = "Untyped cells compare as numbers, ISO dates or text, and a pair of mixed kinds is a violation. A missing or mistyped cell is stepped over.";
const AMOUNT: &str = "The amount is a number, or a duration such as `\"60s\"`, `\"1d\"` or `\"1mo\"`. `max-change` also takes a percentage of the cell before. It starts afresh after a missing or mistyped cell, and after a malformed row.";
const PREVIOUS: &str = "Rows are paired by `change.key`, and columns by name. A new row or column passes. Only `equal` and `different` compare a missing cell. `max-change` takes a number, a duration, or a percentage of the old value.";
const RUN: &str = "A longer run, as from a stuck sensor, gets one finding, on its first cell too many. A missing cell ends a run.";

pub(super) static EQUAL: [About; 3] =
    each!("equal", "\"equal\"", "equals the one", EQUALITY, ["1", "1", "1.0"], "2", previous);
pub(super) static DIFFERENT: [About; 3] = each!(
    "different",
    "\"different\"",
    "differs from the one",
    EQUALITY,
    ["1", "2", "1"],
    "2",
    previous
);
pub(super) static INCREASING: [About; 3] = each!(
    "increasing",
    "\"increasing\"",
    "is greater than the one",
    ORDER,
    ["8", "9", "10"],
    "9",
    previous
);
pub(super) static NON_DECREASING: [About; 3] = each!(
    "non-decreasing",
    "\"non-decreasing\"",
    "is at least the one",
    ORDER,
    ["8", "9", "9"],
    "7",
    previous
);
pub(super) static DECREASING: [About; 3] = each!(
    "decreasing",
    "\"decreasing\"",
    "is less than the one",
    ORDER,
    ["10", "9", "8"],
    "9",
    previous
);
pub(super) static NON_INCREASING: [About; 3] = each!(
    "non-increasing",
    "\"non-increasing\"",
    "is at most the one",
    ORDER,
    ["9", "8", "8"],
    "10",
    previous
);
pub(super) static STEP: [About; 3] = each!(
    "step",
    "{ step = 0.1 }",
    "is exactly one step from the one",
    AMOUNT,
    ["0.1", "0.2", "0.3"],
    "0.5",
    previous
);
pub(super) static MAX_CHANGE: [About; 3] = each!(
    "max-change",
    "{ max-change = 5 }",
    "is within a set distance of the one",
    AMOUNT,
    ["20", "24", "19"],
    "31",
    previous
);
pub(super) static MAX_DECREASE: [About; 3] = each!(
    "max-decrease",
    "{ max-decrease = \"10%\" }",
    "is at most a set distance less than the one",
    "The amount is a number, or a percentage of the cell before. It suits a running total that is corrected now and then.",
    ["50", "100", "98"],
    "50",
    previous
);
pub(super) static MAX_REPEAT: [About; 2] = each!(
    "max-repeat",
    "{ max-repeat = 2 }",
    "ends only a short run of equal cells with those",
    RUN,
    ["7", "7", "8"],
    "7"
);

const RELATIONS: [&[About; 3]; 9] = [
    &EQUAL,
    &DIFFERENT,
    &INCREASING,
    &NON_DECREASING,
    &DECREASING,
    &NON_INCREASING,
    &STEP,
    &MAX_CHANGE,
    &MAX_DECREASE,
];

/// By direction, with `max-repeat` last in the two that have it.
pub(super) static ALL: [&About; 29] = {
    let mut all = [&EQUAL[0]; 29];
    let mut at = 0;
    while at < all.len() {
        all[at] = if at % 10 == 9 { &MAX_REPEAT[at / 10] } else { &RELATIONS[at % 10][at / 10] };
        at += 1;
    }
    all
};
