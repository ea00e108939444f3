//! Shows a fault that many files share, and that has one cure, for the first of them alone.

use std::collections::BTreeMap;

use crate::result::{FileResult, Summary};
use crate::rules::encoding::NOT_UTF8;
use crate::words::counted;

const NAMED_FILES: usize = 3;

/// For each fault, the files after the first: how many, and the paths of a few.
#[derive(Default)]
pub(super) struct SharedFaults(BTreeMap<&'static str, (usize, Vec<String>)>);

/// What a note calls the file's only fault, if that is one of those.
fn only_fault(result: &FileResult) -> Option<&'static str> {
    match &result.findings[..] {
        [only] if result.config.is_none() && only.message.starts_with(NOT_UTF8) => {
            Some("the `encoding` finding")
        }
        _ if result.unmatched
            && result.violations == 1
            && result.by_rule.contains_key("unmatched") =>
        {
            Some("the `unmatched` finding")
        }
        _ if result.error().is_some_and(|why| why.contains("gridcheck cannot open this")) => {
            Some("the error on a format that cannot be opened")
        }
        _ => None,
    }
}

impl SharedFaults {
    /// Whether the file is left to a note.
    pub(super) fn takes(&mut self, result: &FileResult) -> bool {
        let Some(fault) = only_fault(result) else { return false };
        let Some((count, paths)) = self.0.get_mut(fault) else {
            self.0.insert(fault, Default::default());
            return false;
        };
        *count += 1;
        if paths.len() < NAMED_FILES {
            paths.push(result.path.clone());
        }
        true
    }

    pub(super) fn noted_in(&self, summary: &Summary) -> Summary {
        let mut summary = summary.clone();
        for (fault, (count, paths)) in self.0.iter().filter(|(_, (count, _))| *count > 0) {
            let (files, paths) = (counted(*count, "more file"), paths.join(", "));
            let rest = if *count > NAMED_FILES { " and others; -v shows all" } else { "" };
            summary.notes.insert(0, format!("{fault} holds for {files} too: {paths}{rest}"));
        }
        summary
    }
}
