//! Workloads in the shapes that other programs write: keys, office exports and long floats.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use jiff::ToSpan;
use jiff::civil::date;

use crate::generate::{Random, line};

pub const KEY_RULES: &str = r#"[[check]]
files = "data.csv"
column.ticket = { type = "text", unique = true }
column.buyer = { type = "integer", references = { file = "buyers.csv", column = "id" } }

[[check]]
files = "buyers.csv"
header = true
"#;

pub const DAILY_RULES: &str = "[[check]]\nunique-across-files = [[\"ticket\"]]\n";

pub const VERSION_RULES: &str = r#"[[check]]
change = { from = "series", key = ["ticket"], removed = { max = "1%" } }
column.holder = { type = "text", previous = "equal" }
column.rides = { type = "integer", previous = "non-decreasing" }
"#;

pub const EXPORT_RULES: &str = r#"[[check]]
compare = [["ordered", "<=", "paid"]]
column.ordered = { type = "date", format = "%d.%m.%Y", required = true }
column.paid = { type = "date", format = "%d.%m.%Y" }
column.entered = { type = "datetime", format = "%d.%m.%Y %H:%M:%S" }
column.amount = { type = "number", min = -1000000, max = 1000000 }
"#;

pub const FLOAT_RULES: &str =
    "[[check]]\nheader = true\ncells = { type = \"number\", min = -100, max = 100 }\n";

/// A different code for each number, in no order.
pub fn ticket(number: u64) -> String {
    format!("T{:011x}", number.wrapping_mul(0x9E37_79B9_7F4A_7C15) % (1 << 44))
}

/// The last row repeats a ticket, and names a buyer who does not exist.
pub fn keys(
    out: &mut impl Write,
    folder: &Path,
    rows: u64,
    random: &mut Random,
) -> io::Result<u64> {
    let buyers = rows / 10;
    let listed: String = (0..buyers).map(|id| format!("{id},z{}\n", id % 7)).collect();
    fs::write(folder.join("buyers.csv"), format!("id,zone\n{listed}"))?;
    writeln!(out, "ticket,buyer")?;
    for row in 0..rows {
        writeln!(out, "{},{}", ticket(row), random.below(buyers))?;
    }
    writeln!(out, "{},{buyers}", ticket(0)).map(|()| 2)
}

/// Two versions of a table, the second one shuffled. Every tenth count rises, and the first one falls.
pub fn versions(folder: &Path, rows: u64, random: &mut Random) -> io::Result<u64> {
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for row in 0..rows {
        let start = format!("{},holder {}", ticket(row), random.below(1_000_000));
        let (rides, rise) = (1 + random.below(1_000_000), u64::from(row % 10 == 0));
        old.push(format!("{start},{rides}\n"));
        new.push(format!("{start},{}\n", if row == 0 { 0 } else { rides + rise }));
        new.swap(row as usize, random.below(row + 1) as usize);
    }
    for (name, lines) in [("v1.csv", old), ("v2.csv", new)] {
        fs::write(folder.join(name), format!("ticket,holder,rides\n{}", lines.concat()))?;
    }
    Ok(1)
}

/// 100 files. The last one repeats a ticket of the first, which fails both.
pub fn daily(folder: &Path, rows_a_file: u64, random: &mut Random) -> io::Result<u64> {
    for day in 0..100 {
        let numbers =
            (0..rows_a_file).map(|row| day * rows_a_file + row).chain((day == 99).then_some(0));
        let rows: String = numbers
            .map(|number| format!("{},{}\n", ticket(number), random.below(100_000)))
            .collect();
        fs::write(folder.join(format!("day-{day:03}.csv")), format!("ticket,buyer\n{rows}"))?;
    }
    Ok(2)
}

/// All quoted, with semicolons, CRLF and decimal commas. The last order is paid before it is made.
pub fn export(out: &mut impl Write, rows: u64, random: &mut Random) -> io::Result<u64> {
    write!(out, "\"ordered\";\"paid\";\"entered\";\"amount\"\r\n")?;
    for row in 1..=rows {
        let entered =
            date(2020, 1, 1).at(0, 0, 0, 0) + (random.below(1800 * 86_400) as i64).seconds();
        let paid = entered + if row == rows { -1 } else { random.below(5) as i64 }.days();
        write!(
            out,
            "\"{}\";\"{}\";\"{}\";\"{},{:02}\"\r\n",
            entered.strftime("%d.%m.%Y"),
            paid.strftime("%d.%m.%Y"),
            entered.strftime("%d.%m.%Y %H:%M:%S"),
            random.below(1_999_998) as i64 - 999_999,
            random.below(100)
        )?;
    }
    Ok(1)
}

/// A number with all 16 or 17 digits. One in five is so small that it gets an exponent.
pub fn float(random: &mut Random) -> String {
    let scale = [3.0, 3.0, 3.0, 30.0, 3e-5][random.below(5) as usize];
    format!("{:?}", (random.below(1 << 53) as f64 / (1_u64 << 52) as f64 - 1.0) * scale)
}

/// Twenty columns. The last row has one number that is too large.
pub fn floats(out: &mut impl Write, rows: u64, random: &mut Random) -> io::Result<u64> {
    out.write_all(line((0..20).map(|at| format!("x{at}")), ",").as_bytes())?;
    for _ in 0..rows {
        out.write_all(line((0..20).map(|_| float(random)), ",").as_bytes())?;
    }
    out.write_all(line((0..20).map(|at| 81.5 + f64::from(at)), ",").as_bytes()).map(|()| 1)
}
