//! What refers to what, and the finding for a key that is not there.

use std::sync::Arc;

use crate::engine::RowBatch;
use crate::findings::{About, Example};
use crate::keys::KeySet;
use crate::plan::{BoundCheck, ColumnRef, KeySlot, Sibling};
use crate::result::Finding;
use crate::value::Value;

pub(super) static REFERENCE: About = About::new(
    "reference",
    "The value appears in the column that it refers to.",
    "The other file is read once a run, whichever files or shard are checked; if it cannot be, the run exits 2. If a `sibling` is absent, no value is in it. Missing cells refer to nothing. A type that either file declares for its column is used for both, and if either is `text`, the two are compared as text.",
    Example::new("files = \"data.csv\"\ncolumn.owner.references = { file = \"owners.csv\", column = \"id\" }", b"owner\n1\n", b"owner\n3\n").beside("owners.csv", "id\n1\n2\n"),
);

pub(crate) struct Reference {
    /// The columns of one key, or [`ColumnRef::Cells`] for each cell by itself.
    pub from: Vec<ColumnRef>,
    pub to: Referent,
    /// What is referred to, as a message names it. Baselines tell references apart by it too.
    pub described: String,
}

pub(crate) enum Referent {
    Keys(KeySlot),
    Sibling(Arc<Sibling>),
    SameFile(Vec<ColumnRef>),
}

impl Reference {
    /// Whether the cells in `columns` refer to anything. A key that is only partly missing must still
    /// be found, as in Table Schema.
    #[inline]
    pub(super) fn refers(batch: &RowBatch, row: usize, columns: &[usize]) -> bool {
        let values = || columns.iter().map(|&column| batch.values(column)[row]);
        values().any(Value::is_present) && !values().any(|value| value == Value::Invalid)
    }

    /// The keys of the other table, once they are read.
    pub(super) fn keys<'a>(&'a self, bound: &BoundCheck<'a>) -> Option<&'a Arc<KeySet>> {
        match &self.to {
            Referent::Keys(slot) => slot.get(),
            Referent::Sibling(own) => {
                let mut all = bound.binding.plan.sibling_keys.iter();
                all.find(|(sibling, _)| Arc::ptr_eq(sibling, own)).map(|(_, keys)| keys)
            }
            Referent::SameFile(_) => None,
        }
    }

    pub(super) fn describe(&self, batch: &RowBatch, row: usize, columns: &[usize]) -> Finding {
        let hint = match (&self.to, self.keys(batch)) {
            (Referent::Sibling(sibling), Some(keys)) if keys.files.is_empty() => {
                Some(format!("there is no {} beside this table", sibling.name))
            }
            _ => None,
        };
        Finding::new(format!("{} is not in {}", batch.subjects(row, columns), self.described))
            .with_hint(hint)
            .with_facts(self.facts(batch, columns))
    }

    pub(super) fn facts(&self, bound: &BoundCheck, columns: &[usize]) -> Vec<String> {
        let from = columns.iter().map(|&column| bound.column_key(column));
        from.chain([self.described.clone()]).collect()
    }
}
