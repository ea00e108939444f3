//! `gridcheck diff`: one report, and the exit code.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gridcheck::{Checker, DiffReport, DiffSummary, Error, Format, Status};

use super::args::DiffArgs;
use super::terminal::Terminal;
use super::{outputs, protect};

pub fn run(args: &DiffArgs) -> Result<Status, Error> {
    if args.paths.iter().any(|path| path.as_os_str().is_empty()) {
        return Err(Error::Usage("a PATH is empty".into()));
    }
    // The shell may have sent standard output to a file in a folder that is walked.
    let checker = args.checker()?.report_file("/dev/stdout");
    let summary = match args.output.as_deref().filter(|&path| path != Path::new("-")) {
        Some(path) => {
            protect::check_target(path, &inputs(args))?;
            let has_color = outputs::wants_color(args.color, false);
            let (summary, file) =
                write(args, &checker.report_file(path), outputs::create(path)?, has_color)?;
            file.commit()?;
            summary
        }
        None => {
            let has_color = outputs::wants_color(args.color, true);
            let terminal = Terminal::new(None, has_color);
            write(args, &checker, terminal.stdout(), has_color)?.0
        }
    };
    Ok(match (summary.errors(), summary.changed()) {
        (0, 0) => Status::Pass,
        (0, _) => Status::Fail,
        _ => Status::Error,
    })
}

fn write<W: Write>(
    args: &DiffArgs,
    checker: &Checker,
    out: W,
    has_color: bool,
) -> Result<(DiffSummary, W), Error> {
    let mut report = start(args, args.format, out)?.color(has_color);
    let mut extras = Vec::new();
    for (format, path) in &args.report {
        protect::check_target(path, &inputs(args))?;
        extras.push(start(args, *format, outputs::create(path)?)?);
    }
    let add = |table| -> io::Result<()> {
        extras.iter_mut().try_for_each(|extra| extra.add(&table))?;
        report.add(&table)
    };
    let names_version = args.previous.since.is_some() || args.previous.folder.is_some();
    let summary = match &args.paths[..] {
        [] => checker.diff_with_previous(["."], add)?,
        [old, new] if !names_version => checker.diff(old, new, add)?,
        [_, _, _, ..] if !names_version => {
            return Err(Error::Usage("give one PATH, or an old and a new one".into()));
        }
        paths => checker.diff_with_previous(paths, add)?,
    };
    for extra in extras {
        extra.finish(&summary)?.commit()?;
    }
    let out = report.finish(&summary)?;
    Ok((summary, out))
}

fn start<W: Write>(args: &DiffArgs, format: Format, out: W) -> Result<DiffReport<W>, Error> {
    let report = DiffReport::new(format, out)?;
    Ok(if let Some(count) = args.max_rows { report.max_rows(count) } else { report })
}

fn inputs(args: &DiffArgs) -> Vec<&PathBuf> {
    args.paths.iter().chain(&args.config).chain(&args.schema).collect()
}
