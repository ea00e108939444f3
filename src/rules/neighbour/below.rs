//! A relation down each column, within groups, and from one block into the next.

use serde::{Deserialize, Serialize};

use super::chain::{End, Link, Neighbours};
use super::relation::{Relation, Sifted};
use super::{describe, sorted};
use crate::engine::{Groups, RowBatch, Sequence, Tracker};
use crate::findings::Findings;
use crate::plan::BoundCheck;
use crate::read::Position;
use crate::result::Place;
use crate::rules::columns::fails_for_lack;
use crate::rules::sorted_rows::{SortedRows, placed};
use crate::spill::{Disk, Recall, decode, encode};
use crate::value::{Cell, Value};

pub(super) struct Below<'a> {
    rule: &'a Neighbours,
    /// For each group, one for each column.
    ends: Vec<End>,
    sifted: Sifted,
    /// Estimated from each group's first row, so that it does not depend on where blocks end.
    bytes: usize,
    /// Takes the place of all those, if the check has `order-by`.
    kept: SortedRows,
    /// Once the groups are on disk, it gives the `ends` of each block's groups.
    spilled: Option<Recall>,
}

/// What is noted of a chain, by its group and its place among the columns.
#[derive(Serialize, Deserialize)]
enum Note<'a> {
    End(End),
    Cell(#[serde(borrow)] Cell<'a>, Position),
}

fn write_chain_key(groups: &Groups, group: usize, offset: usize, key: &mut Vec<u8>) {
    groups.key(group).clone_into(key);
    encode(&offset, key);
}

impl End {
    fn cell<'a>(&'a self, link: Link, batch: &RowBatch<'a>, column: usize) -> Cell<'a> {
        Cell {
            value: link.value,
            raw: if link.at == Link::CARRIED { &self.raw } else { batch.raw(link.at, column) },
        }
    }

    fn position(&self, link: Link, batch: &RowBatch, column: usize) -> Position {
        if link.at == Link::CARRIED { self.position } else { batch.position(link.at, column) }
    }
}

impl<'a> Below<'a> {
    pub(super) fn new(rule: &'a Neighbours) -> Below<'a> {
        Below {
            rule,
            ends: Vec::new(),
            sifted: Sifted::default(),
            bytes: 0,
            kept: SortedRows::default(),
            spilled: None,
        }
    }

    /// `slot` gives the place in `ends` of a row's chain, and `previous` the row before it there.
    #[inline(always)]
    fn check_column(
        &mut self,
        batch: &RowBatch,
        sequence: &Sequence,
        column: usize,
        slot: impl Fn(usize) -> usize,
        previous: impl Fn(usize) -> usize,
        out: &mut Findings,
    ) {
        let Below { rule, ends, sifted, .. } = self;
        let (relation, tolerance, values) =
            (&rule.relation, batch.tolerance(), batch.values(column));
        let pairs = values
            .iter()
            .enumerate()
            .map(|(row, value)| (values.get(previous(row)).unwrap_or(&Value::Invalid), value));
        relation.sift(
            pairs,
            |row| (batch.raw(previous(row), column), batch.raw(row, column)),
            tolerance,
            sifted,
        );

        // The gap that a malformed row leaves is that row's fault, which has its finding.
        let excuses_gaps =
            matches!(relation, Relation::Different | Relation::Step(_) | Relation::MaxChange(_))
                && sequence.has_gaps();
        let is_excused = |row: usize, above: Link, end: &End| {
            excuses_gaps && sequence.has_gap(batch, end.position(above, batch, column).row, row)
        };
        let build = |row: usize, above: Link, end: &End, subject: String| {
            let (position, other) =
                (end.position(above, batch, column), end.cell(above, batch, column));
            let group = sequence.groups.map(|groups| {
                format!(", the last row with {}", batch.subjects(row, groups.columns()))
            });
            let whereabouts =
                format!("above it (line {}{})", position.line, group.unwrap_or_default());
            describe::finding(
                rule,
                subject,
                batch.cell(row, column),
                other,
                &whereabouts,
                batch.layout,
            )
            .with_other(Place::of(position, column, other.text()))
        };
        let link_above = |row: usize| Link::new(values[previous(row)], previous(row));
        if excuses_gaps {
            sifted.faults.retain(|&row| !is_excused(row, link_above(row), &ends[slot(row)]));
        }
        batch.flag_each(out, rule.about, &sifted.faults, column, |row, subject| {
            build(row, link_above(row), &ends[slot(row)], subject)
        });
        for &row in &sifted.doubts {
            let end = &mut ends[slot(row)];
            let mut link = end.link;
            if let Some(&value) = values.get(previous(row)) {
                link.catch_up(relation, value, previous(row));
            }
            let holds = |above: Link| {
                relation.holds(end.cell(above, batch, column), batch.cell(row, column), tolerance)
            };
            if let Some(above) = link.advance(relation, values[row], row, holds)
                && !is_excused(row, above, end)
            {
                batch.flag(out, rule.about, row, column, |subject| build(row, above, end, subject));
            }
            end.link = link;
        }

        if sequence.is_last {
            return;
        }
        let last = [batch.len() - 1];
        for &row in sequence.groups.map_or(&last[..], |groups| &groups.ends) {
            let end = &mut ends[slot(row)];
            end.link.catch_up(relation, values[row], row);
            let row = std::mem::replace(&mut end.link.at, Link::CARRIED);
            if row != Link::CARRIED {
                end.position = batch.position(row, column);
                batch.raw(row, column).clone_into(&mut end.raw);
            }
        }
    }
}

impl Tracker for Below<'_> {
    fn check(&mut self, batch: &RowBatch, sequence: &Sequence, out: &mut Findings) {
        if batch.len() == 0 || fails_for_lack(batch, &batch.check.group_by, out) {
            return;
        }
        let columns = batch.columns(self.rule.target);
        let width = columns.len();
        if !batch.check.order_by.is_empty() {
            let cell = |row, offset| placed(batch, row, columns.start + offset);
            return self.kept.add(batch, sequence, width, cell, out);
        }
        let chains = sequence.groups.map_or(1, Groups::len) * width;
        if let Some(recall) = &mut self.spilled {
            self.ends.clear();
            self.ends.extend((0..chains).map(|_| recall.next().map_or(End::START, decode)));
        }
        if batch.len() == 1 && sequence.is_last && self.ends.is_empty() {
            return;
        }
        self.ends.resize(chains, End::START);
        for (offset, column) in columns.enumerate() {
            match sequence.groups {
                Some(groups) => {
                    self.bytes += groups
                        .starts
                        .iter()
                        .map(|&row| size_of::<End>() + batch.raw(row, column).len().max(16))
                        .sum::<usize>();
                    self.check_column(
                        batch,
                        sequence,
                        column,
                        |row| groups.of_rows[row] * width + offset,
                        |row| groups.previous[row],
                        out,
                    );
                }
                None => self.check_column(
                    batch,
                    sequence,
                    column,
                    |_| offset,
                    |row| row.wrapping_sub(1),
                    out,
                ),
            }
        }
    }

    fn finish(&mut self, table: &BoundCheck, _: bool, out: &mut Findings) {
        if !table.check.order_by.is_empty() {
            sorted::check(self.rule, std::mem::take(&mut self.kept), table, out);
        }
    }

    fn memory(&self) -> usize {
        if self.spilled.is_some() { 0 } else { self.bytes + self.kept.memory() }
    }

    fn spill(&mut self, table: &BoundCheck, groups: Option<&Groups>, disk: &Disk) -> bool {
        if !table.check.order_by.is_empty() {
            self.kept.spill(disk);
        } else if let Some(groups) = groups {
            let (recall, mut key) = (self.spilled.insert(Recall::on(disk)), Vec::new());
            let width = table.columns(self.rule.target).len();
            for (at, end) in std::mem::take(&mut self.ends).into_iter().enumerate() {
                write_chain_key(groups, at / width, at % width, &mut key);
                recall.tell(&key, &Note::End(end));
            }
        }
        self.spilled.is_some()
    }

    fn preview(&mut self, batch: &RowBatch, sequence: &Sequence) {
        let (Some(recall), Some(groups)) = (&mut self.spilled, sequence.groups) else { return };
        let mut key = Vec::new();
        for (row, &group) in groups.of_rows.iter().enumerate() {
            for (offset, column) in batch.columns(self.rule.target).enumerate() {
                write_chain_key(groups, group, offset, &mut key);
                let note = Note::Cell(batch.cell(row, column), batch.position(row, column));
                recall.note(&key, &note, groups.is_first(row));
            }
        }
    }

    fn end_preview(&mut self, table: &BoundCheck) {
        let (Some(recall), mut end) = (&mut self.spilled, End::START) else { return };
        recall.answer(|known, note| {
            if known.is_empty() {
                end.restart();
            }
            match decode(note) {
                Note::End(spilled) => end = spilled,
                Note::Cell(cell, position) => {
                    end.advance(&self.rule.relation, (cell, position), table.tolerance(), |_, _| {})
                }
            }
            known.clear();
            encode(&end, known);
        });
    }
}
