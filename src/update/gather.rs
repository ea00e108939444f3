//! A sink that sums up every violation of a table, listed or not.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::engine::{Batches, Needs, Sink, Table};
use crate::findings::{Verdicts, Violation};
use crate::result::{Breach, Breaches, FileResult, Need};

pub(super) fn sink() -> Box<dyn Sink> {
    Box::new(Gatherer::default())
}

#[derive(Default)]
struct Gatherer {
    /// By the number of the allowance that may yet excuse them, or 0.
    tallies: BTreeMap<u64, Tally>,
    /// Those in rows that may still get a fault at the file's end.
    held: Vec<Violation>,
}

#[derive(Default)]
struct Tally {
    breaches: Breaches,
    rows: u64,
}

fn breach_of(violation: &Violation) -> Option<Breach> {
    violation.finding.as_ref()?.placed_breach()
}

impl Gatherer {
    /// Takes all violations of some rows.
    fn add(&mut self, violations: &[&Violation]) {
        let faults = violations.iter().filter(|violation| breach_of(violation).is_none());
        let faulty_rows: HashSet<u64> = faults.map(|fault| fault.row).collect();
        let (mut counted, mut excepted) = (HashSet::new(), HashSet::new());
        for &violation in violations {
            let tally = self.tallies.entry(violation.allowance).or_default();
            let mut breach = breach_of(violation);
            // A row that breaks a relation in many columns is one exception.
            if let Some(Breach { setting, need: Need::Exception { .. }, rows, .. }) = &mut breach {
                *rows = excepted.insert((violation.allowance, violation.row, setting.at)).into();
            }
            tally.breaches.add(breach.as_ref(), faulty_rows.contains(&violation.row));
            tally.rows += u64::from(counted.insert((violation.allowance, violation.row)));
        }
    }
}

impl Sink for Gatherer {
    fn needs(&self) -> Needs {
        Needs { verdicts: true, words: u64::MAX, own_threads: false }
    }

    fn take(&mut self, _: &mut Batches, verdicts: &Verdicts, _: &[u8]) {
        let awaited: HashSet<&u64> = verdicts.awaited_rows.iter().collect();
        let (held, known): (Vec<_>, Vec<_>) =
            verdicts.violations.iter().partition(|violation| awaited.contains(&violation.row));
        self.held.extend(held.into_iter().cloned());
        self.add(&known);
    }

    fn finish(&mut self, _: &Table, verdicts: &Verdicts, result: &mut FileResult) {
        let held = std::mem::take(&mut self.held);
        self.add(&Vec::from_iter(held.iter().chain(&verdicts.violations)));
        let mut all = self.tallies.remove(&0).unwrap_or_default().breaches;
        // Each column of a glob has an allowance of its own, so the worst of them counts.
        let mut most = HashMap::new();
        for tally in verdicts.exceeded.iter().filter_map(|number| self.tallies.get(number)) {
            all.has_faults |= tally.breaches.has_faults;
            for breach in tally.breaches.iter() {
                let most = most.entry(breach.setting.at).or_insert(0);
                let rows = breach.rows.saturating_sub(*most);
                *most += rows;
                all.insert(Breach { rows, rows_in_allowance: tally.rows, ..breach.clone() });
            }
        }
        all.is_of_empty_table = result.rows == 0;
        result.breaches = Some(Box::new(all));
    }

    fn memory(&self) -> usize {
        let findings = self.held.iter().filter_map(|violation| violation.finding.as_ref());
        self.held.len() * findings.take(1).map(|finding| finding.memory()).sum::<usize>()
    }
}
