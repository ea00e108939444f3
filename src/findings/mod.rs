//! What becomes of the things that rules find. Each is one [`Violation`], and takes one route:
//!
//! ```text
//! rule ─▶ Findings ─▶ Excuses ─▶ List ─▶ result
//!                         └────▶ Verdicts, for sinks
//! ```
//!
//! A violation gets its message only if it may be listed, or if an excuse or a sink needs it.

mod about;
mod collector;
mod cutoff;
mod excerpt;
mod excuses;
mod faulty_cells;
mod list;
mod listing;
mod places;
mod tally;
mod tiles;
mod top;
mod violation;

pub(crate) use about::{About, Example};
pub(crate) use collector::{Findings, Found, Route, Wording};
pub(crate) use excerpt::{ExcerptBuilder, ROWS_AROUND};
pub(crate) use excuses::{
    Allowance, Excuses, Fingerprint, KnownViolations, RowLimit, ViolationCounts, digest_of,
};
pub(crate) use list::List;
pub(crate) use listing::Listing;
pub(crate) use places::place_on_sheet;
pub(crate) use tally::Tally;
pub(crate) use tiles::TileLines;
pub(crate) use violation::{Origin, Subject, Verdicts, Violation};
