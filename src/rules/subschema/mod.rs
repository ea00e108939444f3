//! The parts of a JSON Schema that no other rule can say, such as `if` and `oneOf`.
//!
//! A schema is a tree of [`Keyword`]s. A [`Reading`] makes a JSON value of a cell, and a
//! [`RowShape`](row::RowShape) an object of a row. `verdict` judges such a value, and `explain`
//! says why one fails.

mod about;
mod explain;
mod instance;
mod keyword;
mod reading;
mod row;
mod rule;
mod verdict;

pub(super) use about::FAMILY;
pub(crate) use instance::{Instance, Types};
pub(crate) use keyword::{Counted, Format, Keyword, Properties, Subschema};
pub(crate) use reading::Reading;
pub(crate) use rule::{EachCell, EachRow, RowCount, WithMessage};
pub(crate) use verdict::Judge;
