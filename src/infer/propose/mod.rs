//! Turns what the files have shown into drafts. Each file here proposes one kind of rule.

mod between;
mod codes;
mod column;
mod keys;
mod matrix;
mod numbers;
mod presence;
mod references;
mod series;
mod table;
mod texts;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::draft::{Draft, ExpectedFiles};
use super::globs;
use super::history::History;
use super::study::{Group, MAX_MARKERS, Study, markers};
use crate::batch::Setup;
use crate::error::Error;
use crate::words::counted;

/// A check with more names than this counts its files instead.
const MAX_EXPECTED_NAMES: usize = 20;

/// One for each group, for a rules file in `folder`. `told` are the reading options as they were
/// given, for that file to repeat.
pub(super) fn drafts(
    groups: &mut [Group],
    histories: &[History],
    folder: &Path,
    setup: &Setup,
    told: &[(String, String)],
) -> Result<Vec<Draft>, Error> {
    let relative = |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).to_owned();
    let paths: Vec<Vec<_>> =
        groups.iter().map(|one| one.paths.iter().map(relative).collect()).collect();
    let propose = |(at, (group, files)): (usize, (&mut Group, _))| {
        let study = group.study_with_amounts(setup)?;
        let found = group.options.iter().map(|(name, value)| (name.to_string(), value.clone()));
        let told = told.iter().filter(|told| group.options.iter().all(|found| found.0 != told.0));
        let mut draft = Draft {
            comment: describe(group, &study),
            files,
            expected: expected_files(&paths[at]),
            options: found.chain(told.cloned()).collect(),
            markers: markers(&study.samples).into_iter().take(MAX_MARKERS).collect(),
            columns: study.samples[0].selectors(),
            rows: study.evidence.all_rows,
            ..Draft::default()
        };
        let mut join_columns = Vec::new();
        match &group.matrix {
            Some(properties) => matrix::propose(properties, &study.samples, &mut draft),
            None => {
                let versions = histories[at].earlier_versions(&setup.options);
                let earlier = study.sample_earlier(versions, &setup.options);
                join_columns = table::propose(&study, &earlier, &mut draft);
            }
        }
        Ok((draft, join_columns))
    };
    let checks = groups.par_iter_mut().zip(globs::for_groups(&paths)).enumerate();
    let proposed = checks.map(propose).collect::<Result<Vec<_>, Error>>()?;
    let (mut drafts, join_columns): (Vec<_>, Vec<_>) = proposed.into_iter().unzip();
    references::propose(groups, &join_columns, &mut drafts);
    Ok(drafts)
}

fn describe(group: &Group, Study { samples, evidence, .. }: &Study) -> String {
    let what = if group.matrix.is_some() { "grid" } else { "table" };
    let (least, most) = (evidence.rows.least, evidence.rows.most);
    let rows =
        if least == most { counted(most as u64, "row") } else { format!("{least} to {most} rows") };
    let columns = samples[0].width - usize::from(samples[0].has_labels);
    match group.paths.len() {
        1 => format!("A {what} of {rows} and {}.", counted(columns, "column")),
        count => format!("{count} {what}s of {rows}."),
    }
}

/// The files that must be there tomorrow too: those that are no part of a dated series.
fn expected_files(paths: &[PathBuf]) -> Option<ExpectedFiles> {
    let lasting = Vec::from_iter(paths.iter().filter(|path| !globs::is_dated(path)));
    let name = |path: &&PathBuf| {
        let steps: Option<Vec<&str>> = path.iter().map(|step| step.to_str()).collect();
        // `expect-files` has no way to escape a wildcard.
        Some(steps?.join("/")).filter(|name| !name.contains(['*', '?']))
    };
    match lasting.iter().map(name).collect::<Option<Vec<String>>>() {
        _ if lasting.is_empty() => None,
        Some(names) if names.len() <= MAX_EXPECTED_NAMES || lasting.len() < paths.len() => {
            Some(ExpectedFiles::Named(names))
        }
        _ => Some(ExpectedFiles::AtLeast(lasting.len())),
    }
}
