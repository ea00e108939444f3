//! Says once that a folder without rules is not in UTF-8, and not once for each of its files.

use crate::result::{FileResult, Summary};
use crate::rules::encoding::NOT_UTF8;
use crate::words::counted;

const NAMED_FILES: usize = 3;

#[derive(Default)]
pub(super) struct NotUtf8Files {
    has_shown_one: bool,
    /// Those after it, and the paths of the first few.
    others: usize,
    paths: Vec<String>,
}

impl NotUtf8Files {
    /// Whether the file is left to the note.
    pub(super) fn takes(&mut self, result: &FileResult) -> bool {
        let is_one = result.config.is_none()
            && matches!(&result.findings[..], [only] if only.message.starts_with(NOT_UTF8));
        if !is_one || !std::mem::replace(&mut self.has_shown_one, true) {
            return false;
        }
        self.others += 1;
        if self.paths.len() < NAMED_FILES {
            self.paths.push(result.path.clone());
        }
        true
    }

    pub(super) fn noted_in(&self, summary: &Summary) -> Summary {
        let mut summary = summary.clone();
        if self.others > 0 {
            let (files, paths) = (counted(self.others, "more file"), self.paths.join(", "));
            let rest = if self.others > NAMED_FILES { " and others" } else { "" };
            let note = format!("the `encoding` finding holds for {files} too: {paths}{rest}");
            summary.notes.insert(0, note);
        }
        summary
    }
}
