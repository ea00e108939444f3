//! The choice of the commit that holds the previous versions.
//!
//! It depends on the repository alone, never on the files of the run, so that a file gets the same
//! verdict alone, in a shard and in the whole run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::ci::Job;
use super::default_branch::Branches;
use super::history::{History, SHALLOW};
use crate::config::{Resolver, RuleOrigins};
use crate::paths::{Container, is_table_name};
use crate::source::Repository;

/// What [`choose`] gave for each repository, by its top.
pub(crate) type Bases = BTreeMap<String, Result<Option<Base>, String>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Base {
    /// The full hash.
    pub commit: String,
    /// Follows "since" or "in" in a message, as in `HEAD (1a2b3c4)`.
    pub name: String,
}

impl Base {
    fn new(commit: String, role: &str) -> Base {
        let short = commit.get(..7).unwrap_or(&commit);
        let is_hash = role.len() >= short.len() && commit.starts_with(role);
        let name = if is_hash { format!("commit {short}") } else { format!("{role} ({short})") };
        Base { commit, name }
    }
}

/// `None` if there is no earlier commit, so that every file is new. If there is one that cannot be
/// had, the error says how to get it.
pub(crate) fn choose(repository: &Repository, since: Option<&str>) -> Result<Option<Base>, String> {
    let history = History(repository);
    if let Some(revision) = since {
        return named(history, revision).map(Some);
    }
    let Some(head) = history.commit("HEAD") else {
        // This fails if HEAD is broken, but not if it has no commit yet.
        return history.ask(&["status", "--porcelain", "--untracked-files=no"]).map(|_| None);
    };
    if repository.is_committing() {
        return Ok(Some(Base::new(head, "HEAD")));
    }
    if let Some(base) = start_of_branch(history, &head)?.filter(|base| base.commit != head) {
        return Ok(Some(base));
    }
    if has_uncommitted_table(repository)? {
        return Ok(Some(Base::new(head, "HEAD")));
    }
    let Some(parent) = history.first_parent(&head)? else { return Ok(None) };
    match history.commit(&parent) {
        Some(parent) => Ok(Some(Base::new(parent, "the parent of HEAD"))),
        None => Err(format!("the parent of HEAD is missing, because {SHALLOW}")),
    }
}

fn named(history: History, revision: &str) -> Result<Base, String> {
    if revision.is_empty() || revision.starts_with('-') {
        return Err(format!("--since needs a commit, a branch or a tag, not `{revision}`"));
    }
    match history.commit(revision) {
        Some(commit) => Ok(Base::new(commit, revision)),
        None => {
            // No branch leads to a commit that a forced push has replaced.
            let is_hash = revision.len() >= 40 && revision.bytes().all(|b| b.is_ascii_hexdigit());
            let advice = if history.is_shallow() {
                SHALLOW.to_owned()
            } else if is_hash {
                format!("get it with `git fetch origin {revision}`")
            } else {
                "check its spelling, or get it with `git fetch --tags`".to_owned()
            };
            Err(format!("git knows no commit `{revision}` for --since; {advice}"))
        }
    }
}

/// Untracked tables do not count, or a report in CSV would hide the fault of the last commit.
fn has_uncommitted_table(repository: &Repository) -> Result<bool, String> {
    let paths =
        repository.uncommitted().map_err(|error| format!("`git status` failed: {error}"))?;
    // The repository's own rules files say what else is a table, whatever the flags of this run.
    let origins = RuleOrigins::default();
    let mut rules = Resolver::new(&origins).map_err(|error| error.to_string())?;
    Ok(paths.iter().any(|path| {
        is_table_name(path)
            || Container::of(path).is_some()
            // A broken rules file is reported by the run that checks its folder.
            || rules.names(&repository.top().join(path)).unwrap_or(false)
    }))
}

/// Where `head` left the default branch, or the target of its pull request. `None` on the default
/// branch itself, and on a branch that shares no history with it.
fn start_of_branch(history: History, head: &str) -> Result<Option<Base>, String> {
    let job = Job::of(history, head);
    let branches = Branches::of(history)?;
    let current = history.branch().or(job.branch);
    let is_request = job.target.is_some();
    let name = match job.target.or(job.default_branch) {
        Some(name) => name,
        None => branches.default()?,
    };
    let is_current = current.as_ref() == Some(&name);
    if is_current && !is_request {
        return Ok(None);
    }
    let role = format!("the merge base with {name}");
    if let Some(commit) = job.base.and_then(|revision| history.commit(&revision)) {
        return Ok(Some(Base::new(commit, &role)));
    }
    let mut tips = branches.copies(&name);
    // A request may come from a fork's branch that has the same name as its target.
    tips.retain(|tip| !(is_current && tip.starts_with("refs/heads/")));
    if tips.is_empty() {
        return Err(format!("this clone lacks the branch {name}: {}", branches.how_to_fetch()));
    }
    Ok(history.merge_base(head, &tips, &name)?.map(|commit| Base::new(commit, &role)))
}
