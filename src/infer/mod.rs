//! Proposes a rules file from good data.
//!
//! 1. `study` reads the first rows of a few files and the profiles of all, and sorts them into groups.
//! 2. `propose` fills a `draft` for each group with typed rules, and `globs` names its files.
//! 3. `trial` runs the ordinary check, and weakens whatever fails. So the result accepts its data by
//!    construction, and no rule is implemented a second time here.
//! 4. `history` compares the versions of each table, as those rules read them. `movement` proposes
//!    the rules between versions, which get a trial too.
//! 5. `render` writes the drafts as TOML.

mod draft;
mod globs;
mod history;
mod movement;
mod names;
mod propose;
mod render;
pub(crate) mod round;
mod rule;
mod study;
mod trial;

use std::path::Path;

use draft::Draft;
use history::History;
use rayon::prelude::*;
use study::{BadFile, Group};

use crate::batch::Setup;
use crate::config::{Resolver, RuleOrigins};
use crate::diff::Run;
use crate::engine::{Options, Threads};
use crate::error::Error;
use crate::paths::without_dots;
use crate::words::counted;

/// What [`Checker::infer`](crate::Checker::infer) came up with.
#[derive(Clone, Debug)]
pub struct Inferred {
    rules: Option<String>,
    left_out: Vec<(String, String)>,
    near_misses: Vec<String>,
}

impl Inferred {
    /// The text of a `gridcheck.toml`, unless there was no well-formed file.
    pub fn rules(&self) -> Option<&str> {
        self.rules.as_deref()
    }

    /// The path of each file that is malformed or unreadable, and what is wrong with it. The first
    /// file that is not UTF-8 stands for all such files.
    pub fn left_out(&self) -> impl Iterator<Item = (&str, &str)> {
        self.left_out.iter().map(|(path, why)| (path.as_str(), why.as_str()))
    }

    /// A sentence for each rule that was left as a comment, because a few rows break it.
    pub fn near_misses(&self) -> impl Iterator<Item = &str> {
        self.near_misses.iter().map(String::as_str)
    }
}

/// `told` are the reading options as they were given, for the rules file to repeat.
pub(crate) fn infer(
    setup: &Setup,
    path: &Path,
    told: &[(String, String)],
) -> Result<Inferred, Error> {
    let folder = without_dots(if path.is_dir() { path } else { path.parent().unwrap_or(path) });
    let setup = Setup {
        origins: RuleOrigins {
            no_config: true,
            flags: setup.origins.flags.clone(),
            ..RuleOrigins::default()
        },
        options: Options {
            fail_fast: false,
            deny_warnings: false,
            max_findings: 200,
            ..setup.options.clone()
        },
        ..setup.clone()
    };
    let pool = setup.thread_pool()?;
    let (mut groups, left_out) = pool.install(|| study::groups(&setup, path))?;
    let histories = history::of_groups(&groups, &folder, &setup.options);
    let mut drafts =
        pool.install(|| propose::drafts(&mut groups, &histories, &folder, &setup, told))?;
    let all = (0..groups.len()).collect();
    trial::weaken_until_true(setup.clone(), &folder, &groups, &mut drafts, all)?;
    let moving =
        pool.install(|| learn_movement(&setup, &folder, &groups, &histories, &mut drafts))?;
    trial::weaken_until_true(setup, &folder, &groups, &mut drafts, moving)?;
    let has_tables = !groups.is_empty() || !left_out.folders.is_empty();
    Ok(Inferred {
        rules: has_tables.then(|| render::rules_file(&drafts, &left_out)),
        near_misses: drafts.iter().flat_map(render::near_misses).collect(),
        left_out: faults(left_out.files),
    })
}

/// Returns the places of the drafts that have got rules between versions.
fn learn_movement(
    setup: &Setup,
    folder: &Path,
    groups: &[Group],
    histories: &[History],
    drafts: &mut [Draft],
) -> Result<Vec<usize>, Error> {
    let has_past = |&at: &usize| histories[at].is_long_enough() && groups[at].matrix.is_none();
    let mut places = Vec::from_iter((0..groups.len()).filter(has_past));
    if places.is_empty() {
        return Ok(places);
    }
    let origins =
        RuleOrigins { rules: Some(trial::compile(drafts, folder)?), ..setup.origins.clone() };
    let (mut resolver, mut tables) = (Resolver::new(&origins)?, Vec::new());
    for &at in &places {
        let cells =
            drafts[at].rows * drafts[at].columns.len() as u64 / groups[at].paths.len() as u64;
        tables.extend(resolver.plan(&groups[at].paths[0])?.ok().map(|rules| (at, rules, cells)));
    }
    let run = Run { options: &setup.options, threads: Threads::default(), key: &[] };
    let habits = tables.into_par_iter().filter_map(|(at, rules, cells)| {
        Some((at, history::habits(&histories[at], &rules, cells, run)?))
    });
    for (at, habits) in habits.collect::<Vec<_>>() {
        movement::propose(&habits, &mut drafts[at]);
    }
    setup.options.cancel.check()?;
    places.retain(|&at| drafts[at].proposals().any(|one| one.rule.needs_previous()));
    Ok(places)
}

/// Of the files that are not UTF-8, keeps the first, and counts the others in its fault.
fn faults(mut files: Vec<BadFile>) -> Vec<(String, String)> {
    if let Some(first) = files.iter().position(|file| file.is_not_utf8) {
        let others = files.extract_if(first + 1.., |file| file.is_not_utf8).count();
        if others > 0 {
            files[first].fault += &format!("; the same holds for {}", counted(others, "more file"));
        }
    }
    files.into_iter().map(|file| (file.path, file.fault)).collect()
}
