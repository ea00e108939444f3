//! `one-of`.

use super::characters::is_invisible;
use super::near_miss::near_miss;
use super::range::PLACEHOLDER;
use crate::document::Mistake;
use crate::engine::{RowBatch, Rule};
use crate::findings::{About, Example, Findings};
use crate::plan::ColumnRef;
use crate::profile::looks_like_placeholder;
use crate::read::{Class, classify};
use crate::result::{Breach, Finding, Need, Setting};
use crate::rules::choices::Choices;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::{Cell, OwnedCell, Spelling, Value};
use crate::words::{SHOWN, nearest};

pub(super) const FAMILY: Family = Family {
    rules: &[&ONE_OF],
    keys: &[Key::new(
        Scope::Cells,
        "one-of",
        r#"{"type": "array", "minItems": 1, "items": {"type": ["string", "number", "boolean"]}}"#,
        "The allowed values.",
    )],
    read,
};

pub(super) static ONE_OF: About = About::new(
    "one-of",
    "The cell is one of the listed values.",
    "Values are compared as cells are: `1.0` is `1` unless the column is `text`, and letter case counts.",
    Example::new(
        "column.status.one-of = [\"new\", \"paid\"]",
        b"status\nnew\npaid\n",
        b"status\nnew\nPaid\n",
    ),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(node) = section.get("one-of") else { return Ok(()) };
    let mut listed = Vec::new();
    for item in node.filled_list()? {
        let choice = section.literal(item)?;
        let declared = section.check.typing(section.target).declared.as_ref();
        if let Some(kind) = declared
            && choice.cell.value == Value::Text
            && kind.parse_literal(item.scalar().unwrap_or("")).value == Value::Invalid
        {
            return Err(item
                .mistake(format!("this is not {}, so no cell can be it", kind.describe()))
                .help("a marker for no value belongs in `missing`"));
        }
        listed.push(choice);
    }
    let setting = section.setting("one-of");
    section.check.add(OneOf { target: section.target, choices: Choices::new(listed), setting });
    Ok(())
}

pub(crate) struct OneOf {
    pub target: ColumnRef,
    pub choices: Choices,
    pub setting: Option<Setting>,
}

impl Rule for OneOf {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        let (mut key, mut rows) = (Vec::new(), Vec::new());
        for column in batch.columns(self.target) {
            let choices = self.choices.for_parser(batch.parser(column));
            if batch
                .surely_passes(column, |cell| choices.contains(cell, batch.tolerance(), &mut key))
            {
                continue;
            }
            rows.clear();
            for (row, padded) in batch.padded_cells(column).enumerate() {
                if !choices.has_spelling(padded) {
                    let cell = batch.cell(row, column);
                    if cell.value.is_present()
                        && !choices.contains(cell, batch.tolerance(), &mut key)
                    {
                        rows.push(row);
                    }
                }
            }
            batch.flag_each(out, &ONE_OF, &rows, column, |row, subject| {
                let cell = batch.cell(row, column);
                let breach = self.setting.map(|setting| breach(setting, &choices.listed, cell));
                describe(&choices.listed, batch, subject, cell).with_breach(breach)
            });
        }
    }
}

fn describe(listed: &[OwnedCell], batch: &RowBatch, subject: String, cell: Cell) -> Finding {
    let mut shown: Vec<String> =
        listed.iter().take(8).map(|choice| choice.cell().shown()).collect();
    if listed.len() > shown.len() {
        shown.push(format!("and {} more", listed.len() - shown.len()));
    }
    let words = listed
        .iter()
        .filter(|choice| !choice.value.is_number())
        .filter_map(|choice| str::from_utf8(&choice.raw).ok());
    let hint = nearest(&String::from_utf8_lossy(cell.text()), words).map(|word| {
        let meant = Cell { value: Value::Text, raw: word.as_bytes() };
        let why = near_miss(cell, meant, batch.layout).map(|why| format!(" ({why})"));
        format!("did you mean {}?{}", meant.shown(), why.unwrap_or_default())
    });
    Finding::new(format!("{subject} is not one of {}", shown.join(", "))).with_hint(hint)
}

fn breach(setting: Setting, listed: &[OwnedCell], cell: Cell) -> Breach {
    let text = String::from_utf8_lossy(cell.text());
    let is_number = |text: &[u8]| classify(text) == Class::Number;
    let is_of_other_kind =
        listed.iter().all(|choice| is_number(&choice.raw) != is_number(cell.text()));
    let is_marker = text.is_empty()
        || classify(cell.text()) == Class::Marker
        || cell.approximate().is_some_and(looks_like_placeholder);
    let is_slip = listed.iter().any(|choice| misspells(cell.text(), &choice.raw));
    let longest = listed.iter().map(|choice| choice.raw.len()).max().unwrap_or(0);
    setting
        .needs(Need::Values([(text.to_string(), 1)].into()))
        .doubted(text.len() > SHOWN.max(2 * longest), "it is far longer than the listed values")
        .doubted(is_of_other_kind, "it is of another kind than the listed values")
        .doubted(is_marker, PLACEHOLDER)
        .doubted(is_slip, "it looks like a listed value, misspelled")
}

/// Unlike `spelled-as`, this counts any one slip in a plain word, since a doubt only asks a person.
pub(crate) fn misspells(text: &[u8], known: &[u8]) -> bool {
    fn word(text: &[u8]) -> Option<&str> {
        str::from_utf8(text)
            .ok()
            .filter(|word| word.len() > 4 && word.chars().all(char::is_alphabetic))
    }
    let letters = |text: &[u8]| {
        String::from_utf8_lossy(text).replace(|c| is_invisible(c) || c == '.', "").into_bytes()
    };
    let is_number = classify(text) == Class::Number;
    (!is_number && Spelling::of(&letters(text)).resembles(&Spelling::of(&letters(known))))
        || word(text).zip(word(known)).is_some_and(|(a, b)| strsim::osa_distance(a, b) == 1)
}
