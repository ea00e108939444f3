//! Validate folders of CSV, TSV, Excel, Parquet and JSON lines files: each cell, the table as a
//! whole, and how it differs from its previous version.
//!
//! With no rules file, a grid passes when every cell equals the cell below it and differs from the
//! cell to its right.
//!
//! - [`satisfies_conditions`] says whether a grid in memory keeps that rule.
//! - A [`Checker`] finds the faults of a grid, a reader or a tree, with their true lines.
//! - [`Rules`] are compiled once, for any number of checks, and a [`Cancel`] stops a run.
//! - A [`Report`] writes results in any [`Format`], and [`merge`] reads saved ones back.
//!
//! ```
//! use gridcheck::{Checker, Format, Report, Status};
//!
//! let mut report = Report::new(Format::JSONL, Vec::new());
//! let summary = Checker::new().check_paths(["fixtures/passing"], |result| report.add(&result))?;
//! let text = String::from_utf8(report.finish(&summary)?)?;
//!
//! assert_eq!(summary.status(), Status::Pass);
//! assert_eq!(text.lines().count() as u64, summary.files() + 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default feature `cli` builds the command. With `default-features = false`, a program gets
//! the library without clap and the terminal crates.
//!
//! The library never prints or exits. What is wrong with one file is in that file's result; an
//! [`Error`] is what ends a whole run.

mod atomic;
mod audit;
mod background;
mod baseline;
mod batch;
mod cache;
mod cancel;
mod checker;
mod config;
mod diff;
mod document;
mod engine;
mod error;
mod explain;
mod expression;
mod findings;
mod grid;
mod hash;
mod infer;
mod keys;
mod lookup;
mod paths;
mod plan;
mod presence;
mod profile;
mod progress;
mod read;
mod relations;
mod report;
mod result;
mod rows_out;
mod rules;
mod schema;
mod snapshot;
mod source;
mod spill;
#[cfg(test)]
mod testing;
mod update;
mod value;
mod versions;
mod walk;
mod words;

pub use atomic::AtomicFile;
pub use cancel::Cancel;
pub use checker::{Checker, Rules};
pub use diff::{Change, ColumnDiff, DiffSummary, KeyOrigin, RowDiff, TableDiff};
pub use error::{Error, RulesError};
pub use explain::explain;
pub use grid::satisfies_conditions;
pub use infer::Inferred;
pub use progress::Progress;
pub use report::{DiffReport, Format, Report, escape_for_log, merge};
pub use result::{
    ColumnSummary, Dialect, Excerpt, ExcerptRow, FileResult, Finding, Place, PreviousVersion,
    Severity, Status, Summary, ViolationMap, Written, WrittenFile,
};
pub use update::Updated;
