//! `spelled-as`.

use crate::document::Mistake;
use crate::engine::{RowBatch, Rule};
use crate::findings::{About, Example, Findings};
use crate::plan::ColumnRef;
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::{Spelling, composed};
use crate::words::quoted;

pub(super) const FAMILY: Family = Family {
    rules: &[&SPELLING],
    keys: &[Key::new(
        Scope::Cells,
        "spelled-as",
        r#"{"type": "array", "minItems": 1, "items": {"type": "string"}}"#,
        "Known values. Other values are allowed, unless they look like one of these misspelled.",
    )],
    read,
};

static SPELLING: About = About::new(
    "spelling",
    "The cell is no misspelling of a known value.",
    "A misspelling differs only in letter case, accents, or the spaces and dashes between words, or has one letter doubled. In a value of five characters or more, it may also have one letter left out or two swapped. Unlike `one-of`, this lets a new category pass.",
    Example::new(
        "column.region.spelled-as = [\"North\", \"South\"]",
        b"region\nNorth\nEast\n",
        b"region\nNorth\nnorth\n",
    ),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let mut known = Vec::new();
    for item in section.node.require("spelled-as")?.filled_list()? {
        let text = composed(item.text()?.trim().as_bytes()).into_owned();
        known.push((Spelling::of(&text), text));
    }
    section.check.add(KnownSpellings { target: section.target, known });
    Ok(())
}

struct KnownSpellings {
    target: ColumnRef,
    known: Vec<(Spelling, Vec<u8>)>,
}

impl KnownSpellings {
    /// The known value that `text` misspells.
    fn meant_by(&self, text: &[u8]) -> Option<&[u8]> {
        let text = composed(text);
        if self.known.iter().any(|(_, known)| *known == *text) {
            return None;
        }
        let spelling = Spelling::of(&text);
        self.known.iter().find(|(known, _)| spelling.resembles(known)).map(|(_, text)| &text[..])
    }
}

impl Rule for KnownSpellings {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        let mut judged = foldhash::HashMap::default();
        for column in batch.columns(self.target) {
            for (row, cell) in batch.present(column) {
                let text = cell.text();
                if let Some(meant) = *judged.entry(text).or_insert_with(|| self.meant_by(text)) {
                    batch.flag(out, &SPELLING, row, column, |subject| {
                        Finding::new(format!("{subject} looks like {} misspelled", quoted(meant)))
                            .with_hint(Some("if it is a value of its own, add it to `spelled-as`"))
                    });
                }
            }
        }
    }
}
