//! How a file was read.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize};

use super::is_default;

/// How a file was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dialect {
    pub(crate) delimiter: Cow<'static, str>,
    pub(crate) encoding: Cow<'static, str>,
    pub(crate) header: bool,
    pub(crate) row_labels: bool,
    pub(crate) skipped_lines: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) header_rows: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) skipped_after_header: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) skipped_footer: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) decimal: Option<char>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) dropped_columns: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(alias = "gzip", deserialize_with = "saved_compression")]
    pub(crate) compression: Option<Cow<'static, str>>,
    /// The keys above whose values are guesses, and differ from a plain file's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) guessed: Vec<Cow<'static, str>>,
}

/// A saved run may say `"gzip": true` in place of `"compression": "gzip"`.
fn saved_compression<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<Cow<'static, str>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Saved {
        IsGzip(bool),
        Name(Option<String>),
    }
    Ok(match Saved::deserialize(input)? {
        Saved::IsGzip(yes) => yes.then_some("gzip".into()),
        Saved::Name(name) => name.map(Into::into),
    })
}

impl Default for Dialect {
    fn default() -> Dialect {
        Dialect {
            delimiter: ",".into(),
            encoding: "utf-8".into(),
            header: false,
            row_labels: false,
            skipped_lines: 0,
            header_rows: None,
            skipped_after_header: 0,
            skipped_footer: 0,
            compression: None,
            decimal: None,
            dropped_columns: 0,
            guessed: Vec::new(),
        }
    }
}

impl Dialect {
    /// The text between cells.
    pub fn delimiter(&self) -> &str {
        &self.delimiter
    }

    /// The encoding, such as `utf-8`.
    pub fn encoding(&self) -> &str {
        &self.encoding
    }

    /// Whether the columns have names.
    pub fn header(&self) -> bool {
        self.header
    }

    /// Whether the first column names the rows.
    pub fn row_labels(&self) -> bool {
        self.row_labels
    }

    /// The lines above the table.
    pub fn skipped_lines(&self) -> u64 {
        self.skipped_lines
    }

    /// The rows that name the columns.
    pub fn header_rows(&self) -> u64 {
        self.header_rows.unwrap_or(self.header.into())
    }

    /// The rows under the header that were skipped, such as rows of units.
    pub fn skipped_after_header(&self) -> u64 {
        self.skipped_after_header
    }

    /// The lines below the table that were skipped.
    pub fn skipped_footer(&self) -> u64 {
        self.skipped_footer
    }

    /// `gzip`, `zstd`, `bzip2` or `xz`, if the file is compressed.
    pub fn compression(&self) -> Option<&str> {
        self.compression.as_deref()
    }

    /// The decimal mark.
    pub fn decimal(&self) -> char {
        self.decimal.unwrap_or('.')
    }

    /// The empty columns that were dropped from the end of each row.
    pub fn dropped_columns(&self) -> u64 {
        self.dropped_columns
    }

    /// The JSON keys whose values are guesses, and differ from a plain file's.
    pub fn guessed(&self) -> impl Iterator<Item = &str> {
        self.guessed.iter().map(|key| &**key)
    }
}
