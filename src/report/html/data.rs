//! One file's result as the page's script reads it. `data.js` has the same shapes.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::code::prose_of;

use crate::report::drawing::{Drawing, Mark, excerpt_finding};
use crate::report::escape::visible;
use crate::report::fold::{Fold, Folded, fold};
use crate::report::words;
use crate::result::{ColumnCount, FileResult, Finding, Place, Severity};

/// About what a finding takes beside its texts.
const FINDING_BYTES: usize = 40;
const VALUES_OF_A_FOLD: usize = 5;

pub(super) fn file(result: &FileResult, details: Option<Value>) -> Value {
    json!([
        visible(&result.path),
        result.status.name(),
        result.rows,
        result.columns,
        result.violations,
        result.warnings,
        result.accepted,
        visible(&words::guesses(&result.dialect).join(", ")),
        result.by_rule,
        details
    ])
}

/// Its findings take about `room` bytes at most. The first of each fold has the first claim.
pub(super) fn details(result: &FileResult, mut room: usize) -> Value {
    let findings = words::findings(result);
    let mut fits = |finding: &&&Finding| {
        let texts = finding.message().len() + finding.hint().map_or(0, str::len);
        room = room.saturating_sub(FINDING_BYTES + texts);
        room > 0
    };
    let Folded { folds, rest } = fold(result, &findings);
    let drawn_folds = folds.iter().take_while(|fold| fits(&&fold.findings[0])).count();
    let (mut drawn, mut cut) = (Vec::new(), BTreeMap::new());
    for (at, fold) in folds.iter().enumerate() {
        let mut kept = 0;
        if at < drawn_folds {
            kept = 1 + fold.findings[1..].iter().take_while(&mut fits).count();
            drawn.push(like_findings(fold, kept));
        }
        if kept < fold.findings.len() {
            *cut.entry(fold.findings[0].rule()).or_insert(0) += fold.findings.len() - kept;
        }
    }
    json!({
        "folds": drawn,
        "rest": rest.iter().map(|&(column, count)| more_in(column, count)).collect::<Value>(),
        "unlisted": result.unlisted(),
        "unlistedByRule": result.unlisted_by_rule(),
        "cut": cut,
        "excerpt": excerpt(result),
        "map": map(result),
        "profile": with_visible_text(json!(result.profile)),
    })
}

fn like_findings(fold: &Fold, kept: usize) -> Value {
    let first = fold.findings[0];
    let findings = fold.findings[..kept].iter().enumerate().map(|(at, finding)| {
        let hint = finding.hint().filter(|_| at == 0);
        let (message, hint) =
            (words::located_message(finding), hint.map(|hint| prose_of(finding, hint)));
        json!([finding.place.line, prose_of(finding, &message), hint, finding.measured])
    });
    with_visible_text(json!({
        "rule": first.rule,
        "severity": first.severity.name(),
        "count": fold.count,
        "exact": fold.is_exact,
        "lines": fold.lines(),
        "column": words::column(first.place.column, first.column_name()),
        "noun": if first.place.column.is_some() { "cell" } else { "row" },
        "commonest": fold.commonest(VALUES_OF_A_FOLD),
        "valued": fold.valued(),
        "findings": findings.collect::<Value>(),
    }))
}

fn more_in(column: &ColumnCount, count: u64) -> Value {
    with_visible_text(json!({
        "rule": column.rule,
        "severity": column.severity.name(),
        "count": count,
        "column": words::column(column.column, column.column_name.as_deref()),
        "commonest": if count == column.count { &column.commonest[..] } else { &[] },
    }))
}

/// Where one rule has all the violations on it, the map is that rule's too.
fn map(result: &FileResult) -> Option<Value> {
    let mut map = result.map.clone()?;
    let is_mapped =
        |finding: &&Finding| finding.severity == Severity::Error && finding.place.row.is_some();
    let mut rules = result.findings.iter().filter(is_mapped).map(|finding| &finding.rule);
    if let Some(first) = rules.next()
        && map.by_rule.is_empty()
        && rules.all(|rule| rule == first)
    {
        map.by_rule.insert(first.clone(), map.tiles.clone());
    }
    Some(with_visible_text(json!(map)))
}

fn excerpt(result: &FileResult) -> Option<Value> {
    let Drawing { titles, rows, .. } = Drawing::of(result)?;
    let class = |mark: Mark| match mark {
        Mark::Fault => "fault",
        Mark::Other => "other",
        Mark::AlsoFaulty => "also",
        Mark::None => "",
    };
    let rows = rows.iter().map(|row| {
        let cells: Value =
            row.cells.iter().map(|(text, mark)| json!([text, class(*mark)])).collect();
        json!({ "line": row.line, "mark": class(row.mark), "cells": cells, "more": row.more })
    });
    let caption = match excerpt_finding(result) {
        Some(Finding { rule, place: Place { line: Some(line), .. }, .. }) => {
            format!("Line {line}: {rule}")
        }
        _ => "Around the first violation".into(),
    };
    let excerpt = json!({ "rule": excerpt_finding(result).map(Finding::rule), "caption": caption, "titles": titles, "rows": rows.collect::<Value>() });
    Some(with_visible_text(excerpt))
}

fn with_visible_text(value: Value) -> Value {
    match value {
        Value::String(text) => visible(&text).into(),
        Value::Array(items) => items.into_iter().map(with_visible_text).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, member)| (key, with_visible_text(member))).collect()
        }
        other => other,
    }
}
