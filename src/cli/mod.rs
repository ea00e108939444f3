//! Arguments in; reports, messages and an exit code out.

mod args;
mod diff;
mod init;
mod list;
mod man;
mod outputs;
mod protect;
mod terminal;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use args::{Cli, Command, OutputArgs};
use clap::{CommandFactory, Parser};
use gridcheck::{Error, Format, Progress, Status};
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
        Some(Command::Init(args)) => return init::run(&args),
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
    if run.list_inputs {
        io::stdout().write_all(&checker.list_inputs(&paths)?)?;
        return Ok(Status::Pass);
    }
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
