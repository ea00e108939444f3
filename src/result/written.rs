//! What `--good-rows`, `--bad-rows` and `--marked` have written.

use serde::{Deserialize, Serialize};

use crate::words::counted;

/// How many files without good rows a summary names.
const NAMED_FILES: usize = 20;

/// The files that were written for one table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Written {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) good_rows: Option<WrittenFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) no_good_rows: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) bad_rows: Option<WrittenFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) marked: Option<WrittenFile>,
}

impl Written {
    /// The file of the rows that have no violation.
    pub fn good_rows(&self) -> Option<&WrittenFile> {
        self.good_rows.as_ref()
    }

    /// Why there is no such file, though it was asked for.
    pub fn no_good_rows(&self) -> Option<&str> {
        self.no_good_rows.as_deref()
    }

    /// The file of the rows that have a violation, if there are any.
    pub fn bad_rows(&self) -> Option<&WrittenFile> {
        self.bad_rows.as_ref()
    }

    /// The marked workbook, if the table fails.
    pub fn marked(&self) -> Option<&WrittenFile> {
        self.marked.as_ref()
    }
}

/// One file that was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrittenFile {
    pub(crate) path: String,
    pub(crate) rows: u64,
}

impl WrittenFile {
    /// The folder as it was given, plus the path below it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The number of the table's rows in it, without the header.
    pub fn rows(&self) -> u64 {
        self.rows
    }
}

/// What a whole run has written.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WrittenTotals {
    good_rows: WrittenCount,
    bad_rows: WrittenCount,
    marked: WrittenCount,
    /// A sentence for each of the first files that got no good rows.
    withheld: Vec<String>,
    more_withheld: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct WrittenCount {
    files: u64,
    rows: u64,
    first_path: String,
}

impl WrittenCount {
    fn add(&mut self, file: Option<&WrittenFile>) {
        let Some(file) = file else { return };
        if self.files == 0 {
            self.first_path.clone_from(&file.path);
        }
        self.files += 1;
        self.rows = self.rows.saturating_add(file.rows);
    }

    fn sentence(&self, what: String) -> Option<String> {
        let sentence = format!("wrote {what} to {}", self.first_path);
        match self.files {
            0 => None,
            1 => Some(sentence),
            files => Some(format!("{sentence} and {}", counted(files - 1, "more file"))),
        }
    }
}

impl WrittenTotals {
    pub(super) fn add(&mut self, path: &str, written: &Written) {
        self.good_rows.add(written.good_rows());
        self.bad_rows.add(written.bad_rows());
        self.marked.add(written.marked());
        match written.no_good_rows() {
            Some(why) if self.withheld.len() < NAMED_FILES => {
                self.withheld.push(format!("{path} gets no good rows: {why}"));
            }
            Some(_) => self.more_withheld += 1,
            None => {}
        }
    }

    pub(crate) fn sentences(&self) -> Vec<String> {
        let WrittenTotals { good_rows, bad_rows, marked, withheld, more_withheld } = self;
        let written = [
            good_rows.sentence(counted(good_rows.rows, "good row")),
            bad_rows.sentence(counted(bad_rows.rows, "bad row")),
            marked.sentence(counted(marked.files, "marked table")),
        ];
        let mut sentences = Vec::from_iter(written.into_iter().flatten());
        sentences.extend_from_slice(withheld);
        if *more_withheld > 0 {
            let more = counted(*more_withheld, "more file");
            sentences.push(format!("no good rows for {more} either; --format jsonl names all"));
        }
        sentences
    }
}
