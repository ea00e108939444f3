//! Reads saved runs back as one.
//!
//! The inputs are copied to a temporary file as they are checked, so that a pipe can be read
//! twice: nothing is handed on until all of it is known to be whole.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::error::Error;
use crate::paths::shown;
use crate::result::{FileResult, Summary};
use crate::value::without_bom;
use crate::walk::Shard;
use crate::words::counted;

/// Merges runs that were saved as JSON lines, and passes their results to `each` in path order.
/// `-` is standard input, and one file may hold several runs.
///
/// It fails, before any result is passed on, if a run is cut off, a shard is missing or repeated,
/// or a path is repeated.
///
/// ```
/// let summary = gridcheck::merge(["fixtures/saved/version-1.jsonl"], |_result| Ok(()))?;
/// assert_eq!(summary.status(), gridcheck::Status::Error);
/// # Ok::<(), gridcheck::Error>(())
/// ```
pub fn merge(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    mut each: impl FnMut(FileResult) -> io::Result<()>,
) -> Result<Summary, Error> {
    let spool = tempfile::tempfile()?;
    let mut saved = Saved {
        spool: BufWriter::new(&spool),
        len: 0,
        segments: Vec::new(),
        summaries: Vec::new(),
        skipped: Skipped::default(),
    };
    for path in paths {
        let path = path.as_ref();
        let outcome = if path == Path::new("-") {
            saved.take_in(io::stdin().lock())
        } else {
            File::open(path)
                .map_err(unreadable)
                .and_then(|file| saved.take_in(BufReader::new(file)))
        };
        outcome.map_err(|why| Error::SavedRun(format!("{} {why}", shown(path))))?;
    }
    saved.spool.flush()?;
    check_shards(&saved.summaries).map_err(Error::SavedRun)?;
    let mut last = None;
    in_path_order(&spool, &saved.segments, |path, _| match last.replace(path.to_owned()) {
        Some(last) if last == path => {
            Err(Error::SavedRun(format!("{} is in the saved runs more than once", shown(path))))
        }
        _ => Ok(()),
    })?;

    let mut total = Summary::new();
    in_path_order(&spool, &saved.segments, |_, line| {
        let result = serde_json::from_slice(line).map_err(io::Error::from)?;
        total.add(&result);
        Ok(each(result)?)
    })?;
    // `fixed` is taken from the summaries, as it counts deleted files, which have no results.
    total.fixed = 0;
    for summary in saved.summaries {
        total.fixed = total.fixed.saturating_add(summary.fixed);
        total.saved_baselines.extend(summary.saved_baselines);
        total.complete &= summary.complete;
        // Shards run side by side.
        total.seconds = total.seconds.max(summary.seconds);
        add_new(&mut total.problems, summary.problems);
        add_new(&mut total.notes, summary.notes);
    }
    total.notes.extend(saved.skipped.note());
    Ok(total)
}

fn add_new(all: &mut Vec<String>, more: Vec<String>) {
    for text in more {
        if !all.contains(&text) {
            all.push(text);
        }
    }
}

struct Saved<'a> {
    spool: BufWriter<&'a File>,
    len: u64,
    /// Parts of the spool in each of which the paths ascend.
    segments: Vec<Range<u64>>,
    summaries: Vec<Summary>,
    skipped: Skipped,
}

/// The files that a saved summary of version 1 may count as not opened. They become a note.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Skipped {
    #[serde(rename = "skipped")]
    files: u64,
    #[serde(rename = "skipped_kinds")]
    extensions: BTreeSet<String>,
}

impl Skipped {
    fn add(&mut self, other: Skipped) {
        self.files = self.files.saturating_add(other.files);
        self.extensions.extend(other.extensions);
    }

    fn note(self) -> Option<String> {
        let (files, extensions) = (counted(self.files, "file"), Vec::from_iter(self.extensions));
        (self.files > 0).then(|| {
            format!("the saved run skipped {files} without checking ({})", extensions.join(", "))
        })
    }
}

#[derive(Deserialize)]
struct Line {
    r#type: String,
    #[serde(default)]
    path: PathBuf,
}

impl Saved<'_> {
    /// The error follows the input's name.
    fn take_in(&mut self, mut input: impl BufRead) -> Result<(), String> {
        let (mut counted, mut last) = (Summary::new(), None);
        let (mut line, runs_before) = (Vec::new(), self.summaries.len());
        for number in 1.. {
            line.clear();
            if input.read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
                break;
            }
            let text = without_bom(&line[..]).trim_ascii();
            if text.is_empty() {
                continue;
            }
            let invalid = |error: serde_json::Error| {
                format!("is cut off, or is no saved run: line {number} cannot be read ({error})")
            };
            let Line { r#type, path } = serde_json::from_slice(text).map_err(invalid)?;
            if r#type == "file" {
                counted.add(&serde_json::from_slice(text).map_err(invalid)?);
                self.spool
                    .write_all(text)
                    .and_then(|()| self.spool.write_all(b"\n"))
                    .map_err(|error| format!("cannot be copied to a temporary file: {error}"))?;
                let start = self.len;
                self.len += text.len() as u64 + 1;
                let ascends = last.is_some_and(|last| last < path);
                match self.segments.last_mut() {
                    Some(segment) if ascends => segment.end = self.len,
                    _ => self.segments.push(start..self.len),
                }
                last = Some(path);
            } else if r#type == "summary" {
                let summary: Summary = serde_json::from_slice(text).map_err(invalid)?;
                let counts = |of: &Summary| [of.files, of.passed, of.failed, of.errors];
                if summary.version != Summary::VERSION {
                    return Err(format!(
                        "is in version {} of the format, which this release cannot read",
                        summary.version
                    ));
                } else if counts(&summary) != counts(&counted) {
                    return Err(format!(
                        "has lost or changed lines: the summary on line {number} does not count the files above it"
                    ));
                }
                self.summaries.push(summary);
                self.skipped.add(serde_json::from_slice(text).map_err(invalid)?);
                counted = Summary::new();
            }
        }
        if counted.files > 0 || self.summaries.len() == runs_before {
            Err("is cut off: it does not end with a summary".into())
        } else {
            Ok(())
        }
    }
}

fn unreadable(error: io::Error) -> String {
    format!("cannot be read: {error}")
}

fn check_shards(summaries: &[Summary]) -> Result<(), String> {
    if summaries.is_empty() {
        return Err("no saved run was given".into());
    }
    let mut seen = BTreeSet::new();
    let mut count = None;
    for text in summaries.iter().filter_map(|summary| summary.shard.as_ref()) {
        let shard = Shard::parse(text).ok_or_else(|| format!("{text:?} is not a shard"))?;
        if *count.get_or_insert(shard.count) != shard.count {
            return Err(format!(
                "shard {shard} is from a run that was split another way than the rest"
            ));
        } else if !seen.insert(shard.index) {
            return Err(format!("shard {shard} is given more than once"));
        }
    }
    if let Some(count) = count
        && let Some(index) = (1..=count).find(|index| !seen.contains(index))
    {
        return Err(format!("shard {index}/{count} is missing"));
    }
    Ok(())
}

/// A part of a file that other readers share.
struct Segment<'a>(&'a File, Range<u64>);

impl Read for Segment<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.seek(SeekFrom::Start(self.1.start))?;
        let len = self.0.take(self.1.end - self.1.start).read(out)?;
        self.1.start += len as u64;
        Ok(len)
    }
}

fn in_path_order(
    spool: &File,
    segments: &[Range<u64>],
    mut each: impl FnMut(&Path, &[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let open = |range: &Range<u64>| {
        let capacity = (range.end - range.start).min(8192) as usize;
        BufReader::with_capacity(capacity, Segment(spool, range.clone())).split(b'\n')
    };
    let mut readers: Vec<_> = segments.iter().map(open).collect();
    let mut next = |at: usize| -> io::Result<_> {
        let Some(line) = readers[at].next().transpose()? else { return Ok(None) };
        Ok(Some(Reverse((serde_json::from_slice::<Line>(&line)?.path, at, line))))
    };
    let mut heads = (0..segments.len())
        .filter_map(|at| next(at).transpose())
        .collect::<io::Result<BinaryHeap<_>>>()?;
    while let Some(Reverse((path, at, line))) = heads.pop() {
        each(&path, &line)?;
        heads.extend(next(at)?);
    }
    Ok(())
}
