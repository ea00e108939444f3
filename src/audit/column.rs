//! One column under audit: its profile, and each kind of doubt.

use super::dates::DateFormats;
use super::day_shape::DayShape;
use super::errors::SheetErrors;
use super::evidence::{Claim, Detector, Observed};
use super::lost_zeros::LostZeros;
use super::placeholders::Placeholders;
use super::respellings::Respellings;
use super::rounded::RoundedCodes;
use super::strays::Strays;
use super::turned_to_date::TurnedToDate;
use super::twice_encoded::TwiceEncoded;
use crate::engine::RowBatch;
use crate::profile::{ColumnProfile, Meaning};
use crate::read::Class;
use crate::result::ColumnSummary;
use crate::value::{Value, trim};

pub(super) struct AuditedColumn {
    profile: ColumnProfile,
    detectors: Detectors,
}

#[derive(Default)]
struct Detectors {
    errors: SheetErrors,
    twice_encoded: TwiceEncoded,
    turned_to_date: TurnedToDate,
    rounded: RoundedCodes,
    lost_zeros: LostZeros,
    placeholders: Placeholders,
    dates: DateFormats,
    strays: Strays,
    respellings: Respellings,
}

impl Detectors {
    /// Each is called by name and not through `each`, so that the compiler can inline it.
    #[inline]
    fn see(&mut self, cell: &Observed, profile: &ColumnProfile) {
        self.errors.see(cell, profile);
        self.twice_encoded.see(cell, profile);
        self.turned_to_date.see(cell, profile);
        self.rounded.see(cell, profile);
        self.lost_zeros.see(cell, profile);
        self.placeholders.see(cell, profile);
        self.dates.see(cell, profile);
        self.strays.see(cell, profile);
        self.respellings.see(cell, profile);
    }

    /// Those that name a cause come first, since a cell gets only its first warning.
    fn each(&self) -> [&dyn Detector; 9] {
        [
            &self.errors,
            &self.twice_encoded,
            &self.turned_to_date,
            &self.rounded,
            &self.lost_zeros,
            &self.placeholders,
            &self.dates,
            &self.strays,
            &self.respellings,
        ]
    }
}

impl AuditedColumn {
    pub(super) fn new(profile: ColumnProfile) -> AuditedColumn {
        AuditedColumn { profile, detectors: Detectors::default() }
    }

    pub(super) fn take(&mut self, batch: &RowBatch, column: usize) {
        let layout = batch.layout;
        let values = layout.data_columns().contains(&column).then(|| batch.values(column));
        let name = layout.name(column).filter(|_| layout.width > 1).map(str::as_bytes);
        for row in 0..batch.len() {
            let value = values.map_or(Value::Text, |values| values[row]);
            let raw = if value == Value::Missing { b"" } else { batch.raw(row, column) };
            let raw = &*batch.kind(row, column).in_notation(raw, layout.notation);
            let Meaning { class, number, .. } = self.profile.add(raw, layout.notation);
            let text = trim(raw);
            // Other rules report a cell of the wrong type, and a header that comes again.
            let is_reported =
                value == Value::Invalid || (name == Some(text) && repeats_header(batch, row));
            if class != Class::Empty && !is_reported {
                let day = if class == Class::Date { DayShape::of(text) } else { None };
                let cell = Observed { raw, text, class, number, day, batch, row, column };
                self.detectors.see(&cell, &self.profile);
            }
        }
    }

    pub(super) fn judge(&self, name: &str) -> Vec<Claim> {
        let detectors = self.detectors.each();
        detectors.iter().flat_map(|detector| detector.judge(name, &self.profile)).collect()
    }

    pub(super) fn summary(&self, name: Option<&str>) -> ColumnSummary {
        self.profile.summary(name, self.detectors.dates.range())
    }
}

/// A few columns are enough to tell, however wide the table is.
fn repeats_header(batch: &RowBatch, row: usize) -> bool {
    (1..batch.layout.width.min(8)).all(|column| {
        batch.layout.name(column).unwrap_or_default().as_bytes() == trim(batch.raw(row, column))
    }) && batch.layout.name(0).is_none_or(|name| trim(batch.raw(row, 0)).ends_with(name.as_bytes()))
}
