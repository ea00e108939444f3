//! The previous version of a table: which it is, and what the checks remember of it.

pub(crate) mod base;
mod blobs;
mod ci;
mod commit;
mod default_branch;
mod history;
mod line_ends;
mod log;
mod mirror;
mod old_file;
mod position;
mod previous;
mod record;
mod repositories;
mod reread;
mod series;

pub(crate) use base::Bases;
pub(crate) use log::{Committed, recent_versions};
pub(crate) use mirror::Mirror;
pub(crate) use old_file::{Gone, Past};
pub(crate) use previous::{Before, Previous};
pub(crate) use record::{Version, snapshots};
pub(crate) use repositories::Repositories;
pub(crate) use series::{Predecessors, predecessors};

use crate::engine::{Options, Program, Task, Threads, check};
use crate::result::FileResult;
use crate::source::Input;

/// Checks a table that has a previous version and is gone. Only the rules on its lost rows apply.
pub(crate) fn check_deleted(program: &Program, task: Task, options: &Options) -> FileResult {
    let mut program = Program { table_rules: &[], sinks: Vec::new(), ..program.clone() };
    program.plan.notes.clear();
    let mut result =
        check(Input::Bytes(&mut std::io::empty()), &program, task, options, Threads::default());
    for finding in &mut result.findings {
        finding.message.insert_str(0, "the table was deleted, so ");
    }
    result
}
