//! What `init` would write for a new column or a new table.

use std::path::{Path, PathBuf};

use toml_edit::Item;

use super::key::{Key, Step};
use super::text::{Text, string};
use crate::batch::Setup;
use crate::error::Error;
use crate::infer::infer;
use crate::paths::Globs;

/// The keys of a column that mean nothing without other keys of their check.
const BOUND_TO_THEIR_CHECK: [&str; 2] = ["previous", "allow"];

/// The rules file that `init` proposes for the whole folder.
pub(super) struct Proposal(Text);

impl Proposal {
    pub(super) fn new(
        setup: &Setup,
        folder: &Path,
        told: &[(String, String)],
    ) -> Result<Proposal, Error> {
        Text::new(infer(setup, folder, told)?.rules().unwrap_or("").into()).map(Proposal)
    }

    /// Each check, with its globs.
    fn checks(&self) -> impl Iterator<Item = (Key, Globs)> {
        (0..).map_while(|at| {
            let check = Key::default().join("check").with(Step::Index(at));
            let files = self.0.get(&check.join("files"))?;
            let list = files.as_array().into_iter().flatten().filter_map(|glob| glob.as_str());
            Some((check, Globs::new(&Vec::from_iter(list.chain(files.as_str()))).ok()?))
        })
    }

    /// The keys for column `name` of `table`, if it joins the check at `target` in `text`.
    pub(super) fn column(
        &self,
        table: &Path,
        name: &str,
        text: &Text,
        target: &Key,
    ) -> Vec<String> {
        let Some((check, _)) = self.checks().find(|(_, globs)| globs.matches(table)) else {
            return Vec::new();
        };
        let (column, own) = (check.join("column").join(name), &self.0);
        let is_grouped = [(own, &check), (text, target)].iter().any(|(text, check)| {
            ["group-by", "order-by", "when"].iter().any(|key| text.get(&check.join(key)).is_some())
        });
        let mut names = own.names(&column);
        names.retain(|name| {
            !(BOUND_TO_THEIR_CHECK.contains(&name.as_str()) || (is_grouped && name == "below"))
                && own.get(&column.join(name)).is_some_and(Item::is_value)
                && !own.spelling(&column.join(name)).contains("max-change")
        });
        let entry = |key: &Key| format!("{} = {}", key.name().unwrap_or(""), own.spelling(key));
        let mut entries = Vec::from_iter(names.iter().map(|name| entry(&column.join(name))));
        let markers = check.join("missing");
        if own.get(&markers).is_some()
            && own.get(&column.join("missing")).is_none()
            && own.spelling(&markers) != text.spelling(&target.join("missing"))
        {
            entries.push(entry(&markers));
        }
        entries
    }

    /// The text of each check for the `new` tables, with the first of them that it is for. No check
    /// takes in one of the `others`.
    pub(super) fn checks_for<'a>(
        &self,
        new: &'a [PathBuf],
        others: &[PathBuf],
    ) -> Result<Vec<(String, &'a Path)>, Error> {
        let mut checks = Vec::new();
        for (check, globs) in self.checks() {
            let own = Vec::from_iter(new.iter().filter(|path| globs.matches(path)));
            let Some(first) = own.first() else { continue };
            let mut text = Text::new(self.0.lines_of(&check).into())?;
            let check = Key::default().join("check").with(Step::Index(0));
            if others.iter().any(|path| globs.matches(path)) {
                let list = |spell: fn(&str) -> String| {
                    let names = own.iter().map(|path| string(&spell(&crate::paths::shown(path))));
                    format!("[{}]", Vec::from_iter(names).join(", "))
                };
                text.set(
                    &check.join("files"),
                    &list(|name| format!("/{}", globset::escape(name))),
                )?;
                if text.get(&check.join("expect-files")).is_some() {
                    text.set(&check.join("expect-files"), &list(|name| name.into()))?;
                }
            }
            checks.push((text.as_str().into(), first.as_path()));
        }
        Ok(checks)
    }
}
