//! Walks a relation along each row, or down each column.

use super::relation::{Relation, Take};
use super::{Direction, describe};
use crate::plan::Target;
use crate::read::Position;
use crate::result::Place;
use crate::rules::{About, Findings, Rule, Sequence, Sheet, Tracker};
use crate::value::{Cell, Value};

pub(super) struct Neighbours {
    pub target: Target,
    pub direction: Direction,
    pub relation: Relation,
    pub about: &'static About,
}

/// The end of a chain of cells: the one that the next will be compared with.
#[derive(Clone, Copy)]
struct Link {
    /// `Invalid` if there is none.
    value: Value,
    /// Its column in a row, or its row in a sheet.
    at: u32,
    /// How many equal cells end with it.
    run: u64,
}

impl Link {
    /// The row of a link that comes from an earlier block.
    const CARRIED: u32 = u32::MAX;
    const START: Link = Link { value: Value::Invalid, at: Link::CARRIED, run: 1 };
}

impl Neighbours {
    /// Moves `link` on to `value`. If the two break the relation, returns where `link` was.
    /// `holds` is asked only when the values alone cannot tell.
    #[inline(always)]
    fn advance(
        &self,
        link: &mut Link,
        value: Value,
        at: usize,
        is_exact: bool,
        holds: impl FnOnce(Link) -> bool,
    ) -> Option<Link> {
        match self.relation.take(value) {
            Take::Compare => {}
            Take::Skip => return None,
            Take::Restart => {
                link.value = Value::Invalid;
                return None;
            }
        }
        let before = std::mem::replace(link, Link { value, at: at as u32, run: 1 });
        let quick = if is_exact { self.relation.holds_quickly(before.value, value) } else { None };
        if quick == Some(true)
            || matches!(before.value, Value::Invalid)
            || (quick.is_none() && holds(before))
        {
            return None;
        }
        match self.relation {
            Relation::MaxRepeat(limit) => {
                link.run = before.run + 1;
                (before.run == limit).then_some(before)
            }
            _ => Some(before),
        }
    }
}

impl Rule for Neighbours {
    fn check(&self, sheet: &Sheet, out: &mut Findings) {
        if self.direction != Direction::Right {
            return;
        }
        let mut columns = sheet.columns(self.target);
        columns.end = (columns.end + usize::from(columns.len() == 1)).min(sheet.layout.width);
        // One link a row, so that each column's values are read in the order in which they lie.
        let mut links = vec![Link::START; sheet.len()];
        let tolerance = sheet.tolerance();
        for column in columns {
            for (row, (link, &value)) in links.iter_mut().zip(sheet.values(column)).enumerate() {
                let holds = |left: Link| {
                    self.relation.holds(
                        sheet.cell(row, left.at as usize),
                        sheet.cell(row, column),
                        tolerance,
                    )
                };
                if let Some(left) = self.advance(link, value, column, tolerance.is_none(), holds) {
                    let left = left.at as usize;
                    sheet.flag(out, self.about, row, column, |subject| {
                        let whereabouts = format!("to its left ({})", sheet.title(left));
                        describe::finding(
                            &self.relation,
                            subject,
                            sheet.cell(row, column),
                            sheet.cell(row, left),
                            &whereabouts,
                            sheet.layout,
                        )
                        .with_other(sheet.place(row, left))
                    });
                }
            }
        }
    }

    fn tracker(&self) -> Option<Box<dyn Tracker + '_>> {
        let tracker = || {
            Box::new(Below {
                rule: self,
                links: Vec::new(),
                carried: Vec::new(),
                moved: Vec::new(),
                bytes: 0,
            }) as _
        };
        (self.direction == Direction::Below).then(tracker)
    }

    fn allows_folding(&self) -> bool {
        self.direction == Direction::Right || matches!(self.relation, Relation::Equal)
    }
}

struct Below<'a> {
    rule: &'a Neighbours,
    /// For each group, a link for each column.
    links: Vec<Link>,
    /// Beside each link, its cell as of the end of the last block.
    carried: Vec<(Position, Vec<u8>)>,
    /// The links that point into the current block.
    moved: Vec<usize>,
    /// Estimated from each group's first row, so that it does not depend on where blocks end.
    bytes: usize,
}

impl Tracker for Below<'_> {
    fn check(&mut self, sheet: &Sheet, sequence: &Sequence, out: &mut Findings) {
        let Below { rule, links, carried, moved, bytes } = self;
        let (columns, tolerance) = (sheet.columns(rule.target), sheet.tolerance());
        let width = columns.len();
        links.resize(sequence.group_count * width, Link::START);
        for &row in sequence.new_groups {
            *bytes += columns
                .clone()
                .map(|column| {
                    size_of::<(Link, Position, Vec<u8>)>() + sheet.raw(row, column).len().max(16)
                })
                .sum::<usize>();
        }
        for (offset, column) in columns.enumerate() {
            for (row, &value) in sheet.values(column).iter().enumerate() {
                let slot = sequence.group(row) * width + offset;
                let link = &mut links[slot];
                if link.at == Link::CARRIED {
                    moved.push(slot);
                }
                let cell_of = |link: Link| {
                    let raw = if link.at == Link::CARRIED {
                        &carried[slot].1
                    } else {
                        sheet.raw(link.at as usize, column)
                    };
                    Cell { value: link.value, raw }
                };
                let holds = |above: Link| {
                    rule.relation.holds(
                        cell_of(above),
                        Cell { value, raw: sheet.raw(row, column) },
                        tolerance,
                    )
                };
                let Some(above) = rule.advance(link, value, row, tolerance.is_none(), holds) else {
                    continue;
                };
                let is_carried = above.at == Link::CARRIED;
                let row_above = || {
                    if is_carried {
                        carried[slot].0.row
                    } else {
                        sheet.row_number(above.at as usize)
                    }
                };
                // The gap that a malformed row leaves is that row's fault, which has its finding.
                if !rule.relation.is_transitive()
                    && !matches!(rule.relation, Relation::MaxRepeat(_))
                    && sequence.has_gap(sheet, row_above(), row)
                {
                    continue;
                }
                sheet.flag(out, rule.about, row, column, |subject| {
                    let position = if is_carried {
                        carried[slot].0
                    } else {
                        sheet.position(above.at as usize, column)
                    };
                    let group = sheet
                        .all_columns(&sheet.check.group_by)
                        .filter(|columns| !columns.is_empty());
                    let group = group
                        .map(|columns| {
                            format!(", the last row with {}", sheet.subjects(row, &columns))
                        })
                        .unwrap_or_default();
                    let whereabouts = format!("above it (line {}{group})", position.line);
                    let finding = describe::finding(
                        &rule.relation,
                        subject,
                        sheet.cell(row, column),
                        cell_of(above),
                        &whereabouts,
                        sheet.layout,
                    );
                    finding.with_other(Place::of(position, column, cell_of(above).text()))
                });
            }
            for slot in moved.drain(..).filter(|_| !sequence.is_last) {
                let row = std::mem::replace(&mut links[slot].at, Link::CARRIED);
                if row != Link::CARRIED {
                    carried.resize_with(links.len(), Default::default);
                    carried[slot].0 = sheet.position(row as usize, column);
                    sheet.raw(row as usize, column).clone_into(&mut carried[slot].1);
                }
            }
        }
    }

    fn memory(&self) -> usize {
        self.bytes
    }
}
