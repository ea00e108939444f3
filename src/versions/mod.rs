//! The previous version of a table: which it is, and what the checks remember of it.

pub(crate) mod base;
mod ci;
mod default_branch;
mod history;
mod record;
mod reread;

pub(crate) use record::{Version, snapshots};

use crate::engine::{Options, Program, Task, Threads, check};
use crate::result::FileResult;
use crate::source::Input;

/// Checks a table that has a previous version and is gone. Only the rules on its lost rows apply.
pub(crate) fn check_deleted(program: &Program, task: Task, options: &Options) -> FileResult {
    let mut program = Program { table_rules: &[], sinks: Vec::new(), ..program.clone() };
    program.plan.notes.clear();
    check(Input::Bytes(&mut std::io::empty()), &program, task, options, Threads::default())
}
