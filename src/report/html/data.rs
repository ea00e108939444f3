//! One file's result as the page's script reads it. `data.js` has the same shapes.

use serde_json::{Value, json};

use crate::report::drawing::{Drawing, Mark, excerpt_finding};
use crate::report::escape::visible;
use crate::report::fold::{Fold, fold};
use crate::report::words;
use crate::result::{FileResult, Finding, Place};

/// About what a finding takes beside its texts.
const FINDING_BYTES: usize = 40;

pub(super) fn file(result: &FileResult, details: Option<Value>) -> Value {
    json!([
        visible(&result.path),
        result.status.name(),
        result.rows,
        result.columns,
        result.violations,
        result.warnings,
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
    let mut folds = fold(result, &findings);
    folds.retain(|fold| fits(&&fold.findings[0]));
    let mut cut = findings.len();
    let mut drawn = Vec::new();
    for fold in &folds {
        let kept = 1 + fold.findings[1..].iter().take_while(&mut fits).count();
        cut -= kept;
        drawn.push(like_findings(fold, kept));
    }
    json!({
        "folds": drawn,
        "unlisted": result.unlisted(),
        "cut": cut,
        "excerpt": excerpt(result),
        "map": with_visible_text(json!(result.map)),
        "profile": with_visible_text(json!(result.profile)),
    })
}

fn like_findings(fold: &Fold, kept: usize) -> Value {
    let first = fold.findings[0];
    let findings = fold.findings[..kept].iter().enumerate().map(|(at, finding)| {
        let hint = finding.hint().filter(|_| at == 0);
        json!([finding.place.line, words::located_message(finding), hint, finding.measured])
    });
    with_visible_text(json!({
        "rule": first.rule,
        "severity": first.severity.name(),
        "count": fold.count,
        "exact": fold.is_exact,
        "lines": fold.lines(),
        "commonest": fold.commonest(),
        "findings": findings.collect::<Value>(),
    }))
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
    let excerpt = json!({ "caption": caption, "titles": titles, "rows": rows.collect::<Value>() });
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
