//! The rules, one file a family.
//!
//! A [`Family`] holds all there is to know of its rules: their keys in a rules file, their
//! explanations, and the code that reads those keys into a [`Rule`](crate::engine::Rule). Unknown-key errors, the JSON
//! Schema, `gridcheck explain` and the rule reference are all drawn from [`FAMILIES`].

pub(crate) mod across_files;
pub(crate) mod assertion;
mod bad_json;
mod blank;
mod cell_hint;
pub(crate) mod change;
pub(crate) mod characters;
pub(crate) mod checksum;
pub(crate) mod choices;
mod column_order;
pub(crate) mod columns;
mod compare;
pub(crate) mod descriptor;
mod determined_by;
mod diagonal;
pub(crate) mod each_match;
pub(crate) mod encoding;
pub(crate) mod expected_files;
mod family;
pub(crate) mod fields_match;
mod having;
mod header_like;
mod labels;
mod layout;
pub(crate) mod length;
mod margin;
mod names;
mod near_miss;
pub(crate) mod neighbour;
mod no_table;
pub(crate) mod one_of;
mod order_by;
mod path_exists;
pub(crate) mod pattern;
mod quotes;
pub(crate) mod range;
pub(crate) mod reference;
mod repeated_header;
pub(crate) mod required;
pub(crate) mod rounded_id;
mod section;
mod shape;
mod sorted_rows;
mod spelling;
pub(crate) mod statistic;
mod structure;
pub(crate) mod subschema;
mod sum;
pub(crate) mod suspect;
mod symmetric;
mod text_order;
mod thousands;
pub(crate) mod types;
pub(crate) mod unique;
mod unmatched;
mod unsaved_formula;
pub(crate) mod when;

use std::sync::Arc;

pub(crate) use family::{Family, Key};
pub(crate) use section::{DeclaredTypes, Scope, Section};

use crate::engine::{CheckRules, Program, TableRule};
use crate::findings::About;
use crate::read::ReadOptions;

/// `types` comes before the rules that ask for a column's type.
pub(crate) const FAMILIES: &[&Family] = &[
    &types::FAMILY,
    &required::FAMILY,
    &range::FAMILY,
    &length::FAMILY,
    &one_of::FAMILY,
    &spelling::FAMILY,
    &pattern::FAMILY,
    &path_exists::FAMILY,
    &neighbour::FAMILY,
    &unique::FAMILY,
    &change::FAMILY,
    &compare::FAMILY,
    &assertion::FAMILY,
    &having::FAMILY,
    &determined_by::FAMILY,
    &when::FAMILY,
    &order_by::FAMILY,
    &text_order::FAMILY,
    &rounded_id::FAMILY,
    &thousands::FAMILY,
    &sum::FAMILY,
    &statistic::FAMILY,
    &shape::FAMILY,
    &symmetric::FAMILY,
    &diagonal::FAMILY,
    &labels::FAMILY,
    &columns::FAMILY,
    &column_order::FAMILY,
    &reference::FAMILY,
    &header_like::FAMILY,
    &across_files::FAMILY,
    &expected_files::FAMILY,
    &structure::FAMILY,
    &quotes::FAMILY,
    &blank::FAMILY,
    &encoding::FAMILY,
    &unsaved_formula::FAMILY,
    &bad_json::FAMILY,
    &no_table::FAMILY,
    &layout::FAMILY,
    &names::FAMILY,
    &repeated_header::FAMILY,
    &suspect::FAMILY,
    &unmatched::FAMILY,
    &subschema::FAMILY,
    &descriptor::FAMILY,
    &checksum::FAMILY,
];

/// The rules that every table is held to.
const TABLE_RULES: &[&dyn TableRule] = &[
    &no_table::HasTable,
    &encoding::ValidText,
    &unsaved_formula::SavedValues,
    &bad_json::Objects,
    &quotes::Quotes,
    &structure::Structure,
    &blank::BlankRows,
    &layout::Doubts,
    &names::Names,
    &repeated_header::HeaderOnce,
    &columns::NamedColumns,
    &types::Types,
    &rounded_id::RoundedIds,
    &thousands::ClearMarks,
    &unmatched::Matched,
    &statistic::HasValues,
];

/// `checks`, and the rules that every table is held to.
pub(crate) fn program(options: ReadOptions, checks: Vec<Arc<CheckRules>>) -> Program {
    Program {
        table_rules: TABLE_RULES,
        hint: Some(cell_hint::hint),
        ..Program::new(options, checks)
    }
}

pub(crate) fn all() -> impl Iterator<Item = &'static About> + Clone {
    FAMILIES.iter().flat_map(|family| family.rules).copied()
}

pub(crate) fn find(id: &str) -> Option<&'static About> {
    all().find(|about| about.id == id)
}
