//! Writes the workloads. The same scale gives the same bytes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use jiff::ToSpan;
use jiff::civil::date;

use crate::{everyday, orders};

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ mixed >> 31) % limit
    }

    pub fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// Numbers below `limit`, of which no two neighbours are equal.
    fn stripes(&mut self, width: u64, limit: u64) -> Vec<u64> {
        let mut cell = 0;
        let next = |_| {
            cell = (cell + 1 + self.below(limit - 1)) % limit;
            cell
        };
        (0..width).map(next).collect()
    }
}

pub fn line(cells: impl IntoIterator<Item = impl ToString>, delimiter: &str) -> String {
    cells.into_iter().map(|cell| cell.to_string()).collect::<Vec<_>>().join(delimiter) + "\n"
}

/// What `summaries` adds to the rules of `orders`. All of it holds.
const SUMMARIES: &str = r#"
[[check]]
assert = ["quantity * price <= 500 * price"]
column.quantity.mean = { min = 1 }
column.price.median = { max = 10000 }
column.remark.missing-share = { max = "99%" }
"#;

/// Writes the workload `name` into `folder`, and returns how many violations it has.
pub fn write(name: &str, folder: &Path, scale: f64) -> io::Result<u64> {
    let scaled = |count: u64| (count as f64 * scale) as u64;
    let random = &mut Random(1);
    let rules = match name {
        "sensors" => include_str!("sensors.toml").into(),
        "orders" | "rows-out" | "gzipped" | "deliveries" | "xlsx" | "parquet" | "jsonl" => {
            include_str!("orders.toml").into()
        }
        "summaries" => [include_str!("orders.toml"), SUMMARIES].concat(),
        "keys" => everyday::KEY_RULES.into(),
        "daily" => everyday::DAILY_RULES.into(),
        "versions" => everyday::VERSION_RULES.into(),
        "export" => everyday::EXPORT_RULES.into(),
        "floats" => everyday::FLOAT_RULES.into(),
        _ => String::new(),
    };
    if !rules.is_empty() {
        fs::write(folder.join("gridcheck.toml"), rules)?;
    } else if name == "schema" {
        fs::write(folder.join("datapackage.json"), include_str!("orders.json"))?;
    }
    let mut out: Box<dyn Write> = match name {
        "many" => return small_files(folder, scaled(50_000), random),
        "daily" => return everyday::daily(folder, scaled(30_000), random),
        "versions" => return everyday::versions(folder, scaled(1_500_000), random),
        "deliveries" => return orders::deliveries(folder, orders::rows(scaled(2_000_000), random)),
        "xlsx" => {
            let rows = orders::rows(scaled(200_000), random);
            return orders::xlsx(&folder.join("data.xlsx"), rows).map_err(io::Error::other);
        }
        "parquet" => {
            let rows = orders::rows(scaled(4_000_000), random);
            return orders::parquet(&folder.join("data.parquet"), rows);
        }
        "jsonl" => Box::new(File::create(folder.join("data.jsonl"))?),
        "gzipped" => {
            let file = File::create(folder.join("data.csv.gz"))?;
            Box::new(flate2::write::GzEncoder::new(file, flate2::Compression::default()))
        }
        _ => Box::new(File::create(folder.join("data.csv"))?),
    };
    let out = &mut BufWriter::new(&mut out);
    let violations = match name {
        "tall" => tall(out, scaled(2_500_000), random)?,
        "respelled" => respelled(out, scaled(500_000), random, false)?,
        "wrong" => respelled(out, scaled(500_000), random, true)?,
        "mixed" => {
            respelled(out, scaled(1_000_000), random, false)?
                + small_files(folder, scaled(20_000), random)?
        }
        "sensors" => sensors(out, scaled(15_000), random)?,
        "keys" => everyday::keys(out, folder, scaled(3_000_000), random)?,
        "export" => everyday::export(out, scaled(1_500_000), random)?,
        "floats" => everyday::floats(out, scaled(400_000), random)?,
        "jsonl" => orders::jsonl(out, orders::rows(scaled(1_000_000), random))?,
        // With no rules, the quantity of 0 is no fault.
        "audit" | "init" => orders::csv(out, orders::rows(scaled(2_000_000), random)).map(|_| 0)?,
        _ => orders::csv(out, orders::rows(scaled(2_000_000), random))?,
    };
    out.flush().map(|()| violations)
}

/// Up to 10 by 10, in folders of 100. A fifth are TSV, and every 20th has one changed cell.
fn small_files(folder: &Path, count: u64, random: &mut Random) -> io::Result<u64> {
    for at in 0..count {
        let (extension, delimiter) = if at % 5 == 0 { ("tsv", "\t") } else { ("csv", ",") };
        let width = 2 + random.below(9);
        let mut row = random.stripes(width, 10);
        let above = line(&row, delimiter).repeat(1 + random.below(9) as usize);
        row[0] += if at % 20 == 0 { 10 } else { 0 };
        let folder = folder.join(format!("part-{:03}/{:02}", at / 2500, at / 100 % 25));
        fs::create_dir_all(&folder)?;
        fs::write(
            folder.join(format!("grid-{at:07}.{extension}")),
            above + &line(&row, delimiter),
        )?;
    }
    Ok(count.div_ceil(20))
}

fn tall(out: &mut impl Write, rows: u64, random: &mut Random) -> io::Result<u64> {
    let mut row = random.stripes(50, 1000);
    let usual = line(&row, ",");
    (0..rows).try_for_each(|_| out.write_all(usual.as_bytes()))?;
    row[0] = 1000;
    write!(out, "{}{usual}", line(&row, ",")).map(|()| 2)
}

/// If it `is_wrong`, every cell breaks both halves of the built-in rule.
fn respelled(
    out: &mut impl Write,
    rows: u64,
    random: &mut Random,
    is_wrong: bool,
) -> io::Result<u64> {
    let stripes = random.stripes(50, 1000);
    for row in 0..rows {
        let cells = stripes.iter().map(|&cell| {
            format!(
                "{}{}",
                if is_wrong { 100 + row % 900 } else { cell },
                random.pick(&["", "", ".0", ".00"])
            )
        });
        out.write_all(line(cells, ",").as_bytes())?;
    }
    Ok(if is_wrong { rows * 99 - 50 } else { 0 })
}

/// 200 sensors take turns. Three of them miss one reading.
fn sensors(out: &mut impl Write, minutes: u64, random: &mut Random) -> io::Result<u64> {
    let mut readings = [0_i64; 200];
    writeln!(out, "sensor,time,unit,value")?;
    for (minute, time) in (0..minutes).zip(date(2024, 1, 1).at(0, 0, 0, 0).series(1.minute())) {
        for (sensor, thousandths) in
            readings.iter_mut().enumerate().skip(if minute == minutes / 2 { 3 } else { 0 })
        {
            *thousandths = (*thousandths + random.below(4001) as i64 - 2000).clamp(-90_000, 90_000);
            writeln!(
                out,
                "S{sensor:04},{time}Z,{},{:.3}",
                ["C", "F"][sensor % 2],
                *thousandths as f64 / 1000.0
            )?;
        }
    }
    Ok(3)
}
