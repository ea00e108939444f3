//! Takes the header and the keys out of one file.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::key_texts::{KeyTexts, Room};
use crate::document::{Data, Node};
use crate::engine::{Batches, CheckRules, Needs, Options, Render, Sink, Table, Threads, read_into};
use crate::findings::Verdicts;
use crate::keys::{FileKeys, KeyList};
use crate::plan::{Binding, Check, ColumnRef, KeyFilter, Lookup, Plan, Selector, Wanted};
use crate::read::{Layout, ReadOptions};
use crate::result::{Finding, Severity};
use crate::rules;
use crate::source::Source;
use crate::spill::{Disk, Reader};
use crate::value::{Kind, Missing};

/// The rules whose violations leave a file's keys incomplete.
const FATAL: [&str; 6] =
    ["not-csv", "bad-json", "unsaved-formula", "missing-column", "bad-quote", "encoding"];

/// What has been taken from one file, read one way.
pub(super) struct Extract {
    options: ReadOptions,
    layout: Layout,
    /// The columns of each key, and its texts as [`FileKeys`] has them.
    keys: HashMap<Vec<Selector>, Reader>,
    /// Why some of its keys may be lacking.
    error: Option<String>,
    /// Whether a `where` has left rows out.
    is_filtered: bool,
}

/// The columns of each key that is wanted, in order, and each only once.
pub(super) fn distinct_keys(wanted: &[Wanted]) -> Vec<&[Selector]> {
    let (mut keys, mut seen) = (Vec::new(), HashSet::new());
    for wanted in wanted {
        if let Wanted::Keys(columns, _) = wanted
            && seen.insert(columns)
        {
            keys.push(&columns[..]);
        }
    }
    keys
}

/// A check with no rules. It finds the columns of each key, and reports those that are absent.
fn check_of_columns(keys: &[&[Selector]]) -> (CheckRules, Vec<Vec<ColumnRef>>) {
    let mut check = CheckRules::default();
    let mut name =
        |key: &[Selector]| key.iter().map(|column| check.column(column.clone())).collect();
    let named = keys.iter().map(|key| name(key)).collect();
    (check, named)
}

/// The checks that follow `keys` for a `where`, of which the last selects the rows. The table's own
/// checks lend it their types. All only warn, so that `keys` alone says which columns must be there.
fn checks_of_condition(
    &KeyFilter { ref text, keeps_spaces }: &KeyFilter,
    own: &[Arc<Check>],
    keys: &mut CheckRules,
) -> Result<Vec<CheckRules>, String> {
    let severity = Some(Severity::Warning);
    let check = Check { severity, keeps_spaces, ..Check::default() }.into();
    let mut filter = CheckRules { check, ..CheckRules::default() };
    let expression = Node { span: 0..0, data: Data::Text(text.clone()) };
    rules::when::read_expression(&expression, &mut filter).map_err(|mistake| mistake.message)?;
    for column in &filter.columns {
        keys.column(column.selector.clone());
    }
    let lenders = own.iter().filter(|check| check.condition.is_empty() && !check.is_warning());
    let types_of = |check: &Arc<Check>| {
        let Check { columns, places, globs, optional, cells, missing, .. } = Check::clone(check);
        let types = Check {
            columns,
            places,
            globs,
            optional,
            cells,
            missing,
            severity,
            ..Check::default()
        };
        CheckRules { check: types.into(), ..CheckRules::default() }
    };
    Ok(lenders.map(types_of).chain([filter]).collect())
}

impl Extract {
    /// `inherited` are the names in an earlier part of the same table.
    pub(super) fn read(
        source: &Source,
        reading: &ReadOptions,
        lookup: &Lookup,
        inherited: Option<&[String]>,
        (options, threads): (&Options, Threads),
        room: &mut Room,
    ) -> Result<Extract, String> {
        let wanted = distinct_keys(&lookup.wanted);
        let (mut check, columns) = check_of_columns(&wanted);
        let mut checks = match &lookup.condition {
            Some(condition) => checks_of_condition(condition, &lookup.checks, &mut check)?,
            None => Vec::new(),
        };
        if !wanted.is_empty() {
            checks.insert(0, check);
        }
        let checks = checks.into_iter().map(Arc::new).collect();
        let mut program = rules::program(reading.clone(), checks);
        program.plan.policy.allows_empty_file = true;
        program.plan.inherited_names = inherited.map(|names| Arc::new(names.to_vec().into()));
        let keys = columns
            .into_iter()
            .map(|columns| CollectedKeys { columns, texts: KeyTexts::default() });
        let mut collector = Collector {
            layout: Layout::plain(0),
            keys: keys.collect(),
            fatal: None,
            has_spilled: false,
            disk: &room.disk,
        };
        let result = read_into(source, &program, &mut collector, options, threads);
        if let Some(why) = result.error() {
            return Err(why.into());
        }
        let error = match result
            .findings
            .iter()
            .find(|finding| is_fatal(finding))
            .or(collector.fatal.as_ref())
        {
            Some(Finding { message, hint: Some(hint), .. }) => Some(format!("{message}; {hint}")),
            Some(Finding { message, .. }) => Some(message.clone()),
            None => (result.columns == 0).then(|| "it is empty".into()),
        };
        if lookup.needs_whole_file
            && let Some(error) = error
        {
            return Err(error);
        }
        match room.bytes_left.checked_sub(collector.memory()) {
            Some(left) if !collector.has_spilled => room.bytes_left = left,
            _ => collector.spill(&room.disk),
        }
        let texts = Vec::from_iter(collector.keys.into_iter().map(|keys| keys.texts.finish()));
        texts.iter().filter_map(Reader::disk).try_for_each(Disk::check)?;
        let keys = wanted.into_iter().map(<[_]>::to_vec).zip(texts);
        Ok(Extract {
            options: reading.clone(),
            layout: collector.layout,
            keys: keys.collect(),
            error,
            is_filtered: lookup.condition.is_some(),
        })
    }

    pub(super) fn covers(&self, options: &ReadOptions, lookup: &Lookup) -> bool {
        self.options == *options
            && !self.is_filtered
            && lookup.condition.is_none()
            && !(lookup.needs_whole_file && self.error.is_some())
            && distinct_keys(&lookup.wanted).iter().all(|&key| self.keys.contains_key(key))
    }

    pub(super) fn names(&self) -> &[String] {
        self.layout.header.as_ref().map_or(&[], |header| &header.names)
    }

    /// This file's part of each of the [distinct keys](distinct_keys), read as its own checks read it.
    pub(super) fn keys(&self, lookup: &Lookup, compares_text: bool) -> Vec<FileKeys> {
        let wanted = distinct_keys(&lookup.wanted);
        let (check, named) = check_of_columns(&wanted);
        let plan = Plan::new(
            ReadOptions::default(),
            [&[Arc::clone(&check.check)], &lookup.checks[..]].concat(),
        );
        let binding = Binding::new(&plan, &self.layout, compares_text);
        let bound = binding.checks().next();
        let reading = |&target: &ColumnRef| match bound
            .and_then(|bound| Some(bound.parser(bound.columns(target).next()?)))
        {
            Some(parser) => (parser.kind.clone(), parser.missing.clone()),
            None => (Kind::Untyped, Missing::default()),
        };
        let file_keys = |(key, named): (&[Selector], Vec<ColumnRef>)| FileKeys {
            texts: self.keys.get(key).cloned().unwrap_or_default(),
            notation: self.layout.notation,
            readings: named.iter().map(reading).collect(),
        };
        wanted.into_iter().zip(named).map(file_keys).collect()
    }
}

fn is_fatal(finding: &Finding) -> bool {
    finding.severity == Severity::Error && FATAL.contains(&finding.rule())
}

struct Collector<'a> {
    layout: Layout,
    keys: Vec<CollectedKeys>,
    fatal: Option<Finding>,
    /// The keys outlive the table, and so do not go to the table's own disk.
    disk: &'a Disk,
    has_spilled: bool,
}

struct CollectedKeys {
    columns: Vec<ColumnRef>,
    texts: KeyTexts,
}

impl Sink for Collector<'_> {
    fn needs(&self) -> Needs {
        Needs { verdicts: true, words: u64::MAX, ..Needs::default() }
    }

    fn start(&mut self, table: &Table) -> Option<Render> {
        self.layout = table.layout.clone();
        None
    }

    fn take(&mut self, block: &mut Batches, verdicts: &Verdicts, _: &[u8]) {
        let table = block.rows.table;
        if self.fatal.is_none() {
            let fatal =
                verdicts.violations.iter().find(|violation| FATAL.contains(&violation.rule.id));
            self.fatal = fatal.and_then(|violation| violation.finding.as_deref().cloned());
        }
        let mut list = KeyList::default();
        let Some(bound) = table.checks().next() else { return };
        let batch = block.of(table.plan.checks.len() - 1);
        for CollectedKeys { columns, texts } in &mut self.keys {
            let Some(columns) = bound.all_columns(columns) else { continue };
            list.fill(|keys| {
                for row in 0..batch.len() {
                    keys.push_with(|key| {
                        for &column in &columns {
                            FileKeys::write_cell(
                                batch.kind(row, column),
                                batch.raw(row, column),
                                key,
                            );
                        }
                    });
                }
            });
            texts.add(&list);
        }
    }

    fn memory(&self) -> usize {
        self.keys.iter().map(|keys| keys.texts.memory()).sum()
    }

    fn spill(&mut self, _: &Disk) {
        self.keys.iter_mut().for_each(|keys| keys.texts.spill(self.disk));
        self.has_spilled = true;
    }
}
