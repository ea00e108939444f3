//! A code that a spreadsheet took for a number, and stripped of its leading zeros.

use super::evidence::{Claim, Detector, Observed, Suspects};
use crate::audit::doubt::{cells, has_word};
use crate::profile::ColumnProfile;
use crate::read::Class;

const MIN_WIDTH: usize = 3;
const MAX_WIDTH: usize = 20;
const MIN_CODES: u64 = 5;
/// Codes of a fixed width that may start with a zero.
const CODE_NAMES: &[&str] =
    &["zip", "zipcode", "postcode", "postal", "postalcode", "plz", "ean", "upc", "gtin", "ssn"];

/// The cells that are all digits, by their number of digits.
#[derive(Default)]
pub(super) struct LostZeros(Vec<DigitStrings>);

#[derive(Default)]
struct DigitStrings {
    width: usize,
    /// Those that start with a zero.
    padded: u64,
    bare: Suspects,
}

impl DigitStrings {
    fn count(&self) -> u64 {
        self.padded + self.bare.count
    }
}

impl Detector for LostZeros {
    #[inline]
    fn see(&mut self, cell: &Observed, _: &ColumnProfile) {
        let width = cell.text.len();
        // A lone zero stands for no code.
        if cell.class != Class::Number
            || width > MAX_WIDTH
            || cell.text == b"0"
            || !cell.is_digits()
        {
            return;
        }
        let at = self.0.iter().position(|strings| strings.width == width).unwrap_or_else(|| {
            self.0.push(DigitStrings { width, ..DigitStrings::default() });
            self.0.len() - 1
        });
        if cell.text[0] == b'0' {
            self.0[at].padded += cell.count;
        } else {
            self.0[at].bare.add(cell);
        }
    }

    fn judge(&self, name: &str, profile: &ColumnProfile) -> Vec<Claim> {
        let Some(usual) = self.0.iter().max_by_key(|strings| (strings.count(), strings.width))
        else {
            return Vec::new();
        };
        let mut short = Suspects::default();
        for strings in self.0.iter().filter(|strings| strings.width < usual.width) {
            // Codes of several widths are a hierarchy, if the short ones have zeros too.
            if strings.padded > 0 {
                return Vec::new();
            }
            short.merge(&strings.bare);
        }
        let is_fixed = usual.width >= MIN_WIDTH
            && usual.count() >= MIN_CODES
            && (usual.count() + short.count) * 10 >= profile.present() * 9
            && short.are_outnumbered(usual.count(), 2);
        if !is_fixed || (usual.padded == 0 && !has_word(name, CODE_NAMES)) {
            return Vec::new();
        }
        let (codes, width) = (cells(usual.count()), usual.width);
        let mut claim = format!("may have lost leading zeros: {codes} have {width} digits");
        if usual.padded > 0 {
            claim += &format!(", with a zero first in {}", cells(usual.padded));
        }
        let hint = "a spreadsheet drops them from a number; import the column as text";
        let mend = move |digits: &str| {
            Some(format!("{digits:0>width$}")).filter(|_| digits.len() + 2 >= width)
        };
        vec![Claim { mend: Some(Box::new(mend)), ..short.claim(claim, Some(hint)) }]
    }
}
