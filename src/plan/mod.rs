//! What is to be read in one file, and how: a [`Plan`], its [checks](Check), and their [`Binding`]
//! to the file's columns. The rules that run on them are the engine's.

mod allowances;
mod binding;
mod bound;
mod check;
mod columns;
mod dataset;
mod lookup;
mod name_glob;
mod previous;
mod sibling;
mod table;
mod typing;
mod written;

pub(crate) use binding::Binding;
pub(crate) use bound::BoundCheck;
pub(crate) use check::{Check, Column, ColumnRef, Selector, Typing};
pub(crate) use dataset::{DatasetKey, IndexUse};
pub(crate) use lookup::{FileReference, HeaderSlot, KeySlot, Lookup, Wanted};
pub(crate) use name_glob::NameGlob;
pub(crate) use previous::{Previous, match_columns};
pub(crate) use sibling::{KeyFilter, Sibling};
pub(crate) use table::{Plan, RowPolicy};
pub(crate) use written::Written;
