//! `from = "series"`: which of a check's tables comes before another.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::position::{Name, Position, Reading};
use crate::paths::{shown, unpacked};

const RENAME: &str = "name the files with dates such as 2025-01-31";

/// Numbers such as `100131` and `100199` that would lie more years apart are counters, not dates.
const MAX_SHORT_YEARS: u128 = 25;

/// For each table, the place of the one before it, or why that cannot be told.
pub(crate) type Predecessors = Vec<Result<Option<usize>, String>>;

/// `paths` are the tables of a series, as their rules file sees them.
pub(crate) fn predecessors(paths: &[PathBuf]) -> Predecessors {
    let names = Vec::from_iter(paths.iter().map(|path| Name::new(&shown(&*unpacked(path)))));
    let readings = match readings(&names, paths) {
        Ok(readings) => readings,
        Err(why) => return vec![Err(why); paths.len()],
    };
    let mut orders = readings.iter().map(|positions| in_order(&names, positions, paths));
    let mut agreed = orders.next().unwrap_or_default();
    for order in orders {
        for (one, other) in agreed.iter_mut().zip(order) {
            if let (Ok(first), Ok(second)) = (&*one, other)
                && *first != second
            {
                let [first, second] =
                    [*first, second].map(|at| at.map_or("none".into(), |at| shown(&paths[at])));
                *one = Err(format!(
                    "the dates in the names can be read in two ways, so the file before it is either {first} or {second}; {RENAME}"
                ));
            }
        }
    }
    agreed
}

/// The positions of all names, in each reading that suits them all.
fn readings(names: &[Name], paths: &[PathBuf]) -> Result<Vec<Vec<Position>>, String> {
    let has_years = names.iter().filter(|name| name.has_numbers()).all(Name::has_year);
    let read = |reading| -> Option<Vec<Position>> {
        names.iter().map(|name| name.position(reading, has_years)).collect()
    };
    let of_dates = [Reading::YearFirst, Reading::DayFirst, Reading::MonthFirst];
    let mut readings = Vec::from_iter(of_dates.into_iter().filter_map(read));
    // `30-12-24`, `31-12-24` and `01-01-25` are three days in a row, and not of 2030, 2031 and 2001.
    let span = |positions: &Vec<Position>| {
        let years = positions.iter().filter_map(|position| position.year);
        years.clone().max().unwrap_or(0) - years.min().unwrap_or(0)
    };
    if names.iter().any(Name::has_six_digits) {
        readings.retain(|positions| span(positions) <= MAX_SHORT_YEARS);
    }
    if let Some(least) = readings.iter().map(span).min() {
        readings.retain(|positions| span(positions) == least);
        return Ok(readings);
    }
    if names.iter().any(Name::needs_reading) {
        let unfit =
            |reading| names.iter().position(|name| name.position(reading, has_years).is_none());
        let [one, other] = [Reading::DayFirst, Reading::MonthFirst]
            .map(|reading| shown(unfit(reading).map_or(Path::new(""), |at| &paths[at])));
        return Err(format!(
            "the dates of its series do not all have the day first, as {one} shows, nor the month, as {other} shows; {RENAME}"
        ));
    }
    Ok(Vec::from_iter(read(Reading::Numbers)))
}

fn in_order(names: &[Name], positions: &[Position], paths: &[PathBuf]) -> Predecessors {
    let mut all = vec![Ok(None); names.len()];
    let (mut order, unnumbered): (Vec<usize>, Vec<usize>) =
        (0..names.len()).partition(|&at| names[at].has_numbers());
    for at in unnumbered.into_iter().filter(|_| names.len() > 1) {
        all[at] = Err("its name has no date or number to give it a place in the series; rename it, or leave it out of the check with `exclude`".into());
    }
    let time = |at: usize| (&positions[at].main, &positions[at].after);
    order.sort_by_key(|&at| (time(at), &positions[at].before, &paths[at]));
    // Files of one date, such as `north-0131` and `south-0131`, show that series run side by side.
    let is_parallel = order.windows(2).any(|pair| time(pair[0]) == time(pair[1]));
    let label = |at: usize| (&names[at].words, &positions[at].before);
    let mut sizes = HashMap::<_, usize>::new();
    order.iter().for_each(|&at| *sizes.entry(label(at)).or_default() += 1);
    let (mut latest, mut last) = (HashMap::new(), None);
    for at in order {
        let before =
            if is_parallel && sizes[&label(at)] > 1 { latest.insert(label(at), at) } else { last };
        all[at] = match before {
            Some(before) if positions[before] == positions[at] => Err(format!(
                "it has the same date or number as {}; rename one, or give each series a check of its own",
                shown(&paths[before])
            )),
            before => Ok(before),
        };
        last = Some(at);
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(names: &str) -> Predecessors {
        predecessors(&Vec::from_iter(names.split(", ").map(|name| format!("{name}.csv").into())))
    }

    #[test]
    fn names_are_put_in_the_order_of_their_dates_and_numbers() {
        for names in [
            "day-30-12-2024, day-31-12-2024, day-01-01-2025",
            "12-30-2024, 12-31-2024, 01-01-2025, 1-2-2025",
            "02-01-2025, 01-02-2025, 13-02-2025",
            "01-02-2025, 02-01-2025, 02-13-2025",
            "01.01.2025, 02.01.2025, 03.01.2025",
            "2024-12-31, 2025-01-02, 2025-02-01, 13-02-2025",
            "20241231, 20250102, 20250201",
            "31122024, 01012025",
            "30-12-24, 31-12-24, 01-01-25",
            "241230, 241231, 250101",
            "301224, 311224, 010125",
            "202411, 202412, 202501",
            "200912, 201001, 201012, 201101",
            "112024, 122024, 012025",
            "11-2024, 12-2024, 01-2025",
            "week9, week10, week100",
            "week52-2024, week1-2025, week10-2025",
            "Q4 2024, Q1 2025",
            "2024/week52, 2025/week1",
            "2024/12/31, 2025/1/2, 2025/2/1",
            "2024/31-12, 2025/02-01, 2025/01-02",
            "2024/12-31, 2025/01-02, 2025/02-01",
            "2024/12/31-12-2024, 2025/01/01-01-2025",
            "2024/nov, 2024/dec, 2025/jan, 2025/feb",
            "salesDecember2024, salesJanuary2025, salesApril2025, salesSept2025",
            "31 Dec 2024, 2nd Jan 2025, Feb 1 2025",
            "30DEC24, 31DEC24, 01JAN25",
            "dec-99, jan-00, feb-00",
            "jan-30, jan-31, feb-1",
            "2025-01-01T09-30, 2025-01-01T10-00, 2025-01-02T08-00",
            "20250101093000, 20250101100000, 20250102080000",
            "export-977-2025-01-01, export-12-2025-01-02",
            "run1899, run1900, run2099, run2100",
            "20240131, 20240132, 20240201",
            "100131, 100132, 100199, 100201",
            "v1.2.9, v1.2.10, v1.10.1, v2.1.10",
            "1735603200, 1735689600",
            "Export_1, export 2 final, export-3",
        ] {
            let expected = (0..of(names).len()).map(|at| Ok(at.checked_sub(1)));
            assert_eq!(of(names), Vec::from_iter(expected), "{names}");
        }
    }

    #[test]
    fn series_that_run_side_by_side_are_kept_apart() {
        for names in [
            "north-1, south-1, north-2, south-2",
            "store1-2025-01-01, store2-2025-01-01, store1-2025-01-02, store2-2025-01-02",
            "1.xlsx#Orders, 1.xlsx#Items, 2.xlsx#Orders, 2.xlsx#Items",
        ] {
            assert_eq!(of(names), [Ok(None), Ok(None), Ok(Some(0)), Ok(Some(1))], "{names}");
        }
    }

    #[test]
    fn an_order_that_cannot_be_told_is_an_error() {
        for (names, words) in [
            ("01-02-2025, 02-01-2025", "two ways"),
            ("dec-23, jan-24", "two ways"),
            ("31-12-2024, 12-30-2024", "day first"),
            ("day-1, latest", "no date or number"),
            ("2025-janvier, 2025-mars", "same date"),
        ] {
            let last = of(names).pop().unwrap();
            assert!(last.as_ref().is_err_and(|why| why.contains(words)), "{names}: {last:?}");
        }
    }
}
