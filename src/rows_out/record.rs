//! The record of what gridcheck has written in an output folder. Nothing else there is touched.
//!
//! The record is a journal with a line of JSON for each output. The line is added before the file
//! gets its name, so a run that is killed leaves no file that the record lacks. A file is an output
//! only as long as it has the content that a line describes.
//!
//! Runs may share a folder, as shards do. Each holds a shared lock, and one that finds itself alone
//! tidies up: it deletes the drafts of killed runs, and drops the lines that no longer hold.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::atomic::{AtomicFile, is_draft};
pub(super) use crate::lookup::{Content, JOURNAL, StoredPath};
use crate::paths::shown;

pub(super) const LOCK: &str = ".gridcheck-lock";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    GoodRows,
    BadRows,
    Marked,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    /// From the folder, as `table` is.
    pub output: StoredPath,
    pub kind: Kind,
    /// `None` for standard input.
    pub table: Option<StoredPath>,
    #[serde(flatten)]
    pub content: Content,
}

/// What is at a name in the folder.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occupant {
    Nothing,
    Output,
    /// An output that has changed since it was written.
    Edited,
    Foreign,
}

#[derive(Debug)]
pub(super) struct Record {
    /// With its links resolved.
    pub folder: PathBuf,
    lock: File,
    appender: File,
    journal: Mutex<Journal>,
}

/// What has been read of the record.
#[derive(Debug)]
struct Journal {
    reader: BufReader<File>,
    /// The start of a line that another run is still writing.
    line: Vec<u8>,
    /// By output, with the newest last.
    entries: BTreeMap<PathBuf, Vec<Entry>>,
}

impl Journal {
    /// A line that cannot be understood, such as one that a kill cut short, claims no file.
    fn catch_up(&mut self) -> io::Result<()> {
        while self.reader.read_until(b'\n', &mut self.line)? > 0 && self.line.ends_with(b"\n") {
            if let Ok(entry) = serde_json::from_slice::<Entry>(&self.line)
                && entry.output.path().components().all(|step| matches!(step, Component::Normal(_)))
            {
                self.entries.entry(entry.output.path().into()).or_default().push(entry);
            }
            self.line.clear();
        }
        Ok(())
    }

    fn entries_of(&self, name: &Path) -> &[Entry] {
        self.entries.get(name).map_or(&[], Vec::as_slice)
    }
}

impl Record {
    pub(super) fn open(folder: &Path) -> io::Result<Record> {
        let open = |name: &str| {
            refuse_link(&folder.join(name))?;
            File::options().read(true).append(true).create(true).open(folder.join(name))
        };
        fs::create_dir_all(folder)?;
        let lock = open(LOCK)?;
        if lock.try_lock().is_ok() {
            delete_drafts(folder)?;
            lock.unlock()?;
        }
        // Where files cannot be locked, no run is ever alone, and so none tidies up.
        _ = lock.lock_shared();
        let mut appender = open(JOURNAL)?;
        // Ends a line that was cut short.
        appender.write_all(b"\n")?;
        let reader = BufReader::new(File::open(folder.join(JOURNAL))?);
        let mut journal = Journal { reader, line: Vec::new(), entries: BTreeMap::new() };
        journal.catch_up()?;
        Ok(Record { folder: folder.into(), lock, appender, journal: Mutex::new(journal) })
    }

    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The newest entry of each output.
    pub(super) fn entries(&self) -> Vec<Entry> {
        self.journal().entries.values().filter_map(|entries| entries.last().cloned()).collect()
    }

    /// Must come before the file gets its name.
    pub(super) fn add(&self, entry: &Entry) -> io::Result<()> {
        // In one write, so that the lines of several runs do not mix.
        (&self.appender).write_all(&line_of(entry)?)
    }

    /// Fails if there is a link on the way, which could lead back to the inputs.
    pub(super) fn occupant(&self, name: &Path) -> io::Result<Occupant> {
        let mut steps = name.ancestors().skip(1).filter(|step| !step.as_os_str().is_empty());
        steps.try_for_each(|step| refuse_link(&self.folder.join(step)))?;
        let path = self.folder.join(name);
        let content = match path.symlink_metadata() {
            Ok(found) if !found.is_file() => return Ok(Occupant::Foreign),
            found => found.and_then(|_| Content::of(&path)),
        };
        let content = match content {
            Err(error) if is_absence(&error) => return Ok(Occupant::Nothing),
            content => content?,
        };
        let describes = |entries: &[Entry]| entries.iter().any(|entry| entry.content == content);
        let mut journal = self.journal();
        if !describes(journal.entries_of(name)) {
            // Another run may just have written it.
            journal.catch_up()?;
        }
        Ok(match journal.entries_of(name) {
            [] => Occupant::Foreign,
            entries if describes(entries) => Occupant::Output,
            _ => Occupant::Edited,
        })
    }

    /// Removes an output, and the folders that this leaves empty. Returns what is there afterwards.
    pub(super) fn remove(&self, name: &Path) -> io::Result<Occupant> {
        let occupant = self.occupant(name)?;
        if occupant != Occupant::Output {
            return Ok(occupant);
        } else if let Err(error) = fs::remove_file(self.folder.join(name))
            && !is_absence(&error)
        {
            return Err(error);
        }
        for above in name.ancestors().skip(1).filter(|above| !above.as_os_str().is_empty()) {
            if fs::remove_dir(self.folder.join(above)).is_err() {
                break;
            }
        }
        Ok(Occupant::Nothing)
    }

    /// Ends this run's use of the folder.
    pub(super) fn close(&self) -> io::Result<()> {
        if self.lock.unlock().is_err() || self.lock.try_lock().is_err() {
            return Ok(());
        }
        delete_drafts(&self.folder)?;
        let mut journal = self.journal();
        journal.catch_up()?;
        let mut short = AtomicFile::create(&self.folder.join(JOURNAL))?;
        for (name, entries) in &journal.entries {
            let Ok(found) = self.folder.join(name).symlink_metadata() else { continue };
            if let Some(entry) = self.entry_of(name, found.len(), entries) {
                short.write_all(&line_of(entry)?)?;
            }
        }
        short.commit()
    }

    /// The entry that stays. It is not the newest if a run was killed before it named its file.
    fn entry_of<'a>(&self, name: &Path, bytes: u64, entries: &'a [Entry]) -> Option<&'a Entry> {
        let mut fitting = entries.iter().rev().filter(|entry| entry.content.bytes == bytes);
        let Some(newest) = fitting.next() else { return entries.last() };
        if fitting.all(|older| older.content == newest.content) {
            return Some(newest);
        }
        let content = Content::of(&self.folder.join(name)).ok();
        entries.iter().rfind(|entry| Some(entry.content) == content).or(Some(newest))
    }
}

/// Whether a name at the top of an output folder is that of the record, its lock or a draft.
pub(super) fn is_bookkeeping(name: &Path) -> bool {
    name == Path::new(JOURNAL) || name == Path::new(LOCK) || is_draft(name.as_os_str())
}

fn line_of(entry: &Entry) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(entry)?;
    line.push(b'\n');
    Ok(line)
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn refuse_link(path: &Path) -> io::Result<()> {
    if path.is_symlink() {
        return Err(io::Error::other(format!("{} is a link", shown(path))));
    }
    Ok(())
}

fn delete_drafts(folder: &Path) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        if is_draft(&entry.file_name()) && entry.file_type()?.is_file() {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
