//! Which allowance covers a violation.

use super::bound::BoundCheck;
use super::check::ColumnRef;
use crate::findings::Allowance;

impl<'a> BoundCheck<'a> {
    /// The narrowest allowance that covers a violation in `column` of the rule at `rule`. A glob's allowance is counted for each column
    /// separately, so the column is returned with it.
    pub(crate) fn allowance(
        &self,
        rule: Option<u32>,
        column: u64,
    ) -> Option<(&'a Allowance, Option<u64>)> {
        let all = &self.check.allowances;
        let of_check = all.of_check.as_ref().map(|allowance| (allowance, None));
        // What any check finds in the cells that it reads, such as a wrong type, has no rule.
        let target =
            rule.map_or(Some(ColumnRef::Cells), |at| all.rule_targets.get(at as usize).copied());
        let Some(target) = target.filter(|_| column > 0) else {
            return of_check;
        };
        if target != ColumnRef::Cells
            && let Some(own) = all.of_target(target)
        {
            let is_glob = self.columns(target).is_empty();
            return Some((own, is_glob.then_some(column)));
        }
        let index = column as usize - 1;
        let named = all.of_targets.iter().find(|&&(target, _)| {
            target != ColumnRef::Cells && self.columns(target).contains(&index)
        });
        let matched = || all.of_targets.iter().find(|&&(target, _)| self.is_match(target, index));
        // A column's rule may place its finding in the next column, whose allowance is not for it.
        let is_own_column = self.columns(target).contains(&index) || self.is_match(target, index);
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
