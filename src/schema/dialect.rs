//! A Table Dialect, as reading options.

use std::collections::BTreeSet;

use super::Notes;
use super::inner_table::InnerTable;
use crate::document::{Mistake, Node};
use crate::read::{Delimiter, ReadOptions};

const KEYS: &[&str] = &[
    "delimiter",
    "lineTerminator",
    "quoteChar",
    "doubleQuote",
    "escapeChar",
    "nullSequence",
    "skipInitialSpace",
    "header",
    "commentChar",
    "caseSensitiveHeader",
    "headerRows",
    "headerJoin",
    "commentRows",
    "sheetName",
    "sheetNumber",
    "sheet",
    "headerCase",
];

/// Frictionless's own library writes the keys of a format one level down, under these.
const FORMATS: [&str; 3] = ["csv", "excel", "ods"];
const METADATA: [&str; 5] = ["$schema", "csvddfVersion", "name", "title", "description"];

#[derive(Default)]
pub(super) struct Dialect {
    pub options: ReadOptions,
    pub null_sequence: Option<String>,
    /// Whether header names must match in letter case, if the dialect settles that.
    pub is_case_sensitive: Option<bool>,
    pub sheet: Option<InnerTable>,
}

pub(super) fn translate(node: &Node, notes: &mut Notes) -> Result<Dialect, Mistake> {
    node.entries()?;
    let levels =
        Vec::from_iter([node].into_iter().chain(FORMATS.iter().filter_map(|key| node.get(key))));
    let get = |key: &str| levels.iter().find_map(|level| level.get(key));
    for level in &levels {
        for key in notes.near_misses(level, KEYS, (&["encoding"], "the resource")) {
            let name = key.text()?;
            if !METADATA.contains(&name) && !FORMATS.contains(&name) {
                notes.unsupported(&key.span, format!("the dialect's `{name}` is not used"));
            }
        }
    }
    let mut options = ReadOptions::default();
    if let Some(delimiter) = get("delimiter") {
        options.delimiter = Some(Delimiter::literal(delimiter.text()?).ok_or_else(|| {
            delimiter.mistake("a delimiter has one to eight bytes, and no line end")
        })?);
    }
    for (key, option) in
        [("quoteChar", "quote"), ("escapeChar", "escape"), ("commentChar", "comment")]
    {
        let Some(value) = get(key) else { continue };
        match value.text()? {
            "" if key == "quoteChar" => options.quote = Some(None),
            "" => {}
            text => options
                .set(option, text)
                .and_then(|()| options.check())
                .map_err(|why| value.mistake(why))?,
        }
    }
    if let Some(end) = get("lineTerminator")
        && !matches!(end.text(), Ok("\n" | "\r\n" | "\r"))
    {
        notes.unsupported(
            &end.span,
            "this `lineTerminator` is not used: rows end at LF, CRLF or CR",
        );
    }
    let switch = |key: &str, default: bool| get(key).map_or(Ok(default), Node::switch);
    let rows = |key: &str| get(key).map(row_numbers).transpose();
    let header_rows = rows("headerRows")?.unwrap_or_else(|| vec![1]);
    options.header = Some(switch("header", true)? && !header_rows.is_empty());
    options.guess_layout = Some(false);
    options.skip_initial_space = Some(switch("skipInitialSpace", false)?);
    options.double_quote = Some(switch("doubleQuote", true)?);
    options.header_at = Some(header_rows);
    options.header_join = Some(get("headerJoin").map_or(Ok(" "), Node::text)?.into());
    options.comment_rows = Some(rows("commentRows")?.unwrap_or_default());
    let null_sequence = get("nullSequence").map(|node| node.text().map(Into::into)).transpose()?;
    let case = get("caseSensitiveHeader").or(get("headerCase")).map(Node::switch).transpose()?;
    let sheet = get("sheetName").or(get("sheetNumber")).or(get("sheet"));
    Ok(Dialect {
        options,
        null_sequence,
        is_case_sensitive: case.or(is_version_2(node).then_some(true)),
        sheet: sheet.map(InnerTable::read).transpose()?,
    })
}

/// In order, and each only once.
fn row_numbers(list: &Node) -> Result<Vec<u64>, Mistake> {
    let mut rows = BTreeSet::new();
    for item in list.list()? {
        match item.count()? {
            0 => return Err(item.mistake("rows count from 1")),
            row => rows.insert(row),
        };
    }
    Ok(Vec::from_iter(rows))
}

/// Whether a package, or a part of one, says that it follows version 2. Only that has `$schema`.
pub(super) fn is_version_2(node: &Node) -> bool {
    let profile = node.get("$schema").and_then(|url| url.text().ok());
    profile.is_some_and(|url| !url.contains("datapackage.org/profiles/1."))
}
