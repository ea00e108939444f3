//! The rules' own explanations, as text for a terminal and as the reference in `docs/`.

use crate::config::{json_schema, keys};
use crate::error::Error;
use crate::findings::{About, Example};
use crate::result::Severity;
use crate::rules;
use crate::rules::Scope;
use crate::words::{nearest, shorten};

/// What a rule means, with a passing and a failing example; with no `topic`, a line for each rule.
///
/// Two topics are no rules: `all` is all rules and keys as Markdown, and `json-schema` the
/// JSON Schema of the rules file.
///
/// ```
/// assert!(gridcheck::explain(Some("below-step"))?.contains("step = 0.1"));
/// # Ok::<(), gridcheck::Error>(())
/// ```
pub fn explain(topic: Option<&str>) -> Result<String, Error> {
    match topic {
        None => Ok(rules::all()
            .map(|about| format!("{:22}{}\n", about.id, about.summary))
            .collect::<String>()
            + "\n`gridcheck explain RULE` says more, with examples.\n"),
        Some("all") => Ok(reference()),
        Some("json-schema") => json_schema().map_err(|error| Error::Io(error.into())),
        Some(id) => rules::find(id).map(for_terminal).ok_or_else(|| {
            let help = nearest(id, rules::all().map(|about| about.id))
                .map_or("`gridcheck explain` lists them".into(), |near| {
                    format!("did you mean `{near}`?")
                });
            Error::Usage(format!("there is no rule {id:?}; {help}"))
        }),
    }
}

/// Each file of an example: a caption, its language and its text.
fn parts(about: &About) -> Vec<(String, &'static str, String)> {
    let Example { check, beside, previous, name, bad_name, good, bad, is_audited } = about.example;
    let text = |bytes: &[u8]| shorten(bytes, usize::MAX);
    let is_warning = about.severity == Severity::Warning;
    let mut parts = Vec::new();
    if !check.is_empty() {
        parts.push(("With this gridcheck.toml".into(), "toml", format!("[[check]]\n{check}")));
    }
    if let Some((name, content)) = beside {
        parts.push((format!("and this {name}"), "text", content.into()));
    }
    if let Some(content) = previous {
        parts.push((format!("and this previous version of {name}"), "text", content.into()));
    }
    let flag = if is_audited { " with --audit" } else { "" };
    parts.push((format!("This {name} passes{flag}"), "text", text(good)));
    let caption = match bad_name {
        Some(other) => format!("Saved as {other} instead, it fails"),
        None if is_warning => "This one gets a warning".into(),
        None => "This one fails".into(),
    };
    parts.push((caption, "text", text(bad)));
    parts
}

fn for_terminal(about: &About) -> String {
    let mut text = format!("{}: {}\n\n", about.id, about.summary);
    let mut width = 0;
    for word in about.detail.split(' ') {
        let is_new_line = width + word.len() >= 80;
        text.extend((width > 0).then_some(if is_new_line { '\n' } else { ' ' }));
        text += word;
        width = word.len() + if is_new_line { 0 } else { width + 1 };
    }
    for (caption, _, content) in parts(about) {
        text += &format!("\n\n{caption}:\n\n    {}", content.trim_end().replace('\n', "\n    "));
    }
    text + "\n"
}

fn reference() -> String {
    let mut text = "# Rule reference\n\nThe output of `gridcheck explain all`. [The rules file](rules-file.md) says how the keys work together.\n\n## Keys\n".to_owned();
    let scopes = [
        (Scope::Top, "At the top of the file"),
        (Scope::Check, "Under `[[check]]`"),
        (Scope::Cells, "Under `cells` and `column.NAME`"),
        (Scope::Grid, "Under `grid`"),
        (Scope::EachRow, "Under `each-row`"),
        (Scope::EachColumn, "Under `each-column`"),
    ];
    for (scope, title) in scopes {
        text += &format!("\n### {title}\n\n| Key | Meaning |\n| --- | --- |\n");
        text.extend(keys(scope).map(|key| format!("| `{}` | {} |\n", key.name, key.help)));
    }
    text += "\n## Rules\n";
    for about in rules::all() {
        text += &format!("\n### {}\n\n{} {}\n", about.id, about.summary, about.detail);
        text.extend(parts(about).into_iter().map(|(caption, language, content)| {
            format!("\n{caption}:\n\n```{language}\n{}\n```\n", content.trim_end())
        }));
    }
    text
}

#[test]
fn every_rule_is_explained_by_examples_that_hold() {
    for about in rules::all() {
        let Example { check, beside, previous, name, bad_name, good, bad, is_audited } =
            about.example;
        assert!(
            about.summary.ends_with('.') && about.detail.ends_with('.'),
            "{} is not documented",
            about.id
        );
        for (name, content, is_bad) in [(name, good, false), (bad_name.unwrap_or(name), bad, true)]
        {
            let folder = tempfile::tempdir().unwrap();
            let rules = format!("[[check]]\n{check}");
            for (name, content) in [("gridcheck.toml", rules.as_bytes()), (name, content)]
                .into_iter()
                .chain(beside.map(|(name, text)| (name, text.as_bytes())))
            {
                write_example(&folder.path().join(name), content);
            }
            let old = tempfile::tempdir().unwrap();
            if let Some(content) = previous {
                std::fs::write(old.path().join(name), content).unwrap();
            }
            let summary = crate::Checker::new()
                .previous(old.path())
                .audit(is_audited)
                .check_paths([folder.path()], |_| Ok(()))
                .unwrap();
            assert_eq!(
                // This one warning never comes without the faults that it explains.
                Vec::from_iter(
                    summary
                        .by_rule
                        .keys()
                        .filter(|&id| (about.id, id.as_str()) != ("mostly-ragged", "ragged-row"))
                ),
                Vec::from_iter(is_bad.then_some(about.id)),
                "{}",
                about.id
            );
        }
    }
}

/// A workbook's example is shown as CSV, in which a cell that starts with `=` is a formula.
#[cfg(test)]
fn write_example(path: &std::path::Path, content: &[u8]) {
    if path.extension().is_none_or(|extension| extension != "xlsx") {
        return std::fs::write(path, content).unwrap();
    }
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    for (row, line) in (0..).zip(str::from_utf8(content).unwrap().lines()) {
        for (column, cell) in (0..).zip(line.split(',')) {
            if cell.starts_with('=') {
                sheet.write_formula(row, column, cell).unwrap();
            } else {
                sheet.write(row, column, cell).unwrap();
            }
        }
    }
    book.save(path).unwrap();
}
