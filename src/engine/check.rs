//! The core function, and the ways to it from a source.

use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::frame::Frame;
use super::pipeline::Pipeline;
use super::program::Program;
use super::run::{Options, Threads};
use super::sink::Sink;
use super::table::Table;
use super::tracking::stopped;
use super::worker::Workspace;
use crate::findings::{KnownViolations, place_on_sheet};
use crate::paths::is_tsv_name;
use crate::plan::Binding;
use crate::progress::Progress;
use crate::read::{BlockReader, Expectation, Transcript};
use crate::result::FileResult;
use crate::snapshot::Snapshot;
use crate::source::{Input, Opener, Source};

/// What belongs to the check of one file, beside its bytes and its program.
pub(crate) struct Task<'a> {
    pub name: &'a Path,
    /// Whether that name says nothing, as on standard input.
    pub is_unnamed: bool,
    pub baseline: Option<&'a KnownViolations>,
    /// By check, what it remembers of the previous version. A new table has none.
    pub previous: &'a [Option<Arc<Snapshot>>],
    /// Where to keep a copy of the bytes that are read.
    pub transcript: Option<&'a Transcript>,
    pub sink: Option<&'a mut dyn Sink>,
}

impl<'a> Task<'a> {
    pub(crate) fn new(name: &'a Path) -> Task<'a> {
        Task {
            name,
            is_unnamed: false,
            baseline: None,
            previous: &[],
            transcript: None,
            sink: None,
        }
    }

    pub(crate) fn of(source: &'a Source) -> Task<'a> {
        Task { is_unnamed: source.is_unnamed(), ..Task::new(source.name()) }
    }
}

/// Checks the table in `input`. The result has no path yet.
pub(crate) fn check(
    input: Input,
    program: &Program,
    task: Task,
    options: &Options,
    threads: Threads,
) -> FileResult {
    let plan = &program.plan;
    let margin = match &input {
        Input::Cells(cells) => cells.sheet.as_ref().map(|sheet| sheet.margin),
        Input::Bytes(_) | Input::JsonLines(_) | Input::Columns(_) => None,
    };
    let expected = Expectation {
        options: &plan.options,
        is_tsv: is_tsv_name(task.name),
        names: &plan.names,
        inherited_names: plan
            .inherited_names
            .as_ref()
            .and_then(|names| names.get())
            .map(Vec::as_slice),
        limits: options.limits,
        cancel: &options.cancel,
        transcript: task.transcript,
        threads: if threads.are_wanted_elsewhere() { 1 } else { threads.helpers + 1 },
    };
    let outcome = Workspace::with(|Workspace { ahead, worker }| {
        let mut reader = BlockReader::open(input, &expected, ahead)?;
        let layout = &reader.find_table(&expected, &mut worker.block)?;
        let mut binding = Binding::new(plan, layout, options.compares_text);
        binding.file_name = (!task.is_unnamed).then_some(task.name);
        binding.now = options.now.unwrap_or_else(jiff::Timestamp::now);
        binding.follow(task.previous);
        let (encoding, disk) = (reader.encoding(), OnceLock::new());
        let table = Table { plan, options, layout, binding: &binding, encoding, disk };
        let mut own = Vec::from_iter(program.sinks.iter().map(|new| new()));
        let sinks = own.iter_mut().map(|sink| &mut **sink as &mut dyn Sink);
        let sinks = sinks.chain(task.sink.map(|sink| sink as &mut dyn Sink)).collect();
        Ok(Pipeline::new(&table, program, reader, task.baseline, sinks).run(worker, threads))
    });
    let mut result = outcome.unwrap_or_else(|stop| stopped(stop, None, program, options));
    result.config.clone_from(&plan.config);
    result.unmatched = plan.is_unmatched;
    match margin {
        Some(margin) => place_on_sheet(result, margin),
        None => result,
    }
}

/// Opens `source` and [checks](check) it.
pub(crate) fn check_source(
    source: &Source,
    (opener, progress): (&mut Opener, &Progress),
    program: &Program,
    task: Task,
    options: &Options,
    threads: Threads,
) -> FileResult {
    let outcome = if let Some(frame) = options.frame_of(source) {
        let mut fitted = program.clone();
        fitted.plan.options = Frame::layout(&program.plan.options);
        frame.open().map(|cells| check(Input::Cells(cells), &fitted, task, options, threads))
    } else {
        let limits = || options.container_limits();
        opener.read(source, limits, progress, |input| check(input, program, task, options, threads))
    };
    outcome.unwrap_or_else(|error| unopened(error, program, options))
}

/// The result for a table that cannot be opened.
pub(crate) fn unopened(error: io::Error, program: &Program, options: &Options) -> FileResult {
    stopped(error.into(), None, program, options)
}

/// Reads a table to its end for the sake of `sink`, whatever the run makes of findings.
pub(crate) fn read_into(
    source: &Source,
    program: &Program,
    sink: &mut dyn Sink,
    options: &Options,
    threads: Threads,
) -> FileResult {
    let options = &Options {
        fail_fast: false,
        deny_warnings: false,
        deny_unmatched: Some(false),
        ..options.clone()
    };
    let task = Task { sink: Some(sink), ..Task::of(source) };
    check_source(
        source,
        (&mut Opener::default(), &Progress::default()),
        program,
        task,
        options,
        threads,
    )
}
