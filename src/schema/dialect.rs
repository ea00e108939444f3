//! A Table Dialect, as reading options.

use std::collections::BTreeSet;

use super::Notes;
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
];

#[derive(Default)]
pub(super) struct TableDialect {
    pub options: ReadOptions,
    pub null_sequence: Option<String>,
    pub ignores_case: bool,
}

pub(super) fn translate(node: &Node, notes: &mut Notes) -> Result<TableDialect, Mistake> {
    node.entries()?;
    // Frictionless's own library writes the CSV keys one level down.
    let nested = node.get("csv");
    let get = |key: &str| node.get(key).or_else(|| nested?.get(key));
    for key in notes.near_misses(node, KEYS, (&["encoding"], "the resource")) {
        if !["$schema", "csv", "csvddfVersion", "name", "title", "description"]
            .contains(&key.text()?)
        {
            notes.unsupported(&key.span, format!("the dialect's `{}` is not used", key.text()?));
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
    if let Some(end) =
        get("lineTerminator").filter(|end| !matches!(end.text(), Ok("\n" | "\r\n" | "\r")))
    {
        notes.unsupported(
            &end.span,
            "this `lineTerminator` is not used: rows end at LF, CRLF or CR".into(),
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
    // Version 1 ignores letter case by default. Later versions, which have `$schema`, do not.
    Ok(TableDialect {
        options,
        null_sequence,
        ignores_case: !switch("caseSensitiveHeader", node.get("$schema").is_some())?,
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
