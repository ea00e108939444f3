//! Takes the header and the keys out of one file.

use std::path::Path;
use std::sync::Arc;

use crate::engine::{
    Binding, CELL_END, Check, ColumnRef, FileKeys, Lookup, Plan, RowPolicy, RowSink, Selector,
    Settings, Table, TableRows, Verdicts, Wanted, read_into,
};
use crate::read::{Layout, ReadOptions};
use crate::result::{Finding, Severity};
use crate::rules::TABLE_RULES;
use crate::source::Source;
use crate::value::{KeyList, KeyTable, Kind, Missing};

/// The rules whose violations leave a file's keys incomplete.
const FATAL: [&str; 4] = ["not-csv", "missing-column", "bad-quote", "encoding"];

/// What has been taken from one file, read one way.
pub(super) struct Extract {
    options: ReadOptions,
    layout: Layout,
    /// The columns of each key, and its texts as [`FileKeys`] has them.
    keys: Vec<(Vec<Selector>, Arc<Vec<u8>>)>,
    /// Why some of its keys may be lacking.
    fault: Option<String>,
}

fn wanted_keys(lookup: &Lookup) -> Vec<&Vec<Selector>> {
    let mut keys = Vec::new();
    for wanted in &lookup.wanted {
        if let Wanted::Keys(columns, _) = wanted
            && !keys.contains(&columns)
        {
            keys.push(columns);
        }
    }
    keys
}

/// A check with no rules. It finds the columns, and reports those that are absent.
fn naming(columns: &[Selector]) -> (Arc<Check>, Vec<ColumnRef>) {
    let mut check = Check::default();
    let named = columns.iter().map(|column| check.column(column.clone())).collect();
    (Arc::new(check), named)
}

impl Extract {
    /// `inherited` are the names in an earlier part of the same table.
    pub(super) fn read(
        path: &Path,
        options: &ReadOptions,
        lookup: &Lookup,
        inherited: Option<&[String]>,
        settings: &Settings,
    ) -> Result<Extract, String> {
        let wanted = wanted_keys(lookup);
        let (checks, columns): (Vec<_>, Vec<_>) =
            wanted.iter().map(|columns| naming(columns)).unzip();
        let plan = Plan {
            policy: RowPolicy { allows_empty_file: true, ..RowPolicy::default() },
            inherited_names: inherited.map(|names| Arc::new(names.to_vec().into())),
            ..Plan::new(TABLE_RULES, options.clone(), checks)
        };
        let keys =
            columns.into_iter().map(|columns| CollectedKeys { columns, seen: KeyTable::default() });
        let mut collector =
            Collector { layout: Layout::plain(0), keys: keys.collect(), fatal: None };
        let source =
            Source::find(path, &settings.container_limits()).map_err(|error| error.to_string())?;
        let result = read_into(&source, &plan, settings, &mut [&mut collector]);
        if let Some(why) = result.error() {
            return Err(why.into());
        }
        let fault = match result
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
            && let Some(fault) = fault
        {
            return Err(fault);
        }
        let keys = wanted
            .into_iter()
            .cloned()
            .zip(collector.keys.into_iter().map(|keys| Arc::new(keys.seen.into_bytes())));
        Ok(Extract {
            options: options.clone(),
            layout: collector.layout,
            keys: keys.collect(),
            fault,
        })
    }

    pub(super) fn serves(&self, options: &ReadOptions, lookup: &Lookup) -> bool {
        self.options == *options
            && !(lookup.needs_whole_file && self.fault.is_some())
            && wanted_keys(lookup).iter().all(|columns| self.texts(columns).is_some())
    }

    fn texts(&self, columns: &[Selector]) -> Option<&Arc<Vec<u8>>> {
        self.keys.iter().find(|(known, _)| known == columns).map(|(_, texts)| texts)
    }

    pub(super) fn names(&self) -> &[String] {
        self.layout.header.as_ref().map_or(&[], |header| &header.names)
    }

    /// Adds this file's keys to `all`, which has a list for each thing that `lookup` wants.
    pub(super) fn add_keys(&self, lookup: &Lookup, compares_text: bool, all: &mut [Vec<FileKeys>]) {
        for (wanted, keys) in lookup.wanted.iter().zip(all) {
            if let Wanted::Keys(columns, _) = wanted {
                keys.push(self.keys(columns, &lookup.checks, compares_text));
            }
        }
    }

    /// The keys in `columns`, read as the file's own `checks` read them.
    fn keys(&self, columns: &[Selector], checks: &[Arc<Check>], compares_text: bool) -> FileKeys {
        let (check, named) = naming(columns);
        let plan = Plan::new(&[], ReadOptions::default(), [&[check], checks].concat());
        let binding = Binding::new(&plan, &self.layout, compares_text);
        let bound = binding.checks(&plan, &self.layout).next();
        let reading = |&target: &ColumnRef| match bound
            .and_then(|bound| Some(bound.parser(bound.columns(target).next()?)))
        {
            Some(parser) => (parser.kind.clone(), parser.missing.clone()),
            None => (Kind::Untyped, Missing::default()),
        };
        FileKeys {
            texts: self.texts(columns).cloned().unwrap_or_default(),
            notation: self.layout.notation,
            readings: named.iter().map(reading).collect(),
        }
    }
}

fn is_fatal(finding: &Finding) -> bool {
    finding.severity == Severity::Error && FATAL.contains(&finding.rule())
}

struct Collector {
    layout: Layout,
    /// One for each check.
    keys: Vec<CollectedKeys>,
    fatal: Option<Finding>,
}

struct CollectedKeys {
    columns: Vec<ColumnRef>,
    seen: KeyTable,
}

impl RowSink for Collector {
    fn start(&mut self, table: &Table) {
        self.layout = table.layout.clone();
    }

    fn take(&mut self, rows: &TableRows, verdicts: &Verdicts) {
        let TableRows { table, block, records } = *rows;
        if self.fatal.is_none() {
            let mut violations =
                records.broken.iter().flat_map(|&record| verdicts.of(block.row(record as usize)));
            self.fatal = violations.find(|finding| is_fatal(finding)).cloned();
        }
        let mut list = KeyList::default();
        for (bound, CollectedKeys { columns, seen }) in table.checks().zip(&mut self.keys) {
            let Some(columns) = bound.all_columns(columns) else { continue };
            list.fill(|keys| {
                for row in &records.good {
                    keys.push_with(|key| {
                        for column in &columns {
                            key.extend_from_slice(block.cell(row.first_cell as usize + column));
                            key.push(CELL_END);
                        }
                    });
                }
            });
            seen.add_each(&list, |_, _| {});
        }
    }

    fn memory(&self) -> usize {
        self.keys.iter().map(|keys| keys.seen.memory()).sum()
    }
}
