//! `column-order`.

use std::collections::BTreeMap;

use crate::document::{Mistake, Node};
use crate::engine::Rule;
use crate::findings::{About, Example, Findings};
use crate::plan::{BoundCheck, ColumnRef};
use crate::result::{Finding, Need, Setting};
use crate::rules::{Family, Key, Scope, Section};

pub(super) const FAMILY: Family = Family {
    rules: &[&COLUMN_ORDER],
    keys: &[Key::new(
        Scope::Check,
        "column-order",
        r#"{"enum": ["any", "listed"]}"#,
        "`\"listed\"` wants the columns in the order in which `column` lists them. The default is `\"any\"`.",
    )],
    read,
};

static COLUMN_ORDER: About = About::new(
    "column-order",
    "The columns stand in the order in which the check lists them.",
    "Columns that the file lacks, or that the check does not list, are passed over. The keys of JSON lines may come in any order.",
    Example::new(
        "column-order = \"listed\"\ncolumn.item = {}\ncolumn.price = {}",
        b"item,price\noak,3\n",
        b"price,item\n3,oak\n",
    ),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let node = section.node.require("column-order")?;
    if node.one_of(&["any", "listed"], "value")? == "any" {
        return Ok(());
    }
    let entries = section.get("column").map_or(Ok(&[][..]), Node::entries)?;
    if entries.is_empty() {
        return Err(node
            .mistake("this check lists no columns")
            .help("`column.NAME = {}` lists a column without a rule on it"));
    }
    let listed = entries.iter().map(|(name, _)| section.column(name)).collect::<Result<_, _>>()?;
    let names = entries.iter().flat_map(|(name, _)| name.text()).map(Into::into).collect();
    let setting = section.check.written.setting(node);
    section.check.add(ColumnOrder { listed, names, setting });
    Ok(())
}

struct ColumnOrder {
    listed: Vec<ColumnRef>,
    /// As the rules file spells them.
    names: Vec<String>,
    setting: Setting,
}

impl ColumnOrder {
    /// The names of the columns that the file has, in its order.
    fn names_in(&self, bound: &BoundCheck) -> Vec<String> {
        let places = self.listed.iter().map(|&column| bound.columns(column).next());
        let found = places.zip(&self.names).filter_map(|(place, name)| Some((place?, name)));
        BTreeMap::from_iter(found).into_values().cloned().collect()
    }
}

impl Rule for ColumnOrder {
    fn check_header(&self, bound: &BoundCheck, out: &mut Findings) {
        if bound.layout.is_json_lines {
            return;
        }
        let found: Vec<usize> =
            self.listed.iter().flat_map(|&column| bound.columns(column)).collect();
        for pair in found.windows(2).filter(|pair| pair[1] < pair[0]) {
            bound.flag_header(out, &COLUMN_ORDER, Some(pair[1]), || {
                let (first, second) = (bound.title(pair[0]), bound.title(pair[1]));
                Finding::new(format!("{second} stands before {first}, but belongs after it"))
                    .with_breach(Some(self.setting.needs(Need::Order(self.names_in(bound)))))
            });
        }
    }
}
