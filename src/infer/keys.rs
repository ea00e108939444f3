//! Claims about keys: in one file, across the files of a group, and from one group to another.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::columns::{ENOUGH_ROWS, KnownColumn};
use super::draft::{Claim, Draft, Shows, Subject, is_near_miss};
use super::names;
use super::render::{list, one_or_list, string};
use crate::value::{Cell, Kind};
use crate::words::words_of;

/// A file whose dates lie this close together is one delivery, and not all data to date.
const DELIVERY_NANOS: i128 = 100 * 86_400 * 1_000_000_000;

/// A column that may tie two tables together.
pub(super) struct Tie {
    column: usize,
    /// The words of its name, run together.
    name: String,
    /// If its codes have a prefix of their own.
    pattern: Option<String>,
    is_key: bool,
}

/// A key with a repeat or two counts, so that it ends as a near miss.
pub(super) fn is_key(column: &KnownColumn) -> bool {
    let is_likely = match column.sample.kind {
        Kind::Text => column.at == 0 || names::is_key(&column.name),
        Kind::Integer => names::is_key(&column.name),
        _ => false,
    };
    let (evidence, repeats) = (column.evidence, column.evidence.repeats);
    is_likely
        && evidence.present.most >= ENOUGH_ROWS as f64
        && evidence.distinct.most > 1.0
        && (repeats == 0 || is_near_miss(repeats, evidence.profile.cells))
}

/// Comes after the claims on each column.
pub(super) fn propose(columns: &[KnownColumn], files: usize, draft: &mut Draft) {
    let patterns = draft.claims.iter().filter(|claim| claim.shows == Some(Shows::Prefix));
    let patterns = BTreeMap::from_iter(patterns.map(|claim| (claim.subject, claim.text())));
    let can_tie = |column: &&KnownColumn| matches!(column.sample.kind, Kind::Text | Kind::Integer);
    let ties = columns.iter().filter(can_tie).map(|column| Tie {
        column: column.at,
        name: words_of(&column.name).concat(),
        pattern: patterns.get(&Subject::Column(column.at)).map(|&text| text.to_owned()),
        is_key: is_key(column) || (column.at == 0 && is_short_list(column)),
    });
    draft.ties = ties.collect();

    let strict = draft.claims.iter().filter(|claim| claim.is_strict() && !claim.is_grouped);
    let strict = BTreeSet::from_iter(strict.map(|claim| claim.subject));
    let is_clock = |column: &&KnownColumn| {
        matches!(column.sample.kind, Kind::Moment(..))
            && strict.contains(&Subject::Column(column.at))
    };
    let key =
        columns.iter().find(|column| is_key(column)).or_else(|| columns.iter().find(is_clock));
    let Some(key) = key else { return };
    let why = if files > 1 && is_apart(key) {
        "so a delivery that is sent again fails"
    } else if files == 1
        && is_serial(key)
        && draft.awaits_more_files()
        && columns.iter().any(is_one_period)
    {
        "the file seems to hold one period, not all data to date"
    } else {
        return;
    };
    let text = format!("unique-across-files = [{}]", list(&[&key.name]));
    draft.claims.push(Claim::new(Subject::Check, "unique-across-files", text).because(why));
}

/// A table too short to show a key by itself can still be what another refers to.
fn is_short_list(column: &KnownColumn) -> bool {
    let profile = &column.evidence.profile;
    profile.cells < ENOUGH_ROWS as u64 && profile.values.len() as u64 == profile.cells
}

fn is_apart(key: &KnownColumn) -> bool {
    let cells = key.sample.present().count();
    let repeats = cells - key.sample.counts().len();
    repeats == 0 || is_near_miss(repeats as u64, cells as u64)
}

/// Whether each row gets a new key. Line numbers start again in the next file, and names come again.
fn is_serial(key: &KnownColumn) -> bool {
    let cells = &key.sample.files[0];
    match key.sample.kind {
        Kind::Integer => {
            cells.iter().filter_map(|cell| cell.approximate()).all(|number| number > 1.0)
        }
        Kind::Text => cells.iter().all(|cell| cell.raw.iter().any(u8::is_ascii_digit)),
        _ => true,
    }
}

/// Whether a column holds a few dates that lie close together. One date alone may be that of a stocktaking.
fn is_one_period(column: &KnownColumn) -> bool {
    let Some(first) = column.sample.present().next() else { return false };
    let is_close = |cell: Cell| {
        cell.value.nanos_since(first.value).is_some_and(|nanos| nanos.abs() < DELIVERY_NANOS)
    };
    column.evidence.distinct.least > 1.0 && column.sample.present().all(is_close)
}

/// What a column that refers to a key would be called, or look like, near that key's table.
#[derive(PartialEq, Eq, Hash)]
enum Sign<'a> {
    Name(String),
    Pattern(&'a str),
}

/// Proposes a reference wherever a column has the name or the codes of just one other table's key.
/// Whether the values agree is left to the check. `paths` has one file of each draft.
pub(super) fn propose_references(drafts: &mut [Draft], paths: &[&Path]) {
    let mut keys: HashMap<Sign, Vec<(usize, usize)>> = HashMap::new();
    for (table, draft) in drafts.iter().enumerate() {
        for key in draft.ties.iter().filter(|tie| tie.is_key) {
            let names = referring_names(&key.name, paths[table]).into_iter().map(Sign::Name);
            for sign in names.chain(key.pattern.as_deref().map(Sign::Pattern)) {
                keys.entry(sign).or_default().push((table, key.column));
            }
        }
    }
    let mut claims = Vec::new();
    for (table, draft) in drafts.iter().enumerate() {
        for tie in draft.ties.iter().filter(|tie| !tie.is_key) {
            let signs =
                [Some(Sign::Name(tie.name.clone())), tie.pattern.as_deref().map(Sign::Pattern)];
            let Some(found) = signs.iter().flatten().find_map(|sign| keys.get(sign)) else {
                continue;
            };
            let mut near = found
                .iter()
                .filter(|&&(other, _)| other != table && are_near(paths[table], paths[other]));
            if let (Some(&(other, column)), None) = (near.next(), near.next()) {
                let (files, name) =
                    (one_or_list(&drafts[other].files), string(&drafts[other].columns[column]));
                let text = format!("references = {{ files = {files}, column = {name} }}");
                claims.push((table, Claim::new(Subject::Column(tie.column), "reference", text)));
            }
        }
    }
    for (table, claim) in claims {
        // The other table is the list of values, and may grow.
        drafts[table].claims.retain(|old| {
            old.subject != claim.subject || !["one-of", "spelling", "range"].contains(&old.rule())
        });
        drafts[table].claims.push(claim);
    }
}

/// `id` in `customers.csv` is referred to as `customer_id` or `customer`, and `sku` also as `sku`.
fn referring_names(key: &str, path: &Path) -> HashSet<String> {
    let mut names =
        HashSet::from_iter((key != "id" && names::is_key_word(key)).then(|| key.to_owned()));
    for part in path.iter().rev().take(2) {
        let words = words_of(&part.to_string_lossy());
        let Some(table) = words.iter().find(|word| word.chars().all(char::is_alphabetic)) else {
            continue;
        };
        let singular = match table.strip_suffix("ies") {
            Some(stem) => format!("{stem}y"),
            None => table.strip_suffix('s').unwrap_or(table).to_owned(),
        };
        names.extend(key.starts_with(&singular).then(|| key.to_owned()));
        names.extend([format!("{singular}{key}"), singular]);
    }
    names
}

/// Whether two files lie in one folder, or in folders right below it.
fn are_near(a: &Path, b: &Path) -> bool {
    let (a, b) = (super::folders::undated(a), super::folders::undated(b));
    let shared = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    a.iter().count().max(b.iter().count()) <= shared + 1
}
