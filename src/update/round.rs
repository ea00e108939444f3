//! Checks, edits and checks again, until nothing more can be learned.

use std::collections::{HashMap, HashSet};
use std::mem::{Discriminant, discriminant};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::editor::Editor;
use super::gather;
use super::key::Key;
use super::leftovers::{Leftovers, advice};
use super::lesson::{Case, Lesson};
use super::proposal::Proposal;
use crate::baseline::BaselineMode;
use crate::batch::{self, Setup};
use crate::config::{RulesFile, Trial};
use crate::document::Document;
use crate::error::Error;
use crate::paths::{absolute, file_on_disk, shown, shown_from};
use crate::result::{Breach, Breaches, FileResult, Finding, Need, Status};

/// Few updates take more than four. This only stops edits that settle nothing.
const MAX_ROUNDS: usize = 30;

pub(super) struct Rounds<'a> {
    setup: Setup,
    cwd: PathBuf,
    /// That of the rules file. All of it is checked, so that no edit makes another table fail.
    folder: &'a Path,
    /// Only what is at or below this is learned from.
    scope: PathBuf,
    told: &'a [(String, String)],
    proposal: Option<Proposal>,
    /// The bounds that a table broke with a doubtful figure. Once such a bound is widened for other
    /// figures, that one would look nearer, and be learned after all.
    doubted: HashMap<(String, Key), &'static str>,
    /// The tables in which a baseline accepts something.
    with_old_faults: HashSet<String>,
    widened: HashSet<Key>,
    /// The new columns whose rules have not been tried yet.
    untried: Vec<Key>,
}

/// What one check of the folder has shown.
#[derive(Default)]
struct Round {
    /// By the position of their setting, and their subject.
    lessons: HashMap<(usize, Discriminant<Need>, String), (Key, Lesson)>,
    /// Every table, as the globs of the rules file see it.
    tables: Vec<PathBuf>,
    /// The names of the columns that have a violation.
    failing_columns: HashSet<String>,
    leftovers: Leftovers,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        mut setup: Setup,
        folder: &'a Path,
        scope: &Path,
        told: &'a [(String, String)],
    ) -> Rounds<'a> {
        let cwd = std::env::current_dir().unwrap_or_default();
        (setup.options.fail_fast, setup.options.now) = (false, setup.start().now);
        (setup.baselines.mode, setup.rows_out) = (BaselineMode::Read, Default::default());
        Rounds {
            setup,
            scope: absolute(&cwd, scope),
            cwd,
            folder,
            told,
            proposal: None,
            doubted: HashMap::new(),
            with_old_faults: HashSet::new(),
            widened: HashSet::new(),
            untried: Vec::new(),
        }
    }

    /// Returns the lines for what stays a violation.
    pub(super) fn run(
        mut self,
        editor: &mut Editor,
    ) -> Result<Vec<(String, Option<String>)>, Error> {
        let mut rounds = 0;
        loop {
            let document = Document::new(editor.name.clone(), editor.text.as_str());
            let rules = Arc::new(RulesFile::parse(document, self.folder.into())?);
            let round = self.check(&rules, &editor.text.keys_by_position())?;
            let changes = editor.count();
            rounds += 1;
            if rounds < MAX_ROUNDS {
                self.edit(&round, &rules, editor)?;
            }
            if editor.count() == changes {
                return Ok(round.leftovers.into_lines());
            }
        }
    }

    fn shown_folder(&self) -> PathBuf {
        let shown = shown_from(&self.cwd, self.folder);
        if shown.is_empty() { ".".into() } else { shown.into() }
    }

    fn relative(&self, rules: &RulesFile, path: &str) -> PathBuf {
        rules.relative(&absolute(&self.cwd, Path::new(path)))
    }

    fn check(
        &mut self,
        rules: &Arc<RulesFile>,
        keys: &HashMap<usize, Key>,
    ) -> Result<Round, Error> {
        let mut setup = self.setup.clone();
        setup.origins.trial = Some(Trial { rules: Arc::clone(rules), sink: gather::sink });
        let mut round = Round::default();
        let summary = batch::run(&setup, &[self.shown_folder()], &mut |result| {
            self.take(result, rules, keys, &mut round);
            Ok(())
        })?;
        summary.problems.into_iter().for_each(|problem| round.leftovers.add_problem(problem, None));
        Ok(round)
    }

    fn take(
        &mut self,
        mut result: FileResult,
        rules: &RulesFile,
        keys: &HashMap<usize, Key>,
        round: &mut Round,
    ) {
        let (path, whole) = (result.path.clone(), absolute(&self.cwd, Path::new(&result.path)));
        let other_rules = result.config.as_ref().filter(|&config| *config != rules.document.name);
        if other_rules.is_none() && result.columns > 0 {
            round.tables.push(rules.relative(&whole));
        }
        if result.accepted > 0 {
            self.with_old_faults.insert(path.clone());
        }
        let columns = result.listed_violations().filter_map(|finding| finding.column_name.clone());
        round.failing_columns.extend(columns);
        if result.status == Status::Pass || !file_on_disk(&whole).starts_with(&self.scope) {
            return;
        } else if let Some(config) = other_rules {
            return round
                .leftovers
                .add(&result, |_| format!("{config} governs this table, and is not edited"));
        }
        let found = result.breaches.take().map_or_else(|| result.listed_breaches(), |all| *all);
        let key_of = |breach: &Breach| keys.get(&breach.setting.at).cloned().unwrap_or_default();
        let mut breaches = Breaches::default();
        (breaches.has_faults, breaches.is_of_empty_table) =
            (found.has_faults, found.is_of_empty_table);
        for breach in found.iter() {
            breaches.add(Some(&self.with_earlier_doubts(breach, &path, key_of(breach))), false);
        }
        round.leftovers.add(&result, |finding| {
            let judge = |breach: &Breach| self.with_earlier_doubts(breach, &path, key_of(breach));
            let finding = Finding {
                breach: finding.breach.as_deref().map(judge).map(Box::new),
                ..finding.clone()
            };
            advice(&finding, &result, &breaches, rules)
        });
        for breach in breaches.iter() {
            if let (Need::Bound(_), Some(doubt)) = (&breach.need, breach.doubt) {
                self.doubted.insert((path.clone(), key_of(breach)), doubt);
            }
            if breaches.obstacle(breach).is_none() {
                let id =
                    (breach.setting.at, discriminant(&breach.need), breach.subject().to_owned());
                let known = round.lessons.len();
                let new = || (key_of(breach), Lesson { place: known, cases: Vec::new() });
                let case = Case {
                    breach: breach.clone(),
                    path: path.clone(),
                    rows: result.rows,
                    has_faults: breaches.has_faults,
                };
                round.lessons.entry(id).or_insert_with(new).1.cases.push(case);
            }
        }
    }

    fn with_earlier_doubts(&self, breach: &Breach, path: &str, key: Key) -> Breach {
        // A baseline knows a fault by its bound too.
        let may_be_old_fault = self.widened.contains(&key) && self.with_old_faults.contains(path);
        let doubt = self.doubted.get(&(path.into(), key)).copied();
        Breach { doubt: breach.doubt.or(doubt), ..breach.clone() }.doubted(
            may_be_old_fault,
            "the baseline accepted this under the old bound, so --write-baseline must accept it again",
        )
    }

    fn proposal(&mut self) -> Result<&Proposal, Error> {
        let proposal = match self.proposal.take() {
            Some(proposal) => proposal,
            None => Proposal::new(&self.setup, &self.shown_folder(), self.told)?,
        };
        Ok(self.proposal.insert(proposal))
    }

    fn edit(&mut self, round: &Round, rules: &RulesFile, editor: &mut Editor) -> Result<(), Error> {
        // From the end, so that taking an item out of a list moves no other that is to be edited.
        let mut lessons = Vec::from_iter(round.lessons.values());
        lessons.sort_by_key(|(_, lesson)| {
            (std::cmp::Reverse(lesson.cases[0].breach.setting.at), lesson.place)
        });
        let changes = editor.count();
        // `init` may read a table in another way than its check does.
        for column in std::mem::take(&mut self.untried) {
            if column.name().is_some_and(|name| round.failing_columns.contains(name)) {
                editor.clear_column(&column)?;
            }
        }
        for step in [Step::Columns, Step::Values, Step::Allowances] {
            if editor.count() > changes {
                break;
            }
            for (key, lesson) in &lessons {
                self.learn(key, lesson, step, (round, rules), editor)?;
            }
        }
        Ok(())
    }

    fn learn(
        &mut self,
        key: &Key,
        lesson: &Lesson,
        step: Step,
        (round, rules): (&Round, &RulesFile),
        editor: &mut Editor,
    ) -> Result<(), Error> {
        let first = &lesson.cases[0];
        let tables = || {
            let own = rules
                .choices()
                .filter(|(_, check)| check.written.check.is_some_and(|it| !it.is_extended));
            let choice = own.map(|(choice, _)| choice).nth(key.check_index());
            round
                .tables
                .iter()
                .filter(|table| choice.is_some_and(|choice| choice.matches(table)))
                .count()
        };
        // An edit for the other side of an exact size, or for the last item of a list, may have moved it.
        let is_there =
            editor.text.get(key).is_some_and(|item| !item.is_inline_table() || key.0.len() == 2);
        match (step, lesson.merged().need) {
            (Step::Values, Need::Check) => {
                let new = Vec::from_iter(
                    lesson.cases.iter().map(|case| self.relative(rules, &case.path)),
                );
                let is_new: HashSet<&PathBuf> = new.iter().collect();
                let others = Vec::from_iter(
                    round.tables.iter().filter(|table| !is_new.contains(table)).cloned(),
                );
                let checks = self.proposal()?.checks_for(&new, &others)?;
                checks.iter().try_for_each(|(check, path)| editor.add_check(check, &shown(path)))
            }
            _ if !is_there || key.0.is_empty() => Ok(()),
            (Step::Columns, Need::Decimals) => editor.allow_decimals(key, first),
            (Step::Columns, Need::Optional(name)) => {
                editor.make_optional(&key.join("column").join(&name), &first.path)
            }
            (Step::Columns, Need::Column { name, next }) => {
                let table = self.relative(rules, &lesson.cases[lesson.cases.len() - 1].path);
                let mut entries = self.proposal()?.column(&table, &name, &editor.text, key);
                if lesson.cases.iter().any(|case| case.has_faults) {
                    // `init` has also seen the faulty rows.
                    entries.retain(|entry| {
                        ["type ", "format ", "unit ", "missing "]
                            .iter()
                            .any(|key| entry.starts_with(key))
                    });
                }
                entries.extend((lesson.cases.len() < tables()).then(|| "optional = true".into()));
                let column = key.join("column").join(&name);
                editor.add_column(&column, &entries, next.as_deref(), &first.path)?;
                self.untried.push(column);
                Ok(())
            }
            (Step::Values, Need::Order(_)) => editor.reorder(key, lesson, tables()),
            (Step::Values, Need::Absence) => editor.stop_expecting(key, &first.path),
            (Step::Values, Need::Values(values)) => editor.add_values(key, values, lesson),
            (Step::Values, Need::Bound(_)) => {
                self.widened.insert(key.clone());
                editor.widen(key, lesson)
            }
            (Step::Values | Step::Allowances, Need::Exception { .. }) => {
                editor.make_exception(key, lesson, step == Step::Allowances)
            }
            _ => Ok(()),
        }
    }
}

/// A round makes only the edits of the first step that has any, as they change what the later ones see.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Columns,
    Values,
    Allowances,
}
