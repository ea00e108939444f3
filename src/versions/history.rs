//! Questions about commits, with care for those that a shallow clone lacks.

use crate::source::Repository;

/// The advice for a clone that lacks history.
pub(super) const SHALLOW: &str = "this clone is shallow: run `git fetch --unshallow`, or set \
    `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab";

#[derive(Clone, Copy)]
pub(super) struct History<'a>(pub &'a Repository);

impl History<'_> {
    pub(super) fn ask(self, args: &[&str]) -> Result<String, String> {
        let output =
            self.0.run(args).map_err(|error| format!("`git {}` failed: {error}", args[0]))?;
        Ok(String::from_utf8_lossy(&output).trim_end().to_owned())
    }

    /// The full hash of the commit that `revision` names, if the repository has it.
    pub(super) fn commit(self, revision: &str) -> Option<String> {
        if revision.starts_with('-') {
            return None;
        }
        let resolve = |name: &str| self.ask(&["rev-parse", "--quiet", "--verify", name]).ok();
        // In two steps, because a suffix would become part of a search such as `:/text`.
        let object = resolve(revision).filter(|object| !object.starts_with('^'))?;
        resolve(&format!("{object}^{{commit}}"))
    }

    /// The branch that is checked out, unless `HEAD` is detached.
    pub(super) fn branch(self) -> Option<String> {
        let name = self.ask(&["symbolic-ref", "--quiet", "HEAD"]).ok()?;
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }

    pub(super) fn is_shallow(self) -> bool {
        self.ask(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    /// Read from the commit itself, because a shallow clone shows its oldest commits as roots.
    pub(super) fn first_parent(self, commit: &str) -> Result<Option<String>, String> {
        let text = self.ask(&["cat-file", "commit", commit])?;
        let mut header = text.lines().take_while(|line| !line.is_empty());
        Ok(header.find_map(|line| line.strip_prefix("parent ")).map(str::to_owned))
    }

    /// The latest commit that `head` shares with any of `tips`, which are copies of `branch`.
    pub(super) fn merge_base(
        self,
        head: &str,
        tips: &[&str],
        branch: &str,
    ) -> Result<Option<String>, String> {
        let base = match self.0.run(&[&["merge-base", head], tips].concat()) {
            Ok(line) => Some(String::from_utf8_lossy(&line).trim_end().to_owned()),
            // git fails in silence if they share nothing.
            Err(error) if error.to_string().is_empty() => None,
            Err(error) => return Err(format!("`git merge-base` failed: {error}")),
        };
        if base.as_deref() == Some(head) || !self.is_shallow() {
            return Ok(base);
        }
        // Where the history since the base is cut off, a later base may be out of sight.
        let mut roots = [&["rev-list", "--max-parents=0", head], tips, &["--not"]].concat();
        roots.extend(base.as_deref());
        roots.push("--");
        for root in self.ask(&roots)?.lines() {
            if self.first_parent(root)?.is_some() {
                return Err(format!("cannot find the merge base with {branch}, because {SHALLOW}"));
            }
        }
        Ok(base)
    }
}
