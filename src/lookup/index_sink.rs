//! Adds one table's keys to the indexes of its dataset.

use crate::engine::{Batches, KeyColumns, RowKeys, Sink};
use crate::findings::Verdicts;
use crate::keys::Occurrence;
use crate::plan::{BoundCheck, ColumnRef, IndexUse, Selector};
use crate::rules::across_files::retyped;
use crate::rules::columns::MISSING_COLUMN;
use crate::spill::Disk;
use crate::words::quoted;

/// They are sorted by the ids of their keys.
pub(super) struct IndexSink<'a>(pub &'a [IndexUse]);

impl Sink for IndexSink<'_> {
    fn take(&mut self, block: &mut Batches, _: &Verdicts, _: &[u8]) {
        let (plan, has_rows) = (block.rows.table.plan, !block.rows.records.good.is_empty());
        let may_lack_columns = plan.severities.contains(&(MISSING_COLUMN.id.into(), None));
        for (at, check) in plan.checks.iter().enumerate() {
            for (key, targets) in &check.dataset_keys {
                let Ok(place) = self.0.binary_search_by_key(&key.id, |shared| shared.key.id) else {
                    continue;
                };
                let (IndexUse { index, file, .. }, batch) = (&self.0[place], &block.of(at));
                if has_rows
                    && !may_lack_columns
                    && let Some(name) = absent_column(batch, targets)
                {
                    index.write().add_gap(*file, &format!("has no column {name}"));
                }
                let Some(columns) = batch.all_columns(targets) else { continue };
                let key = KeyColumns::whole(columns);
                let keys = RowKeys::of(batch, &key);
                let (kinds, retyped) = retyped(batch, &key.columns, &keys, index);
                let line = |row: u32| batch.position(row as usize, key.columns[0]).line;
                let mut index = index.write();
                index.add_kinds(kinds);
                for keys in retyped.iter().chain([&keys]) {
                    index.add(&keys.list, |at| Occurrence {
                        file: *file,
                        line: line(keys.rows[at]),
                    });
                }
            }
        }
    }

    fn memory(&self) -> usize {
        self.0.iter().map(|shared| shared.index.read().memory()).sum()
    }

    fn spill(&mut self, disk: &Disk) {
        self.0.iter().for_each(|shared| shared.index.write().spill(disk));
    }
}

/// A column that the file should have, and without which its keys cannot be told.
fn absent_column(bound: &BoundCheck, key: &[ColumnRef]) -> Option<String> {
    key.iter().chain(&bound.check.when_columns).find_map(|&target| match target {
        ColumnRef::Column(at) if !bound.has(at) && !bound.check.optional.contains(&at) => {
            Some(match &bound.check.columns[at].selector {
                Selector::Position(at) => (at + 1).to_string(),
                Selector::Name(name) | Selector::Glob(name) | Selector::Field { name, .. } => {
                    quoted(name.as_bytes())
                }
            })
        }
        _ => None,
    })
}
