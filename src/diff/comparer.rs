//! Compares tables one after another, and keeps the totals.

use std::io;

use super::result::{DiffSummary, TableDiff};
use super::table::compare;
use super::version::{Run, Version};
use crate::batch::Setup;
use crate::engine::Options;
use crate::error::Error;

pub(super) type Each<'a> = &'a mut dyn FnMut(TableDiff) -> io::Result<()>;

/// A version that cannot be read has its name, and the reason.
pub(super) type Found = Result<Version, (String, String)>;

pub(super) struct Comparer<'a> {
    setup: &'a Setup,
    options: &'a Options,
    key: &'a [String],
    pool: rayon::ThreadPool,
    each: Each<'a>,
    pub summary: DiffSummary,
}

impl<'a> Comparer<'a> {
    pub(super) fn new(
        setup: &'a Setup,
        options: &'a Options,
        key: &'a [String],
        each: Each<'a>,
    ) -> Result<Comparer<'a>, Error> {
        let (pool, summary) = (setup.thread_pool()?, DiffSummary::default());
        Ok(Comparer { setup, options, key, pool, each, summary })
    }

    pub(super) fn add(&mut self, old: Option<Found>, new: Option<Found>) -> Result<(), Error> {
        let threads = self.setup.helpers(Some(&self.pool));
        let run = Run { options: self.options, threads, key: self.key };
        let failure = |why| TableDiff { error: Some(why), ..TableDiff::default() };
        let diff = match (old.transpose(), new.transpose()) {
            (Ok(old), Ok(new)) => compare(old, new, run),
            (_, Err((name, why))) => TableDiff { new: Some(name), ..failure(why) },
            (Err((name, why)), _) => TableDiff { old: Some(name), ..failure(why) },
        };
        self.options.cancel.check()?;
        self.summary.add(&diff);
        Ok((self.each)(diff)?)
    }
}
