//! A folder to run gridcheck in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use gridcheck::{Checker, FileResult};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_gridcheck");

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        // Keeps the search for rules files inside.
        fs::create_dir(sandbox.path(".git")).unwrap();
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn prepare(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .stdin(Stdio::null())
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.prepare(BINARY);
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.command(args).output().unwrap().into()
    }

    pub fn jsonl(&self, args: &[&str]) -> Run {
        self.run(&[&["--format", "jsonl", "--max-findings", "0"], args].concat())
    }

    /// Runs a line of `sh`, with gridcheck on its path.
    pub fn shell(&self, line: &str) -> Run {
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        self.prepare("sh").args(["-c", line]).env("PATH", path).output().unwrap().into()
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Run {
    pub fn results(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
            .filter(|line| line["type"] == "file")
            .collect()
    }

    pub fn summary(&self) -> Value {
        serde_json::from_str(self.stdout.lines().last().unwrap()).unwrap()
    }

    /// Each as `path status`.
    pub fn statuses(&self) -> Vec<String> {
        self.results()
            .iter()
            .map(|result| {
                format!(
                    "{} {}",
                    result["path"].as_str().unwrap(),
                    result["status"].as_str().unwrap()
                )
            })
            .collect()
    }

    /// Standard output, with every elapsed time set to zero.
    pub fn timeless(&self) -> String {
        let time = regex_automata::meta::Regex::new(
            r#"\([0-9.]+ s\)|"seconds":[0-9.]+|time="[0-9]+\.[0-9]+""#,
        )
        .unwrap();
        time.find_iter(&self.stdout).fold(self.stdout.clone(), |text, found| {
            let found = &self.stdout[found.range()];
            let zero = [("(", "(0.00 s)"), ("\"", "\"seconds\":0.0"), ("t", "time=\"0.000\"")]
                .into_iter()
                .find(|(start, _)| found.starts_with(start));
            text.replace(found, zero.unwrap().1)
        })
    }
}

/// Each as `rule line:column`, with 0 for what a finding lacks.
pub fn findings(result: &FileResult) -> Vec<String> {
    let place = |finding: &gridcheck::Finding| {
        format!("{}:{}", finding.place().line().unwrap_or(0), finding.place().column().unwrap_or(0))
    };
    result
        .findings()
        .iter()
        .map(|finding| format!("{} {}", finding.rule(), place(finding)))
        .collect()
}

pub fn check(text: impl AsRef<[u8]>) -> FileResult {
    Checker::new().max_findings(0).check_reader("a.csv", text.as_ref()).unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    std::io::copy(
        &mut flate2::read::GzEncoder::new(bytes, flate2::Compression::fast()),
        &mut packed,
    )
    .unwrap();
    packed
}

pub fn csv<C: ToString>(grid: &[Vec<C>], delimiter: &str) -> String {
    grid.iter()
        .map(|row| row.iter().map(C::to_string).collect::<Vec<_>>().join(delimiter) + "\n")
        .collect()
}
