//! Which of a result's violations `init --update` would settle.

use std::path::Path;

use super::{Breaches, FileResult, Finding, Severity};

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
            breaches.add(finding.breach.as_deref(), self.has_fault_beside(finding));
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

    /// Mentions `init --update` in the hint of each violation that it would settle.
    pub(crate) fn offer_update(&mut self) {
        let Some(config) = self.config.as_ref().filter(|_| self.violations > 0) else { return };
        let folder = match Path::new(config).parent().and_then(Path::to_str).unwrap_or("") {
            "" => String::new(),
            folder if folder.contains(' ') => format!(" \"{folder}\""),
            folder => format!(" {folder}"),
        };
        let offer = format!("if the data is right, `gridcheck init --update{folder}` accepts it");
        let breaches = self.listed_breaches();
        for at in 0..self.findings.len() {
            let finding = &self.findings[at];
            if let Some(breach) = &finding.breach
                && finding.severity == Severity::Error
                && breaches.obstacle(breach).is_none()
                && !self.has_fault_beside(finding)
            {
                let hint = &mut self.findings[at].hint;
                *hint = Some(hint.take().map_or(offer.clone(), |own| format!("{own}; {offer}")));
            }
        }
    }

    /// A result must equal its saved form.
    pub(crate) fn forget_breaches(&mut self) {
        self.findings.iter_mut().for_each(|finding| finding.breach = None);
    }
}
