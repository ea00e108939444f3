//! Stopping a run from another thread.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::Error;

/// A switch that stops a run, also in the middle of a large file. Its clones are the same switch.
///
/// ```
/// use gridcheck::{Cancel, Checker, Error};
///
/// let cancel = Cancel::new();
/// let checker = Checker::new().cancel_with(cancel.clone());
/// cancel.cancel(); // usually from another thread
/// assert!(matches!(checker.check_paths(["fixtures"], |_| Ok(())), Err(Error::Cancelled)));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    is_set: Arc<AtomicBool>,
    parent: Option<Arc<Cancel>>,
}

impl Cancel {
    /// A switch that is not set.
    pub fn new() -> Cancel {
        Cancel::default()
    }

    /// Ends every run that has this switch, now or later, with [`Error::Cancelled`]. A run that
    /// waits for its input, such as a silent pipe, ends once that read returns.
    pub fn cancel(&self) {
        self.is_set.store(true, Relaxed);
    }

    /// Whether [`Cancel::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.is_set.load(Relaxed)
            || self.parent.as_ref().is_some_and(|parent| parent.is_cancelled())
    }

    /// A switch for one part of a run. It follows this one, but does not set it.
    pub(crate) fn child(&self) -> Cancel {
        Cancel { is_set: Arc::default(), parent: Some(Arc::new(self.clone())) }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// For readers and writers. The kind is not `Interrupted`, as callers try again after that.
    pub(crate) fn check_io(&self) -> io::Result<()> {
        self.check().map_err(io::Error::other)
    }
}
