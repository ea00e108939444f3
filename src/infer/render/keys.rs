//! How each rule is spelled in TOML.

use crate::expression::Expression;
use crate::infer::draft::Draft;
use crate::infer::round::literal;
use crate::infer::rule::{Bounds, Change, Limit, Previous, Relation, Rule, Statistic};
use crate::value::Kind;

pub(super) fn keys(rule: &Rule) -> String {
    let table = |key, limits, spell| format!("{key} = {{ {} }}", bounds(limits, spell));
    match rule {
        Rule::NoOtherColumns => "other-columns = \"forbid\"".into(),
        Rule::ColumnOrder => "column-order = \"listed\"".into(),
        Rule::UniqueAcrossFiles(key) => format!("unique-across-files = [[{}]]", string(key)),
        Rule::Assert(text) => format!("assert = [{}]", expression(text)),
        Rule::Rows(limits) => table("rows", limits, literal),
        Rule::Columns(count) => format!("columns = {count}"),
        Rule::Square => "square = true".into(),
        Rule::Symmetric => "symmetric = true".into(),
        Rule::Diagonal("") => "diagonal = \"\"".into(),
        Rule::Diagonal(number) => format!("diagonal = {number}"),
        Rule::LabelsMatch => "labels-match = true".into(),
        Rule::Sum(sum) => format!("sum = {sum}"),
        Rule::Type(kind, None) => type_keys(kind),
        Rule::Type(kind, Some(unit)) => {
            format!("{}, unit = {}", type_keys(kind), string(unit.text()))
        }
        Rule::Required => "required = true".into(),
        Rule::MissingShare(limits) => table("missing-share", limits, percent),
        Rule::Unique => "unique = true".into(),
        Rule::Range(limits) => bounds(limits, literal),
        Rule::FromYear(year) => format!("min = \"{year}-01-01\""),
        Rule::Statistic(statistic, limits) => match statistic {
            Statistic::Distinct => table("distinct", limits, literal),
            Statistic::Median => table("median", limits, literal),
            Statistic::InterquartileRange => table("interquartile-range", limits, literal),
            Statistic::IntegerShare => table("integer-share", limits, percent),
            Statistic::UpperCaseShare => table("upper-case-share", limits, percent),
            Statistic::MeanLength => table("mean-length", limits, literal),
        },
        Rule::OneOf(texts) => format!("one-of = {}", list(texts)),
        Rule::SpelledAs(texts) => format!("spelled-as = {}", list(texts)),
        Rule::Pattern(pattern) => format!("pattern = {}", string(&pattern.regex)),
        Rule::References(files, column) => {
            let files = if let [one] = &files[..] { string(one) } else { list(files) };
            format!("references = {{ files = {files}, column = {} }}", string(column))
        }
        Rule::DeterminedBy(code) => format!("determined-by = [{}]", string(code)),
        Rule::Below(Relation::Equal) => "below = \"equal\"".into(),
        Rule::Below(Relation::Increasing) => "below = \"increasing\"".into(),
        Rule::Below(Relation::Decreasing) => "below = \"decreasing\"".into(),
        Rule::Below(Relation::NonDecreasing) => "below = \"non-decreasing\"".into(),
        Rule::Below(Relation::Step(step)) => format!("below = {{ step = {step} }}"),
        Rule::Below(Relation::Period(step)) => format!("below = {{ step = {} }}", string(step)),
        Rule::RightDifferent => "right = \"different\"".into(),
        Rule::Change(change) => change_keys(change),
        Rule::RowsChange(most) => format!("rows = {{ max-change = {} }}", limit(*most)),
        Rule::MedianChange(share) => format!("median = {{ max-change = {} }}", percent(*share)),
        Rule::MostlyRising(name) => {
            let name = Expression::column_name(name);
            let fallen = format!("count(case when {name} < previous({name}) then 1 end)");
            format!("having = [{}]", expression(&format!("{fallen} <= count(*) / 2")))
        }
        Rule::Previous(previous, allow) => {
            let relation = match previous {
                Previous::Equal => "\"equal\"".into(),
                Previous::NonDecreasing => "\"non-decreasing\"".into(),
                Previous::MaxChange(share) => format!("{{ max-change = {} }}", percent(*share)),
                Previous::MaxDecrease(share) => format!("{{ max-decrease = {} }}", percent(*share)),
            };
            let allow = allow.map(|allow| format!(", allow = {}", limit(allow)));
            format!("previous = {relation}{}", allow.unwrap_or_default())
        }
    }
}

fn change_keys(change: &Change) -> String {
    let mut keys = Vec::from_iter(change.is_series.then(|| "from = \"series\"".to_owned()));
    keys.extend((!change.key.is_empty()).then(|| format!("key = {}", list(&change.key))));
    keys.extend(change.is_always_new.then(|| "changed.min = 1".into()));
    let Change { added, removed, edited, emptied, .. } = change;
    for (name, most) in
        [("added", added), ("removed", removed), ("edited", edited), ("emptied", emptied)]
    {
        keys.extend(most.map(|most| format!("{name}.max = {}", limit(most))));
    }
    format!("change = {{ {} }}", keys.join(", "))
}

fn limit(limit: Limit) -> String {
    match limit {
        Limit::Count(count) => count.to_string(),
        Limit::Share(share) => percent(share),
    }
}

fn percent(share: f64) -> String {
    format!("\"{}%\"", (share * 1000.0).round() / 10.0)
}

fn type_keys(kind: &Kind) -> String {
    let (name, format) = match kind {
        Kind::Integer => ("integer", None),
        Kind::Number => ("number", None),
        Kind::Boolean => ("boolean", None),
        Kind::Moment(Some(form), spelling) => (form.name(), spelling.format()),
        _ => ("text", None),
    };
    let format = format.map(|format| format!(", format = {}", string(format)));
    format!("type = \"{name}\"{}", format.unwrap_or_default())
}

fn bounds(Bounds { min, max }: &Bounds, spell: fn(f64) -> String) -> String {
    let keys = [("min", min), ("max", max)]
        .map(|(key, bound)| bound.map(|bound| format!("{key} = {}", spell(bound))));
    Vec::from_iter(keys.into_iter().flatten()).join(", ")
}

pub(super) fn missing(draft: &Draft, placeholders: &[f64]) -> String {
    let mut texts = vec![String::new()];
    texts.extend(draft.markers.iter().cloned().chain(placeholders.iter().copied().map(literal)));
    format!("missing = {}", list(&texts))
}

pub(super) fn list(texts: &[String]) -> String {
    format!("[{}]", Vec::from_iter(texts.iter().map(|text| string(text))).join(", "))
}

/// With one item on each line, if there are many.
pub(super) fn long_list(texts: &[String]) -> String {
    let lines = texts.iter().map(|text| format!("    {},\n", string(text)));
    if texts.len() <= 3 { list(texts) } else { format!("[\n{}]", String::from_iter(lines)) }
}

/// JSON's escapes are all TOML's too.
pub(super) fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007F")
}

/// In single quotes, if that saves escaping the double ones around a name.
pub(super) fn expression(text: &str) -> String {
    let is_literal = text.contains('"') && !text.contains(|c: char| c == '\'' || c.is_control());
    if is_literal { format!("'{text}'") } else { string(text) }
}

pub(super) fn column_key(name: &str) -> String {
    let is_bare = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_bare { name.into() } else { string(name) }
}
