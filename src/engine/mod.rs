//! The core: [one table and a program in, one result out](check). It knows no rule, sink or format
//! by name.

mod batch;
mod check;
mod frame;
mod front;
mod in_order;
mod keys;
mod local_times;
mod pairs;
mod pipeline;
mod program;
mod rule;
mod run;
mod sink;
mod storage;
mod table;
mod trackers;
mod tracking;
mod worker;

pub(crate) use batch::RowBatch;
pub(crate) use check::{Task, check, check_source, read_into, unopened};
pub(crate) use frame::Frame;
pub(crate) use keys::{Groups, KeyColumns, RowKeys};
pub(crate) use program::{CheckRules, Program};
pub(crate) use rule::{Filter, Recorder, Rule, Sequence, TableRule, TableTracker, Tracker};
pub(crate) use run::{Options, Threads};
pub(crate) use sink::{Needs, Render, Sink};
pub(crate) use storage::Batches;
pub(crate) use table::{Extent, Table, TableRows};
