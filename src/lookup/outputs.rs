//! Tells the rows that gridcheck wrote out from data, by the record in each output folder.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The record's name. It has a line of JSON for each output.
pub(crate) const JOURNAL: &str = ".gridcheck-output";

/// A path that comes back exactly, even if it is not Unicode.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum StoredPath {
    Text(String),
    Raw(OsString),
}

impl StoredPath {
    pub(crate) fn new(path: &Path) -> StoredPath {
        path.to_str().map_or_else(|| StoredPath::Raw(path.into()), |text| Self::Text(text.into()))
    }

    pub(crate) fn path(&self) -> &Path {
        match self {
            StoredPath::Text(text) => text.as_ref(),
            StoredPath::Raw(raw) => raw.as_ref(),
        }
    }
}

/// Enough to notice an edit. A file's time would not survive a copy of the folder.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Content {
    pub bytes: u64,
    crc32: u32,
}

impl Content {
    pub(crate) fn of(path: &Path) -> io::Result<Content> {
        let mut sum = flate2::CrcWriter::new(io::sink());
        let bytes = io::copy(&mut BufReader::with_capacity(64 << 10, File::open(path)?), &mut sum)?;
        Ok(Content { bytes, crc32: sum.crc().sum() })
    }
}

#[derive(Deserialize)]
struct Line {
    output: StoredPath,
    #[serde(flatten)]
    content: Content,
}

/// What a record says each of its folder's outputs may hold.
type Record = HashMap<PathBuf, Vec<Content>>;

/// The records that have been read, by their folders.
#[derive(Default)]
pub(super) struct Outputs(HashMap<PathBuf, Record>);

impl Outputs {
    /// Whether `file` is an unchanged output in a folder below `top`. Whoever starts a glob in an
    /// output folder means the files that are there.
    pub(super) fn has(&mut self, file: &Path, top: &Path) -> bool {
        file.ancestors().skip(1).take_while(|&folder| folder != top).any(|folder| {
            let record = self.0.entry(folder.into()).or_insert_with(|| read(folder));
            let listed = file.strip_prefix(folder).ok().and_then(|name| record.get(name));
            listed.is_some_and(|all| Content::of(file).is_ok_and(|content| all.contains(&content)))
        })
    }
}

/// What cannot be read of a record claims no file.
fn read(folder: &Path) -> Record {
    let (path, mut record) = (folder.join(JOURNAL), Record::new());
    if path.is_file()
        && let Ok(file) = File::open(path)
    {
        let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
        for Line { output, content } in lines.flat_map(|line| serde_json::from_slice(&line)) {
            record.entry(output.path().into()).or_default().push(content);
        }
    }
    record
}
