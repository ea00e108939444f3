//! The core: one table and a plan in, one result out. It knows no rule by name.

mod allowance;
mod batch;
mod binding;
mod bound;
mod cache;

mod choices;
mod contrast;
mod dossier;
mod each_match;
mod entry;
mod excerpt;
mod family;
mod fault;
mod faulty_cells;
mod finder;
mod findings;
mod gate;
mod groups;
pub(crate) mod hints;
mod key_index;
mod key_set;
mod known;
mod ledger;
mod local_times;
mod lookup;
mod name_glob;
mod pipeline;
mod places;
mod plan;
mod policy;
mod reading;
mod row_keys;
mod rule;
mod section;
mod sheet;
mod shortlist;
mod sieve;
mod sink;
mod storage;
mod table;
mod tally;
mod tiles;
mod turnstile;
mod violation_log;
mod whole_set;

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use allowance::{Allowance, Allowances, RowLimit};
pub(crate) use batch::{RowBatch, Sequence};
pub(crate) use binding::Binding;
pub(crate) use bound::BoundCheck;
pub(crate) use cache::Cache;
pub(crate) use choices::{Choices, Literal};
pub(crate) use dossier::{Dossier, FaultyRow, Judgement, NotedRecord, Outlet};
pub(crate) use entry::{check_source, read_into, unopened};
pub(crate) use family::{About, Example, Family, Key, Scope};
pub(crate) use findings::{Findings, Listing, Room};
pub(crate) use groups::Groups;
pub(crate) use key_index::{DatasetKey, IndexUse, SharedIndex, Sighting, Standing};
pub(crate) use key_set::{CELL_END, FileKeys, KeySet};
pub(crate) use known::{FaultCounts, FaultId, KnownFaults};
pub(crate) use lookup::{HeaderSlot, KeySlot, Lookup, Mention, Wanted};
pub(crate) use name_glob::NameGlob;
use pipeline::{Pipeline, Workspace};
pub(crate) use plan::{Check, Column, ColumnRef, Plan, Selector, Typing};
pub(crate) use policy::RowPolicy;
pub(crate) use row_keys::{KeyColumns, RowKeys};
pub(crate) use rule::{Rule, TableRule, TableTracker, Tracker};
pub(crate) use section::{DeclaredTypes, Section};
pub(crate) use sink::{RowSink, Verdicts};
pub(crate) use table::{Extent, Table, TableRows};
pub(crate) use violation_log::Violation;
use violation_log::ViolationLog;

use crate::cancel::Cancel;
use crate::paths::{absolute, is_tsv_name};

use crate::read::{BlockReader, Expectation, Input, Limits, ReadOptions, Stop};
use crate::result::{FailureKind, FileResult};
use crate::source::{ContainerLimits, Source};
use crate::words::describe_size;

/// The options that hold for every file of a run.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub limits: Limits,
    pub max_findings: usize,
    pub max_memory: usize,
    pub fail_fast: bool,
    pub deny_warnings: bool,
    pub compares_text: bool,
    /// Beats the rules file's `severity.unmatched`.
    pub deny_unmatched: Option<bool>,
    /// Whether the table has no name of its own, as on standard input.
    pub is_unnamed: bool,
    /// What a baseline accepts. Only a run sets it, for one file.
    pub known: Option<Arc<KnownFaults>>,
    pub shows_accepted: bool,
    /// Where to keep every violation, for rows that are written out. Only a run sets it, for one file.
    pub dossier: Option<Arc<Dossier>>,
    /// Where the run's reports go, with links resolved. No search takes them for tables.
    pub reports: Vec<PathBuf>,
    /// By the absolute path that each stands for.
    pub frames: Arc<BTreeMap<PathBuf, Frame>>,
    /// How many more threads may join in on one large file.
    pub helpers: usize,
    /// Where they come from, if the run has threads of its own. It never outlives the run, so
    /// it cannot make a `Checker` unsafe to use after a panic.
    pub pool: Option<Arc<AssertUnwindSafe<rayon::ThreadPool>>>,
    pub cancel: Cancel,
    /// What `now` and `today` mean. A run that is not told reads the clock once, at its start.
    pub now: Option<jiff::Timestamp>,
}

/// A table that a program has saved as plain CSV in `file`, to be checked as if it were `name`.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub name: PathBuf,
    pub file: PathBuf,
}

impl Settings {
    /// Like standard input, a frame has a name but no place on disk.
    pub(crate) fn frame_of(&self, source: &Source) -> Option<&Frame> {
        let Source::Stdin(name) = source else { return None };
        self.frames.get(&absolute(&std::env::current_dir().unwrap_or_default(), name))
    }

    pub(crate) fn container_limits(&self) -> ContainerLimits {
        ContainerLimits { max_memory: self.max_memory, cancel: self.cancel.clone() }
    }
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            limits: Limits::default(),
            max_findings: 20,
            max_memory: 1 << 31,
            fail_fast: false,
            deny_warnings: false,
            compares_text: false,
            deny_unmatched: None,
            is_unnamed: false,
            known: None,
            shows_accepted: false,
            dossier: None,
            reports: Vec::new(),
            frames: Arc::default(),
            helpers: 0,
            pool: None,
            cancel: Cancel::new(),
            now: None,
        }
    }
}

/// What every step of one file's check shares.
struct Context<'a> {
    table: &'a Table<'a>,
    listing: Listing<'a>,
    has_sinks: bool,
    /// Whether an allowance or a baseline may keep a fault from being a violation.
    has_sieve: bool,
}

impl<'a> Context<'a> {
    /// A collector for one step's findings. `--fail-fast` and sinks need to see each one.
    fn new_findings(&self, room: &Room) -> Findings<'a> {
        if self.table.settings.fail_fast || self.has_sinks {
            return self.collector(usize::MAX);
        }
        let mut findings = self.collector(self.listing.limit);
        findings.keep_within(room);
        findings
    }

    /// A collector for findings that count only if a data row follows. They may pile up over many
    /// blocks, so the limit always applies.
    fn new_held(&self) -> Findings<'a> {
        self.collector(self.listing.limit)
    }

    #[inline]
    fn collector(&self, limit: usize) -> Findings<'a> {
        let mut findings = Findings::new(Listing { limit, ..self.listing });
        if self.has_sieve {
            findings.start_setting_aside();
        }
        if let Some(dossier) = &self.table.settings.dossier {
            findings.log = Some(dossier.new_log().into());
        }
        findings
    }
}

/// Checks the table in `input`, whose name is `name`, and passes its rows on to `sinks`. The result
/// has no path yet.
pub(crate) fn check(
    input: Input,
    name: &Path,
    plan: &Plan,
    settings: &Settings,
    sinks: &mut [&mut dyn RowSink],
) -> FileResult {
    check_as(input, name, &plan.options, plan, settings, sinks)
}

fn check_as(
    input: Input,
    name: &Path,
    options: &ReadOptions,
    plan: &Plan,
    settings: &Settings,
    sinks: &mut [&mut dyn RowSink],
) -> FileResult {
    let expected = Expectation {
        options,
        is_tsv: is_tsv_name(name),
        names: &plan.names,
        inherited_names: plan
            .inherited_names
            .as_ref()
            .and_then(|names| names.get())
            .map(Vec::as_slice),
        limits: settings.limits,
        cancel: &settings.cancel,
        transcript: settings.dossier.as_ref().map(|dossier| &*dossier.transcript),
    };
    let outcome = Workspace::with(|Workspace { ahead, worker }| {
        let mut reader = BlockReader::open(input, &expected, ahead)?;
        let layout = reader.find_table(&expected, &mut worker.block)?;
        let binding = &Binding::new(plan, &layout, settings.compares_text).in_run(name, settings);
        let context = Context {
            table: &Table { plan, settings, layout: &layout, binding },
            listing: Listing { width: layout.width, ..Listing::new(settings, &plan.severities) },
            has_sinks: !sinks.is_empty(),
            has_sieve: plan.has_allowances || settings.known.is_some(),
        };
        let sinks = sinks.iter_mut().map(|sink| &mut **sink as _).collect();
        Ok(Pipeline::new(&context, reader, sinks).run(worker))
    });
    let mut result = outcome.unwrap_or_else(|stop| stopped(stop, None, plan, settings));
    result.config.clone_from(&plan.config);
    result.unmatched = plan.is_unmatched;
    result
}

/// The result for a file that could not be read past `line`. It lists nothing that came before,
/// so that it is the same however far other threads had got.
fn stopped(stop: Stop, line: Option<u64>, plan: &Plan, settings: &Settings) -> FileResult {
    let row =
        line.map_or("a line above the table".into(), |line| format!("the row on line {line}"));
    let past_limit = |message: String| FileResult::failure(FailureKind::Limit, message);
    match stop {
        Stop::Io(error) => FileResult::unreadable(&error),
        Stop::RowTooLong => {
            let limit = describe_size(settings.limits.row_bytes);
            past_limit(format!(
                "{row} is longer than {limit}; look there for a quote left open, or raise --max-row-bytes"
            ))
        }
        Stop::TooManyColumns => past_limit(format!(
            "{row} has more than {} cells; raise --max-columns",
            settings.limits.columns
        )),
        Stop::TooLarge(why) => past_limit(why),
        Stop::NotCsv(_) | Stop::Encoding(_) | Stop::Absent(_) => {
            let mut findings = Findings::new(Listing::new(settings, &plan.severities));
            plan.table_rules.iter().for_each(|rule| rule.check_stop(&stop, &mut findings));
            findings.into_result()
        }
    }
}
