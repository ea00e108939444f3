//! `unique-across-files`: keys that no two files of a check may share.

use crate::document::Mistake;
use crate::engine::{
    About, Check, ColumnRef, DatasetKey, Example, Family, Findings, IndexUse, Key, KeyIndex,
    RowBatch, Rule, Scope, Section, Sequence, Sighting, Standing, Tracker,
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
    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        Some(Box::new(KeysOfFile { rule: self, streamed: KeyMap::default(), index_bytes: 0 }))
    }
}

struct KeysOfFile<'a> {
    rule: &'a AcrossFiles,
    /// The first line of each key, for a file whose keys are not in the index.
    streamed: KeyMap<u64>,
    index_bytes: usize,
}

impl Tracker for KeysOfFile<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        let shared = sequence.indexes.iter().find(|shared| shared.key == self.rule.key);
        let (Some(shared), Some(columns)) = (shared, batch.all_columns(&self.rule.columns)) else {
            return;
        };
        if shared.standing == Standing::Surveying {
            let mut index = shared.index.write();
            for_each_key(batch, &columns, |_, line, key| {
                index.add(key, Sighting { file: shared.file, line })
            });
            self.index_bytes = index.memory();
            return;
        }
        let index = shared.index.read();
        if shared.standing == Standing::Surveyed && !index.has_repeats {
            return;
        }
        for_each_key(batch, &columns, |row, line, key| {
            let Some(other) = self.other_place(&index, shared, key, line) else { return };
            batch.flag_key(out, &ACROSS_FILES, row, &columns, || {
                let file =
                    if other.file == shared.file { "this file" } else { &index.files[other.file] };
                Finding::new(format!(
                    "{} is also in {file}, on line {}",
                    batch.subjects(row, &columns),
                    other.line
                ))
            });
        });
    }

    fn memory(&self) -> usize {
        self.streamed.memory() + self.index_bytes
    }
}

impl KeysOfFile<'_> {
    fn other_place(
        &mut self,
        index: &KeyIndex,
        shared: &IndexUse,
        key: &[u8],
        line: u64,
    ) -> Option<Sighting> {
        let elsewhere = index.elsewhere(key, shared.file);
        // A schema has its own rule for repeats within one part.
        if elsewhere.is_some() || self.rule.key.parts.is_some() {
            elsewhere
        } else if shared.standing == Standing::Stream {
            self.streamed.get_or_add(key, || line).map(|&line| Sighting { file: shared.file, line })
        } else {
            index.first(key).filter(|first| first.file == shared.file && first.line != line)
        }
    }
}

/// Passes `each` the row, the line and the key of each row that has a whole key.
fn for_each_key(batch: &RowBatch, columns: &[usize], mut each: impl FnMut(usize, u64, &[u8])) {
    let mut key = Vec::new();
    for row in 0..batch.len() {
        if batch.write_key(row, columns, &mut key) {
            each(row, batch.position(row, columns[0]).line, &key);
        }
    }
}
