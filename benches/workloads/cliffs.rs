//! Awkward tables, each of which should cost at most three times as much as `orders` by the byte.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use jiff::ToSpan;
use jiff::civil::date;

use crate::everyday::float;
use crate::generate::{Random, line};

pub struct Cliff {
    pub what: &'static str,
    /// The keys of its check.
    rules: &'static str,
    rows: u64,
    columns: u64,
    /// Takes the row and the column.
    cell: fn(u64, u64, &mut Random) -> String,
    pub is_faulty: bool,
}

const fn cliff(
    what: &'static str,
    rules: &'static str,
    (rows, columns): (u64, u64),
    cell: fn(u64, u64, &mut Random) -> String,
) -> Cliff {
    Cliff { what, rules, rows, columns, cell, is_faulty: false }
}

pub const CLIFFS: [Cliff; 10] = [
    cliff(
        "Dates with a `format`",
        "cells = { type = \"datetime\", format = \"%d/%m/%Y %H:%M\" }",
        (600_000, 4),
        |_, _, random| {
            let moment =
                date(2020, 1, 1).at(0, 0, 0, 0) + (random.below(2_000_000) as i64).minutes();
            moment.strftime("%d/%m/%Y %H:%M").to_string()
        },
    ),
    cliff(
        "Numbers of 25 digits",
        "cells = { type = \"number\", min = 0, max = 1e13 }",
        (200_000, 8),
        |_, _, random| {
            format!(
                "{}.{:013}",
                10_u64.pow(11) + random.below(10_u64.pow(11)),
                random.below(10_u64.pow(13))
            )
        },
    ),
    cliff(
        "Sums of long floats",
        "each-row.sum = 0\ntolerance = 1000",
        (120_000, 20),
        |_, _, random| float(random),
    ),
    cliff(
        "A symmetric matrix of 2000 by 2000",
        "grid.symmetric = true",
        (2000, 2000),
        |row, column, _| format!("0.{:04}", (row * column + 31 * (row + column)) % 9973),
    ),
    cliff(
        "20,000 columns with `below`",
        "cells.below = \"increasing\"",
        (400, 20_000),
        |row, column, _| (row * 20 + column % 20).to_string(),
    ),
    Cliff {
        is_faulty: true,
        ..cliff(
            "Every cell failing",
            "cells = { type = \"integer\", max = 0 }",
            (1_000_000, 8),
            |_, _, random| (1 + random.below(99_999)).to_string(),
        )
    },
    cliff("Line breaks in quoted cells", "cells.max-length = 80", (600_000, 4), |_, _, random| {
        format!("\"flat {}\nsecond floor\"", random.below(1000))
    }),
    cliff(
        "A comment character",
        "comment = \"#\"\ncells.min = 0",
        (1_000_000, 8),
        |row, column, random| {
            let comment = if row % 500 == 0 && column == 0 { "# a remark\n" } else { "" };
            format!("{comment}{}", random.below(99_999))
        },
    ),
    cliff(
        "An escape character",
        "escape = '\\'\ncells.max-length = 80",
        (700_000, 4),
        |_, _, random| {
            random
                .pick(&[
                    "no remark at all",
                    "\"left, then right\"",
                    "\"the \\\"big\\\" one\"",
                    "ring twice",
                ])
                .into()
        },
    ),
    cliff(
        "Means and medians of long floats",
        "cells = { mean.max = 9, median.max = 9 }",
        (120_000, 20),
        |_, _, random| float(random),
    ),
];

impl Cliff {
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let (mut out, random) =
            (BufWriter::new(File::create(folder.join("data.csv"))?), &mut Random(1));
        for row in 0..self.rows {
            let cells = (0..self.columns).map(|column| (self.cell)(row, column, random));
            out.write_all(line(cells, ",").as_bytes())?;
        }
        out.flush()?;
        fs::write(
            folder.join("gridcheck.toml"),
            format!("[[check]]\nheader = false\n{}\n", self.rules),
        )
    }
}
