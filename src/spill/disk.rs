//! The temporary file. It has no name, so the system removes it however the process ends.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::JoinHandle;

use crate::cancel::Cancel;
use crate::paths::shown;

/// Its clones are the same disk. The file is made with the first page.
#[derive(Clone)]
pub(crate) struct Disk(Arc<Shared>);

struct Shared {
    file: Mutex<Option<File>>,
    failure: OnceLock<String>,
    cancel: Cancel,
    buffer_bytes: usize,
    allows_threads: bool,
    /// Each sorter holds a clone, so that they can be counted.
    sorters: Arc<()>,
}

/// A sorter's part of the memory for buffers.
pub(super) struct Share {
    pub disk: Disk,
    _counted: Arc<()>,
}

impl Disk {
    /// All who use it share `buffer_bytes` of memory. If it `allows_threads`, each sorter may have one.
    pub(crate) fn new(buffer_bytes: usize, allows_threads: bool, cancel: &Cancel) -> Disk {
        Disk(Arc::new(Shared {
            file: Mutex::default(),
            failure: OnceLock::new(),
            cancel: cancel.clone(),
            buffer_bytes,
            allows_threads,
            sorters: Arc::default(),
        }))
    }

    /// After an error, records are missing, and nothing that was worked out from them holds.
    pub(crate) fn check(&self) -> Result<(), String> {
        self.0.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Fails if `other` has, since records of this disk were worked out from its records.
    pub(super) fn rely_on(&self, other: &Disk) {
        if let Err(why) = other.check() {
            self.0.failure.get_or_init(|| why);
        }
    }

    pub(crate) fn buffer_bytes(&self) -> usize {
        self.0.buffer_bytes
    }

    pub(super) fn allows_threads(&self) -> bool {
        self.0.allows_threads
    }

    /// If the system refuses the thread, `work` is lost with its records, and so the disk fails.
    pub(super) fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<JoinHandle<T>> {
        let describe = |error| format!("a thread cannot be started: {error}; try --jobs 1");
        let thread = std::thread::Builder::new().spawn(work);
        thread.map_err(|error| self.0.failure.get_or_init(|| describe(error))).ok()
    }

    /// Small enough that many runs can be merged at once.
    pub(super) fn page_bytes(&self) -> usize {
        (self.0.buffer_bytes / 256).clamp(16, 64 << 10)
    }

    pub(super) fn share(&self) -> Share {
        Share { disk: self.clone(), _counted: Arc::clone(&self.0.sorters) }
    }

    pub(super) fn append(&self, page: &[u8]) -> Option<Range<u64>> {
        self.with_file(|file| {
            let start = file.seek(SeekFrom::End(0))?;
            file.write_all(page)?;
            Ok(start..start + page.len() as u64)
        })
    }

    pub(super) fn read(&self, place: &Range<u64>, page: &mut Vec<u8>) -> Option<()> {
        page.resize((place.end - place.start) as usize, 0);
        self.with_file(|file| {
            file.seek(SeekFrom::Start(place.start))?;
            file.read_exact(page)
        })
    }

    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> Option<T> {
        self.check().ok()?;
        let mut file = self.0.file.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = self.0.cancel.check_io().and_then(|()| match &mut *file {
            Some(file) => work(file),
            None => work(file.insert(tempfile::tempfile()?)),
        });
        outcome.map_err(|error| self.0.failure.get_or_init(|| describe(&error))).ok()
    }
}

impl Share {
    #[inline]
    pub(super) fn is_exceeded_by(&self, bytes: usize) -> bool {
        // However many sorters there are, each needs some room to be of use.
        bytes * self.sorters() > self.disk.buffer_bytes() && bytes > self.least_bytes()
    }

    pub(super) fn bytes(&self) -> usize {
        (self.disk.buffer_bytes() / self.sorters()).max(self.least_bytes())
    }

    fn least_bytes(&self) -> usize {
        4 * self.disk.page_bytes()
    }

    #[inline]
    fn sorters(&self) -> usize {
        Arc::strong_count(&self.disk.0.sorters) - 1
    }
}

fn describe(error: &io::Error) -> String {
    let (folder, variable) =
        (shown(tempfile::env::temp_dir()), if cfg!(windows) { "TMP" } else { "TMPDIR" });
    format!(
        "the rules that remember rows have outgrown their memory, and cannot go on in a temporary file in {folder}: {error}; make room there, set {variable} to another folder, or raise --max-memory"
    )
}
