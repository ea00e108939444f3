//! Columns that a check names and the file lacks, and the other way round.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::near_miss::near_miss;
use crate::document::Mistake;
use crate::engine::{Rule, Table, TableRule};
use crate::findings::{About, Example, Findings};
use crate::plan::{BoundCheck, ColumnRef, Selector};
use crate::read::Layout;
use crate::result::{Breach, Finding, Need, Severity};
use crate::rules::{Family, Key, Scope, Section};
use crate::value::{Cell, Kind, Value};
use crate::words::{counted, nearest, quoted};

pub(super) const FAMILY: Family = Family {
    rules: &[&MISSING_COLUMN, &EXTRA_COLUMN],
    keys: &[
        Key::new(
            Scope::Check,
            "other-columns",
            r#"{"enum": ["allow", "forbid"]}"#,
            "`\"forbid\"` allows only columns that a check names. The default is `\"allow\"`.",
        ),
        Key::new(
            Scope::Cells,
            "optional",
            Key::SWITCH,
            "The file may lack this column. Its rules apply only if it is there.",
        ),
    ],
    read,
};

pub(crate) static MISSING_COLUMN: About = About::new(
    "missing-column",
    "Every column that a rule names is in the file.",
    "Names match exactly first, and then ignoring letter case and outer spaces. The rules on a missing column are skipped. A `column-glob` must match at least one column. `optional = true` lets a file lack the column, unless another name in the header nearly spells it.",
    Example::new("column.price.min = 0", b"item,price\noak,3\n", b"item,prise\noak,3\n"),
);

pub(crate) static EXTRA_COLUMN: About = About::new(
    "extra-column",
    "The file has no column but those that the checks name.",
    "Row labels are exempt. `column.NAME = {}` names a column without a rule on it.",
    Example::new(
        "other-columns = \"forbid\"\ncolumn.price = {}",
        b"price\n3\n",
        b"price,note\n3,oak\n",
    ),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    if section.scope == Scope::Cells {
        return read_optional(section);
    }
    if let Some(node) = section.get("other-columns")
        && node.one_of(&["allow", "forbid"], "value")? == "forbid"
    {
        section.check.add(NoOtherColumns);
    }
    Ok(())
}

fn read_optional(section: &mut Section) -> Result<(), Mistake> {
    let node = section.node.require("optional")?;
    let ColumnRef::Column(at) = section.target else {
        return Err(node.mistake("`optional` belongs under `column.NAME`, and not under `cells`"));
    };
    if node.switch()? {
        section.check.optional.insert(at);
    }
    Ok(())
}

/// Whether the file fails because it lacks one of `targets`. The rules on them then stay silent, as
/// that finding says all. Any other absent column is null.
pub(super) fn fails_for_lack(
    bound: &BoundCheck,
    targets: &[ColumnRef],
    out: &mut Findings,
) -> bool {
    let is_lacking = |target: &ColumnRef| match *target {
        ColumnRef::Column(at) => !bound.has(at) && !bound.check.optional.contains(&at),
        ColumnRef::Cells => false,
    };
    targets.iter().any(is_lacking) && out.severity_of(&MISSING_COLUMN) == Some(Severity::Error)
}

/// Reports each absent column once, however many checks name it.
pub(super) struct NamedColumns;

impl TableRule for NamedColumns {
    fn check_header(&self, table: &Table, out: &mut Findings) {
        // A file with no cells at all is empty, which says more than each missing column would.
        if table.layout.width == 0 {
            return;
        }
        let (mut reported, mut names) = (HashSet::new(), Vec::new());
        for bound in table.checks() {
            bound.check.enter(out);
            for (at, column) in bound.check.columns.iter().enumerate() {
                if bound.has(at) || bound.check.optional.contains(&at) {
                    continue;
                }
                match &column.selector {
                    Selector::Name(name)
                        if reported.insert(Selector::Name(name.to_lowercase())) =>
                    {
                        names.push((bound, name.as_str()))
                    }
                    Selector::Position(at) if reported.insert(column.selector.clone()) => {
                        let (number, width) = (at + 1, counted(bound.layout.width, "column"));
                        let message = format!("there is no column {number}: the table has {width}");
                        bound.flag_header(out, &MISSING_COLUMN, None, || Finding::new(message));
                    }
                    Selector::Glob(glob) if reported.insert(column.selector.clone()) => bound
                        .flag_header(out, &MISSING_COLUMN, None, || {
                            Finding::new(format!("no column matches {}", quoted(glob.as_bytes())))
                                .with_hint(Some(why_missing(&bound, glob)))
                        }),
                    _ => {}
                }
            }
        }
        report_missing(names, out);
        table.checks().for_each(|bound| report_misspelt_optional(&bound, out));
        if reported.is_empty() {
            report_row_as_header(table, out);
        }
    }
}

/// A misspelt optional column would look absent, and so escape its rules.
fn report_misspelt_optional(bound: &BoundCheck, out: &mut Findings) {
    bound.check.enter(out);
    for (at, column) in bound.check.columns.iter().enumerate() {
        let Selector::Name(name) = &column.selector else { continue };
        if bound.has(at) || !bound.check.optional.contains(&at) {
            continue;
        }
        let mut names = bound.layout.names().iter().enumerate();
        let Some((column, near)) =
            names.find(|&(column, near)| !bound.is_named(column) && nearly_spells(near, name))
        else {
            continue;
        };
        bound.flag_header(out, &MISSING_COLUMN, Some(column), || {
            let (name, near) = (quoted(name.as_bytes()), quoted(near.as_bytes()));
            let hint = format!("if it is another column, add column.{near} = {{}} to the check");
            Finding::new(format!("there is no column {name}, but {near} nearly spells it"))
                .with_hint(Some(hint))
        });
    }
}

/// Whether two names differ only in the marks between their words, or by a slip of the hand.
/// `line1` is not `line2`, and in a short name every letter counts.
pub(super) fn nearly_spells(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| {
        name.nfkd().filter(|c| c.is_alphanumeric()).take(100).collect::<String>().to_lowercase()
    });
    let digits = |name: &str| name.replace(|c: char| !c.is_numeric(), "");
    let slips = match a.chars().count().max(b.chars().count()) {
        0 => return false,
        1..=3 => 0,
        4..=11 => 1,
        _ => 2,
    };
    digits(&a) == digits(&b) && strsim::osa_distance(&a, &b) <= slips
}

/// A column's name makes the first row a header. If all names are optional and none is there, nothing
/// else would tell that a file without a header has lost its first row.
fn report_row_as_header(table: &Table, out: &mut Findings) {
    let Some(header) = &table.layout.header else { return };
    if table.plan.names.is_empty()
        || table.layout.is_named
        || table.plan.options.has_header().is_some()
        || table.checks().any(|bound| has_column_by_name(&bound))
    {
        return;
    }
    let is_value = |name: &&String| {
        Kind::Sortable.parse_literal(name).value != Value::Text
            || table.layout.notation.parse(name.as_bytes()).is_some()
    };
    if let Some(value) = header.names.iter().find(is_value)
        && let Some(bound) = table.checks().find(|bound| !bound.check.optional.is_empty())
    {
        bound.check.enter(out);
        bound.flag_header(out, &MISSING_COLUMN, None, || {
            let value = quoted(value.as_bytes());
            let message = format!(
                "the header has none of the optional columns, and {value} in it looks like data"
            );
            let hint = "say whether this row is a header, with `header = true` or `header = false`";
            Finding::new(message).with_hint(Some(hint))
        });
    }
}

fn has_column_by_name(bound: &BoundCheck) -> bool {
    let mut columns = bound.check.columns.iter().enumerate();
    columns.any(|(at, column)| !matches!(column.selector, Selector::Position(_)) && bound.has(at))
}

/// Reports each name as absent, for the check that it is paired with.
pub(super) fn report_missing(mut names: Vec<(BoundCheck, &str)>, out: &mut Findings) {
    // A hint and a breach look through the header, so only those that come first in the list get them.
    const HINTED: usize = 50;
    names.sort_by_key(|&(bound, name)| (bound.check.is_warning(), name));
    for (at, (bound, name)) in names.into_iter().enumerate() {
        bound.check.enter(out);
        bound.flag_header(out, &MISSING_COLUMN, None, || {
            Finding::new(format!("there is no column {}", quoted(name.as_bytes())))
                .with_hint((at < HINTED).then(|| why_missing(&bound, name)))
                .with_breach((at < HINTED).then(|| dropped(&bound, name)).flatten())
        });
    }
}

/// The breach of a column that may be gone for good. That is no key, no column that another name
/// nearly spells, and none of a file that lacks most columns.
fn dropped(bound: &BoundCheck, name: &str) -> Option<Breach> {
    let (check, selector) = (bound.check, Selector::Name(name.into()));
    let is_key = bound.binding.checks().any(|BoundCheck { check, .. }| {
        let place = check.places.get(&selector).map(|&at| ColumnRef::Column(at));
        let mut keys =
            check.unique_keys.iter().flatten().chain(&check.group_by).chain(&check.when_columns);
        keys.any(|&key| Some(key) == place)
    });
    let names = bound.layout.names();
    let is_renamed =
        (0..names.len()).any(|at| !bound.is_named(at) && nearly_spells(&names[at], name));
    let known = (0..names.len()).filter(|&at| bound.is_named(at)).count();
    let absent =
        (0..check.columns.len()).filter(|&at| !bound.has(at) && !check.optional.contains(&at));
    let is_dropped = !is_key && !is_renamed && absent.count() <= known;
    check.written.check.filter(|_| is_dropped).map(|check| check.needs(Need::Optional(name.into())))
}

fn why_missing(bound: &BoundCheck, name: &str) -> String {
    let Some(header) = &bound.layout.header else {
        return "the file is read without a header".into();
    };
    let unclaimed = header.names.iter().enumerate().filter(|&(at, _)| !bound.is_named(at));
    if let Some(near) = nearest(name, unclaimed.map(|(_, name)| name.as_str())) {
        let why = name_difference(name, near, bound.layout).map(|why| format!(" ({why})"));
        let near = quoted(near.as_bytes());
        return format!("the nearest name is {near}{}", why.unwrap_or_default());
    }
    let listed: Vec<String> =
        header.names.iter().take(10).map(|name| quoted(name.as_bytes())).collect();
    let more = if header.names.len() > listed.len() { " and more" } else { "" };
    let is_other_sheet =
        bound.layout.is_sheet && !(0..header.names.len()).any(|at| bound.is_named(at));
    let advice = if is_other_sheet {
        "; if this sheet is not the table, leave it out, as with --exclude '*#Notes'"
    } else {
        ""
    };
    format!("the header has {}{more}{advice}", listed.join(", "))
}

/// Why two names differ, if it is hard to see.
pub(super) fn name_difference(a: &str, b: &str, layout: &Layout) -> Option<String> {
    let [a, b] = [a, b].map(|name| Cell { value: Value::Text, raw: name.as_bytes() });
    if a.equals(b, None) {
        return Some("they differ only in how their accents are encoded".into());
    }
    near_miss(a, b, layout)
}

struct NoOtherColumns;

impl Rule for NoOtherColumns {
    fn check_header(&self, bound: &BoundCheck, out: &mut Findings) {
        for column in bound.layout.data_columns().filter(|&column| !bound.is_named(column)) {
            bound.flag_header(out, &EXTRA_COLUMN, Some(column), || {
                Finding::new(format!("{} is not among the expected columns", bound.title(column)))
                    .with_breach(added(bound, column))
            });
        }
    }
}

/// The breach of a new column. One with no name in a header is what a stray delimiter leaves.
fn added(bound: &BoundCheck, column: usize) -> Option<Breach> {
    let name = bound.column_key(column);
    let is_positional = matches!(Selector::parse(&name), Selector::Position(_));
    if name.trim().is_empty() || (is_positional && bound.layout.header.is_some()) {
        return None;
    }
    let later = bound.check.columns.iter().zip(bound.found()).filter_map(|(named, &found)| {
        let Selector::Name(name) = &named.selector else { return None };
        Some((found.filter(|&found| found > column)?, name))
    });
    let next = later.min().map(|(_, name)| name.clone());
    Some(bound.check.written.check?.needs(Need::Column { name, next }))
}
