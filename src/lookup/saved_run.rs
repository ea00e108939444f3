//! Tells gridcheck's own reports in JSON lines from data.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::de::IgnoredAny;

use crate::paths::Format;
use crate::source::Compression;

/// How the first line of a report starts, and the other keys that it has. Data may well have a
/// `type` and a `path`, so all of them must be there.
const FIRST_LINES: [(&str, &[&str]); 4] = [
    (r#"{"type":"file","path":"#, &["status", "rows", "violations", "warnings", "findings"]),
    (r#"{"type":"summary","version":"#, &["files", "passed", "violations", "by_rule", "complete"]),
    (r#"{"type":"table","#, &["change", "old_rows", "new_rows", "added", "removed", "edited"]),
    (r#"{"type":"summary","version":"#, &["tables", "changed", "added", "removed", "edited"]),
];
const MAX_LINE_BYTES: u64 = 64 << 20;

/// Whether `path` holds a saved run or diff, or is where the shell sends this run's output. A file
/// that cannot be read counts as data, so that its check says why.
pub(crate) fn is_saved_run(path: &Path) -> bool {
    Format::of(path) == Some(Format::JsonLines)
        && fs::metadata(path).is_ok_and(|file| {
            file.is_file()
                && ((file.len() == 0 && is_stdout(&file))
                    || starts_as_report(path).unwrap_or(false))
        })
}

fn starts_as_report(path: &Path) -> io::Result<bool> {
    let mut file = BufReader::new(File::open(path)?);
    let input = match Compression::of(file.fill_buf()?) {
        Some(compression) => compression.unpack(file),
        None => Box::new(file),
    };
    let (mut input, mut line) = (BufReader::new(input.take(MAX_LINE_BYTES)), Vec::new());
    input.by_ref().take(32).read_until(b'\n', &mut line)?;
    let Some((start, _)) = FIRST_LINES.iter().find(|(start, _)| line.starts_with(start.as_bytes()))
    else {
        return Ok(false);
    };
    input.read_until(b'\n', &mut line)?;
    let keys: foldhash::HashMap<String, IgnoredAny> = serde_json::from_slice(&line)?;
    let mut kinds = FIRST_LINES.iter().filter(|kind| kind.0 == *start);
    Ok(kinds.any(|(_, needed)| needed.iter().all(|&key| keys.contains_key(key))))
}

#[cfg(unix)]
fn is_stdout(file: &Metadata) -> bool {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    let stdout = io::stdout().as_fd().try_clone_to_owned().and_then(|fd| File::from(fd).metadata());
    stdout.is_ok_and(|stdout| (stdout.dev(), stdout.ino()) == (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn is_stdout(_: &Metadata) -> bool {
    false
}
