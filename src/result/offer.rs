//! Which of a result's violations `init --update` would settle.

use std::path::Path;

use super::{Breaches, FileResult, Finding, Severity};
use crate::words::for_shell;

impl FileResult {
    pub(crate) fn listed_violations(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error)
    }

    /// The breaches of the listed findings alone.
    pub(crate) fn listed_breaches(&self) -> Breaches {
        let mut breaches = Breaches::default();
        // What `expect-files` misses is no table.
        breaches.is_of_empty_table = self.rows == 0 && !self.by_rule.contains_key("expect-files");
        for finding in self.listed_violations() {
            breaches.add(finding.placed_breach().as_ref(), self.has_fault_beside(finding));
        }
        breaches
    }

    /// Whether a listed fault is in the row of `finding`.
    pub(crate) fn has_fault_beside(&self, finding: &Finding) -> bool {
        let row = finding.place.row;
        let from = self.findings.partition_point(|other| other.place.row < row);
        let mut beside = self.findings[from..].iter().take_while(|other| other.place.row == row);
        beside.any(|other| other.severity == Severity::Error && other.breach.is_none())
    }

    /// Mentions `init --update` in the hint of each violation that it would settle. `flags`
    /// follow the command.
    pub(crate) fn offer_update(&mut self, flags: &str) {
        let Some(config) = self.config.as_ref().filter(|_| self.violations > 0) else { return };
        let folder = Path::new(config).parent().and_then(Path::to_str).filter(|it| !it.is_empty());
        let folder = folder.map(|folder| format!(" {}", for_shell(folder))).unwrap_or_default();
        let offer =
            format!("if the data is right, `gridcheck init --update{folder}{flags}` accepts it");
        let breaches = self.listed_breaches();
        for at in 0..self.findings.len() {
            let finding = &self.findings[at];
            if let Some(breach) = &finding.placed_breach()
                && finding.severity == Severity::Error
                && breaches.obstacle(breach).is_none()
                && !self.has_fault_beside(finding)
            {
                let hint = &mut self.findings[at].hint;
                *hint = Some(match hint.take() {
                    // A command stays last, so that it can be copied.
                    Some(own) if own.starts_with("gridcheck ") => {
                        format!("{offer}; to see what changed: {own}")
                    }
                    Some(own) if own.ends_with('?') => format!("{own} If{}", &offer["if".len()..]),
                    Some(own) => format!("{own}; {offer}"),
                    None => offer.clone(),
                });
            }
        }
    }

    /// A result must equal its saved form.
    pub(crate) fn forget_breaches(&mut self) {
        self.findings.iter_mut().for_each(|finding| finding.breach = None);
    }
}
