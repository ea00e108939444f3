//! Lets the sheets of a workbook share what it takes time to load.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use crate::source::Refusal;

/// A value that the first thread to need it loads, while the others wait.
pub(super) struct LoadOnce<T>(Mutex<Option<io::Result<Arc<T>>>>);

impl<T> LoadOnce<T> {
    pub(super) fn new() -> Self {
        LoadOnce(Mutex::new(None))
    }

    /// A fault of the file is remembered. After any other error, the next caller tries again.
    pub(super) fn get(&self, load: impl FnOnce() -> io::Result<T>) -> io::Result<Arc<T>> {
        // The slot is changed in one step, so a panic cannot spoil it.
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = slot.take().unwrap_or_else(|| load().map(Arc::new));
        *slot = match &outcome {
            Ok(value) => Some(Ok(Arc::clone(value))),
            Err(error) => Refusal::within(error).map(|refusal| Err(refusal.clone().into())),
        };
        outcome
    }
}
