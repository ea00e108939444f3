//! Frames: tables that a program has in memory, and has saved only to hand them over. Each stands
//! for a file, which need not exist.

use std::sync::Arc;

use crate::engine::Program;
use crate::read::{Delimiter, ReadOptions};

/// How a frame is saved. This beats the rules, which may describe the file that it came from.
pub(super) fn options(flags: &ReadOptions, weaker: &ReadOptions) -> ReadOptions {
    let as_saved = ReadOptions {
        strict: Some(true),
        encoding: Some(encoding_rs::UTF_8),
        delimiter: Some(Delimiter::COMMA),
        quote: Some(Some(b'"')),
        escape: Some(b'"'),
        decimal: flags.decimal.or(Some(b'.')),
        header: Some(true),
        header_rows: Some(1),
        skip_after_header: Some(0),
        skip_lines: Some(0),
        skip_footer: Some(0),
        keep_blank_rows: Some(true),
        ..ReadOptions::default()
    };
    as_saved.or(weaker)
}

/// `program`, fitted to a frame.
pub(super) fn fit(flags: &ReadOptions, program: &mut Arc<Program>) {
    let plan = &mut Arc::make_mut(program).plan;
    plan.options = options(flags, &plan.options);
    plan.has_nulls = true;
}
