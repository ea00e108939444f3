//! The smallest edit for each kind of need, and the line that tells of it.

use std::collections::BTreeMap;

use toml_edit::Item;

use super::key::{Key, Step};
use super::lesson::{Case, Lesson};
use super::room::next_bound;
use super::text::{Text, string};
use crate::error::Error;
use crate::infer::round::literal;
use crate::result::{Need, Overrun, Scale};
use crate::rules::one_of::misspells;
use crate::value::Decimal;
use crate::words::counted;

/// A relation that a larger share of the rows breaks is no habit any more.
const FEW_ROWS: f64 = 0.1;
/// Nor is a `max-change` that must grow more than so many times.
const MAX_WIDENING: f64 = 10.0;
/// Nor are relations whose shared `allow` must let more of the rows fail.
const MAX_ALLOWED_PERCENT: f64 = 30.0;
/// A total that falls by no more than this was only corrected.
const SLIGHT_FALL_PERCENT: f64 = 10.0;
/// An `allow` beside one of these would excuse faults.
const GUARDS: [&str; 12] = [
    "type",
    "required",
    "unique",
    "references",
    "pattern",
    "one-of",
    "spelled-as",
    "unique-across-files",
    "assert",
    "schema",
    "min",
    "max",
];
const LOOSENED: &str = "since loosened";

pub(super) struct Editor {
    pub text: Text,
    /// The rules file, as messages show it.
    pub name: String,
    /// One for each mark in the text.
    changes: Vec<String>,
}

impl Editor {
    pub(super) fn new(text: Text, name: String) -> Editor {
        Editor { text, name, changes: Vec::new() }
    }

    pub(super) fn count(&self) -> usize {
        self.changes.len()
    }

    /// In the order of their lines in the new text.
    pub(super) fn into_changes(self) -> Vec<String> {
        let mut changes = Vec::from_iter(self.text.marked_lines().zip(self.changes));
        changes.sort_by_key(|&(line, _)| line);
        changes.iter().map(|(line, change)| format!("{}:{line}: {change}", self.name)).collect()
    }

    fn tell(&mut self, key: &Key, what: String, why: &str) {
        self.text.mark(key);
        self.changes.push(format!("{what} ({why})"));
    }

    fn set(&mut self, key: &Key, new: &str, why: &str) -> Result<(), Error> {
        let old = self.text.get(key).map_or("none", |_| self.text.spelling(key)).to_owned();
        if old != new {
            self.text.set(key, new)?;
            self.tell(key, format!("{key}: {old} -> {new}"), why);
        }
        Ok(())
    }

    /// Like `set`, for a rule whose comment may give evidence for the old value.
    fn loosen(&mut self, key: &Key, new: &str, why: &str) -> Result<(), Error> {
        self.set(key, new, why)?;
        self.text.qualify_evidence(key, LOOSENED)
    }

    fn drop_rule(&mut self, key: &Key, why: &str) -> Result<(), Error> {
        let old = Vec::from_iter(self.text.spelling(key).split_whitespace()).join(" ");
        self.tell(key, format!("{key}: {old} -> dropped"), why);
        self.text.remove(key, why)
    }

    pub(super) fn widen(&mut self, key: &Key, lesson: &Lesson) -> Result<(), Error> {
        let case = lesson.worst(|case| match case.breach.need {
            Need::Bound(Overrun { figure, is_max, .. }) => {
                if is_max {
                    figure
                } else {
                    -figure
                }
            }
            _ => 0.0,
        });
        let Need::Bound(overrun) = &case.breach.need else { return Ok(()) };
        let old = self.text.spelling(key).to_owned();
        let is_percent = old.contains('%') || overrun.scale == Scale::Share;
        let why = match overrun.figure {
            f64::INFINITY => format!("{} moves from 0", case.path),
            figure => {
                format!("{} has {}{}", case.path, shown(figure), if is_percent { "%" } else { "" })
            }
        };
        let Some(new) = next_bound(overrun, &old) else { return self.drop_rule(key, &why) };
        let is_exact_size =
            overrun.scale == Scale::Size && !matches!(key.name(), Some("min" | "max"));
        if is_exact_size {
            let (min, max) = if overrun.is_max { (&old, &new) } else { (&new, &old) };
            self.set(key, &format!("{{ min = {min}, max = {max} }}"), &why)
        } else if key.name() == Some("max-change") || key.first(3).name() == Some("change") {
            self.loosen(key, &new, &why)
        } else {
            self.set(key, &new, &why)
        }
    }

    /// Of two new values that look alike, only the more common is added.
    pub(super) fn add_values(
        &mut self,
        key: &Key,
        values: BTreeMap<String, u64>,
        lesson: &Lesson,
    ) -> Result<(), Error> {
        let mut values = Vec::from_iter(values);
        values.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let first = self.text.get(key).and_then(|list| list.get(0));
        let are_numbers = first.is_some_and(|first| first.is_integer() || first.is_float());
        let mut added: Vec<String> = Vec::new();
        for (value, count) in values {
            if added.iter().any(|known| misspells(value.as_bytes(), known.as_bytes())) {
                continue;
            }
            let is_number =
                Decimal::parse(&value).is_some() && value.parse::<toml_edit::Value>().is_ok();
            let spelled = if are_numbers && is_number { value.clone() } else { string(&value) };
            self.text.push(key, &spelled)?;
            let case = lesson.cases.iter().find(
                |case| matches!(&case.breach.need, Need::Values(own) if own.contains_key(&value)),
            );
            let why = format!(
                "{}, first in {}",
                counted(count, "cell"),
                case.map_or("", |case| &case.path)
            );
            self.tell(key, format!("{key}: added {spelled}"), &why);
            added.push(value);
        }
        Ok(())
    }

    pub(super) fn allow_decimals(
        &mut self,
        key: &Key,
        Case { path, breach, .. }: &Case,
    ) -> Result<(), Error> {
        self.set(
            key,
            "\"number\"",
            &format!("{path} has {} with decimals", counted(breach.rows, "cell")),
        )
    }

    /// Loosens or drops a relation. If a wider `allow` is the answer, that waits until `may_allow`,
    /// because other edits may leave fewer rows to excuse.
    pub(super) fn make_exception(
        &mut self,
        key: &Key,
        lesson: &Lesson,
        may_allow: bool,
    ) -> Result<(), Error> {
        let Need::Exception { weaker, change } = lesson.merged().need else { return Ok(()) };
        let worst = lesson.worst(|case| case.breach.rows as f64 / case.rows as f64);
        let why = format!(
            "{} breaks it in {} of {}",
            worst.path,
            worst.breach.rows,
            counted(worst.rows, "row")
        );
        let is_few = worst.breach.rows as f64 <= FEW_ROWS * worst.rows as f64;
        let is_of_versions = key.first(key.section().0.len() + 1).name() == Some("previous");
        let allow = self.allow_for(key).filter(|_| is_few && is_of_versions);
        let old = self.text.spelling(key).to_owned();
        let limit = old.trim_matches(['"', '\'', '%']).parse().unwrap_or(0.0);
        let fall = change.filter(|&fall| {
            is_of_versions && old.contains("non-decreasing") && fall <= SLIGHT_FALL_PERCENT
        });
        let fall =
            fall.and_then(|fall| next_bound(&Overrun::new(Scale::Move, fall, 0.0, true), "0%"));
        let change = change.filter(|&change| change <= MAX_WIDENING * limit);
        let wider = change
            .and_then(|change| next_bound(&Overrun::new(Scale::Move, change, limit, true), &old));
        let relation = if key.name() == Some("step") { key.parent() } else { key.clone() };
        let is_replaceable = self.text.get(&relation).is_some_and(|item| {
            item.is_str()
                || item
                    .as_inline_table()
                    .is_some_and(|table| table.len() == 1 && !table.is_dotted())
        });
        match (weaker.filter(|_| is_replaceable), wider, allow) {
            (Some(weaker), ..) => self.loosen(&relation, &string(weaker), &why),
            (_, Some(wider), allow)
                if allow.as_ref().is_none_or(|allow| self.text.get(allow).is_none()) =>
            {
                self.loosen(key, &wider, &why)
            }
            (.., Some(allow)) if may_allow => self.widen_allow(&allow, key, lesson, &why),
            (.., Some(_)) => Ok(()),
            _ => match fall {
                Some(fall) => self.loosen(key, &format!("{{ max-decrease = {fall} }}"), &why),
                None => self.drop_rule(key, &why),
            },
        }
    }

    /// The `allow` that covers the rule at `key` or could be added for it, unless it would excuse faults too.
    fn allow_for(&self, key: &Key) -> Option<Key> {
        let has_allow = |table: &Key| self.text.get(&table.join("allow")).is_some();
        let (section, check) = (key.section(), key.check());
        let table = if !has_allow(&section) && has_allow(&check) { check } else { section };
        let mut has_guards = false;
        table.walk(self.text.get(&table)?, &mut |inner, _| {
            let is_rule = inner.0.len() == inner.section().0.len() + 1;
            has_guards |= is_rule && inner.name().is_some_and(|name| GUARDS.contains(&name));
        });
        (!has_guards).then(|| table.join("allow"))
    }

    fn widen_allow(
        &mut self,
        allow: &Key,
        key: &Key,
        lesson: &Lesson,
        why: &str,
    ) -> Result<(), Error> {
        let old = self.text.get(allow).map_or("0", |_| self.text.spelling(allow)).to_owned();
        let failing = |case: &Case| case.breach.rows.max(case.breach.rows_in_allowance) as f64;
        let share = |case: &Case| 100.0 * failing(case) / case.rows as f64;
        let size = |case: &Case| if old.contains('%') { share(case) } else { failing(case) };
        let limit = old.trim_matches(['"', '\'', '%', ' ']).parse().unwrap_or(0.0);
        let worst = lesson.worst(size);
        let overrun = Overrun::new(Scale::Part, size(worst), limit, true);
        match next_bound(&overrun, &old).filter(|_| share(worst) <= MAX_ALLOWED_PERCENT) {
            // Another rule under this `allow` has widened it.
            _ if size(worst) <= limit => self.text.qualify_evidence(key, LOOSENED),
            Some(new) => {
                let why =
                    format!("{} has {} revised", worst.path, counted(failing(worst) as u64, "row"));
                self.loosen(allow, &new, &why)?;
                self.text.qualify_evidence(key, LOOSENED)
            }
            None => self.drop_rule(key, why),
        }
    }

    pub(super) fn add_column(
        &mut self,
        key: &Key,
        entries: &[String],
        next: Option<&str>,
        path: &str,
    ) -> Result<(), Error> {
        self.text.add_table(key, entries, next)?;
        let rules = if entries.is_empty() { "no rules".into() } else { entries.join(", ") };
        self.tell(key, format!("{key}: added, with {rules}"), &format!("{path} has it"));
        Ok(())
    }

    /// Takes back the rules of a column that was just added.
    pub(super) fn clear_column(&mut self, column: &Key) -> Result<(), Error> {
        let why = "the check reads the column in another way than `init` does";
        let mut names = self.text.names(column);
        names.retain(|name| name != "optional");
        names.iter().try_for_each(|name| self.drop_rule(&column.join(name), why))
    }

    pub(super) fn make_optional(&mut self, column: &Key, path: &str) -> Result<(), Error> {
        self.set(&column.join("optional"), "true", &format!("{path} lacks the column"))
    }

    /// Lists the columns in their new order if all `tables` of the check have it.
    pub(super) fn reorder(
        &mut self,
        key: &Key,
        lesson: &Lesson,
        tables: usize,
    ) -> Result<(), Error> {
        let Case { breach, path, .. } = &lesson.cases[0];
        let Need::Order(names) = &breach.need else { return Ok(()) };
        let is_for_good =
            lesson.cases.iter().filter(|case| case.breach.need == breach.need).count() == tables;
        let (columns, why) =
            (key.check().join("column"), format!("{path} has them in another order"));
        if is_for_good && self.text.reorder(&columns, names)? {
            self.tell(&columns, format!("{columns}: reordered"), &why);
            return Ok(());
        }
        self.set(key, "\"any\"", &why)
    }

    pub(super) fn stop_expecting(&mut self, key: &Key, path: &str) -> Result<(), Error> {
        let why = format!("{path} is gone");
        self.drop_rule(key, &why)?;
        // Without `expect-files`, a check that matches no file is a mistake.
        if self.text.get(&key.check().join("expect-files")).is_none() {
            self.set(&key.check().join("optional"), "true", &why)?;
        }
        Ok(())
    }

    pub(super) fn add_check(&mut self, check: &str, path: &str) -> Result<(), Error> {
        let checks = Key::default().join("check");
        // Checks in one inline list cannot be followed by a `[[check]]`.
        if !self.text.get(&checks).is_some_and(Item::is_value) {
            let count = self
                .text
                .get(&checks)
                .and_then(Item::as_array_of_tables)
                .map_or(0, |all| all.len());
            self.text.append(check)?;
            self.tell(
                &checks.with(Step::Index(count)),
                "added a check".into(),
                &format!("none matched {path}"),
            );
        }
        Ok(())
    }
}

/// With a few digits.
fn shown(figure: f64) -> String {
    match format!("{figure:.3e}").parse() {
        Ok(rounded) if figure.abs() < 1000.0 => literal(rounded),
        _ if figure.abs() < 1e15 => figure.round().to_string(),
        _ => literal(figure),
    }
}
