//! The rows that the searches look at, column by column, and how much evidence they need.

use foldhash::HashMap;

use crate::value::{Cell, Value};

/// With fewer rows to speak for it, a relation is as likely to be chance.
pub(super) const ENOUGH_SUPPORT: usize = 20;
/// A search stops when this many relations hold. In a table of 500 running totals, all pairs do.
pub(super) const MAX_FOUND: usize = 1000;
/// Digits past these are taken for the noise of floats.
const MAX_DECIMALS: u32 = 6;

/// What a column may take part in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// Equations and orders, and it may determine a label.
    Number,
    /// Orders with other dates, and it may determine a label.
    Date,
    /// It may determine a label.
    Code,
    /// It may determine a label, or be one.
    Label,
    None,
}

#[derive(Debug)]
pub(crate) struct Sample {
    pub columns: Vec<Column>,
    /// The file that each row is from. A code need only keep its label within a file.
    pub files: Vec<usize>,
    /// The column that says when each row was recorded, if one does.
    time: Option<usize>,
}

impl Sample {
    /// A copy of an earlier column of numbers takes no part, as it would only repeat that one's relations.
    pub(crate) fn new(mut columns: Vec<Column>, files: Vec<usize>, time: Option<usize>) -> Sample {
        let mut seen = foldhash::HashSet::default();
        for column in columns.iter_mut().filter(|column| column.role == Role::Number) {
            if !seen.insert(Vec::from_iter(column.numbers.iter().map(|it| it.to_bits()))) {
                column.role = Role::None;
            }
        }
        Sample { columns, files, time }
    }
    pub(super) fn having(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(move |&at| self.columns[at].role == role)
    }

    /// How often the same thing is listed, as a region is on each day. It is 1 unless some column names
    /// the rows of each file, or of each time.
    pub(super) fn copies(&self) -> f64 {
        let time = |row: usize| self.time.and_then(|at| self.columns[at].ids[row]);
        let names_rows = |column: &&Column| {
            let mut seen = foldhash::HashSet::default();
            let mut rows = column.ids.iter().zip(&self.files).enumerate();
            matches!(column.role, Role::Code | Role::Label)
                && column.distinct > 1
                && rows.all(|(row, name)| seen.insert((name, time(row))))
        };
        let things = self.columns.iter().filter(names_rows).map(|column| column.distinct).min();
        things.map_or(1.0, |things| self.files.len() as f64 / things as f64)
    }
}

#[derive(Debug)]
pub(crate) struct Column {
    pub(super) role: Role,
    /// Equal cells have the same id. They count from 0.
    pub(super) ids: Vec<Option<u32>>,
    pub(super) distinct: usize,
    /// A date is its seconds, and a cell that has no value is NaN. Text has no numbers at all.
    pub(super) numbers: Vec<f64>,
    /// Without the NaNs.
    pub(super) sorted: Vec<f64>,
    /// How far rounding may have moved a number.
    pub(super) rounding: f64,
    /// Whether it has more decimals than anyone would publish on purpose.
    pub(super) is_float: bool,
}

impl Column {
    pub(crate) fn new<'a>(role: Role, cells: impl Iterator<Item = Cell<'a>>) -> Column {
        let (mut ids, mut numbers, mut decimals) = (Vec::new(), Vec::new(), 0);
        let mut known = HashMap::default();
        for cell in cells {
            let next = known.len() as u32;
            ids.push(cell.value.is_present().then(|| *known.entry(cell.text()).or_insert(next)));
            decimals = decimals.max(decimals_of(cell.value));
            match (role, cell.value) {
                (Role::Date, Value::Date(moment, _)) => {
                    numbers.push(moment.seconds as f64 + f64::from(moment.nanos) / 1e9);
                }
                (Role::Number, value) if value.is_number() => {
                    numbers.push(cell.approximate().unwrap_or(f64::NAN));
                }
                (Role::Date | Role::Number, _) => numbers.push(f64::NAN),
                _ => {}
            }
        }
        let mut sorted = Vec::from_iter(numbers.iter().copied().filter(|number| !number.is_nan()));
        sorted.sort_unstable_by(f64::total_cmp);
        // Small whole numbers are counts. Large ones may be amounts in thousands.
        let large = sorted.iter().filter(|number| number.abs() >= 100.0).count();
        let is_count = decimals == 0 && large * 2 <= sorted.len();
        let unit = 0.1_f64.powi(decimals.min(MAX_DECIMALS) as i32);
        let rounding = if is_count { 0.0 } else { unit / 2.0 };
        let is_float = decimals > MAX_DECIMALS;
        Column { role, ids, distinct: known.len(), numbers, sorted, rounding, is_float }
    }

    /// The least and the greatest number.
    pub(super) fn range(&self) -> (f64, f64) {
        let or_nan = |end: Option<&f64>| end.copied().unwrap_or(f64::NAN);
        (or_nan(self.sorted.first()), or_nan(self.sorted.last()))
    }

    /// A date is its seconds, and a cell that has no value is NaN.
    pub(crate) fn numbers(&self) -> &[f64] {
        &self.numbers
    }

    pub(crate) fn is_all_zero(&self) -> bool {
        self.range() == (0.0, 0.0)
    }
}

fn decimals_of(value: Value) -> u32 {
    match value {
        Value::Number(number) => number.reduced().exponent.min(0).unsigned_abs(),
        Value::Long { .. } => u32::MAX,
        _ => 0,
    }
}
