//! A relation followed along a chain of cells, be that a row or a column.
//!
//! Most pairs are settled by [`Relation::sift`]. A [`Link`] is for the rest: it knows which cell
//! to compare with when some are missing, and how long a run has been.

use serde::{Deserialize, Serialize};

use super::relation::{Relation, Take};
use crate::findings::About;
use crate::plan::ColumnRef;
use crate::read::Position;
use crate::result::Setting;
use crate::value::{Cell, Decimal, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Direction {
    Below,
    Right,
    Previous,
}

pub(super) struct Neighbours {
    pub target: ColumnRef,
    pub direction: Direction,
    pub relation: Relation,
    pub about: &'static About,
    pub setting: Option<Setting>,
}

/// The end of a chain: the cell that the next will be compared with.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Link {
    /// `Invalid` if there is none.
    pub value: Value,
    /// Its column in a row, or its row in a batch.
    #[serde(skip, default = "carried")]
    pub at: usize,
    /// How many equal cells end with it.
    run: u64,
}

fn carried() -> usize {
    Link::CARRIED
}

/// The end of a chain down a column, with a cell that outlives its block.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct End {
    pub link: Link,
    pub position: Position,
    #[serde(with = "serde_bytes")]
    pub raw: Vec<u8>,
}

impl End {
    pub(super) const START: End =
        End { link: Link::START, position: Position { row: 0, line: 0 }, raw: Vec::new() };

    pub(super) fn restart(&mut self) {
        self.link = Link::START;
    }

    /// Moves on to the next cell. If the two break the relation, `on_fault` gets the one before.
    pub(super) fn advance(
        &mut self,
        relation: &Relation,
        (cell, position): (Cell, Position),
        tolerance: Option<&Decimal>,
        on_fault: impl FnOnce(Cell, Position),
    ) {
        let above = Cell { value: self.link.value, raw: &self.raw };
        let holds = |_| relation.holds(above, cell, tolerance);
        if self.link.advance(relation, cell.value, 0, holds).is_some() {
            on_fault(above, self.position);
        }
        if std::mem::replace(&mut self.link.at, Link::CARRIED) != Link::CARRIED {
            self.position = position;
            cell.raw.clone_into(&mut self.raw);
        }
    }
}

impl Link {
    /// The row of a link that comes from an earlier block.
    pub(super) const CARRIED: usize = usize::MAX;
    pub(super) const START: Link = Link::new(Value::Invalid, Link::CARRIED);

    pub(super) const fn new(value: Value, at: usize) -> Link {
        Link { value, at, run: 1 }
    }

    /// Moves on to a cell that [`Relation::sift`] may have dropped, so that `advance` never saw it.
    #[inline]
    pub(super) fn catch_up(&mut self, relation: &Relation, value: Value, at: usize) {
        if self.at != at && relation.take(value) == Take::Compare {
            *self = Link::new(value, at);
        }
    }

    /// Moves on to the next cell. If the two break the relation, returns where the link was.
    #[inline]
    pub(super) fn advance(
        &mut self,
        relation: &Relation,
        value: Value,
        at: usize,
        holds: impl FnOnce(Link) -> bool,
    ) -> Option<Link> {
        let before = match relation.take(value) {
            Take::Compare => std::mem::replace(self, Link::new(value, at)),
            Take::Skip => return None,
            Take::Restart => {
                *self = Link::START;
                return None;
            }
        };
        if matches!(before.value, Value::Invalid) || holds(before) {
            return None;
        }
        self.run = before.run + 1;
        Some(before)
            .filter(|_| !matches!(*relation, Relation::MaxRepeat(limit) if limit != before.run))
    }
}
