//! The folders that rows go to, and what keeps them apart from a run's inputs.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use super::Router;
use crate::config::RuleOrigins;
use crate::document::{file_on_disk, shown};
use crate::engine::Settings;
use crate::error::Error;
use crate::walk::{Selection, Walk};

/// Marks a folder that lies among the inputs as one of outputs. Without it, a slip such as
/// `--good-rows data` would hide all of `data` from the check.
const TAG: &str = ".gridcheck-output";
const TAG_TEXT: &str =
    "gridcheck writes rows to this folder, and does not check it while it does.\n";

#[derive(Clone, Debug, Default)]
pub(crate) struct OutputFolders {
    pub good_rows: Option<PathBuf>,
    pub bad_rows: Option<PathBuf>,
    pub marked: Option<PathBuf>,
}

impl OutputFolders {
    fn all(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.good_rows, &self.bad_rows, &self.marked].into_iter().flatten()
    }

    /// Creates the folders, and keeps the run out of them. `None` if there are none.
    pub(crate) fn open(
        &self,
        paths: &[PathBuf],
        selection: &mut Cow<Selection>,
        settings: &mut Settings,
        origins: &RuleOrigins,
    ) -> Result<Option<Router>, Error> {
        if self.all().next().is_none() {
            return Ok(None);
        } else if settings.fail_fast {
            return Err(Error::Usage("a run that writes rows out cannot fail fast".into()));
        }
        let (selection, cwd) = (selection.to_mut(), std::env::current_dir()?);
        let folders: Vec<PathBuf> =
            self.all().map(|name| create(name)).collect::<Result<_, _>>()?;
        if self.good_rows.is_some()
            && self.bad_rows.is_some()
            && (folders[0].starts_with(&folders[1]) || folders[1].starts_with(&folders[0]))
        {
            return Err(Error::Usage(
                "good and bad rows need two folders, neither of which is in the other".into(),
            ));
        }
        let refuse_if_within = |input: &Path| {
            let real = file_on_disk(input).canonicalize().unwrap_or_default();
            match self.all().zip(&folders).find(|(_, folder)| real.starts_with(folder)) {
                Some((name, _)) => Err(Error::Usage(format!(
                    "{} is an input, so rows cannot be written to {}; give them a folder of their own",
                    shown(input),
                    shown(name)
                ))),
                None => Ok(()),
            }
        };
        paths.iter().try_for_each(|path| refuse_if_within(path))?;
        settings.output_folders.clone_from(&folders);
        let (tagged, untagged): (Vec<_>, Vec<_>) =
            folders.iter().partition(|folder| folder.join(TAG).is_file());
        tagged.iter().for_each(|folder| selection.add_report(folder));
        if !folders.iter().all(|folder| is_empty(folder)) {
            Walk::new(paths, selection, settings, origins)?.rehearse(refuse_if_within)?;
        }
        let listed_from = (!selection.listed.is_empty()).then_some(&cwd);
        let roots = paths.iter().chain(listed_from).filter_map(|root| root.canonicalize().ok());
        let roots: Vec<PathBuf> = roots.collect();
        for folder in untagged {
            selection.add_report(folder);
            if roots.iter().any(|root| folder.starts_with(root)) {
                fs::write(folder.join(TAG), TAG_TEXT).map_err(|error| unusable(folder, error))?;
            }
        }
        Ok(Some(Router::new(self.clone(), cwd)))
    }
}

/// Returns the folder with its links resolved.
fn create(name: &Path) -> Result<PathBuf, Error> {
    let real = fs::create_dir_all(name).and_then(|()| name.canonicalize());
    real.map_err(|error| unusable(name, error))
}

fn unusable(folder: &Path, error: std::io::Error) -> Error {
    Error::Usage(format!("cannot write to the folder {}: {error}", shown(folder)))
}

fn is_empty(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}
