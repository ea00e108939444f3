//! Work on a value that goes on in rayon's pool, while its owner prepares the next piece.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use rayon::Yield;

/// How soon a thread that waits looks again for a share of the work.
const NAP: Duration = Duration::from_micros(200);

/// The fewest columns that one of rayon's tasks should take, of a table with so many `cells`.
pub(crate) fn columns_a_task(cells: usize) -> usize {
    /// Fewer cells are not worth sharing out among threads.
    const SHARED_CELLS: usize = 20_000;
    if cells < SHARED_CELLS { usize::MAX } else { 1 }
}

/// The pieces of work run one after another, so the outcome does not depend on the threads.
/// A sink that has one calls rayon, and must say so in its `Needs`.
#[derive(Default)]
pub(crate) struct Background<T> {
    /// A default stands in for it while it is away.
    value: T,
    away: Option<Receiver<thread::Result<T>>>,
}

impl<T: Default + Send + 'static> Background<T> {
    /// Waits for the work before, and returns without waiting for this.
    pub(crate) fn start(&mut self, work: impl FnOnce(&mut T) + Send + 'static) {
        let mut value = std::mem::take(self.wait());
        let (sender, receiver) = mpsc::sync_channel(1);
        self.away = Some(receiver);
        rayon::spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut value)));
            // Nobody is listening if the owner has given up.
            let _ = sender.send(outcome.map(|()| value));
        });
    }

    /// The value, once all work on it is done. Until then, this thread helps the pool.
    pub(crate) fn wait(&mut self) -> &mut T {
        let mut nap = Duration::ZERO;
        while let Some(receiver) = &self.away {
            if let Ok(outcome) = receiver.recv_timeout(nap) {
                self.away = None;
                self.value = outcome.unwrap_or_else(|panic| resume_unwind(panic));
            } else {
                nap =
                    if rayon::yield_now() == Some(Yield::Executed) { Duration::ZERO } else { NAP };
            }
        }
        &mut self.value
    }
}

#[test]
fn the_pieces_run_in_order_on_any_number_of_threads() {
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut numbers = Background::<Vec<u32>>::default();
        pool.install(|| {
            (0..50).for_each(|number| numbers.start(move |all| all.push(number)));
            assert_eq!(*numbers.wait(), Vec::from_iter(0..50));
        });
    }
}

#[test]
#[should_panic = "in the work"]
fn a_panic_reaches_the_owner() {
    let mut background = Background::<()>::default();
    background.start(|()| panic!("in the work"));
    background.wait();
}
