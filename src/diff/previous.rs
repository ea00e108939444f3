//! Pairs tables with their previous versions.

use std::path::PathBuf;

use super::comparer::{Comparer, Each};
use super::result::DiffSummary;
use super::version::{Version, why_unread};
use crate::batch::Setup;
use crate::engine::Options;
use crate::error::Error;
use crate::paths::{is_descriptor, shown};
use crate::result::FileResult;
use crate::rules::expected_files::EXPECT_FILES;
use crate::source::Source;
use crate::walk::{Job, Selection, Walk, Work, protect_inputs};

pub(crate) fn with_previous(
    setup: &Setup,
    key: &[String],
    paths: &[PathBuf],
    each: Each,
) -> Result<DiffSummary, Error> {
    let options = &Options { fail_fast: false, ..setup.start() };
    let inputs = Vec::from_iter(paths.iter().chain(&setup.selection.previous).cloned());
    let without_past = Selection { previous: None, ..setup.selection.clone() };
    protect_inputs(&inputs, &without_past, options, &setup.origins)?;
    let selection = Selection { compares_all: true, ..setup.selection.clone() };
    // A walk yields the frames by itself.
    let paths =
        Vec::from_iter(paths.iter().filter(|path| options.frame_in(path).is_none()).cloned());
    let mut walk = Walk::new(&paths, &selection, options, &setup.origins)?;
    let mut comparer = Comparer::new(setup, options, key, each)?;
    while let Some(Job { source, work, previous }) = walk.next()? {
        let name = shown(source.name());
        let (rules, is_deleted) = match work {
            _ if matches!(source, Source::Stdin(_)) && options.frame_of(&source).is_none() => {
                return Err(Error::Usage("standard input has no previous version".into()));
            }
            Work::Check(rules) => (rules, false),
            Work::Deleted(rules, _) => (rules, true),
            Work::Done(result) if is_no_table(&source, &result) => continue,
            Work::Done(result) => {
                comparer.add(None, Some(Err((name, why_unread(&result).into()))))?;
                continue;
            }
        };
        let Some(previous) = previous else { continue };
        // A frame and its previous version are each read as they are saved.
        let rules = previous.program.clone().unwrap_or(rules);
        let base = previous.past.as_ref().and_then(|past| past.as_ref().ok()?.version.as_ref());
        let old = match previous.history(options) {
            Ok(old) => old.map(|old| {
                let is_base = Some(&old.name) == base;
                let name = if is_base { format!("{name} at {}", old.name) } else { old.name };
                Ok(Version::new(old.source, name, rules.clone()))
            }),
            Err(why) => {
                comparer.add(None, Some(Err((name, why))))?;
                continue;
            }
        };
        if let Some(base) = base.filter(|base| !comparer.summary.since.contains(base)) {
            comparer.summary.since.push(base.clone());
        }
        let new = (!is_deleted).then(|| Ok(Version::new(source, name, rules)));
        if old.is_some() || new.is_some() {
            comparer.add(old, new)?;
        }
    }
    let summary = comparer.summary;
    match walk.why_unlisted() {
        Some(why) if summary.errors() == 0 => Err(Error::Usage(why)),
        _ if summary.tables() == 0 => {
            Err(Error::Usage("found no table to compare; --include takes other names".into()))
        }
        _ => Ok(summary),
    }
}

/// A check also has results for descriptors, and for the files that its rules expect.
fn is_no_table(source: &Source, result: &FileResult) -> bool {
    let is_expected = result.findings.iter().any(|finding| finding.rule() == EXPECT_FILES.id);
    result.error.is_none() && (is_expected || is_descriptor(source.name()))
}
