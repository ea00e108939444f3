//! Binds a plan's checks to one file: which columns their names mean, and how each is read.
//!
//! Each column is parsed once, into the slot with its own number. Only a check that reads it in
//! another way gets a further slot.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::check::{Check, Column, ColumnRef};
use super::columns::{ColumnFinder, FoundColumns};
use super::previous::Previous;
use super::table::Plan;
use super::typing::{Reading, Scopes, Statement};
use crate::read::Layout;
use crate::snapshot::Snapshot;
use crate::value::{Kind, Missing, Parser};

pub(crate) struct Binding<'a> {
    pub plan: &'a Plan,
    pub layout: &'a Layout,
    /// For each slot, its column and how that is read. `None` if no check reads the column.
    pub slots: Vec<Option<(usize, Reading<'a>)>>,
    pub(super) checks: Vec<CheckColumns>,
    /// Whether any check names each column. Empty if none names any.
    is_named: Vec<bool>,
    /// The table's path, unless it has no name of its own.
    pub file_name: Option<&'a Path>,
    /// The same instant for every file of a run.
    pub now: Timestamp,
    /// The columns that a glob matches.
    pub(super) matched: HashSet<usize>,
}

#[derive(Default)]
pub(super) struct CheckColumns {
    pub found: FoundColumns,
    pub typed: Vec<usize>,
    /// The slots of the columns that the check reads its own way, sorted by column.
    pub other_slots: Vec<(usize, usize)>,
    /// The slots that it reads, if it has a `when`.
    pub slots: Vec<usize>,
    pub previous: Option<Box<Previous>>,
}

/// What one check says of a file's columns.
struct Statements<'a> {
    cells: Option<Statement<'a>>,
    columns: BTreeMap<usize, Statement<'a>>,
}

impl<'a> Binding<'a> {
    pub(crate) fn new(plan: &'a Plan, layout: &'a Layout, compares_text: bool) -> Binding<'a> {
        let mut binding = Binding {
            plan,
            layout,
            slots: vec![None; layout.width],
            checks: Vec::new(),
            is_named: Vec::new(),
            file_name: None,
            now: Timestamp::UNIX_EPOCH,
            matched: HashSet::new(),
        };
        let finder = ColumnFinder::new(layout);
        let found: Vec<_> = plan.checks.iter().map(|check| finder.find_all(check)).collect();
        let mut by_scope = HashMap::new();
        if plan.checks.len() > 1 {
            for ((check, found), Scopes(scopes)) in plan.checks.iter().zip(&found).zip(&plan.scopes)
            {
                Statements::new(check, found, layout).add_to(scopes[0], &mut by_scope);
            }
        }
        let untyped = if compares_text { &Kind::Text } else { &Kind::Untyped };
        let mut further_slots = HashMap::new();
        for ((check, found), scopes) in plan.checks.iter().zip(found).zip(&plan.scopes) {
            let mut own = CheckColumns::default();
            let read = |column: usize, statement: Statement<'a>| {
                let others = borrowed(scopes, &by_scope, column, layout);
                let mut reading = statement.resolve(others, untyped, check.keeps_spaces);
                if plan.has_nulls {
                    reading.missing.to_mut().extend([String::new()]);
                }
                // The check that lends a type may trim the cells, and so see nothing wrong.
                let is_stricter = check.keeps_spaces && !reading.kind.is_untyped();
                (reading, statement.demands_type() || is_stricter)
            };
            let statements = Statements::new(check, &found, layout);
            // If nothing is said of any one column, all are read alike.
            let is_uniform = statements.columns.is_empty() && by_scope.is_empty();
            let of_all = statements.cells.filter(|_| is_uniform).map(|cells| read(0, cells));
            statements.for_each(layout, |column, statement| {
                let (reading, is_typed) = of_all.clone().unwrap_or_else(|| read(column, statement));
                let slot = binding.slot_for(column, reading, &mut further_slots);
                if slot != column {
                    own.other_slots.push((column, slot));
                }
                if is_typed {
                    own.typed.push(column);
                }
                if !check.condition.is_empty() {
                    own.slots.push(slot);
                }
            });
            for &column in found.single.iter().flatten() {
                binding.is_named.resize(layout.width, false);
                binding.is_named[column] = true;
            }
            binding.matched.extend(found.matches.values().flatten());
            binding.checks.push(CheckColumns { found, ..own });
        }
        if plan.reads_only_keys {
            binding.keep_to_keys();
        }
        binding
    }

    /// `snapshots` has one for each check that has a previous version.
    pub(crate) fn follow(&mut self, snapshots: &[Option<Arc<Snapshot>>]) {
        for (own, snapshot) in self.checks.iter_mut().zip(snapshots) {
            let bind = |snapshot| Previous::new(snapshot, self.layout, &own.found.single).into();
            own.previous = snapshot.clone().map(bind);
        }
    }

    /// Leaves unparsed the columns that have no part in the keys of a dataset, or in choosing their rows.
    fn keep_to_keys(&mut self) {
        // Local times are settled by other columns, and `when` may read any.
        let has_zone =
            self.slots.iter().flatten().any(|(_, reading)| reading.kind.zone().is_some());
        if has_zone || self.plan.checks.iter().any(|check| !check.condition.is_empty()) {
            return;
        }
        let mut needed = HashSet::new();
        for (check, own) in self.plan.checks.iter().zip(&self.checks) {
            for target in check.dataset_keys.iter().flat_map(|(_, columns)| columns) {
                if let ColumnRef::Column(at) = *target {
                    needed.extend(own.found.single[at]);
                }
            }
        }
        self.checks.iter_mut().for_each(|own| own.typed.retain(|column| needed.contains(column)));
        for slot in &mut self.slots {
            slot.take_if(|(column, _)| !needed.contains(column));
        }
    }

    fn slot_for(
        &mut self,
        column: usize,
        reading: Reading<'a>,
        further: &mut HashMap<usize, Vec<usize>>,
    ) -> usize {
        let wanted = Some((column, reading));
        if self.slots[column].is_none() {
            self.slots[column] = wanted;
            return column;
        }
        let further = further.entry(column).or_default();
        let known = [column]
            .into_iter()
            .chain(further.iter().copied())
            .find(|&slot| self.slots[slot] == wanted);
        known.unwrap_or_else(|| {
            further.push(self.slots.len());
            self.slots.push(wanted);
            self.slots.len() - 1
        })
    }

    /// Each column that a check reads, with the type that it is read as.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = (usize, &Kind)> {
        self.slots.iter().flatten().map(|(column, reading)| (*column, reading.kind))
    }

    pub(crate) fn is_named(&self, column: usize) -> bool {
        self.is_named.get(column) == Some(&true)
    }

    /// A column that no check reads has no type, and no missing cells.
    pub(crate) fn parser(&self, slot: usize) -> Parser<'_> {
        let (kind, missing) = match &self.slots[slot] {
            Some((_, reading)) => (reading.kind, &*reading.missing),
            None => (&Kind::Untyped, const { &Missing::NONE }),
        };
        Parser { kind, missing, notation: self.layout.notation }
    }
}

/// What each scope says of each column. The column `None` stands for all data cells.
type ByScope<'a> = HashMap<(usize, Option<usize>), Statement<'a>>;

/// What a check's scopes say of `column`. A statement about that column beats one about all cells.
fn borrowed<'a>(
    Scopes(scopes): &Scopes,
    by_scope: &ByScope<'a>,
    column: usize,
    layout: &Layout,
) -> Statement<'a> {
    if by_scope.is_empty() {
        return Statement::default();
    }
    let on = |column: Option<usize>| {
        let said = scopes.iter().filter_map(|&scope| by_scope.get(&(scope, column)));
        said.fold(Statement::default(), |all, &next| all.or(next))
    };
    if layout.data_columns().contains(&column) {
        on(Some(column)).over(on(None))
    } else {
        on(Some(column))
    }
}

/// Each column that a glob matches, with that glob, the narrowest glob first. Of two that are
/// equally narrow, the later one comes first.
fn narrowest_first<'a>(check: &'a Check, found: &FoundColumns) -> Vec<(usize, &'a Column)> {
    let mut globs: Vec<_> = found.matches.iter().collect();
    globs.sort_by_key(|&(glob, _)| check.globs[glob].narrowness());
    let globs = globs.into_iter().rev();
    globs.flat_map(|(&glob, all)| all.iter().map(move |&at| (at, &check.columns[glob]))).collect()
}

impl<'a> Statements<'a> {
    fn new(check: &'a Check, found: &FoundColumns, layout: &Layout) -> Statements<'a> {
        let mut columns: BTreeMap<usize, Statement> = BTreeMap::new();
        let named = || {
            found.single.iter().zip(&check.columns).filter_map(|(&at, column)| Some((at?, column)))
        };
        let statement = |column: &'a Column| {
            Statement::new(&column.typing, column.missing.as_ref().or(check.missing.as_ref()))
        };
        // A column may be named twice, by name and by position.
        for (at, column) in named() {
            let earlier = columns.entry(at).or_default();
            *earlier = statement(column).or(*earlier);
        }
        let matched = narrowest_first(check, found);
        for &(at, glob) in &matched {
            let narrower = columns.entry(at).or_default();
            *narrower = narrower.over(statement(glob));
        }
        let reaching = named()
            .chain(matched)
            .filter(|(at, column)| column.typing.reaches_right && at + 1 < layout.width);
        let untyped_neighbours: Vec<_> = reaching
            .filter(|(at, _)| !columns.get(&(at + 1)).is_some_and(Statement::has_type))
            .collect();
        for (at, column) in untyped_neighbours {
            columns.insert(at + 1, Statement::new(&column.typing, check.missing.as_ref()));
        }
        if layout.has_labels && check.comparison.as_ref().is_some_and(|own| own.compares_all) {
            columns.entry(0).or_default();
        }
        let cells =
            check.cells.as_ref().map(|typing| Statement::new(typing, check.missing.as_ref()));
        Statements { cells, columns }
    }

    fn add_to(&self, scope: usize, by_scope: &mut ByScope<'a>) {
        let on_columns = self.columns.iter().map(|(&column, &statement)| (Some(column), statement));
        for (column, statement) in on_columns.chain(self.cells.map(|cells| (None, cells))) {
            let earlier = by_scope.entry((scope, column)).or_default();
            *earlier = earlier.or(statement);
        }
    }

    /// Passes `each` every column that the check reads, in order.
    fn for_each(&self, layout: &Layout, mut each: impl FnMut(usize, Statement<'a>)) {
        let Some(cells) = self.cells else {
            return self.columns.iter().for_each(|(&column, &statement)| each(column, statement));
        };
        for column in 0..layout.width {
            match (self.columns.get(&column), layout.data_columns().contains(&column)) {
                (Some(own), true) => each(column, own.over(cells)),
                (Some(&own), false) => each(column, own),
                (None, true) => each(column, cells),
                (None, false) => {}
            }
        }
    }
}
