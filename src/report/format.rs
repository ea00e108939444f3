//! What each format provides: a name, and a writer.

use std::io;

use crate::result::{FileResult, Summary};

/// A report format. Parse one from its name, such as `"sarif"`.
#[derive(Clone, Copy)]
pub struct Format {
    pub(super) name: &'static str,
    pub(super) start: fn(Look) -> Box<dyn Writer>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Look {
    pub is_verbose: bool,
    pub is_quiet: bool,
    pub has_color: bool,
    pub is_unfolded: bool,
}

/// What a format does. It writes whole lines, so that a progress bar can be drawn between calls.
pub(super) trait Writer: Send {
    fn add(&mut self, result: &FileResult, out: &mut Vec<u8>) -> io::Result<()>;
    fn finish(&mut self, summary: &Summary, out: &mut Vec<u8>) -> io::Result<()>;
}
