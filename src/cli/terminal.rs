//! Standard output and the progress bar, which share a screen.
//!
//! A thread of its own redraws the bar and flushes the report a few times a second, so the
//! workers take no lock, and a result shows soon even if the next one is slow.

use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gridcheck::Progress;
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};

const TICK: Duration = Duration::from_millis(60);
const STEPS: u64 = 1000;

/// Writes a message to standard error.
pub fn say(message: &str) {
    // With standard error gone, there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{}", gridcheck::escape_for_log(message.trim_end()));
}

pub struct Terminal {
    stdout: Stdout,
    /// Dropping the sender ends the thread.
    ticker: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Terminal {
    pub fn new(progress: Option<Arc<Progress>>, has_color: bool) -> Terminal {
        let target = if progress.is_some() {
            ProgressDrawTarget::stderr()
        } else {
            ProgressDrawTarget::hidden()
        };
        let bar = ProgressBar::with_draw_target(Some(STEPS), target);
        let style = ProgressStyle::with_template("[{bar:24}] {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        bar.set_style(style.progress_chars("=> "));
        // On Windows, `anstream` makes the console understand colours.
        let out: Box<dyn Write + Send> = if has_color {
            Box::new(anstream::AutoStream::always(io::stdout()))
        } else {
            Box::new(io::stdout())
        };
        let buffered = BufWriter::with_capacity(64 << 10, BesideBar { out, bar: None });
        let stdout = Stdout(Arc::new(Mutex::new(buffered)));
        let (stop, stopped) = mpsc::channel();
        let shared = stdout.clone();
        let tick = move || {
            while stopped.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                let mut out = shared.lock();
                // What cannot be written stays in the buffer, and fails the report's next write.
                let _ = out.flush();
                if let Some(progress) = progress.as_ref().filter(|_| !bar.is_hidden()) {
                    draw(out.get_mut().bar.get_or_insert_with(|| bar.clone()), progress);
                }
            }
            shared.lock().get_mut().bar = None;
            bar.finish_and_clear();
        };
        let ticker = thread::Builder::new().spawn(tick).ok().map(|thread| (stop, thread));
        Terminal { stdout, ticker }
    }

    pub fn stdout(&self) -> Stdout {
        self.stdout.clone()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.ticker.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

/// The bar follows bytes while a large file is open, and files otherwise.
fn draw(bar: &ProgressBar, progress: &Progress) {
    let ((done, found), (read, size)) = (progress.files(), progress.bytes());
    let (part, whole) = if read < size { (read, size) } else { (done, found) };
    let bytes = match (read, size) {
        (0, _) => String::new(),
        _ if read < size => format!(", {} of {}", HumanBytes(read), HumanBytes(size)),
        _ => format!(", {}", HumanBytes(read)),
    };
    bar.set_position(part.saturating_mul(STEPS) / whole.max(1));
    bar.set_message(format!("{} of {} files{bytes}", HumanCount(done), HumanCount(found)));
}

struct BesideBar {
    out: Box<dyn Write + Send>,
    /// Once it is on the screen.
    bar: Option<ProgressBar>,
}

impl Write for BesideBar {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut write = || self.out.write_all(bytes).and_then(|()| self.out.flush());
        let outcome = match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        };
        outcome.map(|()| bytes.len()).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write the report: {error}"))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Clone)]
pub struct Stdout(Arc<Mutex<BufWriter<BesideBar>>>);

impl Stdout {
    fn lock(&self) -> MutexGuard<'_, BufWriter<BesideBar>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.lock().flush()
    }
}
