//! Turns what `expect-files` misses into results.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::Walk;
use super::state::{Found, Violation};
use crate::config::{FileChoice, RulesFile};
use crate::error::Error;
use crate::findings::Findings;
use crate::lookup::Search;
use crate::paths::{absolute, as_part, folder_and_name, part_path, split_part};
use crate::result::{FileResult, Finding, Need, Setting};
use crate::rules::expected_files::{EXPECT_FILES, ExpectedFiles, FileCount};
use crate::source::Catalog;

/// The files that are judged at one time.
struct Scope<'a> {
    folder: &'a Path,
    /// The PATH that `folder` lies in.
    root: &'a Path,
    /// If there are any, only their parts are judged.
    containers: Option<HashSet<&'a Path>>,
}

impl Scope<'_> {
    fn holds(&self, path: &Path) -> bool {
        let Some(containers) = &self.containers else { return true };
        split_part(path).is_some_and(|(file, _)| containers.contains(file))
    }
}

impl Walk<'_> {
    /// Judges the expectations that begin at `folder`: all that lie in it if it is `root`, a PATH, and
    /// otherwise those of its own rules file.
    pub(super) fn expect_files(&mut self, folder: &Path, root: &Path) -> Result<(), Error> {
        let Some(rules) = self.resolver.rules_in(folder)? else { return Ok(()) };
        if !rules.expects_files
            || (folder != root && rules.folder != self.resolver.absolute(folder))
        {
            return Ok(());
        }
        self.judge(&rules, &Scope { folder, root, containers: None })
    }

    /// Judges what is expected within the workbooks and archives that are PATHs.
    pub(super) fn expect_parts(&mut self, containers: &[PathBuf]) -> Result<(), Error> {
        let mut by_folder = BTreeMap::<&Path, HashSet<&Path>>::new();
        for container in containers {
            by_folder.entry(folder_and_name(container).0).or_default().insert(container);
        }
        for (folder, containers) in by_folder {
            if let Some(rules) = self.resolver.rules_in(folder)? {
                self.judge(&rules, &Scope { folder, root: folder, containers: Some(containers) })?;
            }
        }
        Ok(())
    }

    fn judge(&mut self, rules: &RulesFile, scope: &Scope) -> Result<(), Error> {
        let catalog = &mut Catalog::new(self.options.container_limits());
        for (choice, check) in rules.choices() {
            let violations = match &choice.expected {
                Some(ExpectedFiles::Names(names)) => {
                    self.absent_names(rules, names, scope, catalog)?
                }
                Some(ExpectedFiles::Count(count)) => {
                    Vec::from_iter(self.wrong_count(rules, choice, *count, scope)?)
                }
                None => continue,
            };
            for (path, finding) in violations {
                self.push(
                    path,
                    Found::Unmet(vec![(finding, check.severity, check.message.clone())]),
                );
            }
        }
        Ok(())
    }

    fn absent_names(
        &mut self,
        rules: &RulesFile,
        names: &[(String, Setting)],
        scope: &Scope,
        catalog: &mut Catalog,
    ) -> Result<Vec<(PathBuf, Finding)>, Error> {
        let (whole_folder, mut absent) = (self.resolver.absolute(scope.folder), Vec::new());
        for (name, setting) in names {
            let whole = absolute(&rules.folder, Path::new(name));
            let Ok(below) = whole.strip_prefix(&whole_folder) else { continue };
            let path = scope.folder.join(below);
            if !scope.holds(&path) {
                continue;
            }
            let why = match why_absent(&path, catalog) {
                Some(why) => why,
                None if self.is_untracked(&whole) => "git does not track it".into(),
                None => continue,
            };
            if self.selection.expects(&path, scope.root, &mut self.resolver)? {
                let message = format!("{} expects this file, but {why}", rules.document.name);
                absent.push((
                    path,
                    Finding::new(message).with_breach(Some(setting.needs(Need::Absence))),
                ));
            }
        }
        Ok(absent)
    }

    /// The result is named after the check's first glob.
    fn wrong_count(
        &mut self,
        rules: &RulesFile,
        choice: &FileChoice,
        count: FileCount,
        scope: &Scope,
    ) -> Result<Option<(PathBuf, Finding)>, Error> {
        let whole_folder = self.resolver.absolute(scope.folder);
        let glob = absolute(&rules.folder, Path::new(choice.first_glob.trim_start_matches('/')));
        let path = match glob.strip_prefix(&whole_folder) {
            Ok(below) if !below.as_os_str().is_empty() => scope.folder.join(below),
            // Such a glob matches in any folder.
            _ if !choice.first_glob.contains('/') => scope.folder.join(&choice.first_glob),
            _ => return Ok(None),
        };
        let is_meant = |container: &Path| {
            let container = rules.relative(&self.resolver.absolute(container));
            choice.files.as_ref().is_some_and(|files| files.names(&container))
        };
        if scope.containers.as_ref().is_some_and(|all| !all.iter().copied().any(is_meant)) {
            return Ok(None);
        }
        let (further, reports) = (&self.lookups.datasets.further, &self.selection.reports);
        let search = Search { rules, further, options: self.options, reports };
        let mut found = 0;
        for table in search.of_check(choice).map_err(Error::Usage)? {
            let governing = self.resolver.rules_over(table.name())?;
            let is_governed = governing.is_some_and(|other| other.folder == rules.folder);
            found += u64::from(is_governed && !self.is_untracked(table.name()));
        }
        // A file of that very name has its own result, which must not be replaced.
        let path = if path.exists() { part_path(&path, "count") } else { path };
        Ok(count.fault(found).map(|finding| (path, finding)))
    }

    /// A container that is a PATH is checked whatever git says of it. `path` is absolute.
    fn is_untracked(&self, path: &Path) -> bool {
        let is_named = |file: &Path| {
            self.named_containers.iter().any(|named| self.resolver.absolute(named) == file)
        };
        self.selection.is_untracked(path)
            && !split_part(path).is_some_and(|(file, _)| is_named(file))
    }

    pub(super) fn unmet_result(
        &mut self,
        path: &Path,
        violations: Vec<Violation>,
    ) -> Result<FileResult, Error> {
        let rules = self.resolver.rules_over(path)?;
        let severities = rules.as_ref().map_or(&[][..], |rules| &rules.severities);
        let result = Findings::result_of(self.options.listing(severities), |out| {
            for (finding, severity, check_message) in violations {
                (out.check_severity, out.check_message) = (severity, check_message);
                out.add(&EXPECT_FILES, 0, 0, || finding);
            }
        });
        Ok(FileResult { config: rules.as_ref().map(|rules| rules.document.name.clone()), ..result })
    }
}

/// `None` if the file or the part is there.
fn why_absent(path: &Path, catalog: &mut Catalog) -> Option<String> {
    const ABSENT: &str = "it is not there";
    let Some((file, name)) = as_part(path) else {
        return (!path.is_file()).then(|| ABSENT.into());
    };
    if matches!(catalog.parts(file, name), Ok(Some(_))) {
        return None;
    }
    Some(match catalog.code_page_warning(file) {
        Some(warning) => format!("{ABSENT}; {warning}"),
        None => ABSENT.into(),
    })
}
