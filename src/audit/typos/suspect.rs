//! Weighs a rare spelling against a common one. Points are about the logarithm of the odds of a typo.

use super::spelling::Look;
use crate::audit::doubt::has_word;
use crate::audit::stretch::Stretch;

/// How many times as common as a typo its right spelling must at least be.
pub(super) const FACTOR: u64 = 2;
/// The commonest so many spellings are taken for right ones.
pub(super) const MAX_USUAL: usize = 10_000;
/// A spelling that occurs no more often than this is rare.
pub(super) const RARE: u64 = 2;

const POINTS_TO_DOUBT: f64 = 2.0;
/// A suspect with these points on its own shows that its column has typos.
const PLAIN_POINTS: f64 = 4.0;
/// Words in the names of columns that hold the names of people.
const PEOPLE: &[&str] = &[
    "first",
    "firstname",
    "forename",
    "given",
    "middle",
    "last",
    "lastname",
    "surname",
    "fullname",
    "author",
    "person",
    "player",
    "customer",
    "patient",
    "employee",
    "student",
    "contact",
];

pub(super) struct Suspect {
    pub column: usize,
    points: f64,
    may_be_another_name: bool,
    /// Whether a second spelling is as near and nearly as common, so that either may be meant.
    pub has_rival: bool,
}

impl Suspect {
    /// `rival` is the count of the next commonest spelling that is as near as the usual one, or 0.
    pub(super) fn new(column: usize, look: Look, count: u64, usual: u64, rival: u64) -> Suspect {
        let has_rival = 4 * rival > usual;
        let rarity = (usual as f64 / count as f64).log2().min(6.0);
        // People seldom make the very same slip again.
        let repeats = (count as f64).log2().min(3.0);
        let points = 1.3 + look.points + 0.5 * rarity - 0.9 * repeats - f64::from(has_rival);
        Suspect { column, points, may_be_another_name: look.may_be_another_name, has_rival }
    }

    pub(super) fn add(&mut self, points: f64) {
        self.points += points;
    }

    fn is_plain(&self) -> bool {
        self.points >= PLAIN_POINTS && !self.may_be_another_name
    }
}

/// How much a table slips. Where most rare spellings are plain typos, the next is likely to be one.
/// Where few are, a rare spelling is nothing strange, and some lie near a common one by chance.
pub(super) struct Record {
    columns: Vec<ColumnRecord>,
    suspects: usize,
    plain: usize,
}

struct ColumnRecord {
    rare: usize,
    plain: usize,
    holds_people: bool,
}

impl Record {
    /// `rare` has the number of rare spellings in each column.
    pub(super) fn of<'a>(
        stretch: &Stretch,
        rare: &[usize],
        suspects: impl Iterator<Item = &'a Suspect>,
    ) -> Record {
        let columns = stretch.columns.iter().zip(rare).map(|(column, &rare)| {
            let holds_people = rare > 0 && has_word(&column.name, PEOPLE);
            ColumnRecord { rare, plain: 0, holds_people }
        });
        let mut record = Record { columns: columns.collect(), suspects: 0, plain: 0 };
        for suspect in suspects {
            record.suspects += 1;
            record.plain += usize::from(suspect.is_plain());
            record.columns[suspect.column].plain += usize::from(suspect.is_plain());
        }
        record
    }

    /// How sure it is that the suspect is a typo, if that is sure enough to say.
    pub(super) fn sureness(&self, suspect: &Suspect) -> Option<f64> {
        let column = &self.columns[suspect.column];
        // No suspect is a witness against itself.
        let own = usize::from(suspect.is_plain());
        let in_column = ((column.plain - own) as f64 + 0.5) / (column.rare + 1) as f64;
        let in_table = (self.plain - own + 1) as f64 / (self.suspects + 1) as f64;
        let mut points = suspect.points
            + 0.45 * in_column.log2().clamp(-5.0, 0.0)
            + 0.5 * in_table.log2().max(-3.0);
        points += 0.3 * ((self.plain - own + 1) as f64).log2().min(5.0);
        let has_many_right_rarities = column.rare >= 10 && in_column < 0.125;
        if has_many_right_rarities {
            points -= 2.0 * f64::from(suspect.may_be_another_name);
            points -= 2.0 * f64::from(column.holds_people);
        }
        let odds = points.exp();
        (points >= POINTS_TO_DOUBT).then(|| (odds / (odds + 1.0)).min(0.99))
    }
}
