//! Tells a report that an earlier run wrote from a file that must not be lost.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use regex_automata::meta::Regex;

const SAMPLE_BYTES: u64 = 4096;

const OPENINGS: [&str; 7] = [
    "path,line,row,column,column_name,rule,severity,value,message,hint,other_line,",
    r#"{"type":"file","path":"#,
    r#"{"type":"summary","version":"#,
    r#"[{"check_name":"#,
    r#"{"$schema":"https://docs.oasis-open.org/sarif/"#,
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"gridcheck\"",
    "## gridcheck: ",
];

/// The `table` and `github` formats open with any finding, but close with the totals.
const TOTALS: &str = r"^([!-~\x1b]*(PASS|FAIL|ERROR)[!-~\x1b]* [0-9]+ file[ -~]* [!-~\x1b]*\([0-9.]+ s\)[!-~\x1b]*|(gridcheck: |::notice title=gridcheck::)[0-9]+ file[ -~]*)$";

/// An empty file counts as one, as a shell empties the file that it sends a report to.
pub(crate) fn is_earlier_report(path: &Path) -> bool {
    let Ok((head, tail)) = ends(path) else { return false };
    matches!(head.as_str(), "" | "[]\n")
        || OPENINGS.iter().any(|opening| head.starts_with(opening))
        || (head.starts_with("<!DOCTYPE html>") && head.contains("<title>gridcheck report</title>"))
        || tail.lines().last().is_some_and(is_totals)
}

fn is_totals(line: &str) -> bool {
    Regex::new(TOTALS).is_ok_and(|totals| totals.is_match(line))
}

fn ends(path: &Path) -> io::Result<(String, String)> {
    let mut file = File::open(path)?;
    let tail_start = file.metadata()?.len().saturating_sub(SAMPLE_BYTES);
    Ok((sample(&mut file, 0)?, sample(&mut file, tail_start)?))
}

fn sample(file: &mut File, start: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(SAMPLE_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
