//! Which branch is the default one, as far as a repository can tell without the network.

use super::history::History;

const USUAL_NAMES: [&str; 3] = ["main", "master", "trunk"];

/// Other remotes, such as a colleague's fork, count only if there is none of these.
const USUAL_REMOTES: [&str; 2] = ["upstream", "origin"];

/// The local branches, and those of the remotes that count.
pub(super) struct Branches<'a> {
    history: History<'a>,
    remotes: Vec<String>,
    references: Vec<String>,
}

impl Branches<'_> {
    pub(super) fn of(history: History<'_>) -> Result<Branches<'_>, String> {
        let all = history.ask(&["remote"])?;
        let mut remotes = Vec::from(USUAL_REMOTES);
        remotes.retain(|usual| all.lines().any(|remote| remote == *usual));
        if remotes.is_empty() {
            remotes.extend(all.lines());
        }
        let references =
            history.ask(&["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"])?;
        Ok(Branches {
            history,
            remotes: remotes.into_iter().map(str::to_owned).collect(),
            references: references.lines().map(str::to_owned).collect(),
        })
    }

    /// The references that are copies of the branch `name`. Any of them may be stale.
    pub(super) fn copies(&self, name: &str) -> Vec<&str> {
        let references = self.references.iter().map(String::as_str);
        references.filter(|reference| self.name_of(reference) == Some(name)).collect()
    }

    fn name_of<'a>(&self, reference: &'a str) -> Option<&'a str> {
        let Some(rest) = reference.strip_prefix("refs/remotes/") else {
            return reference.strip_prefix("refs/heads/");
        };
        self.remotes.iter().find_map(|remote| rest.strip_prefix(remote)?.strip_prefix('/'))
    }

    pub(super) fn default(&self) -> Result<String, String> {
        if let Some(name) = self.remotes.iter().find_map(|remote| self.head_of(remote)) {
            return Ok(name);
        }
        let configured = self.history.ask(&["config", "init.defaultBranch"]).ok();
        let mut names = USUAL_NAMES.into_iter().chain(configured.as_deref());
        let name = names.find(|name| !self.copies(name).is_empty()).or_else(|| self.only_branch());
        name.map(str::to_owned).ok_or_else(|| {
            let advice = match self.remotes.first() {
                Some(remote) => {
                    format!("{}, then `git remote set-head {remote} --auto`", self.how_to_fetch())
                }
                None => "run `git config init.defaultBranch NAME`".to_owned(),
            };
            format!("cannot tell which branch is the default one: pass --since REV, or {advice}")
        })
    }

    /// The default branch that `remote` had when it was cloned, unless that has been renamed.
    fn head_of(&self, remote: &str) -> Option<String> {
        let head =
            self.history.ask(&["symbolic-ref", &format!("refs/remotes/{remote}/HEAD")]).ok()?;
        self.name_of(&head).filter(|_| self.references.contains(&head)).map(str::to_owned)
    }

    /// The one branch that there is, unless the clone may have left others out.
    fn only_branch(&self) -> Option<&str> {
        let mut names = self.references.iter().filter_map(|reference| self.name_of(reference));
        let first = names.next()?;
        let is_whole = |remote: &String| {
            let fetched = self.history.ask(&["config", &format!("remote.{remote}.fetch")]);
            fetched.is_ok_and(|fetched| fetched.contains("refs/heads/*"))
                // Otherwise it is a CI job's checkout, which fetches just what it builds.
                && self.history.branch().is_some()
                && !self.history.is_shallow()
        };
        (names.all(|name| name == first) && self.remotes.iter().all(is_whole)).then_some(first)
    }

    /// Advice that gets every branch, with its history.
    pub(super) fn how_to_fetch(&self) -> String {
        let remote = self.remotes.first().map_or("origin", String::as_str);
        let fetch = format!("{remote} '+refs/heads/*:refs/remotes/{remote}/*'");
        if self.history.is_shallow() {
            format!(
                "deepen this shallow clone with `fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on \
                 GitLab or `git fetch --unshallow {fetch}`"
            )
        } else {
            format!("run `git fetch {fetch}`")
        }
    }
}
