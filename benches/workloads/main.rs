//! Times gridcheck beside its peers, and prints the table in `docs/performance.md`.
//!
//! `cargo bench -- [WORKLOAD]...`, `-- cliffs`, `-- growth`, `-- spill [RULE]...` or `-- many-keys`.
//! `SCALE` multiplies the sizes, `RUNS` is the number of runs, and
//! `PEERS=none` or `PEERS=all` changes which peers run. `GRIDCHECK` names another build to time, and
//! `BEFORE` one to compare each workload with. `DATA` is the folder for the workloads.

mod cliffs;
mod everyday;
mod generate;
mod growth;
mod orders;
mod spill;

use std::error::Error;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use rayon::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn binary() -> String {
    setting("GRIDCHECK", env!("CARGO_BIN_EXE_gridcheck"))
}

/// Each workload, and what it is timed against: a peer, the floor, or another workload.
const WORKLOADS: [(&str, &[&str]); 22] = [
    ("deliveries", &["duckdb", "polars"]),
    ("many", &["python", "floor"]),
    ("tall", &["polars"]),
    ("respelled", &["polars"]),
    ("sensors", &["duckdb", "polars"]),
    ("orders", &["polars", "duckdb", "qsv"]),
    ("keys", &["polars", "duckdb"]),
    ("export", &["duckdb", "polars"]),
    ("floats", &["polars", "duckdb"]),
    ("gzipped", &["polars", "inflating"]),
    ("xlsx", &["polars"]),
    ("parquet", &["polars"]),
    ("jsonl", &["duckdb"]),
    ("daily", &["duckdb"]),
    ("versions", &["polars"]),
    ("audit", &["summarize"]),
    ("init", &["summarize"]),
    ("schema", &["orders", "frictionless"]),
    ("summaries", &["orders"]),
    ("rows-out", &["orders"]),
    ("wrong", &["respelled"]),
    ("mixed", &["one thread"]),
];
const SLOW_PEERS: [&str; 2] = ["qsv", "frictionless"];

fn setting(name: &str, default: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| default.into())
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    if let [mode, folder] = &args[..]
        && mode == "--floor"
    {
        return floor(folder);
    }
    let (runs, peers): (usize, _) = (setting("RUNS", "5").parse()?, setting("PEERS", ""));
    if args == ["cliffs"] {
        return cliffs(runs);
    }
    if args == ["growth"] {
        return growth(runs);
    }
    if args == ["many-keys"] {
        return spill(runs, [&spill::MANY_KEYS]);
    }
    if let [mode, names @ ..] = &args[..]
        && mode == "spill"
    {
        let is_named = |case: &&spill::Case| names.iter().any(|name| name == case.name);
        return spill(runs, spill::CASES.iter().filter(|case| names.is_empty() || is_named(case)));
    }
    println!("| Workload | gridcheck | Peak memory | Against |\n| --- | --: | --: | --- |");
    for (name, rivals) in WORKLOADS
        .into_iter()
        .filter(|(name, _)| args.is_empty() || args.iter().any(|arg| arg == name))
    {
        let (folder, violations) = prepare(name)?;
        let memory = verify(&gridcheck(&folder), &folder, violations)?;
        let has_before = std::env::var("BEFORE").is_ok()
            && verify(&before(&folder), &folder, violations)
                .inspect_err(|error| eprintln!("BEFORE cannot run `{name}`: {error}"))
                .is_ok();
        let rivals: Vec<&str> = rivals
            .iter()
            .copied()
            .filter(|rival| peers != "none" && (peers == "all" || !SLOW_PEERS.contains(rival)))
            .chain(has_before.then_some("before"))
            .collect();
        // Taking turns spreads the machine's drift over all of them alike.
        let (mut ours, mut theirs) = (Vec::new(), vec![Vec::new(); rivals.len()]);
        for run in 0..runs {
            ours.push(time(&mut gridcheck(&folder))?);
            for (rival, times) in rivals
                .iter()
                .zip(&mut theirs)
                .filter(|(rival, _)| run == 0 || **rival != "frictionless")
            {
                times.extend(
                    time_rival(rival, name, &folder, violations)
                        .inspect_err(|error| eprintln!("{rival} did not run: {error}"))
                        .ok(),
                );
            }
        }
        let ours = median(ours).ok_or("RUNS must be at least 1")?;
        let compare = |(rival, times): (&&str, Vec<f64>)| {
            median(times).map(|theirs| match *rival {
                "floor" | "inflating" | "orders" | "respelled" | "before" => {
                    format!("{:.2}x the time of {rival} ({theirs:.3} s)", ours / theirs)
                }
                _ => format!("{:.1}x as fast as {rival} ({theirs:.2} s)", theirs / ours),
            })
        };
        println!(
            "| `{name}` | {ours:.3} s | {memory} | {} |",
            rivals.iter().zip(theirs).filter_map(compare).collect::<Vec<_>>().join("; ")
        );
    }
    Ok(())
}

fn data_folder() -> PathBuf {
    setting("DATA", env!("CARGO_TARGET_TMPDIR")).into()
}

fn scale() -> Result<f64> {
    Ok(setting("SCALE", "1").parse()?)
}

/// The workload's folder, written on first use, and its violations.
fn prepare(name: &str) -> Result<(PathBuf, u64)> {
    let scale = scale()?;
    write_once(name, |folder| generate::write(name, folder, scale))
}

fn write_once(
    name: &str,
    write: impl FnOnce(&Path) -> std::io::Result<u64>,
) -> Result<(PathBuf, u64)> {
    let folder = data_folder().join(format!("scale-{}", scale()?)).join(name);
    let receipt = folder.with_extension("violations");
    if !receipt.exists() {
        fs::create_dir_all(&folder)?;
        fs::write(&receipt, write(&folder)?.to_string())?;
    }
    Ok((folder, fs::read_to_string(receipt)?.parse()?))
}

fn gridcheck(folder: &Path) -> Command {
    let mut command = Command::new(binary());
    if folder.ends_with("init") {
        command.args(["init", "--force"]).arg(folder).stderr(Stdio::null());
        return command;
    }
    command.args(["--format", "jsonl"]).arg(folder);
    if folder.ends_with("audit") {
        command.arg("--audit");
    }
    if folder.ends_with("rows-out") {
        command.arg("--good-rows").arg(folder.with_extension("good"));
        command.arg("--bad-rows").arg(folder.with_extension("bad"));
    }
    command
}

fn before(folder: &Path) -> Command {
    let mut command = Command::new(setting("BEFORE", ""));
    command.args(gridcheck(folder).get_args());
    command
}

/// Checks the answer, which also warms the page cache. Returns the peak memory.
fn verify(command: &Command, folder: &Path, violations: u64) -> Result<String> {
    let (mut output, memory) = with_peak_memory(command)?;
    if folder.ends_with("init") && output.status.success() {
        let mut check = Command::new(command.get_program());
        output = check.args(["--format", "jsonl"]).arg(folder).output()?;
    }
    let (report, said) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
    let summary: serde_json::Value = serde_json::from_str(report.lines().last().ok_or(said)?)?;
    if summary["violations"] != violations || !matches!(output.status.code(), Some(0 | 1)) {
        return Err(format!("expected {violations} violations: {summary}").into());
    }
    Ok(memory)
}

/// The memory is unknown without GNU time.
fn with_peak_memory(command: &Command) -> Result<(Output, String)> {
    let run = |runner: &mut Command| {
        let folder = command.get_current_dir().unwrap_or(Path::new("."));
        runner.args(command.get_args()).current_dir(folder).output()
    };
    let program = command.get_program();
    let measured = run(Command::new("/usr/bin/time").args(["-f", "%M"]).arg(program)).ok();
    let measured = measured.and_then(|output| {
        let kibibytes: f64 =
            String::from_utf8_lossy(&output.stderr).lines().last()?.parse().ok()?;
        Some((output, format!("{:.0} MB", kibibytes * 1024.0 / 1e6)))
    });
    match measured {
        Some(measured) => Ok(measured),
        None => Ok((run(&mut Command::new(program))?, "?".into())),
    }
}

/// Prints what each rule costs in memory, and under a limit that makes it spill.
fn spill<'a>(runs: usize, cases: impl IntoIterator<Item = &'a spill::Case>) -> Result<()> {
    println!("| Rule | Rows | In memory | Peak | Limit | Spilled | Peak | Ratio |");
    println!("| --- | --: | --: | --: | --: | --: | --: | --: |");
    for &spill::Case { name, rows, mebibytes, write } in cases {
        let scale = scale()?;
        let [rows, limit] = [rows, mebibytes << 20].map(|size| (size as f64 * scale) as u64);
        let (folder, violations) = write_once(&format!("spill-{name}"), |it| write(it, rows))?;
        let within = |limit: u64| {
            let mut command = gridcheck(&folder);
            command.arg(format!("--max-memory={limit}"));
            command
        };
        let (mut roomy, mut cramped) = (within(1 << 40), within(limit));
        let roomy_peak = verify(&roomy, &folder, violations)?;
        let cramped_peak = verify(&cramped, &folder, violations)?;
        // Only a run that spills needs a temporary folder.
        if within(limit).env("TMPDIR", folder.join("absent")).output()?.status.code() != Some(2) {
            return Err(format!("`{name}` does not spill at {limit} bytes").into());
        }
        let pairs = (0..runs).map(|_| Ok((time(&mut roomy)?, time(&mut cramped)?)));
        let (fast, slow) = pairs.collect::<Result<(Vec<f64>, Vec<f64>)>>()?;
        let (fast, slow) = median(fast).zip(median(slow)).ok_or("RUNS must be at least 1")?;
        println!(
            "| `{name}` | {rows} | {fast:.2} s | {roomy_peak} | {:.1} MiB | {slow:.2} s | {cramped_peak} | {:.1}x |",
            limit as f64 / f64::from(1 << 20),
            slow / fast
        );
    }
    Ok(())
}

/// Prints what each awkward table costs by the byte, on one thread.
fn cliffs(runs: usize) -> Result<()> {
    println!("| Table | MB/s | Cost beside `orders` |\n| --- | --: | --: |");
    let speed = |folder: &Path| -> Result<f64> {
        let bytes = fs::metadata(folder.join("data.csv"))?.len() as f64;
        Ok(bytes / 1e6 / time(gridcheck(folder).args(["--jobs", "1"]))?)
    };
    let (plain, _) = prepare("orders")?;
    for (at, cliff) in cliffs::CLIFFS.iter().enumerate() {
        let folder = data_folder().join(format!("cliff-{at}"));
        if !folder.join("gridcheck.toml").exists() {
            cliff.write(&folder)?;
        }
        if gridcheck(&folder).output()?.status.code() != Some(cliff.is_faulty.into()) {
            return Err(format!("{} has the wrong verdict", folder.display()).into());
        }
        let pairs = (0..runs).map(|_| Ok((speed(&folder)?, speed(&plain)?)));
        let (ours, theirs) = pairs.collect::<Result<(Vec<f64>, Vec<f64>)>>()?;
        let (ours, theirs) = median(ours).zip(median(theirs)).ok_or("RUNS must be at least 1")?;
        println!("| {} | {ours:.0} | {:.1}x |", cliff.what, theirs / ours);
    }
    Ok(())
}

/// Prints how much longer each job takes at ten times the size.
fn growth(runs: usize) -> Result<()> {
    println!(
        "| Job | Size | Time | Peak memory | Against a tenth |\n| --- | --: | --: | --: | --: |"
    );
    for (name, size, args, write) in growth::JOBS {
        let measure = |size: usize| -> Result<(f64, String)> {
            let folder = tempfile::tempdir()?;
            write(folder.path(), size)?;
            let mut command = Command::new(binary());
            command.args(args).arg(".").current_dir(folder.path());
            let (output, memory) = with_peak_memory(&command)?;
            if !matches!(output.status.code(), Some(0 | 1)) {
                return Err(format!("{name}: {}", String::from_utf8_lossy(&output.stderr)).into());
            }
            let times = (0..runs).map(|_| time(&mut command)).collect::<Result<_>>()?;
            Ok((median(times).ok_or("RUNS must be at least 1")?, memory))
        };
        let ((small, _), (large, memory)) = (measure(size / 10)?, measure(size)?);
        println!("| {name} | {size} | {large:.2} s | {memory} | {:.1}x |", large / small);
    }
    Ok(())
}

fn time(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    Ok(start.elapsed().as_secs_f64())
}

fn time_rival(rival: &str, workload: &str, folder: &Path, violations: u64) -> Result<f64> {
    match rival {
        "floor" => time(Command::new(std::env::current_exe()?).arg("--floor").arg(folder)),
        "inflating" => {
            let start = Instant::now();
            let file =
                std::io::BufReader::with_capacity(1 << 16, File::open(folder.join("data.csv.gz"))?);
            let (mut stream, mut buffer) =
                (flate2::bufread::GzDecoder::new(file), vec![0; 1 << 16]);
            while stream.read(&mut buffer)? > 0 {}
            Ok(start.elapsed().as_secs_f64())
        }
        "before" => time(&mut before(folder)),
        "one thread" => time(gridcheck(folder).args(["--jobs", "1"])),
        "orders" | "respelled" => time(&mut gridcheck(&prepare(rival)?.0)),
        _ => {
            let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/workloads/peers.py");
            let output = Command::new("python3")
                .arg(script)
                .args([rival, workload])
                .arg(folder)
                .arg(violations.to_string())
                .output()?;
            let complaint =
                String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or("").to_owned();
            Ok(String::from_utf8(output.stdout)?.trim().parse().map_err(|_| complaint)?)
        }
    }
}

/// The least that any checker must do: walk, unsorted, and open, read once and close each file.
fn floor(folder: &str) -> Result<()> {
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let read =
        |buffer: &mut Vec<u8>, entry: walkdir::DirEntry| File::open(entry.path())?.read(buffer);
    let bytes: std::io::Result<usize> =
        files.par_bridge().map_init(|| vec![0; 1 << 16], read).sum();
    println!("{}", bytes?);
    Ok(())
}

fn median(mut times: Vec<f64>) -> Option<f64> {
    times.sort_by(f64::total_cmp);
    times.get(times.len() / 2).copied()
}
