//! `unique-across-files`: keys that no two files of a check may share.

use crate::document::Mistake;
use crate::engine::{CheckRules, Groups, KeyColumns, RowBatch, RowKeys, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::keys::{KeyList, KeyMap, Occurrence, Occurrences, SharedIndex};
use crate::plan::{BoundCheck, ColumnRef, DatasetKey, IndexUse};
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::spill::{Disk, Recall, decode, keep_first};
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
        table.all_columns(&self.columns).map(KeyColumns::whole)
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(KeysOfFile {
            rule: self,
            streamed: KeyMap::default(),
            in_index: None,
            in_stream: None,
        }))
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
    /// Takes the place of the index, if that is needed on disk.
    in_index: Option<Recall>,
    /// Takes the place of `streamed`.
    in_stream: Option<Recall>,
}

impl AcrossFiles {
    fn index<'a>(&self, table: &BoundCheck<'a>) -> Option<&'a IndexUse> {
        let indexes = &table.binding.plan.indexes;
        Some(&indexes[indexes.binary_search_by_key(&self.key.id, |shared| shared.key.id).ok()?])
    }

    /// A schema has its own rule for repeats within one part.
    fn looks_within(&self) -> bool {
        self.key.parts.is_none()
    }
}

fn place(batch: &RowBatch, shared: &IndexUse, row: u32, columns: &[usize]) -> Occurrence {
    Occurrence { file: shared.file, line: batch.position(row as usize, columns[0]).line }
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
        let mut add = |at: usize, seen: Occurrences| {
            let row = keys.rows[at];
            let is_above = looks_within
                && shared.is_indexed
                && seen.first.file == shared.file
                && seen.first != place(row);
            let other = seen.elsewhere(shared.file).or(is_above.then_some(seen.first));
            found.extend(other.map(|other| (row, other)));
        };
        if self.in_index.is_none() && shared.is_indexed {
            index.find_repeats(&keys.list, add);
        } else {
            for (at, key) in keys.list.keys().enumerate() {
                let seen = match &mut self.in_index {
                    Some(recall) => recall.next().map(Occurrences::of_note),
                    None => index.find(key),
                };
                seen.inspect(|&seen| add(at, seen));
            }
        }
        if looks_within && !shared.is_indexed {
            for (key, &row) in keys.list.keys().zip(&keys.rows) {
                let above = match &mut self.in_stream {
                    Some(recall) => recall.next().map(decode),
                    None => self.streamed.get_or_add(key, || place(row)).copied(),
                };
                found.extend(above.map(|above| (row, above)));
            }
        }
        found
    }
}

impl Tracker for KeysOfFile<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        let Some(shared) = self.rule.index(batch) else { return };
        let Some(key) = self.rule.key(batch) else { return };
        let (keys, columns) = (sequence.keys(batch, &key), &key.columns);
        let (_, retyped) = retyped(batch, columns, &keys, &shared.index);
        let place = |row| place(batch, shared, row, columns);
        let mut repeats = self.find(&keys, place, shared, self.rule.looks_within());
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

    fn starts_spilled(&self, table: &BoundCheck) -> bool {
        let shared = self.rule.index(table);
        shared.is_some_and(|shared| shared.index.read().is_needed_on_disk(shared.is_indexed))
    }

    fn spill(&mut self, table: &BoundCheck, _: Option<&Groups>, disk: &Disk) -> bool {
        self.in_index = self.starts_spilled(table).then(|| Recall::on(disk));
        if self.rule.looks_within() && self.rule.index(table).is_some_and(|it| !it.is_indexed) {
            let recall = self.in_stream.insert(Recall::on(disk));
            std::mem::take(&mut self.streamed).iter().for_each(|(key, at)| recall.tell(key, at));
        }
        self.in_index.is_some() || self.in_stream.is_some()
    }

    fn preview(&mut self, batch: &RowBatch, sequence: &Sequence) {
        let Some((shared, key)) = self.rule.index(batch).zip(self.rule.key(batch)) else { return };
        let keys = sequence.keys(batch, &key);
        if let Some(recall) = &mut self.in_index {
            let (_, retyped) = retyped(batch, &key.columns, &keys, &shared.index);
            let lists = [&*keys].into_iter().chain(&retyped).map(|keys| &keys.list);
            lists.flat_map(KeyList::keys).for_each(|key| recall.ask(key, &()));
        }
        if let Some(recall) = &mut self.in_stream {
            for (own, &row) in keys.list.keys().zip(&keys.rows) {
                recall.ask(own, &place(batch, shared, row, &key.columns));
            }
        }
    }

    fn end_preview(&mut self, table: &BoundCheck) {
        if let Some((recall, shared)) = self.in_index.as_mut().zip(self.rule.index(table)) {
            shared.index.read().spilled.iter().for_each(|all| recall.look_up(all));
        }
        self.in_stream.iter_mut().for_each(|recall| recall.answer(keep_first));
    }
}
