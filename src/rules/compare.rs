//! `compare`: two cells of one row.

use std::cmp::Ordering;

use super::text_order::TextOrder;
use crate::document::Mistake;
use crate::engine::{RowBatch, Rule};
use crate::findings::{About, Example, Findings};
use crate::plan::ColumnRef;
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::Kind;

pub(super) const FAMILY: Family = Family {
    rules: &[&COMPARE],
    keys: &[Key::new(
        Scope::Check,
        "compare",
        r#"{"type": "array", "items": {"type": "array", "minItems": 3, "maxItems": 3, "items": [{"type": "string"}, {"enum": ["<", "<=", "==", "!=", ">=", ">"]}, {"type": "string"}]}}"#,
        "Comparisons within a row, each such as `[\"low\", \"<=\", \"high\"]`.",
    )],
    read,
};

static COMPARE: About = About::new(
    "compare",
    "Two cells of a row are in the stated order.",
    "The operators are `<`, `<=`, `==`, `!=`, `>=` and `>`. A row in which either cell is missing or mistyped is skipped.",
    Example::new(
        "compare = [[\"low\", \"<=\", \"high\"]]",
        b"low,high\n9,10\n",
        b"low,high\n3,2\n",
    ),
);

/// Each operator, in words, and whether it allows less, equal and greater.
const OPERATORS: [(&str, &str, [bool; 3]); 6] = [
    ("<", "less than", [true, false, false]),
    ("<=", "at most", [true, true, false]),
    ("==", "equal to", [false, true, false]),
    ("!=", "different from", [true, false, true]),
    (">=", "at least", [false, true, true]),
    (">", "greater than", [false, false, true]),
];

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(node) = section.get("compare") else { return Ok(()) };
    for item in node.list()? {
        let Ok([left, operator, right]) = item.list() else {
            return Err(item
                .mistake("a comparison is a list of a column, an operator and a column")
                .help("write compare = [[\"low\", \"<=\", \"high\"]]"));
        };
        let name = operator.one_of(&OPERATORS.map(|(name, ..)| name), "operator")?;
        let (operator, words, allowed) =
            OPERATORS.into_iter().find(|&(other, ..)| other == name).expect("it is one of them");
        let [less, _, greater] = allowed;
        let columns = [section.column(left)?, section.column(right)?];
        for column in columns {
            section.check.typing(column).needed.get_or_insert(Kind::Sortable);
            if less != greater {
                section.check.add(TextOrder(column));
            }
        }
        section.check.add(Compare { columns, operator, words, allowed });
    }
    Ok(())
}

struct Compare {
    columns: [ColumnRef; 2],
    operator: &'static str,
    words: &'static str,
    allowed: [bool; 3],
}

impl Rule for Compare {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        let Some(&[left, right]) = batch.all_columns(&self.columns).as_deref() else { return };
        let [less, equal, greater] = self.allowed;
        // As with bounds, tolerance leaves `<` and `>` exact.
        let tolerance = batch.tolerance().filter(|_| equal || less == greater);
        let pairs = batch.values(left).iter().zip(batch.values(right));
        for (row, (a, b)) in pairs.enumerate() {
            let is_allowed = |order: Ordering| self.allowed[(order as i8 + 1) as usize];
            // A tolerance can only break a comparison that forbids equal cells.
            let is_clear =
                (equal || tolerance.is_none()) && a.quick_order(b).is_some_and(is_allowed);
            if is_clear || !a.is_present() {
                continue;
            }
            let (a, b) = (batch.cell(row, left), batch.cell(row, right));
            let holds = match a.order(b) {
                _ if !b.value.is_present() => true,
                _ if tolerance.is_some() && a.equals(b, tolerance) => equal,
                Some(Ordering::Less) => less,
                Some(Ordering::Equal) => equal,
                Some(Ordering::Greater) => greater,
                None => less && greater,
            };
            if !holds {
                batch.flag(out, &COMPARE, row, left.max(right), |_| {
                    let [first, second] = [(left, a), (right, b)].map(|(column, cell)| {
                        format!("{} ({})", batch.title(column), cell.shown())
                    });
                    Finding::new(format!("{first} should be {} {second}", self.words))
                        .with_facts([
                            &batch.column_key(left),
                            self.operator,
                            &batch.column_key(right),
                        ])
                        .with_other(batch.place(row, left.min(right)))
                });
            }
        }
    }
}
