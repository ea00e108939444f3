//! What a check yields. These types are also the JSON lines format, so their keys never change.

mod breach;
mod column;
mod column_count;
mod dialect;
mod file;
mod finding;
mod offer;
mod picture;
mod previous;
mod summary;
mod written;

pub(crate) use breach::{Breach, Breaches, Need, Overrun, Scale, Setting, is_other_magnitude};
pub use column::ColumnSummary;
pub(crate) use column::Figure;
pub(crate) use column_count::ColumnCount;
pub use dialect::Dialect;
pub(crate) use file::{Failure, FailureKind};
pub use file::{FileResult, Status};
pub use finding::{Finding, Place, Severity};
pub(crate) use finding::{Measured, Unlisted};
pub use picture::{Excerpt, ExcerptRow, ViolationMap};
pub use previous::PreviousVersion;
pub(crate) use previous::{Origin, PreviousTotals};
pub use summary::Summary;
pub(crate) use written::WrittenTotals;
pub use written::{Written, WrittenFile};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
