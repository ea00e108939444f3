//! `one-of`.

use super::near_miss::near_miss;
use crate::document::Mistake;
use crate::engine::{RowBatch, Rule};
use crate::findings::{About, Example, Findings};
use crate::plan::ColumnRef;
use crate::result::Finding;
use crate::rules::choices::Choices;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::{Cell, OwnedCell, Value};
use crate::words::nearest;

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

static ONE_OF: About = About::new(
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
    section.check.add(OneOf { target: section.target, choices: Choices::new(listed) });
    Ok(())
}

pub(crate) struct OneOf {
    pub target: ColumnRef,
    pub choices: Choices,
}

impl Rule for OneOf {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        let (mut key, mut rows) = (Vec::new(), Vec::new());
        for column in batch.columns(self.target) {
            let choices = self.choices.for_parser(batch.parser(column));
            let words = choices.first_words;
            // Looking at every word costs less than the branches that a search would mispredict.
            let is_listed = |word: u64| {
                words.iter().fold(false, |is_found, &listed| is_found | (listed == word))
            };
            rows.clear();
            for (row, &value) in batch.values(column).iter().enumerate() {
                if value.is_present() && !batch.word(row, column).is_some_and(is_listed) {
                    let cell = Cell { value, raw: batch.raw(row, column) };
                    if !choices.contains(cell, batch.tolerance(), &mut key) {
                        rows.push(row);
                    }
                }
            }
            batch.flag_each(out, &ONE_OF, &rows, column, |row, subject| {
                describe(&choices.listed, batch, subject, batch.cell(row, column))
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
