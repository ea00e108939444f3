//! JSON lines to cells. A first pass over the file gathers its [`Columns`], and with those any
//! chunk of lines can be split on any thread.

mod chunk;
mod columns;
mod gaps;
mod line;
mod skim;
mod token;

pub(crate) use chunk::split;
pub(crate) use columns::{Columns, Keys};
pub(crate) use gaps::Gaps;
pub(crate) use line::JsonFault;
pub(crate) use skim::skim;

#[cfg(test)]
mod tests;
