//! Frames: tables that a program has in memory, and has saved only to hand them over. Each stands
//! for a file, which need not exist.

use std::sync::Arc;

use super::Lookups;
use crate::engine::Program;
use crate::read::{Delimiter, ReadOptions};
use crate::source::Source;

impl Lookups<'_> {
    /// How a frame is saved. This beats the rules, which may describe the file that it came from.
    pub(super) fn frame_options(&self, weaker: &ReadOptions) -> ReadOptions {
        let as_saved = ReadOptions {
            strict: Some(true),
            encoding: Some(encoding_rs::UTF_8),
            delimiter: Some(Delimiter::COMMA),
            quote: Some(Some(b'"')),
            escape: Some(b'"'),
            decimal: self.flags.decimal.or(Some(b'.')),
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

    /// `program`, fitted to `source` if that is a frame.
    pub(super) fn fit_to_frame(&self, source: &Source, program: Arc<Program>) -> Arc<Program> {
        if self.options.frame_of(source).is_none() {
            return program;
        }
        let mut program = Arc::unwrap_or_clone(program);
        program.plan.options = self.frame_options(&program.plan.options);
        program.plan.has_nulls = true;
        Arc::new(program)
    }
}
