//! strptime patterns such as `%d.%m.%Y`.
//!
//! A pattern is compiled once into a list of [`Item`]s. They read a cell into [`Fields`], which
//! make a value only if they all agree, so no directive is read and then ignored.

mod any;
mod compile;
mod fields;
mod item;
mod steps;
mod zones;

pub(crate) use any::parse_any_format;
use fields::{Field, FieldSet, Fields};
use item::Item;
use steps::Step;

use crate::value::{Form, Value};

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub(super) source: String,
    items: Vec<Item>,
    steps: Vec<Step>,
    pub is_from_schema: bool,
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Pattern) -> bool {
        self.source == other.source
    }
}

impl Pattern {
    /// The error says why `source` cannot be used.
    pub(super) fn new(source: &str) -> Result<Pattern, String> {
        let items = compile::items(source.trim())?;
        compile::check(&items)?;
        let steps = steps::compile(&items);
        Ok(Pattern { source: source.into(), items, steps, is_from_schema: false })
    }

    pub(super) fn has_time_of_day(&self) -> bool {
        let given: FieldSet = self.items.iter().filter_map(Item::field).collect();
        given.meets(FieldSet::CLOCK) || given.has(Field::Nanos) || given.has(Field::Timestamp)
    }

    pub(super) fn parse(&self, text: &[u8], form: Option<Form>) -> Option<Value> {
        self.parse_usual(text, form).or_else(|| self.parse_by_items(text, form))
    }

    /// `None` if the cell is no date, or is not written the usual way.
    #[inline(always)]
    pub(crate) fn parse_usual(&self, text: &[u8], form: Option<Form>) -> Option<Value> {
        let mut fields = Fields::default();
        steps::read(&self.steps, text, &mut fields)?;
        fields.value(form)
    }

    fn parse_by_items(&self, text: &[u8], form: Option<Form>) -> Option<Value> {
        let mut fields = Fields::default();
        let rest = read(&self.items, text, &mut fields)?;
        if rest.is_empty() { fields.value(form) } else { None }
    }
}

/// Reads the start of `text`, and returns the rest.
#[inline]
fn read<'a>(items: &[Item], mut text: &'a [u8], fields: &mut Fields) -> Option<&'a [u8]> {
    for item in items {
        text = item.read(text, fields)?;
    }
    Some(text)
}

#[cfg(test)]
mod tests;
