//! Arguments in; reports, messages and an exit code out.

mod args;
mod diff;
mod list;
mod man;
mod outputs;
mod protect;
mod terminal;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use args::{Cli, Command, InputArgs, OutputArgs};
use clap::{CommandFactory, Parser};
use gridcheck::{AtomicFile, Error, Format, Progress, Status};
use outputs::Outputs;
use terminal::say;

/// What a shell reports for a process that SIGPIPE ended.
const CLOSED_PIPE: u8 = 141;

pub fn run() -> ExitCode {
    ExitCode::from(match dispatch(Cli::parse()) {
        Ok(Status::Pass) => 0,
        Ok(Status::Fail) => 1,
        Ok(Status::Error) => 2,
        Err(Error::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => CLOSED_PIPE,
        Err(error) => {
            say(&format!("error: {error}"));
            2
        }
    })
}

fn dispatch(mut cli: Cli) -> Result<Status, Error> {
    let text = match cli.command.take() {
        None if cli.man => man::page(Cli::command())?,
        None => return check(cli),
        Some(Command::Init { path, stdout: true, input, .. }) => {
            infer(&path, &input)?.0.into_bytes()
        }
        Some(Command::Init { path, force, input, .. }) => return init(&path, force, &input),
        Some(Command::Diff(args)) => return diff::run(&args),
        Some(Command::Report { files, output }) => {
            let mut outputs = Outputs::open(&output, &Vec::from_iter(&files), None, None)?;
            let summary = gridcheck::merge(&files, |result| outputs.add(&result))?;
            return outputs.finish(&summary);
        }
        Some(Command::Explain { rule }) => gridcheck::explain(rule.as_deref())?.into_bytes(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "gridcheck", &mut script);
            script
        }
    };
    io::stdout().write_all(&text)?;
    Ok(Status::Pass)
}

fn check(Cli { mut paths, output, run, input, .. }: Cli) -> Result<Status, Error> {
    let is_stdin = |path: &PathBuf| path == Path::new("-");
    if paths.is_empty() && run.stdin_name.is_some() {
        paths.push("-".into());
    }
    let reads_stdin = paths.iter().any(is_stdin);
    let refuse = |why: &str| Err(Error::Usage(why.into()));
    if reads_stdin && run.files_from.iter().any(is_stdin) {
        return refuse("standard input cannot be both a grid and the list of files");
    } else if !reads_stdin && run.stdin_name.is_some() {
        return refuse("--stdin-name needs - among the PATHs");
    } else if !reads_stdin && !run.stdin_option.is_empty() {
        return refuse("--stdin-option needs - among the PATHs");
    } else if paths.iter().any(|path| path.as_os_str().is_empty()) {
        return refuse("a PATH is empty");
    } else if paths.is_empty() && run.files_from.is_none() {
        paths.push(".".into());
    }
    let output = OutputArgs { is_unfolded: run.max_findings == 0, ..output };
    let progress = Arc::new(Progress::default());
    let mut checker = run.apply(input.checker()?)?.progress(Arc::clone(&progress));
    if output.quiet && output.format.name() == Format::TABLE.name() && output.report.is_empty() {
        // No report will list a finding, so they need only be counted.
        checker = checker.max_findings(1);
    }
    // The shell may have sent standard output to a file in a folder that is walked.
    for path in outputs::paths(&output).chain([Path::new("/dev/stdout")]) {
        checker = checker.report_file(path);
    }
    let has_bar =
        !(output.no_progress || output.quiet || (reads_stdin && io::stdin().is_terminal()));
    let (inputs, baseline) = (Vec::from_iter(run.inputs()), run.write_baseline.as_deref());
    let mut outputs = Outputs::open(&output, &inputs, baseline, has_bar.then_some(progress))?;
    let summary = checker.check_paths(&paths, |result| outputs.add(&result))?;
    outputs.finish(&summary)
}

fn init(path: &Path, force: bool, input: &InputArgs) -> Result<Status, Error> {
    const LISTED_NEAR_MISSES: usize = 10;
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let target = folder.join("gridcheck.toml");
    let shown = target.strip_prefix(".").unwrap_or(&target).display();
    let refuse_to_replace = || {
        let why = if target.is_symlink() {
            "is a link, and `init` does not replace the file that it leads to; remove the link"
        } else if !force && target.exists() {
            "already exists; --force replaces it"
        } else {
            return Ok(());
        };
        Err(Error::Usage(format!("{shown} {why}")))
    };
    refuse_to_replace()?;
    let (rules, near_misses) = infer(path, input)?;
    // Someone may have saved rules while the data was read.
    refuse_to_replace()?;
    let mut file = AtomicFile::create(&target)?;
    file.write_all(rules.as_bytes())?;
    file.commit()?;
    if !near_misses.is_empty() {
        say(
            "a few rows break these rules, so they are only comments; mend the rows, and run `init --force`:",
        );
    }
    for rule in near_misses.iter().take(LISTED_NEAR_MISSES) {
        say(&format!("    {}", rule.replace('\n', "\\n")));
    }
    if near_misses.len() > LISTED_NEAR_MISSES {
        say(&format!("    and {} more", near_misses.len() - LISTED_NEAR_MISSES));
    }
    say(&format!("wrote {shown}; read it over, and then run gridcheck"));
    Ok(Status::Pass)
}

/// The rules, and those that nearly hold.
fn infer(path: &Path, input: &InputArgs) -> Result<(String, Vec<String>), Error> {
    let inferred = input.checker()?.infer(path)?;
    for (file, why) in inferred.left_out() {
        say(&format!("left out {}: {why}", file.replace('\n', "\\n")));
    }
    let rules = inferred.rules().ok_or_else(|| {
        Error::Usage(format!("found no well-formed CSV or TSV file in {}", path.display()))
    })?;
    Ok((rules.into(), inferred.near_misses().map(Into::into).collect()))
}
