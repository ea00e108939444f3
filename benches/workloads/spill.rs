//! Tables for the rules that remember rows, to be timed in memory and under a limit that spills.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::everyday::{self, ticket};
use crate::generate::Random;

pub struct Case {
    pub name: &'static str,
    pub rows: u64,
    /// The `--max-memory` under which it spills.
    pub mebibytes: u64,
    /// Takes a folder and the rows, and returns the violations.
    pub write: fn(&Path, u64) -> io::Result<u64>,
}

/// Each limit is about a tenth of what the rule needs.
pub const CASES: [Case; 10] = [
    Case { name: "unique", rows: 4_000_000, mebibytes: 16, write: unique },
    Case { name: "unique-across-files", rows: 4_000_000, mebibytes: 16, write: across_files },
    Case { name: "references", rows: 4_000_000, mebibytes: 16, write: references },
    Case { name: "change", rows: 2_000_000, mebibytes: 16, write: change },
    Case { name: "below-in-groups", rows: 3_000_000, mebibytes: 16, write: below_in_groups },
    Case { name: "having", rows: 2_000_000, mebibytes: 16, write: having },
    Case { name: "order-by", rows: 3_000_000, mebibytes: 16, write: order_by },
    Case { name: "determined-by", rows: 4_000_000, mebibytes: 16, write: determined_by },
    Case { name: "distinct", rows: 4_000_000, mebibytes: 16, write: distinct },
    Case { name: "median", rows: 5_000_000, mebibytes: 4, write: median },
];

pub const MANY_KEYS: Case =
    Case { name: "many-keys", rows: 200_000_000, mebibytes: 1024, write: unique };

fn table(path: &Path, header: &str, rows: impl Iterator<Item = String>) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    [header.into()].into_iter().chain(rows).try_for_each(|row| writeln!(out, "{row}"))?;
    out.flush()
}

/// A table with one violation of `rules`.
fn data(
    folder: &Path,
    rules: &str,
    header: &str,
    rows: impl Iterator<Item = String>,
) -> io::Result<u64> {
    let check = format!("[[check]]\nfiles = 'data.csv'\nheader = true\n{rules}\n");
    fs::write(folder.join("gridcheck.toml"), check)?;
    table(&folder.join("data.csv"), header, rows).map(|()| 1)
}

fn unique(folder: &Path, rows: u64) -> io::Result<u64> {
    let rules = "column.ticket = { type = 'text', unique = true }";
    data(folder, rules, "ticket", (0..rows).chain([0]).map(ticket))
}

fn across_files(folder: &Path, rows: u64) -> io::Result<u64> {
    fs::write(folder.join("gridcheck.toml"), everyday::DAILY_RULES)?;
    everyday::daily(folder, rows / 100, &mut Random(1))
}

/// The last ticket was never sold.
fn references(folder: &Path, rows: u64) -> io::Result<u64> {
    table(&folder.join("sold.csv"), "ticket", (0..rows).map(ticket))?;
    let rules =
        "column.ticket = { type = 'text', references = { file = 'sold.csv', column = 'ticket' } }
        [[check]]\nfiles = 'sold.csv'\nheader = true";
    let mut random = Random(1);
    data(folder, rules, "ticket", (0..rows).map(|_| random.below(rows)).chain([rows]).map(ticket))
}

fn change(folder: &Path, rows: u64) -> io::Result<u64> {
    fs::write(folder.join("gridcheck.toml"), everyday::VERSION_RULES)?;
    everyday::versions(folder, rows, &mut Random(1))
}

/// Each ticket has two rows, half the table apart. The first one gets a third, with -1.
fn in_pairs(folder: &Path, rules: &str, rows: u64, cell: fn(u64, u64) -> u64) -> io::Result<u64> {
    let groups = rows / 2;
    let line = |row| format!("{},{}", ticket(row % groups), cell(row, row % groups));
    let last = format!("{},-1", ticket(0));
    data(folder, rules, "ticket,n", (0..2 * groups).map(line).chain([last]))
}

fn below_in_groups(folder: &Path, rows: u64) -> io::Result<u64> {
    in_pairs(folder, "group-by = ['ticket']\ncolumn.n.below = 'increasing'", rows, |row, _| row)
}

fn having(folder: &Path, rows: u64) -> io::Result<u64> {
    in_pairs(folder, "group-by = ['ticket']\nhaving = ['sum(n) = 2']", rows, |_, _| 1)
}

fn determined_by(folder: &Path, rows: u64) -> io::Result<u64> {
    in_pairs(folder, "column.n.determined-by = ['ticket']", rows, |_, group| group)
}

/// The total grows with the step, but not at the highest one.
fn order_by(folder: &Path, rows: u64) -> io::Result<u64> {
    let mut random = Random(1);
    let steps = (0..rows).map(|row| random.below(1 << 20) * rows + row);
    let lines = steps.map(|step| format!("{step},{}", 2 * step));
    let rules = "order-by = ['step']\ncolumn.total.below = 'increasing'";
    data(folder, rules, "step,total", lines.chain([format!("{},-1", rows << 20)]))
}

fn distinct(folder: &Path, rows: u64) -> io::Result<u64> {
    let rules = format!("column.ticket = {{ type = 'text', distinct.max = {rows} }}");
    data(folder, &rules, "ticket", (0..=rows).map(ticket))
}

fn median(folder: &Path, rows: u64) -> io::Result<u64> {
    let mut random = Random(1);
    let amounts = (0..rows).map(|_| format!("{}.{:02}", random.below(1 << 30), random.below(100)));
    data(folder, "column.amount.median.max = 1000", "amount", amounts)
}
