//! From a source to the core.

use std::io;

use super::{Plan, RowSink, Settings, check_as, sheet, stopped};
use crate::progress::Progress;
use crate::result::FileResult;
use crate::source::{Opener, Source};

/// Opens `source` and [checks](super::check) it.
pub(crate) fn check_source(
    source: &Source,
    opener: &mut Opener,
    progress: &Progress,
    plan: &Plan,
    settings: &Settings,
    sinks: &mut [&mut dyn RowSink],
) -> FileResult {
    let saved = settings.frame_of(source).map(|frame| Source::File(frame.file.clone()));
    let outcome = opener.read(
        saved.as_ref().unwrap_or(source),
        || settings.container_limits(),
        progress,
        |input, margin| {
            if source.part().is_some_and(|part| part.is_sheet()) {
                let options = plan.options.for_sheet();
                sheet::place(
                    check_as(input, source.name(), &options, plan, settings, sinks),
                    margin,
                )
            } else {
                check_as(input, source.name(), &plan.options, plan, settings, sinks)
            }
        },
    );
    outcome.unwrap_or_else(|error| unopened(error, plan, settings))
}

/// The result for a table that cannot be opened.
pub(crate) fn unopened(error: io::Error, plan: &Plan, settings: &Settings) -> FileResult {
    stopped(error.into(), None, plan, settings)
}

/// Reads a table for the sake of `sinks` or an index, to its end. Only the threads of a run's own
/// pool help.
pub(crate) fn read_into(
    source: &Source,
    plan: &Plan,
    settings: &Settings,
    sinks: &mut [&mut dyn RowSink],
) -> FileResult {
    let settings = Settings {
        fail_fast: false,
        deny_warnings: false,
        deny_unmatched: Some(false),
        helpers: if settings.pool.is_some() { settings.helpers } else { 0 },
        ..settings.clone()
    };
    check_source(source, &mut Opener::default(), &Progress::default(), plan, &settings, sinks)
}
