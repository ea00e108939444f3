//! Keeps the rest of a table's blocks on disk, so that they can be read twice whatever their source is.

use crate::read::block::{Block, Remainder};
use crate::spill::{Disk, Log, Reader};

pub(super) struct Tape {
    /// Until it is first rewound.
    recording: Option<Log>,
    place: Reader,
    /// Where to rewind to. Blocks are read for the last time if there is none.
    mark: Option<Reader>,
    remainder: Remainder,
}

impl Tape {
    pub(super) fn on(disk: &Disk) -> Tape {
        Tape {
            recording: Some(Log::on(disk)),
            place: Reader::default(),
            mark: None,
            remainder: Remainder::default(),
        }
    }

    pub(super) fn is_playing(&self) -> bool {
        self.recording.is_none()
    }

    pub(super) fn record(&mut self, block: &mut Block) {
        if let Some(log) = &mut self.recording {
            self.remainder = block.save(log);
        }
    }

    pub(super) fn mark(&mut self) {
        self.mark = Some(self.place.clone());
    }

    pub(super) fn rewind(&mut self) {
        let start = self.recording.take().map(Log::read);
        self.place = start.or(self.mark.take()).unwrap_or_default();
    }

    pub(super) fn has_more(&self) -> bool {
        self.place.has_more()
    }

    pub(super) fn play(&mut self, block: &mut Block) {
        match self.place.next() {
            Some(record) => block.restore(record.note, &self.remainder),
            // The disk has failed, which ends the check.
            None => block.load(b""),
        }
        block.is_last = !self.has_more();
        if block.is_last && self.mark.is_none() {
            (block.stop, block.notes) = (self.remainder.stop.take(), self.remainder.notes.take());
        }
    }
}
