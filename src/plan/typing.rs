//! How a check reads a column: by what it says itself, and otherwise by what other checks say.
//!
//! So a type, its format and its missing markers need be stated only once, and a check can be split
//! in two. A check borrows only from those that are at least as severe and cover all of its rows,
//! since it skips the cells that they report as mistyped.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use super::check::{Check, Typing};
use crate::value::{Kind, Missing, Value};

/// The checks with one `when` and one severity form a scope. These are the numbers of the scopes
/// that one check borrows from, its own first.
#[derive(Clone)]
pub(crate) struct Scopes(pub(super) Vec<usize>);

impl Scopes {
    pub(super) fn of(checks: &[Arc<Check>]) -> Vec<Scopes> {
        let mut numbers = HashMap::new();
        for check in checks {
            let next = numbers.len();
            numbers.entry((check.condition.as_str(), check.is_warning())).or_insert(next);
        }
        let borrowed_by = |check: &Arc<Check>| {
            let (condition, is_warning) = (check.condition.as_str(), check.is_warning());
            let scopes =
                [(condition, is_warning), (condition, false), ("", false), ("", is_warning)];
            Scopes(scopes.iter().filter_map(|scope| numbers.get(scope).copied()).collect())
        };
        checks.iter().map(borrowed_by).collect()
    }
}

/// What one check, or one scope, says of a column.
#[derive(Clone, Copy, Default)]
pub(super) struct Statement<'a> {
    declared: Option<Demand<'a>>,
    needed: Option<Demand<'a>>,
    missing: Option<&'a Missing>,
}

/// A type, with the markers that the check which asks for it lets pass.
#[derive(Clone, Copy)]
struct Demand<'a> {
    kind: &'a Kind,
    missing: Option<&'a Missing>,
}

/// How the cells of a column are parsed.
#[derive(Clone, PartialEq)]
pub(crate) struct Reading<'a> {
    pub kind: &'a Kind,
    pub missing: Cow<'a, Missing>,
    pub keeps_spaces: bool,
}

impl Reading<'_> {
    /// The value of a cell with spaces around it, if those are kept. Only text can have them.
    pub(crate) fn padded_value(&self, raw: &[u8]) -> Value {
        match self.kind {
            _ if self.missing.contains(raw) => Value::Missing,
            Kind::Untyped | Kind::Sortable | Kind::Text | Kind::Verbatim => Value::Verbatim,
            _ => Value::Invalid,
        }
    }
}

static EMPTY_IS_MISSING: LazyLock<Missing> = LazyLock::new(Missing::default);

impl<'a> Statement<'a> {
    pub(super) fn new(typing: &'a Typing, missing: Option<&'a Missing>) -> Statement<'a> {
        let demand = |kind: &'a Option<Kind>| kind.as_ref().map(|kind| Demand { kind, missing });
        Statement { declared: demand(&typing.declared), needed: demand(&typing.needed), missing }
    }

    pub(super) fn has_type(&self) -> bool {
        self.declared.is_some() || self.needed.is_some()
    }

    /// Whether cells of another type are violations.
    pub(super) fn demands_type(&self) -> bool {
        self.declared.is_some() || self.needed.is_some_and(|needed| *needed.kind != Kind::Sortable)
    }

    /// This statement, with `weaker` filling in what it leaves open.
    pub(super) fn or(self, weaker: Statement<'a>) -> Statement<'a> {
        let needs = self.needed.into_iter().chain(weaker.needed);
        Statement {
            declared: self.declared.or(weaker.declared),
            needed: needs.min_by_key(|needed| *needed.kind == Kind::Sortable),
            missing: self.missing.or(weaker.missing),
        }
    }

    /// Combines this statement about one column with a wider one, such as that about all `cells`.
    /// The wider type is taken only if the column's rules can work with it.
    pub(super) fn over(self, cells: Statement<'a>) -> Statement<'a> {
        let both = self.or(cells);
        Statement {
            declared: self
                .declared
                .or(cells.declared.filter(|declared| both.is_served_by(declared))),
            ..both
        }
    }

    fn is_served_by(&self, demand: &Demand) -> bool {
        self.needed.is_none_or(|needed| demand.kind.serves(needed.kind))
    }

    /// The reading for the check that says this, where its scopes say `others`.
    pub(super) fn resolve(
        self,
        others: Statement<'a>,
        untyped: &'a Kind,
        keeps_spaces: bool,
    ) -> Reading<'a> {
        let borrowed = [others.declared, others.needed]
            .into_iter()
            .flatten()
            .find(|other| self.is_served_by(other));
        let demand = self.declared.or(borrowed).or(self.needed);
        // `--compare text` leaves nothing to be sorted but text.
        let kind = match demand {
            Some(Demand { kind: Kind::Sortable, .. }) if *untyped == Kind::Text => untyped,
            Some(demand) => demand.kind,
            None => untyped,
        };
        let of_type = demand.and_then(|demand| demand.missing);
        let missing = match (self.missing, of_type) {
            // A cell that the type's owner lets pass is missing here too, and not mistyped.
            (Some(own), Some(theirs)) if own != theirs && !self.demands_type() => {
                Cow::Owned(own.with(theirs))
            }
            (own, theirs) => {
                Cow::Borrowed(own.or(theirs).or(others.missing).unwrap_or(&EMPTY_IS_MISSING))
            }
        };
        Reading { kind, missing, keeps_spaces }
    }
}
