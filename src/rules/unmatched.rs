//! Tables that checks pass over.

use crate::engine::{Table, TableRule};
use crate::findings::{About, Example, Findings};
use crate::result::{Finding, Need, Setting};
use crate::rules::Family;
use crate::words::counted;

pub(super) const FAMILY: Family = Family { rules: &[&UNMATCHED], ..Family::WITHOUT_KEYS };

static UNMATCHED: About = About::new(
    "unmatched",
    "Some check applies to the file.",
    "A file also counts as matched if a check excludes it, a rule refers to it, or a package lists it. Data with no name, such as standard input, fails whenever `files` keeps a check from it. `--deny-unmatched` and `--allow-unmatched` beat the rules file's `severity`.",
    Example {
        name: "gridcheck.toml",
        ..Example::new(
            "",
            b"[[check]]\nfiles = \"*.csv\"\n",
            b"[[check]]\nfiles = \"*.tsv\"\noptional = true\n",
        )
        .beside("data.csv", "1,2\n")
    },
);

/// The same rule, which no `severity` can lower.
static DENIED: About = UNMATCHED.fixed();

pub(super) struct Matched;

impl TableRule for Matched {
    fn check_header(&self, table: &Table, out: &mut Findings) {
        let Table { plan, options, binding, .. } = table;
        let (message, hint) = if binding.file_name.is_none() && plan.checks_left_out > 0 {
            let checks = counted(plan.checks_left_out, "check");
            (
                format!("this data has no name for `files` to match, which leaves out {checks}"),
                "--stdin-name, or `check_grid_as` in the library, gives it a name",
            )
        } else if plan.is_unmatched {
            (
                "no check matches this file, so only its structure was checked".into(),
                "add it to the `files` of a check, or to `exclude` at the top of the rules file",
            )
        } else {
            return;
        };
        let rule = match options.deny_unmatched {
            Some(false) => return,
            Some(true) => &DENIED,
            None => &UNMATCHED,
        };
        let breach = binding.file_name.map(|_| Setting::default().needs(Need::Check));
        out.add(rule, 0, 0, || Finding::new(message).with_hint(Some(hint)).with_breach(breach));
    }
}
