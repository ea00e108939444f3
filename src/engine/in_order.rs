//! Lets threads reach a value one at a time, in the order of their tickets.
//!
//! A rayon task that waits for another can deadlock the pool. That cannot happen as long as only
//! running tasks hold tickets, and a holder does not call rayon: while it waits there, its thread
//! may pick up a task with a later ticket. A sink that does call rayon says so, and
//! its file gets no helper threads.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

/// The turn once a ticket holder has panicked: all may pass, so that none waits for ever.
const ABANDONED: u64 = u64::MAX;

/// Waits a little without sleeping. Most waits here are shorter than it takes to wake a thread.
pub(super) fn spin_while(is_waiting: impl Fn() -> bool) {
    for _ in 0..2000 {
        if !is_waiting() {
            return;
        }
        std::hint::spin_loop();
    }
}

pub(super) struct InOrder<T> {
    turn: AtomicU64,
    /// The value, and how many threads sleep on `moved`.
    inner: Mutex<(T, usize)>,
    moved: Condvar,
}

impl<T> InOrder<T> {
    pub(super) fn new(value: T) -> InOrder<T> {
        InOrder::starting_at(0, value)
    }

    pub(super) fn starting_at(ticket: u64, value: T) -> InOrder<T> {
        InOrder { turn: ticket.into(), inner: Mutex::new((value, 0)), moved: Condvar::new() }
    }

    /// One that goes on from the same turn.
    pub(super) fn copy(&mut self) -> InOrder<T>
    where
        T: Clone,
    {
        InOrder::starting_at(*self.turn.get_mut(), self.get_mut().clone())
    }

    /// Tickets count from 0, and each must pass exactly once.
    pub(super) fn pass<R>(&self, ticket: u64, with: impl FnOnce(&mut T) -> R) -> R {
        let is_waiting = || self.turn.load(Ordering::Acquire) < ticket;
        spin_while(is_waiting);
        let mut inner = self.inner.lock().unwrap_or_else(PoisonError::into_inner);
        while is_waiting() {
            inner.1 += 1;
            inner = self.moved.wait(inner).unwrap_or_else(PoisonError::into_inner);
            inner.1 -= 1;
        }
        let outcome = with(&mut inner.0);
        self.turn.fetch_max(ticket + 1, Ordering::Release);
        if inner.1 > 0 {
            self.moved.notify_all();
        }
        outcome
    }

    pub(super) fn abandon(&self) {
        let _inner = self.inner.lock();
        self.turn.store(ABANDONED, Ordering::Release);
        self.moved.notify_all();
    }

    pub(super) fn get_mut(&mut self) -> &mut T {
        &mut self.inner.get_mut().unwrap_or_else(PoisonError::into_inner).0
    }
}
