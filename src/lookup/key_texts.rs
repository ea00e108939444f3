//! Gathers the keys of one file as they are written, each once as far as memory allows.

use crate::engine::Options;
use crate::keys::{KeyList, KeyTable};
use crate::spill::{Disk, Log, Reader, Record};

/// A record has this many keys, which are parsed together.
const KEYS_A_RECORD: usize = 1024;

#[derive(Default)]
pub(super) struct KeyTexts {
    seen: KeyTable,
    /// Those that have left `seen`, and so may come again.
    earlier: Log,
}

impl KeyTexts {
    pub(super) fn add(&mut self, list: &KeyList) {
        self.seen.add_each(list, |_, _| {});
    }

    pub(super) fn memory(&self) -> usize {
        self.seen.memory()
    }

    pub(super) fn spill(&mut self, disk: &Disk) {
        self.earlier.spill(disk);
        self.empty_table();
    }

    /// As [`FileKeys`](crate::keys::FileKeys) has them.
    pub(super) fn finish(mut self) -> Reader {
        self.empty_table();
        self.earlier.read()
    }

    fn empty_table(&mut self) {
        let (seen, mut note) = (std::mem::take(&mut self.seen), Vec::new());
        for start in (0..seen.len()).step_by(KEYS_A_RECORD) {
            note.clear();
            (start..seen.len())
                .take(KEYS_A_RECORD)
                .for_each(|at| note.extend_from_slice(seen.key(at)));
            self.earlier.push_record(Record { key: &[], note: &note });
        }
    }
}

/// The memory that the keys of all files share.
pub(super) struct Room {
    pub bytes_left: usize,
    /// For the files that do not fit.
    pub disk: Disk,
}

impl Room {
    pub(super) fn new(options: &Options) -> Room {
        Room { bytes_left: options.table_bytes(), disk: options.disk() }
    }
}
