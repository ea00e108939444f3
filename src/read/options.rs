//! The reading options. Flags and rules files share their names, values and errors.

use encoding_rs::Encoding;

use super::encoding::ASCII;
use super::split::CommentMark;
use super::{Delimiter, Limits, Syntax, Transcript};
use crate::cancel::Cancel;

/// What is left unset is guessed.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ReadOptions {
    pub delimiter: Option<Delimiter>,
    pub quote: Option<Option<u8>>,
    pub escape: Option<u8>,
    pub encoding: Option<&'static Encoding>,
    pub header: Option<bool>,
    pub header_rows: Option<u64>,
    pub skip_after_header: Option<u64>,
    pub row_labels: Option<bool>,
    pub skip_lines: Option<u64>,
    pub skip_footer: Option<u64>,
    pub comment: Option<CommentMark>,
    pub decimal: Option<u8>,
    pub thousands: Option<char>,
    pub keep_blank_rows: Option<bool>,
    pub strict: Option<bool>,
    /// If false, only the delimiter is guessed.
    pub guess_layout: Option<bool>,
    /// If false, the file's name decides the delimiter.
    pub guess_delimiter: Option<bool>,
    /// Whether a header is guessed above nothing but text. Under the built-in rule, that would hide a fault.
    pub guess_text_header: bool,
    /// Whether an object of JSON lines that may have no cells is a cell itself. A JSON Schema must see it.
    pub keeps_empty_objects: bool,
    pub skip_initial_space: Option<bool>,
    pub double_quote: Option<bool>,
    /// The numbers of the rows that hold the names, sorted.
    pub header_at: Option<Vec<u64>>,
    /// What joins the parts of a name that has several rows.
    pub header_join: Option<String>,
    /// The numbers of the rows to skip, sorted.
    pub comment_rows: Option<Vec<u64>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Takes {
    Text,
    Switch,
    Count,
}

/// Each option's name, the kind of its value, and what it does.
pub(crate) const OPTIONS: &[(&str, Takes, &str)] = &[
    (
        "delimiter",
        Takes::Text,
        "The character between cells, `tab`, or `space` for runs of spaces.",
    ),
    ("quote", Takes::Text, "The character around cells, or `none`."),
    ("escape", Takes::Text, "The character that makes the next one literal."),
    ("encoding", Takes::Text, "An encoding label, such as `utf-8` or `windows-1252`."),
    ("header", Takes::Switch, "Whether the first row names the columns."),
    (
        "header-rows",
        Takes::Count,
        "How many rows name the columns. Their cells are joined by a space.",
    ),
    ("skip-after-header", Takes::Count, "Rows to skip under the header, such as units."),
    ("row-labels", Takes::Switch, "Whether the first column names the rows."),
    ("skip-lines", Takes::Count, "Lines to skip above the table."),
    ("skip-footer", Takes::Count, "Lines to skip below the table."),
    ("comment", Takes::Text, "Lines that start with this mark are skipped, wherever they are."),
    ("decimal", Takes::Text, "The decimal mark: `point` or `comma`."),
    ("thousands", Takes::Text, "The character between groups of digits, or `space`."),
    ("keep-blank-rows", Takes::Switch, "Whether blank rows are data."),
    ("strict", Takes::Switch, "RFC 4180: guess nothing and skip nothing."),
];

impl ReadOptions {
    /// The error says what `name` takes.
    pub(crate) fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let takes = |what: &str| format!("`{name}` takes {what}, not {value:?}");
        let switch = || value.parse::<bool>().map_err(|_| takes("true or false"));
        let count = || value.parse::<u64>().map_err(|_| takes("a number of lines"));
        let mark = |what| match value.as_bytes() {
            &[byte] if byte.is_ascii_graphic() => Ok(byte),
            _ => Err(takes(what)),
        };
        match name {
            "delimiter" => {
                self.delimiter = Some(
                    Delimiter::parse(value)
                        .ok_or_else(|| takes("one character, `tab` or `space`"))?,
                )
            }
            "quote" if value == "none" => self.quote = Some(None),
            "quote" => self.quote = Some(Some(mark("one ASCII character, or `none`")?)),
            "escape" => self.escape = Some(mark("one ASCII character")?),
            "encoding" => {
                let what = "a label such as utf-8, utf-16 or windows-1252";
                self.encoding = Some(encoding(value).ok_or_else(|| takes(what))?);
            }
            "header" => self.header = Some(switch()?),
            "header-rows" => self.header_rows = Some(count()?),
            "skip-after-header" => self.skip_after_header = Some(count()?),
            "row-labels" => self.row_labels = Some(switch()?),
            "skip-lines" => self.skip_lines = Some(count()?),
            "skip-footer" => self.skip_footer = Some(count()?),
            "comment" => {
                let what = "a mark of up to eight bytes, such as `#` or `//`";
                let mark = CommentMark::literal(value).filter(|_| !value.trim().is_empty());
                self.comment = Some(mark.ok_or_else(|| takes(what))?);
            }
            "decimal" if matches!(value, "point" | ".") => self.decimal = Some(b'.'),
            "decimal" if matches!(value, "comma" | ",") => self.decimal = Some(b','),
            "decimal" => return Err(takes("`point` or `comma`")),
            "thousands" => {
                let what = "one character that is no part of a number, or `space`";
                self.thousands = Some(thousands(value).ok_or_else(|| takes(what))?);
            }
            "keep-blank-rows" => self.keep_blank_rows = Some(switch()?),
            "strict" => self.strict = Some(switch()?),
            _ => return Err(format!("`{name}` is not a reading option")),
        }
        Ok(())
    }

    /// Whether these options contradict each other.
    pub(crate) fn check(&self) -> Result<(), String> {
        let delimiter = self.delimiter.and_then(|delimiter| delimiter.byte());
        if delimiter.is_some()
            && [self.quote(), self.escape, self.comment.and_then(|mark| mark.byte())]
                .contains(&delimiter)
        {
            return Err("`delimiter` must differ from `quote`, `escape` and `comment`".into());
        }
        if self.header.zip(self.header_rows).is_some_and(|(header, rows)| header != (rows > 0)) {
            return Err("`header` and `header-rows` contradict each other".into());
        }
        if self.decimal.is_some() && self.decimal.map(char::from) == self.thousands {
            return Err("`thousands` must differ from `decimal`".into());
        }
        Ok(())
    }

    /// These options, with `weaker` ones where they are unset.
    pub(crate) fn or(&self, weaker: &ReadOptions) -> ReadOptions {
        ReadOptions {
            delimiter: self.delimiter.or(weaker.delimiter),
            quote: self.quote.or(weaker.quote),
            escape: self.escape.or(weaker.escape),
            encoding: self.encoding.or(weaker.encoding),
            // Either `header` or `header-rows` settles whether there is a header, and overrides a
            // weaker option that says otherwise.
            header: self
                .header
                .or(self.header_rows.filter(|_| weaker.header.is_some()).map(|rows| rows > 0))
                .or(weaker.header),
            header_rows: self
                .header_rows
                .or(weaker.header_rows.filter(|&rows| self.header != Some(rows == 0))),
            skip_after_header: self.skip_after_header.or(weaker.skip_after_header),
            row_labels: self.row_labels.or(weaker.row_labels),
            skip_lines: self.skip_lines.or(weaker.skip_lines),
            skip_footer: self.skip_footer.or(weaker.skip_footer),
            comment: self.comment.or(weaker.comment),
            decimal: self.decimal.or(weaker.decimal),
            thousands: self.thousands.or(weaker.thousands),
            keep_blank_rows: self.keep_blank_rows.or(weaker.keep_blank_rows),
            strict: self.strict.or(weaker.strict),
            guess_layout: self.guess_layout.or(weaker.guess_layout),
            guess_delimiter: self.guess_delimiter.or(weaker.guess_delimiter),
            guess_text_header: self.guess_text_header || weaker.guess_text_header,
            keeps_empty_objects: self.keeps_empty_objects || weaker.keeps_empty_objects,
            skip_initial_space: self.skip_initial_space.or(weaker.skip_initial_space),
            double_quote: self.double_quote.or(weaker.double_quote),
            header_at: self.header_at.clone().or_else(|| weaker.header_at.clone()),
            header_join: self.header_join.clone().or_else(|| weaker.header_join.clone()),
            comment_rows: self.comment_rows.clone().or_else(|| weaker.comment_rows.clone()),
        }
    }

    pub(super) fn syntax(&self, delimiter: Delimiter) -> Syntax {
        Syntax {
            delimiter,
            quote: self.quote(),
            // An escape that is the quote means doubled quotes, which are read anyway.
            escape: self.escape.filter(|&escape| Some(escape) != self.quote()),
            comment: self.comment,
            double_quote: self.double_quote != Some(false),
            padded_quotes: self.guesses_layout(),
            skip_initial_space: self.skip_initial_space == Some(true),
        }
    }

    fn quote(&self) -> Option<u8> {
        self.quote.unwrap_or(Some(b'"'))
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.strict == Some(true)
    }

    /// Whether titles, headers, labels and the like are guessed.
    pub(crate) fn guesses_layout(&self) -> bool {
        !self.is_strict() && self.guess_layout != Some(false)
    }

    /// Whether there is a header, if any option says.
    pub(crate) fn has_header(&self) -> Option<bool> {
        self.header
            .or(self.header_rows.map(|rows| rows > 0))
            .or((self.skip_after_header > Some(0)).then_some(true))
    }

    /// Whether preambles, headers of several rows, units and notes are guessed. A file whose `header`
    /// is pinned is expected to be as it was described.
    pub(crate) fn guesses_extras(&self) -> bool {
        self.guesses_layout() && self.header.is_none()
    }

    pub(crate) fn comment_rows(&self) -> &[u64] {
        self.comment_rows.as_deref().unwrap_or_default()
    }

    pub(crate) fn keeps_blank_rows(&self) -> bool {
        self.keep_blank_rows.unwrap_or(self.is_strict())
    }
}

fn thousands(value: &str) -> Option<char> {
    let mark = if value == "space" { ' ' } else { value.parse().ok()? };
    (!mark.is_alphanumeric() && !"+-".contains(mark)).then_some(mark)
}

/// Takes Python's names for encodings as well as the web's.
fn encoding(label: &str) -> Option<&'static Encoding> {
    let label = label.trim().to_ascii_lowercase().replace('_', "-");
    let label = match label.trim_end_matches("-sig") {
        "ascii" | "us-ascii" | "usascii" | "ansi-x3.4-1968" | "iso646-us" | "646" => {
            return Some(ASCII);
        }
        "utf16" | "utf-16-le" => "utf-16le",
        "utf-16-be" => "utf-16be",
        "mac-roman" | "macroman" => "macintosh",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        other => other,
    };
    [label, &label.replace('-', "")]
        .into_iter()
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
}

/// What is known of a file before its first byte is read.
pub(crate) struct Expectation<'a> {
    pub options: &'a ReadOptions,
    /// Whether the name says that tabs separate the cells.
    pub is_tsv: bool,
    /// Column names that rules use, in lower case and sorted.
    pub names: &'a [String],
    /// The names in an earlier part of the same table.
    pub inherited_names: Option<&'a [String]>,
    pub limits: Limits,
    pub cancel: &'a Cancel,
    /// Where to keep a copy of the bytes that are read.
    pub transcript: Option<&'a Transcript>,
    /// How many threads a first pass over the file may use.
    pub threads: usize,
}
