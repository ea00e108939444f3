//! `sum`, of each row or of each column.

use std::ops::AddAssign;

use crate::document::Mistake;
use crate::engine::{RowBatch, Rule, Sequence, Tracker};
use crate::findings::{About, Example, Findings};
use crate::plan::BoundCheck;
use crate::read::Position;
use crate::result::Finding;
use crate::rules::{Family, Key, Scope, Section};
use crate::value::{Accumulator, Cell, Decimal, Estimate, Kind, TOO_LONG, Value};

pub(super) const FAMILY: Family = Family {
    rules: &[&SUM],
    keys: &[
        Key::new(Scope::EachRow, "sum", Key::VALUE, "What each row's data cells add up to."),
        Key::new(Scope::EachColumn, "sum", Key::VALUE, "What each column's data cells add up to."),
    ],
    read,
};

static SUM: About = About::new(
    "sum",
    "Each row, or each column, adds up to the stated number.",
    "Sums are exact, so `0.1 + 0.2 + 0.7` is 1; `tolerance` allows for rounded data. Missing cells add nothing, so a row of them adds up to 0. A sum with a mistyped cell or a malformed row in it is not judged. A column's finding is on its last cell.",
    Example::new("each-row.sum = 1", b"0.1,0.2,0.7\n", b"0.5,0.5,0.1\n"),
);

fn read(section: &mut Section) -> Result<(), Mistake> {
    let Some(node) = section.get("sum") else { return Ok(()) };
    section.need(Kind::Number, node)?;
    section.check.add(Sum { wanted: node.decimal()?, is_of_rows: section.scope == Scope::EachRow });
    Ok(())
}

struct Sum {
    wanted: Decimal,
    is_of_rows: bool,
}

/// A row's few numbers are added up in a [`Decimal`], and a column's many in an [`Accumulator`].
#[derive(Clone)]
enum Total<T = Decimal> {
    /// A column of text has no sum.
    NoNumbers,
    Of(T),
    /// With the number, as a message shows it.
    TooLong(String),
    Mistyped,
}

impl<T: Default + for<'a> AddAssign<&'a Decimal>> Total<T> {
    #[inline]
    fn add(&mut self, cell: Cell, is_numeric: bool) {
        let is_number = cell.value.is_number();
        if matches!(cell.value, Value::Invalid) {
            *self = Total::Mistyped;
        } else if matches!(self, Total::NoNumbers)
            && (is_number || (is_numeric && matches!(cell.value, Value::Missing)))
        {
            *self = Total::Of(T::default());
        }
        if is_number && let Total::Of(sum) = self {
            match cell.decimal() {
                Some(number) => *sum += &number,
                None => *self = Total::TooLong(cell.shown()),
            }
        }
    }
}

impl Total<Accumulator> {
    fn finished(&self) -> Total {
        match self {
            Total::NoNumbers => Total::NoNumbers,
            Total::Of(sum) => Total::Of(Decimal::Big(sum.total())),
            Total::TooLong(number) => Total::TooLong(number.clone()),
            Total::Mistyped => Total::Mistyped,
        }
    }
}

fn is_numeric(batch: &RowBatch, column: usize) -> bool {
    batch.parser(column).kind.serves(&Kind::Number)
}

impl Sum {
    fn is_met(&self, total: &Total, bound: &BoundCheck) -> bool {
        match total {
            Total::Of(sum) => {
                sum.minus(&self.wanted).abs() <= *bound.tolerance().unwrap_or(&Decimal::ZERO)
            }
            other => !matches!(other, Total::TooLong(_)),
        }
    }

    /// The rows whose sums are not surely within the tolerance.
    fn doubtful_rows(&self, batch: &RowBatch) -> Vec<usize> {
        let Some(tolerance) = batch.tolerance().map(Estimate::of_decimal) else {
            return (0..batch.len()).collect();
        };
        let mut gaps = vec![Estimate::of_decimal(&self.wanted); batch.len()];
        for column in batch.layout.data_columns() {
            for (row, (gap, value)) in gaps.iter_mut().zip(batch.values(column)).enumerate() {
                match value {
                    Value::Number(_) => *gap = gap.minus(Estimate::of(value)),
                    Value::Long { .. } => {
                        *gap = gap.minus(Estimate::of_cell(batch.cell(row, column)))
                    }
                    _ => {}
                }
            }
        }
        (0..batch.len()).filter(|&row| gaps[row].is_within(tolerance) != Some(true)).collect()
    }

    fn describe(&self, total: &Total, subject: &str) -> Finding {
        match total {
            Total::Of(sum) => {
                let gap = sum.minus(&self.wanted).abs();
                let is_slight = Decimal::parse("0.001").is_some_and(|slight| gap <= slight);
                Finding::new(format!("{subject} adds up to {sum}, not {}", self.wanted)).with_hint(
                    is_slight
                        .then(|| format!("it is off by {gap}; `tolerance` allows for rounding")),
                )
            }
            Total::TooLong(number) => {
                Finding::new(format!("{subject} cannot be added up: {number} {TOO_LONG}"))
            }
            _ => Finding::default(),
        }
    }
}

impl Rule for Sum {
    fn check(&self, batch: &RowBatch, out: &mut Findings) {
        if !self.is_of_rows {
            return;
        }
        let columns: Vec<(usize, bool)> =
            batch.layout.data_columns().map(|column| (column, is_numeric(batch, column))).collect();
        for row in self.doubtful_rows(batch) {
            let mut total: Total = Total::NoNumbers;
            columns
                .iter()
                .for_each(|&(column, is_numeric)| total.add(batch.cell(row, column), is_numeric));
            if !self.is_met(&total, batch) {
                batch.flag_row(out, &SUM, row, || {
                    self.describe(&total, "this row").with_facts([self.wanted.to_string()])
                });
            }
        }
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        (!self.is_of_rows).then(|| Box::new(ColumnSums { rule: self, totals: Vec::new() }) as _)
    }
}

struct ColumnSums<'a> {
    rule: &'a Sum,
    /// Each with its column's last cell.
    totals: Vec<(Total<Accumulator>, Position, Vec<u8>)>,
}

impl Tracker for ColumnSums<'_> {
    fn check(&mut self, batch: &RowBatch, _: &Sequence, _: &mut Findings) {
        let Some(last) = batch.len().checked_sub(1) else { return };
        let columns = batch.layout.data_columns();
        self.totals.resize(columns.len(), (Total::NoNumbers, Position::default(), Vec::new()));
        for (column, (total, position, text)) in columns.zip(&mut self.totals) {
            let is_numeric = is_numeric(batch, column);
            (0..batch.len()).for_each(|row| total.add(batch.cell(row, column), is_numeric));
            *position = batch.position(last, column);
            batch.cell(last, column).text().clone_into(text);
        }
    }

    fn finish(&mut self, bound: &BoundCheck, is_whole: bool, out: &mut Findings) {
        for (column, (total, position, text)) in bound.layout.data_columns().zip(&self.totals) {
            let total = &total.finished();
            if is_whole && !self.rule.is_met(total, bound) {
                out.add(&SUM, position.row, column + 1, || {
                    let finding = self.rule.describe(total, &bound.title(column));
                    let finding = finding.with_facts([&bound.check.condition]);
                    bound.layout.locate(finding, position.line, Some((column, text)))
                });
            }
        }
    }
}
