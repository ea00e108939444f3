//! `unique-across-files`: keys that no two files of a check may share.

use crate::document::Mistake;
use crate::engine::{
    About, BoundCheck, Check, ColumnRef, DatasetKey, Example, Family, Findings, Key, KeyColumns,
    RowBatch, Rule, Scope, Section, Sequence, Sighting, Sightings, Standing, Tracker,
};
use crate::result::Finding;
use crate::value::KeyMap;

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

static ACROSS_FILES: About = About::new(
    "unique-across-files",
    "A key appears only once in all the files of its check.",
    "Every file that shares a key fails, and names the other place. All files of the check are read for their keys, whichever files or shard are checked. A key with a missing cell is left out.",
    Example::new("unique-across-files = [[\"id\"]]", b"id\n3\n", b"id\n2\n")
        .beside("january.csv", "id\n1\n2\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(keys) = section.get("unique-across-files") else { return Ok(()) };
    for columns in section.keys(keys, r#"unique-across-files = [["id"]]"#)? {
        add(section.check, columns, DatasetKey::new(None));
    }
    Ok(())
}

pub(crate) fn add(check: &mut Check, columns: Vec<ColumnRef>, key: DatasetKey) {
    check.dataset_keys.push(key.clone());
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

    fn fills_index(&self) -> bool {
        true
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(KeysOfFile { rule: self, streamed: KeyMap::default(), index_bytes: 0 }))
    }
}

struct KeysOfFile<'a> {
    rule: &'a AcrossFiles,
    /// The first place of each key, for a file whose keys are not in the index.
    streamed: KeyMap<Sighting>,
    index_bytes: usize,
}

impl Tracker for KeysOfFile<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        let shared = sequence.indexes.iter().find(|shared| shared.key == self.rule.key);
        let (Some(shared), Some(key)) = (shared, self.rule.key(batch)) else { return };
        let keys = sequence.keys(batch, &key);
        let place = |at: usize| Sighting {
            file: shared.file,
            line: batch.position(keys.rows[at] as usize, key.columns[0]).line,
        };
        if shared.standing == Standing::Surveying {
            let mut index = shared.index.write();
            index.add(&keys.list, place);
            self.index_bytes = index.memory();
            return;
        }
        let index = shared.index.read();
        let mut flag = |at: usize, other: Option<Sighting>| {
            let (row, Some(Sighting { file, line })) = (keys.rows[at] as usize, other) else {
                return;
            };
            batch.flag_key(out, &ACROSS_FILES, row, &key.columns, || {
                let file =
                    if file == shared.file { "this file" } else { &index.files[file as usize] };
                let subjects = batch.subjects(row, &key.columns);
                Finding::new(format!("{subjects} is also in {file}, on line {line}"))
            });
        };
        let elsewhere = |seen: Sightings| index.elsewhere(seen, shared.file);
        // A schema has its own rule for repeats within one part.
        let looks_within = self.rule.key.parts.is_none();
        if shared.standing == Standing::Surveyed {
            return index.find_repeats(&keys.list, |at, seen| {
                let is_above =
                    looks_within && seen.first.file == shared.file && seen.first != place(at);
                flag(at, elsewhere(seen).or(is_above.then_some(seen.first)));
            });
        }
        for at in 0..keys.rows.len() {
            let mut other = index.find(keys.list.get(at)).and_then(elsewhere);
            if other.is_none() && looks_within {
                other = self.streamed.get_or_add(keys.list.get(at), || place(at)).copied();
            }
            flag(at, other);
        }
    }

    fn memory(&self) -> usize {
        self.streamed.memory() + self.index_bytes
    }
}
