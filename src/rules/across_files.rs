//! `unique-across-files`: keys that no two files of a check may share.

use crate::document::Mistake;
use crate::engine::{CheckRules, KeyColumns, RowBatch, RowKeys, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::keys::{KeyMap, Occurrence, SharedIndex};
use crate::plan::{BoundCheck, ColumnRef, DatasetKey, IndexUse};
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::Kind;

pub(super) const FAMILY: Family = Family {
    rules: &[&ACROSS_FILES],
    keys: &[Key::new(
        Scope::Check,
        "unique-across-files",
        r#"{"type": "array", "items": {"type": "array", "minItems": 1, "items": {"type": "string"}}}"#,
        "Keys, each a list of columns whose values together appear once in all files of the check.",
    )],
    read,
};

pub(crate) static ACROSS_FILES: About = About::new(
    "unique-across-files",
    "A key appears only once in all the files of its check.",
    "Every file that shares a key fails, and names the other place. All files of the check are read for their keys, whichever files or shard are checked. If one is damaged or lacks a column of the key, the others cannot be checked. A key with a missing cell is left out.",
    Example::new("unique-across-files = [[\"id\"]]", b"id\n3\n", b"id\n2\n")
        .beside("january.csv", "id\n1\n2\n"),
);

/// The same rule, in a check that only warns.
pub(crate) static ACROSS_FILES_WARNING: About = ACROSS_FILES.warning();

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(keys) = section.get("unique-across-files") else { return Ok(()) };
    for columns in section.keys(keys, r#"unique-across-files = [["id"]]"#)? {
        add(section.check, columns, DatasetKey::new(None));
    }
    Ok(())
}

pub(crate) fn add(check: &mut CheckRules, columns: Vec<ColumnRef>, key: DatasetKey) {
    check.dataset_keys.push((key.clone(), columns.clone()));
    check.add(AcrossFiles { columns, key });
}

struct AcrossFiles {
    columns: Vec<ColumnRef>,
    key: DatasetKey,
}

impl Rule for AcrossFiles {
    fn key(&self, table: &BoundCheck) -> Option<KeyColumns> {
        Some(KeyColumns { columns: table.all_columns(&self.columns)?, allows_gaps: false })
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(KeysOfFile { rule: self, streamed: KeyMap::default() }))
    }
}

/// How a file types the `columns` of its `keys`, and those keys as the other files type them.
pub(crate) fn retyped(
    batch: &RowBatch,
    columns: &[usize],
    keys: &RowKeys,
    index: &SharedIndex,
) -> (Vec<Kind>, Vec<RowKeys>) {
    let own = Vec::from_iter(columns.iter().map(|&column| batch.parser(column).kind.clone()));
    let others = index.read().other_kinds(&own);
    (own, others.iter().map(|kinds| keys.read_as(batch, columns, kinds)).collect())
}

struct KeysOfFile<'a> {
    rule: &'a AcrossFiles,
    /// The first place of each key, for a file whose keys are not in the index.
    streamed: KeyMap<Occurrence>,
}

impl KeysOfFile<'_> {
    /// The rows whose keys are somewhere else too, each with that place.
    fn find(
        &mut self,
        keys: &RowKeys,
        place: impl Fn(u32) -> Occurrence,
        shared: &IndexUse,
        looks_within: bool,
    ) -> Vec<(u32, Occurrence)> {
        let (index, mut found) = (shared.index.read(), Vec::new());
        if shared.is_indexed {
            index.find_repeats(&keys.list, |at, seen| {
                let row = keys.rows[at];
                let is_above =
                    looks_within && seen.first.file == shared.file && seen.first != place(row);
                let other = seen.elsewhere(shared.file).or(is_above.then_some(seen.first));
                found.extend(other.map(|other| (row, other)));
            });
            return found;
        }
        for (at, &row) in keys.rows.iter().enumerate() {
            let mut other =
                index.find(keys.list.get(at)).and_then(|seen| seen.elsewhere(shared.file));
            if other.is_none() && looks_within {
                other = self.streamed.get_or_add(keys.list.get(at), || place(row)).copied();
            }
            found.extend(other.map(|other| (row, other)));
        }
        found
    }
}

impl Tracker for KeysOfFile<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        let indexes = &batch.binding.plan.indexes;
        let at = indexes.binary_search_by_key(&self.rule.key.id, |shared| shared.key.id);
        let Ok(shared) = at.map(|at| &indexes[at]) else { return };
        let Some(key) = self.rule.key(batch) else { return };
        let (keys, columns) = (sequence.keys(batch, &key), &key.columns);
        let (_, retyped) = retyped(batch, columns, &keys, &shared.index);
        let place = |row: u32| Occurrence {
            file: shared.file,
            line: batch.position(row as usize, columns[0]).line,
        };
        // A schema has its own rule for repeats within one part.
        let mut repeats = self.find(&keys, place, shared, self.rule.key.parts.is_none());
        for keys in &retyped {
            repeats.extend(self.find(keys, place, shared, false));
        }
        repeats.sort_unstable_by_key(|&(row, other)| (row, other.file == shared.file, other));
        repeats.dedup_by_key(|&mut (row, _)| row);
        for (row, Occurrence { file, line }) in repeats {
            batch.flag_key(out, &ACROSS_FILES, row as usize, columns, || {
                let index = shared.index.read();
                let file =
                    if file == shared.file { "this file" } else { &index.files[file as usize] };
                let subjects = batch.subjects(row as usize, columns);
                Finding::new(format!("{subjects} is also in {file}, on line {line}"))
            });
        }
    }

    fn memory(&self) -> usize {
        self.streamed.memory()
    }
}
