//! Tables that checks pass over.

use crate::engine::{About, Example, Family, Findings, Table, TableRule};
use crate::result::{Finding, Severity};
use crate::words::counted;

pub(super) const FAMILY: Family = Family { rules: &[&UNMATCHED], ..Family::WITHOUT_KEYS };

static UNMATCHED: About = About::new(
    "unmatched",
    "Some check applies to the file.",
    "This is off unless `severity` or `--deny-unmatched` turns it on. Data with no name, such as standard input, gets a warning whenever `files` keeps a check from it.",
    Example {
        name: "gridcheck.toml",
        ..Example::new(
            "",
            b"severity.unmatched = \"error\"\n[[check]]\nfiles = \"*.csv\"\n",
            b"severity.unmatched = \"error\"\n[[check]]\nfiles = \"*.tsv\"\noptional = true\n",
        )
        .beside("data.csv", "1,2\n")
    },
);

pub(super) struct Matched;

impl TableRule for Matched {
    fn check_header(&self, table: &Table, out: &mut Findings) {
        let Table { plan, settings, .. } = table;
        let is_on =
            settings.deny_unmatched || plan.severities.iter().any(|(id, _)| id == UNMATCHED.id);
        let hint = settings
            .is_unnamed
            .then_some("--stdin-name, or `check_grid_as` in the library, gives it a name");
        if plan.is_unmatched() && is_on {
            out.add(&UNMATCHED, 0, 0, || {
                Finding::new("no check matches this file, so only its structure was checked")
                    .with_hint(hint)
            });
        } else if settings.is_unnamed && plan.checks_left_out > 0 {
            out.add_as(&UNMATCHED, Severity::Warning, 0, 0, || {
                let checks = counted(plan.checks_left_out, "check");
                Finding::new(format!(
                    "this data has no name for `files` to match, which leaves out {checks}"
                ))
                .with_hint(hint)
            });
        }
    }
}
