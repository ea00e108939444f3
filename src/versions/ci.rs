//! What GitHub Actions and GitLab CI say about the checkout that they made.

use std::{env, fs};

use serde_json::Value;

use super::history::History;

#[derive(Default)]
pub(super) struct Job {
    pub default_branch: Option<String>,
    /// The branch that `HEAD` was pushed to.
    pub branch: Option<String>,
    /// The branch that a pull request is to be merged into.
    pub target: Option<String>,
    /// The revision of `target` that `HEAD` builds on.
    pub base: Option<String>,
}

impl Job {
    /// Empty unless the repository has the job's commit, since a job may work in others too.
    pub(super) fn of(history: History, head: &str) -> Job {
        Job::github(history, head).or_else(|| Job::gitlab(history, head)).unwrap_or_default()
    }

    fn github(history: History, head: &str) -> Option<Job> {
        let commit = variable("GITHUB_SHA")?;
        let event = variable("GITHUB_EVENT_PATH").and_then(|path| fs::read(path).ok());
        let event: Value = serde_json::from_slice(&event.unwrap_or_default()).unwrap_or_default();
        let field = |pointer| event.pointer(pointer).and_then(Value::as_str);
        // A job may check out the head of a pull request, and never fetch its merge commit.
        history.commit(&commit).or_else(|| history.commit(field("/pull_request/head/sha")?))?;
        let reference = variable("GITHUB_REF").filter(|_| commit == head).unwrap_or_default();
        let is_merge = reference.starts_with("refs/pull/") && reference.ends_with("/merge");
        Some(Job {
            default_branch: field("/repository/default_branch").map(str::to_owned),
            branch: reference.strip_prefix("refs/heads/").map(str::to_owned),
            target: variable("GITHUB_BASE_REF"),
            base: is_merge.then(|| "HEAD^".to_owned()),
        })
    }

    fn gitlab(history: History, head: &str) -> Option<Job> {
        let commit = history.commit(&variable("CI_COMMIT_SHA")?)?;
        // The first is set only if the pipeline runs on the result of the merge.
        let base = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
            .or_else(|| variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
        Some(Job {
            default_branch: variable("CI_DEFAULT_BRANCH"),
            branch: variable("CI_COMMIT_BRANCH").filter(|_| commit == head),
            target: variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
            base: base.filter(|_| commit == head),
        })
    }
}

/// Both systems set the variables that do not apply to the empty string.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
