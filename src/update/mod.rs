//! Edits a rules file that good data has outgrown.
//!
//! Each round runs the ordinary check with the text so far. `gather` sums up the breaches of each table,
//! `round` turns those that nothing speaks against into lessons, and `editor` makes the smallest edit
//! for each. What is left when a round changes nothing stays a violation.

mod editor;
mod gather;
mod key;
mod leftovers;
mod lesson;
mod proposal;
mod room;
mod round;
mod splices;
mod text;

use std::io::Write;
use std::path::{Path, PathBuf};

use editor::Editor;
use round::Rounds;
use text::Text;

use crate::atomic::AtomicFile;
use crate::batch::Setup;
use crate::config::{Resolver, RuleOrigins};
use crate::error::Error;
use crate::paths::{RULES_FILE, shown, without_dots};
use crate::result::Status;
use crate::value::without_bom;

/// What [`Checker::update`](crate::Checker::update) came up with.
#[derive(Clone, Debug)]
pub struct Updated {
    path: PathBuf,
    name: String,
    old: String,
    new: String,
    changes: Vec<String>,
    violations: Vec<(String, Option<String>)>,
}

impl Updated {
    /// The path of the rules file, as messages show it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its new text.
    pub fn rules(&self) -> &str {
        &self.new
    }

    /// A line for each edit: where it is, what was there before, and why it was made.
    pub fn changes(&self) -> impl Iterator<Item = &str> {
        self.changes.iter().map(String::as_str)
    }

    /// A line for each of the first violations that stay, with any advice on it that is new.
    pub fn violations(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.violations.iter().map(|(line, advice)| (line.as_str(), advice.as_deref()))
    }

    /// [`Status::Pass`] if the data passes the new rules, and otherwise [`Status::Fail`].
    pub fn status(&self) -> Status {
        if self.violations.is_empty() { Status::Pass } else { Status::Fail }
    }

    /// Replaces the rules file in one step, if there are changes. It fails if someone has edited
    /// the file meanwhile.
    pub fn save(&self) -> Result<(), Error> {
        if self.new == self.old {
            return Ok(());
        } else if std::fs::read(&self.path)? != self.old.as_bytes() {
            return Err(Error::Usage(format!("{} has changed meanwhile; try again", self.name)));
        }
        let mut file = AtomicFile::create(&self.path)?;
        file.write_all(self.new.as_bytes())?;
        Ok(file.commit()?)
    }
}

/// `told` are the reading options as they were given, for a new check to repeat.
pub(crate) fn update(
    setup: &Setup,
    path: &Path,
    told: &[(String, String)],
) -> Result<Updated, Error> {
    path.metadata()
        .map_err(|error| Error::Usage(format!("{} cannot be read: {error}", shown(path))))?;
    let origins = RuleOrigins { flags: setup.origins.flags.clone(), ..RuleOrigins::default() };
    let folder = without_dots(if path.is_dir() { path } else { path.parent().unwrap_or(path) });
    let rules = Resolver::new(&origins)?.rules_in(&folder)?.ok_or_else(|| {
        Error::Usage(format!(
            "there is no {RULES_FILE} to update; `gridcheck init` writes the first one"
        ))
    })?;
    let (file, name) = (rules.folder.join(RULES_FILE), rules.document.name.clone());
    let old = std::fs::read_to_string(&file)?;
    let text = without_bom(old.as_str());
    let mut editor = Editor::new(Text::new(text.into())?, name.clone());
    let setup = Setup { origins, ..setup.clone() };
    let violations = Rounds::new(setup, &rules.folder, path, told).run(&mut editor)?;
    let new = format!("{}{}", &old[..old.len() - text.len()], editor.text.as_str());
    Ok(Updated { path: file, name, old, new, changes: editor.into_changes(), violations })
}
