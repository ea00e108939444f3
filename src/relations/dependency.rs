//! Codes that determine their labels: rows with the same `zip` have the same `city`.

use std::cmp::Reverse;

use super::sample::{Column, ENOUGH_SUPPORT, MAX_FOUND, Role, Sample};

#[derive(Debug, PartialEq)]
pub(crate) struct Dependency {
    pub code: usize,
    pub label: usize,
    /// How many different codes there are.
    pub codes: usize,
    /// Whether there are as many labels.
    pub is_one_to_one: bool,
    /// The rows that repeat a code with its label.
    pub support: usize,
    /// The rows that lack the commonest label of their code.
    pub exceptions: Vec<usize>,
}

/// All that at most `tolerated` rows break.
pub(crate) fn dependencies(sample: &Sample, tolerated: usize) -> Vec<Dependency> {
    let labels = sample.having(Role::Label).filter(|&at| varies(&sample.columns[at]));
    let labels = Vec::from_iter(labels);
    let (mut found, mut judged) = (Vec::new(), 0);
    for code in (0..sample.columns.len()).filter(|_| !labels.is_empty()) {
        let Some(groups) = groups(sample, code) else { continue };
        for &label in labels.iter().filter(|&&label| label != code) {
            // An exception differs from at most two neighbours, so most pairs fail within a few rows.
            let ids = &sample.columns[label].ids;
            let neighbours = groups.iter().flat_map(|rows| rows.windows(2));
            let pairs = neighbours.filter_map(|rows| ids[rows[0]].zip(ids[rows[1]]));
            if pairs.filter(|(a, b)| a != b).nth(2 * tolerated).is_some() {
                continue;
            }
            let dependency = judge(sample, code, label, &groups);
            found.extend(dependency.filter(|it| it.exceptions.len() <= tolerated));
            judged += 1;
            if judged == MAX_FOUND {
                return found;
            }
        }
    }
    found
}

/// Anything determines a column that hardly varies.
pub(super) fn varies(column: &Column) -> bool {
    let present = column.ids.iter().flatten().count();
    let (_, times) = commonest(column.ids.iter().flatten().copied());
    (present - times) * 20 >= present.max(1)
}

/// The rows that share a code in a file. `None` if the column is nearly a key, which determines anything.
pub(super) fn groups(sample: &Sample, code: usize) -> Option<Vec<Vec<usize>>> {
    let column = Some(&sample.columns[code]).filter(|column| column.role != Role::None)?;
    let rows = column.ids.iter().zip(&sample.files).enumerate();
    let mut rows = Vec::from_iter(rows.filter_map(|(row, (id, file))| Some(((file, (*id)?), row))));
    rows.sort_unstable();
    let groups = rows.chunk_by(|a, b| a.0 == b.0);
    let repeats = rows.len() - groups.clone().count();
    let shared = groups.filter(|group| group.len() > 1);
    (repeats * 3 >= rows.len())
        .then(|| shared.map(|group| group.iter().map(|&(_, row)| row).collect()).collect())
}

/// `None` if too few rows speak for it.
pub(super) fn judge(
    sample: &Sample,
    code: usize,
    label: usize,
    groups: &[Vec<usize>],
) -> Option<Dependency> {
    let ids = &sample.columns[label].ids;
    let (mut repeats, mut exceptions) = (vec![0; sample.columns[label].distinct], Vec::new());
    for rows in groups {
        let (Some(usual), times) = commonest(rows.iter().filter_map(|&row| ids[row])) else {
            continue;
        };
        repeats[usual as usize] += times - 1;
        exceptions.extend(rows.iter().filter(|&&row| ids[row].is_some_and(|id| id != usual)));
    }
    exceptions.sort_unstable();
    let (support, codes) = (repeats.iter().sum::<usize>(), sample.columns[code].distinct);
    // Rows with the commonest label would often agree by chance.
    let telling = support - repeats.iter().max()?;
    let is_one_to_one = codes == repeats.len();
    (telling >= ENOUGH_SUPPORT).then_some(Dependency {
        code,
        label,
        codes,
        is_one_to_one,
        support,
        exceptions,
    })
}

/// With its count. Of two that are as common, it is the lower.
fn commonest(ids: impl Iterator<Item = u32>) -> (Option<u32>, usize) {
    let mut ids = Vec::from_iter(ids);
    ids.sort_unstable();
    let longest = ids.chunk_by(|a, b| a == b).min_by_key(|run| Reverse(run.len()));
    longest.map_or((None, 0), |run| (Some(run[0]), run.len()))
}

/// For each label, the code with the fewest values: if a city has one state and a state one country,
/// then a city has one country. Of two columns that determine each other, the first is the code.
/// The best supported come first.
pub(crate) fn direct_dependencies(mut all: Vec<Dependency>) -> Vec<Dependency> {
    all.sort_by_key(|it| (it.codes, it.code));
    let mut direct: Vec<Dependency> = Vec::new();
    for next in all {
        let code_of = |label: &usize| direct.iter().find(|it| it.label == *label).map(|it| it.code);
        let mut sources = std::iter::successors(Some(next.code), code_of);
        if code_of(&next.label).is_none() && !sources.any(|at| at == next.label) {
            direct.push(next);
        }
    }
    direct.sort_by_key(|it| (!it.is_one_to_one, Reverse(it.support)));
    direct
}
