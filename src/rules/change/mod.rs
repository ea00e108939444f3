//! `change`: how many rows may come, go and change from one version of a table to the next.

mod counts;
mod describe;

use counts::{Changes, Counter, Kind};

use super::columns::fails_for_lack;
use super::margin::Margin;
use super::unique;
use crate::document::{Mistake, Node};
use crate::engine::{RowBatch, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::plan::{BoundCheck, Check, Previous, Written};
use crate::result::{Finding, Scale, Setting, Severity};
use crate::rules::{Family, Key, Scope, Section};
use crate::words::counted;

const SCHEMA: &str = r##"{
    "type": "object", "minProperties": 1, "additionalProperties": false,
    "properties": {
        "key": {"type": ["string", "array"], "minItems": 1, "items": {"type": "string"}},
        "from": {"enum": ["history", "series"]}
    },
    "patternProperties": {"^(added|removed|edited|changed|emptied)$": {
        "type": "object", "minProperties": 1, "additionalProperties": false,
        "properties": {"min": {"type": ["integer", "string"]}, "max": {"type": ["integer", "string"]}}
    }}
}"##;

pub(super) const FAMILY: Family = Family {
    rules: &[&CHANGE],
    keys: &[Key::new(
        Scope::Check,
        "change",
        SCHEMA,
        "Compares with the previous version. `key` lists the columns that pair the rows, and `from = \"series\"` takes the file before this one. `added`, `removed`, `edited`, `changed` and `emptied` each take `{ min, max }`, as counts or percentages.",
    )],
    read,
};

static CHANGE: About = About::new(
    "change",
    "As many rows came, went and changed since the previous version as the bounds allow.",
    "`added`, `removed` and `edited` count rows, `changed` is their sum, and `emptied` counts cells. A percentage is of the previous version. Cells are compared by exact value, and columns by name. With no `key`, whole rows are compared, so an edit counts as one row removed and one added.",
    Example::new(
        "change = { key = [\"code\"], removed = { max = 0 } }",
        b"code,name\nFR,France\nNA,Namibia\nSS,South Sudan\n",
        b"code,name\nFR,France\n",
    )
    .after("code,name\nFR,France\nNA,Namibia\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(node) = section.get("change") else { return Ok(()) };
    let example = "write change = { key = [\"id\"], removed = { max = 0 } }";
    if node.entries().map_err(|mistake| mistake.help(example))?.is_empty() {
        return Err(node.mistake("this says nothing").help(example));
    }
    node.allow_only(&["key", "from", "added", "removed", "edited", "changed", "emptied"])?;
    let names = node.get("key").map_or(Ok(&[][..]), Node::one_or_more)?;
    let key: Vec<_> = names.iter().map(|name| section.column(name)).collect::<Result<_, _>>()?;
    let from =
        node.get("from").map(|from| from.one_of(&["history", "series"], "source")).transpose()?;
    let mut bounds = Vec::new();
    for kind in Kind::ALL {
        let Some(node) = node.get(kind.name()) else { continue };
        if key.is_empty() && matches!(kind, Kind::Edited | Kind::Emptied) {
            return Err(needs_key(node, kind.name()));
        }
        bounds.push(Bounds::read(node, kind, &section.check.written)?);
    }
    let check = &mut *section.check;
    if bounds.iter().any(|own| key.is_empty() || !matches!(own.kind, Kind::Added | Kind::Removed)) {
        check.compare_rows();
    }
    if !key.is_empty() {
        unique::add_key(check, key.clone());
    }
    let comparison = check.comparison.get_or_insert_default();
    (comparison.key, comparison.is_series) = (key, from == Some("series"));
    comparison.pairs_rows |= !bounds.is_empty();
    comparison.minds_deletion |=
        bounds.iter().any(|own| own.kind.counts_removed() && own.max.is_some());
    check.add(Change(bounds));
    Ok(())
}

/// Comes after all keys of the check at `node`, as any of them may ask for old cells.
pub(crate) fn require_key(node: &Node, check: &Check) -> Result<(), Mistake> {
    match &check.comparison {
        Some(comparison) if comparison.key.is_empty() && !comparison.kept.is_empty() => {
            Err(needs_key(node.get("change").unwrap_or(node), "previous"))
        }
        _ => Ok(()),
    }
}

fn needs_key(node: &Node, what: &str) -> Mistake {
    node.mistake(format!("`{what}` needs a key, to tell which old row a new one stands for"))
        .help("add change.key = [\"id\"] to this check, with the columns that identify a row")
}

struct Bounds {
    kind: Kind,
    min: Option<Margin>,
    max: Option<Margin>,
    /// Those of `min` and `max`.
    settings: [Setting; 2],
}

impl Bounds {
    fn read(node: &Node, kind: Kind, written: &Written) -> Result<Bounds, Mistake> {
        let help = "write { max = 0 }, { max = \"2%\" } or { min = 1 }";
        if node.entries().map_err(|mistake| mistake.help(help))?.is_empty() {
            return Err(node.mistake("there is no bound here").help(help));
        }
        node.allow_only(&["min", "max"])?;
        let settings = ["min", "max"].map(|key| written.setting(node.get(key).unwrap_or(node)));
        let bound = |key| node.get(key).map(Margin::read_count).transpose();
        match (bound("min")?, bound("max")?) {
            (Some(Margin::Number(min)), Some(Margin::Number(max)))
            | (Some(Margin::Percent(min)), Some(Margin::Percent(max)))
                if min > max =>
            {
                Err(node.min_above_max())
            }
            (min, max) => Ok(Bounds { kind, min, max, settings }),
        }
    }
}

struct Change(Vec<Bounds>);

impl Change {
    fn judge(&self, changes: &Changes, old: &Previous, out: &mut Findings) {
        for Bounds { kind, min, max, settings } in &self.0 {
            let (count, whole) = (changes.count(*kind), kind.whole(old));
            let breach = |bound: &Margin, is_max: bool| {
                let scale =
                    if kind.parts().contains(&Kind::Added) { Scale::Move } else { Scale::Part };
                let need = bound.overrun(scale, count as f64, whole as f64, is_max);
                let is_resent = changes.count(Kind::Changed) == 0;
                (!is_resent).then(|| settings[usize::from(is_max)].needs(need))
            };
            match (min, max) {
                (Some(min), _) if min.of(whole) > count => out.add(&CHANGE, 0, 0, || {
                    describe::too_few(*kind, min, changes, old).with_breach(breach(min, false))
                }),
                (_, Some(max)) if max.of(whole) < count => out.add(&CHANGE, 0, 0, || {
                    describe::too_many(*kind, max, changes, old).with_breach(breach(max, true))
                }),
                _ => {}
            }
        }
    }
}

/// The previous version, if its rows and the table's can be paired.
fn pairable<'a>(table: &BoundCheck<'a>) -> Option<&'a Previous> {
    let has_key = table.all_columns(&table.check.comparison.as_ref()?.key).is_some();
    table.previous().filter(|old| has_key && old.absent_key.is_none())
}

impl Rule for Change {
    fn check_header(&self, table: &BoundCheck, out: &mut Findings) {
        let (Some(old), Some(comparison)) = (table.previous(), &table.check.comparison) else {
            return;
        };
        if !comparison.pairs_rows || fails_for_lack(table, &comparison.key, out) {
            return;
        }
        let version = &old.name;
        if let Some(column) = &old.absent_key {
            let message = format!(
                "the rows cannot be paired with those in {version}, which has no column {column}"
            );
            let hint = "if the key is new or was renamed, give this one delivery an `allow = 1`";
            out.add(&CHANGE, 0, 0, || {
                Finding::new(message).with_hint(Some(hint)).with_facts([column])
            });
        } else if pairable(table).is_none() {
            let message = format!(
                "the rows cannot be paired with those in {version}, as a column of the key is absent"
            );
            out.add(&CHANGE, 0, 0, || Finding::new(message));
        } else if old.malformed_rows > 0 {
            let rows = counted(old.malformed_rows, "malformed row");
            let message = format!("the comparison leaves out {rows} in {version}");
            out.add_as(&CHANGE, Severity::Warning, 0, 0, || Finding::new(message));
        }
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        (!self.0.is_empty()).then(|| Box::new(ChangeTracker { rule: self, counter: None }) as _)
    }

    fn check_empty(&self, table: &BoundCheck, out: &mut Findings) {
        if let Some(old) = table.previous() {
            self.judge(&Counter::new(old).finish(old, table.layout.names()), old, out);
        }
    }
}

struct ChangeTracker<'a> {
    rule: &'a Change,
    counter: Option<Counter>,
}

impl Tracker for ChangeTracker<'_> {
    fn check(&mut self, batch: &RowBatch, _: &Sequence, _: &mut Findings) {
        if let Some(old) = pairable(batch) {
            self.counter.get_or_insert_with(|| Counter::new(old)).add(batch, old);
        }
    }

    fn finish(&mut self, table: &BoundCheck, _: bool, out: &mut Findings) {
        if let Some(old) = pairable(table) {
            let counter = self.counter.take().unwrap_or_else(|| Counter::new(old));
            self.rule.judge(&counter.finish(old, table.layout.names()), old, out);
        }
    }
}
