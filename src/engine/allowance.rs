//! What `allow` says: how many rows may fail, and which findings that covers.

use super::{BoundCheck, Check, ColumnRef};
use crate::result::Finding;

/// One `allow` key.
#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    /// Unique within its rules file.
    pub id: usize,
    pub limit: RowLimit,
    /// As the rules file spells it.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RowLimit {
    Count(u64),
    Billionths(u64),
}

impl RowLimit {
    pub(crate) const BILLION: u64 = 1_000_000_000;

    /// How many rows may fail in a file of `rows`.
    pub(super) fn of(self, rows: u64) -> u64 {
        match self {
            RowLimit::Count(count) => count,
            RowLimit::Billionths(share) => {
                (u128::from(rows) * u128::from(share) / u128::from(RowLimit::BILLION)) as u64
            }
        }
    }
}

/// The allowances of one check.
#[derive(Default)]
pub(crate) struct Allowances {
    pub of_check: Option<Allowance>,
    pub of_targets: Vec<(ColumnRef, Allowance)>,
    /// The target of each rule that stands under `cells` or a column. Those rules come first.
    pub rule_targets: Vec<ColumnRef>,
}

impl Allowances {
    pub(crate) fn is_empty(&self) -> bool {
        self.of_check.is_none() && self.of_targets.is_empty()
    }

    fn of_target(&self, target: ColumnRef) -> Option<&Allowance> {
        self.of_targets.iter().find(|(own, _)| *own == target).map(|(_, allowance)| allowance)
    }
}

/// The part of a check with allowances that a finding comes from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    /// Its place in the plan.
    pub check: usize,
    /// `None` for a rule about whole rows or several columns.
    target: Option<ColumnRef>,
}

impl Origin {
    /// For the rule at `rule` in the check at `at`.
    pub(super) fn of_rule(at: usize, check: &Check, rule: usize) -> Option<Origin> {
        let target = check.allowances.rule_targets.get(rule).copied();
        (!check.allowances.is_empty()).then_some(Origin { check: at, target })
    }

    /// For what any check finds in the cells that it reads, such as a wrong type.
    pub(super) fn of_cells(at: usize, check: &Check) -> Option<Origin> {
        (!check.allowances.is_empty())
            .then_some(Origin { check: at, target: Some(ColumnRef::Cells) })
    }

    /// The narrowest allowance that covers `finding`. A glob's allowance is counted for each column
    /// separately, so the column is returned with it.
    pub(super) fn allowance<'a>(
        self,
        bound: &BoundCheck<'a>,
        finding: &Finding,
    ) -> Option<(&'a Allowance, Option<u64>)> {
        let all = &bound.check.allowances;
        let of_check = all.of_check.as_ref().map(|allowance| (allowance, None));
        let (Some(target), Some(column)) = (self.target, finding.place.column) else {
            return of_check;
        };
        if target != ColumnRef::Cells
            && let Some(own) = all.of_target(target)
        {
            let is_glob = bound.columns(target).is_empty();
            return Some((own, is_glob.then_some(column)));
        }
        let index = column as usize - 1;
        let named = all.of_targets.iter().find(|&&(target, _)| {
            target != ColumnRef::Cells && bound.columns(target).contains(&index)
        });
        let matched = || all.of_targets.iter().find(|&&(target, _)| bound.is_match(target, index));
        // A column's rule may place its finding in the next column, whose allowance is not for it.
        let is_own_column = bound.columns(target).contains(&index) || bound.is_match(target, index);
        if is_own_column || target == ColumnRef::Cells {
            if let Some((_, allowance)) = named {
                return Some((allowance, None));
            } else if let Some((_, allowance)) = matched() {
                return Some((allowance, Some(column)));
            }
        }
        if target == ColumnRef::Cells
            && let Some(of_cells) = all.of_target(target)
        {
            return Some((of_cells, None));
        }
        of_check
    }
}
