//! Damage that a value shows by itself, beside the counts of its column: mostly what spreadsheets do.

mod dates;
mod day_shape;
mod errors;
mod evidence;
mod lost_zeros;
mod placeholders;
mod rounded;
mod turned_to_date;
mod twice_encoded;
mod words;

use dates::DateFormats;
use day_shape::DayShape;
use evidence::{Claim, Detector, Observed};

use super::doubt::{Cells, Doubt};
use super::stretch::Stretch;
use crate::profile::ColumnProfile;
use crate::read::Class;

/// Those of one column.
#[derive(Default)]
pub(super) struct Detectors {
    errors: errors::SheetErrors,
    twice_encoded: twice_encoded::TwiceEncoded,
    turned_to_date: turned_to_date::TurnedToDate,
    rounded: rounded::RoundedCodes,
    lost_zeros: lost_zeros::LostZeros,
    placeholders: placeholders::Placeholders,
    dates: DateFormats,
    words: words::WordsAmongNumbers,
}

impl Detectors {
    /// Each with its sureness. Those that name a cause come first, since a cell gets only one warning.
    fn each(&mut self) -> [(&mut dyn Detector, f64); 8] {
        [
            (&mut self.errors, 1.0),
            (&mut self.twice_encoded, 1.0),
            (&mut self.turned_to_date, 0.995),
            (&mut self.rounded, 0.995),
            (&mut self.lost_zeros, 0.95),
            (&mut self.placeholders, 0.95),
            (&mut self.dates, 0.9),
            (&mut self.words, 0.9),
        ]
    }

    /// Runs for each different value, so it calls them by name and not through [`Self::each`].
    #[inline]
    fn see(&mut self, cell: &Observed, profile: &ColumnProfile) {
        let Detectors {
            errors,
            twice_encoded,
            turned_to_date,
            rounded,
            lost_zeros,
            placeholders,
            dates,
            words,
        } = self;
        errors.see(cell, profile);
        twice_encoded.see(cell, profile);
        turned_to_date.see(cell, profile);
        rounded.see(cell, profile);
        lost_zeros.see(cell, profile);
        placeholders.see(cell, profile);
        dates.see(cell, profile);
        words.see(cell, profile);
    }

    pub(super) fn search(
        &mut self,
        stretch: &Stretch,
        at: usize,
        profile: &ColumnProfile,
    ) -> Vec<Doubt> {
        let (column, mut doubts) = (&stretch.columns[at], Vec::new());
        for value in column.values() {
            let day = if value.class == Class::Date { DayShape::of(value.text) } else { None };
            self.see(&Observed { value, day, stretch: stretch.number }, profile);
        }
        for (detector, sureness) in self.each() {
            let claims = detector.judge(&column.name, profile).into_iter();
            for Claim { suspects, claim, hint, mend, is_convention } in
                claims.filter(|it| it.suspects.stretch == stretch.number)
            {
                let doubt = |ids| Doubt {
                    hint,
                    ..Doubt::new(at, Cells::Values(ids), claim.clone(), sureness)
                };
                if is_convention {
                    let first = column
                        .ids
                        .iter()
                        .position(|id| id.is_some_and(|id| suspects.ids.contains(&id)));
                    let claim = format!("{claim}; so do {} more", suspects.count - 1);
                    doubts.push(Doubt {
                        cells: Cells::Rows(Vec::from_iter(first)),
                        claim,
                        ..doubt(Vec::new())
                    });
                    continue;
                }
                let Some(mend) = mend else {
                    doubts.push(doubt(suspects.ids));
                    continue;
                };
                doubts.extend(suspects.ids.into_iter().map(|id| {
                    let suggestion = mend(&String::from_utf8_lossy(column.value(id).text));
                    Doubt { suggestion, ..doubt(vec![id]) }
                }));
            }
        }
        doubts
    }

    /// The earliest and the latest of the dates that start as `2024-01-31` does.
    pub(super) fn date_range(&self) -> Option<(&[u8], &[u8])> {
        self.dates.range()
    }
}
