//! The good rows of a Parquet file. It has no lines to cut, so it is read a second time once the
//! verdicts are known, and must then be as it was.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use tempfile::{NamedTempFile, TempPath};

use crate::engine::Options;
use crate::paths::Format;
use crate::progress::Progress;
use crate::source::{Input, Opener, Saved, Source};

const COPIED_AT_ONCE: u64 = 1 << 20;

pub(super) struct Original {
    /// What to check. It can be read again, also if the table came through a pipe.
    pub source: Source,
    /// The file itself, or a copy.
    path: PathBuf,
    /// Opening it fails if the file has changed since before the check.
    saved: Arc<Saved>,
    _copy: Option<TempPath>,
}

/// The places of the bad rows, from 0.
#[derive(Default)]
pub(super) struct LeftOut(FixedBitSet);

impl LeftOut {
    pub(super) fn add(&mut self, row: u64) {
        let place = row as usize - 1;
        if place >= self.0.len() {
            self.0.grow((place + 1).next_power_of_two());
        }
        self.0.insert(place);
    }
}

impl Original {
    /// `None` if the table is not Parquet.
    pub(super) fn of(source: &Source, options: &Options) -> io::Result<Option<Original>> {
        let frame = options.frame_of(source).map(|frame| Source::File(frame.file.clone()));
        let source = frame.as_ref().unwrap_or(source);
        let is_sheet = source.part().is_some_and(|part| part.sheet().is_some());
        if is_sheet || Format::of(source.name()) != Some(Format::Parquet) {
            return Ok(None);
        }
        let (path, copy) = match source {
            Source::File(path) if path.is_file() => (path.clone(), None),
            _ => {
                let copy = copy_of(source, options)?;
                (copy.to_path_buf(), Some(copy))
            }
        };
        let saved = Arc::new(Saved::at(source.name(), &path)?);
        let source =
            if copy.is_some() { Source::Saved(Arc::clone(&saved)) } else { source.clone() };
        Ok(Some(Original { source, path, saved, _copy: copy }))
    }

    pub(super) fn write(
        &self,
        left_out: &LeftOut,
        mut to: &File,
        options: &Options,
    ) -> io::Result<()> {
        if left_out.0.is_clear() {
            io::copy(&mut File::open(&self.path)?, &mut to)?;
        } else {
            #[cfg(feature = "parquet")]
            crate::source::copy_parquet_rows(
                File::open(&self.path)?,
                |place| !left_out.0.contains(place),
                to,
                &options.container_limits(),
            )?;
        }
        options.cancel.check_io()?;
        self.saved.open().map(drop)
    }
}

fn copy_of(source: &Source, options: &Options) -> io::Result<TempPath> {
    let save = |bytes: &mut dyn Read| {
        let mut copy = NamedTempFile::with_prefix("gridcheck-")?;
        while io::copy(&mut bytes.take(COPIED_AT_ONCE), &mut copy)? > 0 {
            options.cancel.check_io()?;
        }
        Ok(copy.into_temp_path())
    };
    // Without a name that tells its format, a source gives its bytes.
    let mut nameless = source.clone();
    match &mut nameless {
        Source::File(pipe) => return save(&mut File::open(pipe)?),
        Source::Saved(saved) => return save(&mut saved.open()?),
        Source::Stdin(name) => name.clear(),
        Source::Part(part) => part.path.clear(),
    }
    let limits = || options.container_limits();
    Opener::default().read(&nameless, limits, &Progress::default(), |input| match input {
        Input::Bytes(bytes) => save(bytes),
        _ => Err(io::ErrorKind::InvalidInput.into()),
    })?
}
