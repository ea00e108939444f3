//! The options that decide the severity of findings, and how many are listed.

use super::about::About;
use crate::result::Severity;

/// How findings are weighed and listed in one file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Listing<'a> {
    pub limit: usize,
    pub severities: &'a [(String, Option<Severity>)],
    pub deny_warnings: bool,
    pub shows_accepted: bool,
    /// The table's width, for the map.
    pub width: usize,
}

impl Listing<'_> {
    /// The severity that counts, once the rules file and the flags have had their say. `usual` is the
    /// rule's own, and `of_check` that of its check. `None` if the rule is off.
    #[inline]
    pub(super) fn severity(
        &self,
        rule: &About,
        usual: Severity,
        of_check: Option<Severity>,
    ) -> Option<Severity> {
        let severity = match self.severities.iter().find(|(id, _)| id == rule.id) {
            _ if rule.is_fixed && usual == Severity::Error => usual,
            Some(&(_, None)) => return None,
            Some(&(_, Some(by_id))) => of_check.unwrap_or(by_id),
            None => of_check.unwrap_or(usual),
        };
        Some(if self.deny_warnings { Severity::Error } else { severity })
    }
}
