//! Proposes a rules file from good data.
//!
//! Rules are proposed from the first rows of a few files and the profiles of all, and then tried
//! by the ordinary check. Whatever fails is weakened, and the rest is tried again. So the result
//! accepts its data by construction, and no rule is written a second time here.

mod amounts;
mod codes;
mod columns;
mod draft;
mod evidence;
mod expected;
mod folders;
mod globs;
mod groups;
mod keys;
mod matrix;
mod names;
mod numbers;
mod presence;
mod render;
mod round;
mod sample;
mod series;
mod texts;
mod types;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use draft::Draft;
use groups::{Group, LeftOut};
use matrix::Traits;
use rayon::prelude::*;
use sample::FileSample;

use crate::batch::Setup;
use crate::config::{NamedRules, RuleOrigins, RulesFile};
use crate::document::Document;
use crate::engine::Settings;
use crate::error::Error;
use crate::paths::{RULES_FILE, absolute, file_on_disk, shown, without_dots};
use crate::result::{FileResult, Status};
use crate::rules::encoding::NOT_UTF8;
use crate::words::counted;

/// More failing files of one group add little.
const JUDGED_FAILURES: usize = 20;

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
        settings: Settings {
            fail_fast: false,
            deny_warnings: false,
            max_findings: 200,
            ..setup.settings.clone()
        },
        ..setup.clone()
    };
    let mut left_out = LeftOut::default();
    let pool = setup.thread_pool()?;
    let mut groups = pool.install(|| {
        let groups = groups::find(&setup, path, &mut left_out)?;
        let split = groups.into_par_iter().map(|group| folders::split(group, &setup));
        Ok::<Vec<Group>, Error>(
            split.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect(),
        )
    })?;
    if groups.is_empty() && left_out.folders.is_empty() {
        return Ok(Inferred {
            rules: None,
            left_out: said_once(left_out.files),
            near_misses: Vec::new(),
        });
    }
    let below = |group: &Group| -> Vec<PathBuf> {
        group
            .paths
            .iter()
            .map(|path| path.strip_prefix(&folder).unwrap_or(path).to_owned())
            .collect()
    };
    let files = globs::for_groups(&groups.iter().map(below).collect::<Vec<_>>());
    let propose = |(group, files): (&mut Group, _)| {
        let (samples, evidence) = group.study_with_amounts(&setup)?;
        let mut draft = Draft::propose(group, &samples, &evidence, files, told);
        draft.expected = expected::propose(&below(group));
        Ok(draft)
    };
    let mut drafts = pool.install(|| {
        groups.par_iter_mut().zip(files).map(propose).collect::<Result<Vec<_>, Error>>()
    })?;

    let first_files: Vec<&Path> = groups.iter().map(|group| &*group.paths[0]).collect();
    keys::propose_references(&mut drafts, &first_files);

    let render = |drafts: &[Draft]| render::rules_file(drafts, &left_out);
    let rules = weaken_until_true(setup, &folder, &groups, &mut drafts, render)?;
    let near_misses = drafts.iter().flat_map(Draft::near_misses).collect();
    Ok(Inferred { rules: Some(rules), left_out: said_once(left_out.files), near_misses })
}

/// Of the files that are not UTF-8, keeps the first, and counts the others in its reason.
fn said_once(mut files: Vec<(String, String)>) -> Vec<(String, String)> {
    let is_not_utf8 = |(_, why): &(String, String)| why.contains(NOT_UTF8);
    let Some(first) = files.iter().position(is_not_utf8) else { return files };
    let others = files.extract_if(first + 1.., |file| is_not_utf8(file)).count();
    if others > 0 {
        files[first].1 += &format!("; the same holds for {}", counted(others, "more file"));
    }
    files
}

fn weaken_until_true(
    mut setup: Setup,
    folder: &Path,
    groups: &[Group],
    drafts: &mut [Draft],
    render: impl Fn(&[Draft]) -> String,
) -> Result<String, Error> {
    let group_of: HashMap<String, usize> = groups
        .iter()
        .enumerate()
        .flat_map(|(at, group)| group.paths.iter().map(move |path| (shown(path), at)))
        .collect();
    let mut doubtful: Vec<usize> = (0..groups.len()).collect();
    loop {
        let text = render(drafts);
        if doubtful.is_empty() {
            return Ok(text);
        }
        let rules = RulesFile::parse(
            Document::new(RULES_FILE.into(), &text),
            absolute(&std::env::current_dir().unwrap_or_default(), folder),
        )?;
        setup.origins.rules = Some(NamedRules::Compiled(Arc::new(rules)));
        let mut failures: Vec<Vec<FileResult>> = vec![Vec::new(); groups.len()];
        // A workbook or an archive is given whole, so that it is opened once for all its parts.
        let paths = doubtful.iter().flat_map(|&at| &groups[at].paths);
        let mut paths: Vec<PathBuf> = paths.map(|path| file_on_disk(path).into()).collect();
        paths.dedup();
        let outcome = crate::batch::run(&setup, &paths, &mut |result| {
            if result.status != Status::Pass
                && let Some(&at) = group_of.get(&result.path)
                && failures[at].len() < JUDGED_FAILURES
            {
                failures[at].push(result);
            }
            Ok(())
        });
        // A malformed file among those that a column refers to stops the whole run.
        if matches!(outcome, Err(Error::Rules(_))) && drafts.iter().any(Draft::has_references) {
            drafts.iter_mut().for_each(Draft::drop_references);
            continue;
        }
        outcome?;
        doubtful.retain(|&at| !failures[at].is_empty());
        for &at in &doubtful {
            // A glob for `a.csv` matches `a.csv.gz` too, so the fault may lie with another check.
            let path = Path::new(&failures[at][0].path);
            let path = path.strip_prefix(folder).unwrap_or(path);
            if !(drafts[at].weaken(&failures[at])
                || drafts.iter_mut().any(|draft| draft.matches(path) && draft.weaken(&[])))
            {
                return Err(changed(&failures[at][0].path));
            }
        }
    }
}

fn changed(path: &str) -> Error {
    Error::Usage(format!("{path} changed while it was being read"))
}
