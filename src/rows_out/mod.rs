//! Writes a table's rows out: the good ones, the bad ones, and a marked workbook.
//!
//! ```text
//! check ─▶ transcript: a copy of the bytes ──────▶ less the lines of faulty rows ─▶ good rows
//!    └───▶ sink: faulty rows and violations ────▶ bad rows, and marks on the transcript's cells
//! ```
//!
//! Rows go to hidden drafts as soon as their verdicts are final, and the drafts get their names once
//! the check has ended. Each folder has a [`record`] of its outputs, and no other file is touched.

mod bad;
mod bad_file;
mod claims;
mod destinations;
mod folders;
mod good;
mod groups;
mod lines;
mod marked;
mod names;
mod parquet;
mod record;
mod router;
mod row;
mod sink;
mod spool;
mod stale;
mod target;

pub(crate) use destinations::Destinations;
pub(crate) use folders::OutputFolders;
pub(crate) use router::Router;
