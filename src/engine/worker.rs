//! What each thread works with, and how threads share a file.

use std::cell::Cell;

use super::keys::PreparedKeys;
use super::run::Threads;
use super::storage::BatchStorage;
use crate::read::{Block, Buffer, Records};

/// One thread's block, and what it has made of it.
#[derive(Default)]
pub(super) struct Worker {
    pub block: Block,
    pub records: Records,
    pub storage: BatchStorage,
    pub keys: PreparedKeys,
}

/// A thread's buffers, which outlive each file: for a small file, allocating them would cost
/// more than checking it.
#[derive(Default)]
pub(super) struct Workspace {
    pub ahead: Buffer,
    pub worker: Worker,
}

impl Workspace {
    /// Buffers that one huge row has blown up are not kept.
    const MAX_KEPT_BYTES: usize = 8 << 20;

    pub(super) fn with<R>(work: impl FnOnce(&mut Workspace) -> R) -> R {
        thread_local! {
            static KEPT: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
        }
        let mut workspace = KEPT.take().unwrap_or_default();
        let outcome = work(&mut workspace);
        let bytes = workspace.ahead.capacity() + workspace.worker.block.capacity();
        KEPT.set((bytes <= Workspace::MAX_KEPT_BYTES).then_some(workspace));
        outcome
    }
}

/// Runs `step` on this thread and its helpers, on each until it returns false. `release` must free
/// the other threads if one panics, or that bug would be a hang.
pub(super) fn share(
    threads: Threads,
    worker: &mut Worker,
    step: impl Fn(&mut Worker) -> bool + Sync,
    release: impl Fn() + Sync,
) {
    // Most files are a single block, and never come near another thread.
    let mut has_more = step(worker);
    while has_more && (threads.helpers == 0 || threads.are_wanted_elsewhere()) {
        has_more = step(worker);
    }
    if !has_more {
        return;
    }
    let work = |worker: &mut Worker| {
        let _guard = OnPanic(&release);
        while step(worker) {}
    };
    let help = &|| Workspace::with(|workspace| work(&mut workspace.worker));
    match threads.pool {
        Some(pool) => pool.in_place_scope(|scope| {
            (0..threads.helpers).for_each(|_| scope.spawn(|_| help()));
            work(worker);
        }),
        None => rayon::in_place_scope(|scope| {
            (0..threads.helpers).for_each(|_| scope.spawn(|_| help()));
            work(worker);
        }),
    }
}

struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}
