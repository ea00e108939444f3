//! `below`, `right` and `previous`: how a cell relates to its neighbour.

mod about;
mod below;
mod chain;
mod describe;
mod previous;
mod relation;
mod right;
mod sorted;

use std::cmp::Ordering;

use below::Below;
pub(crate) use chain::Direction;
use chain::Neighbours;
use relation::{Amount, Relation};

use super::margin::Margin;
use super::text_order::TextOrder;
use crate::document::{Mistake, Node};
use crate::engine::{CheckRules, RowBatch, Rule, Tracker};
use crate::findings::{About, Findings};
use crate::plan::ColumnRef;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::{DateFormat, Decimal, Kind, Period};

const SCHEMA: &str = r##"{
    "anyOf": [
        {"enum": ["equal", "different", "increasing", "non-decreasing", "decreasing", "non-increasing"]},
        {"type": "object", "minProperties": 1, "additionalProperties": false, "properties": {
            "step": {"type": ["number", "string"]},
            "max-change": {"type": ["number", "string"]},
            "max-decrease": {"type": ["number", "string"]},
            "max-repeat": {"type": "integer", "minimum": 1}
        }},
        {"type": "array", "items": {"$ref": "#/definitions/cells/properties/below"}}
    ]
}"##;

pub(super) const FAMILY: Family = Family {
    rules: &about::ALL,
    keys: &[
        Key::new(
            Scope::Cells,
            "below",
            SCHEMA,
            "`\"equal\"`, `\"different\"`, `\"increasing\"`, `\"non-decreasing\"`, `\"decreasing\"`, `\"non-increasing\"`, `{ step = X }`, `{ max-change = X }` or `{ max-decrease = X }`, where X may be a percentage, `{ max-repeat = N }`, or a list of these.",
        ),
        Key::new(
            Scope::Cells,
            "right",
            SCHEMA,
            "The same as `below`, along each row. On a column, it concerns that column and the next.",
        ),
        Key::new(
            Scope::Cells,
            "previous",
            SCHEMA,
            "The same as `below`, but for `max-repeat`, between each cell and its previous version. It needs `change.key`.",
        ),
    ],
    read,
};

/// The rule that applies when there is no rules file.
pub(crate) const BUILT_IN: [(Direction, Relation); 2] =
    [(Direction::Below, Relation::Equal), (Direction::Right, Relation::Different)];

pub(crate) fn built_in() -> CheckRules {
    let mut check = CheckRules::default();
    check.typing(ColumnRef::Cells);
    for (direction, relation) in BUILT_IN {
        check.add(Neighbours {
            target: ColumnRef::Cells,
            about: about_of(&relation, direction),
            direction,
            relation,
            setting: None,
        });
    }
    check
}

fn about_of(relation: &Relation, direction: Direction) -> &'static About {
    let each = match relation {
        Relation::Equal => &about::EQUAL,
        Relation::Different => &about::DIFFERENT,
        Relation::Order { side: Ordering::Greater, is_strict: true } => &about::INCREASING,
        Relation::Order { side: Ordering::Greater, .. } => &about::NON_DECREASING,
        Relation::Order { is_strict: true, .. } => &about::DECREASING,
        Relation::Order { .. } => &about::NON_INCREASING,
        Relation::Step(_) => &about::STEP,
        Relation::MaxChange(_) | Relation::MaxShare(_) => &about::MAX_CHANGE,
        Relation::MaxDecrease(_) => &about::MAX_DECREASE,
        Relation::MaxRepeat(_) => return &about::MAX_REPEAT[direction as usize],
    };
    &each[direction as usize]
}

fn read(section: &mut Section) -> Result<(), Mistake> {
    for (key, direction) in [
        ("below", Direction::Below),
        ("right", Direction::Right),
        ("previous", Direction::Previous),
    ] {
        let Some(value) = section.get(key) else { continue };
        section.check.typing(section.target).reaches_right |= direction == Direction::Right;
        if direction == Direction::Previous {
            section.check.keep_previous(section.target);
        }
        for node in value.one_or_more()? {
            for (at, relation) in relations(section, node)?.into_iter().enumerate() {
                let written = node.entries().map_or(node, |entries| &entries[at].1);
                let setting = section.check.written.setting(written);
                if direction == Direction::Previous && matches!(relation, Relation::MaxRepeat(_)) {
                    return Err(node
                        .mistake("`max-repeat` needs more versions than the previous one")
                        .help("`previous = \"different\"` allows no repeat"));
                }
                if matches!(relation, Relation::Order { .. }) {
                    section.check.add(TextOrder(section.target));
                }
                section.check.add(Neighbours {
                    target: section.target,
                    about: about_of(&relation, direction),
                    direction,
                    relation,
                    setting: (direction != Direction::Right).then_some(setting),
                });
            }
        }
    }
    Ok(())
}

fn relations(section: &mut Section, node: &Node) -> Result<Vec<Relation>, Mistake> {
    const MEASURES: [&str; 4] = ["step", "max-change", "max-decrease", "max-repeat"];
    let Ok(entries) = node.entries() else {
        if let Some(name) = node.text().ok().filter(|name| MEASURES.contains(name)) {
            return Err(node
                .mistake(format!("`{name}` needs an amount"))
                .help(format!("write {{ {name} = 1 }}")));
        }
        let name = node.one_of(
            &["equal", "different", "increasing", "non-decreasing", "decreasing", "non-increasing"],
            "relation",
        )?;
        let side = if matches!(name, "increasing" | "non-decreasing") {
            Ordering::Greater
        } else {
            Ordering::Less
        };
        return Ok(vec![match name {
            "equal" => Relation::Equal,
            "different" => Relation::Different,
            _ => {
                section.need(Kind::Sortable, node)?;
                Relation::Order { side, is_strict: !name.starts_with("non-") }
            }
        }]);
    };
    if entries.is_empty() {
        return Err(node
            .mistake("this names no relation")
            .help("write { step = 1 }, { max-change = 5 } or { max-repeat = 3 }"));
    }
    let read_entry = |(key, value): &(Node, Node)| match key.one_of(&MEASURES, "key")? {
        "step" => amount(section, value).map(Relation::Step),
        "max-change" if value.text().is_ok_and(|text| text.ends_with('%')) => {
            section.need(Kind::Number, value)?;
            Margin::read(value).map(Relation::MaxShare)
        }
        "max-change" => match amount(section, value)? {
            Amount::Number(limit) if limit < Decimal::ZERO => {
                Err(value.mistake("`max-change` cannot be negative"))
            }
            Amount::Time(limit, _) if limit.is_negative() => {
                Err(value.mistake("`max-change` cannot be negative"))
            }
            limit => Ok(Relation::MaxChange(limit)),
        },
        "max-decrease" => {
            section.need(Kind::Number, value)?;
            Margin::read(value).map(Relation::MaxDecrease)
        }
        _ if value.count()? == 0 => {
            Err(value.mistake("`max-repeat` is the longest allowed run, so it is at least 1"))
        }
        _ => value.count().map(Relation::MaxRepeat),
    };
    entries.iter().map(read_entry).collect()
}

fn amount(section: &mut Section, node: &Node) -> Result<Amount, Mistake> {
    let text = node.scalar()?;
    if let Some(number) = Decimal::parse(text) {
        section.need(Kind::Number, node)?;
        return Ok(Amount::Number(number));
    }
    let Some(period) = Period::parse(text) else {
        let help = r#"durations look like "500ms", "60s", "5m", "1h", "1d", "1w", "1mo" or "1y""#;
        return Err(node.mistake("this is neither a number nor a duration").help(help));
    };
    section.need(Kind::Moment(None, DateFormat::Iso), node)?;
    Ok(Amount::Time(period, text.into()))
}

impl Rule for Neighbours {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        match self.direction {
            Direction::Right => right::check(self, batch, out),
            Direction::Previous => previous::check(self, batch, out),
            Direction::Below => {}
        }
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        (self.direction == Direction::Below).then(|| Box::new(Below::new(self)) as _)
    }

    fn allows_folding(&self) -> bool {
        self.direction == Direction::Right || matches!(self.relation, Relation::Equal)
    }
}
