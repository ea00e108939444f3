//! All the reports of one run, fed by the same results.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ColorChoice;
use gridcheck::{AtomicFile, Error, FileResult, Format, Progress, Report, Status, Summary};

use super::args::OutputArgs;
use super::protect;
use super::terminal::{Terminal, say};

pub struct Outputs {
    terminal: Terminal,
    on_stdout: Vec<Report<super::terminal::Stdout>>,
    in_files: Vec<Report<AtomicFile>>,
}

fn all(output: &OutputArgs) -> impl Iterator<Item = (Format, Option<&Path>)> {
    let extra = output.report.iter().map(|(format, path)| (*format, Some(path)));
    [(output.format, output.output.as_ref())].into_iter().chain(extra).map(|(format, path)| {
        (format, path.map(PathBuf::as_path).filter(|&path| path != Path::new("-")))
    })
}

/// The files that reports go to.
pub fn paths(output: &OutputArgs) -> impl Iterator<Item = &Path> {
    all(output).filter_map(|(_, path)| path)
}

/// Fails if two reports, or a report and the `baseline` that is to be written, have one place.
fn refuse_shared_places(output: &OutputArgs, baseline: Option<&Path>) -> Result<(), Error> {
    // The shell may have sent standard output to a file that a flag names too.
    let stdout = Path::new("/dev/stdout").canonicalize().ok().filter(|file| file.is_file());
    let baseline = baseline.map(AtomicFile::destination);
    let mut taken = Vec::new();
    for (_, path) in all(output) {
        let place = path.map(AtomicFile::destination).or_else(|| stdout.clone());
        let name = place.as_ref().map_or("standard output".into(), |path| path.to_string_lossy());
        if place.is_some() && place == baseline {
            return Err(Error::Usage(format!("{name} is both the baseline and a report")));
        } else if taken.contains(&place) && name != "/dev/null" {
            return Err(Error::Usage(format!("two reports would go to {name}")));
        }
        taken.push(place);
    }
    Ok(())
}

/// All commands of a step in GitHub Actions share its job summary, so that one is added to.
pub fn create(path: &Path) -> io::Result<AtomicFile> {
    let file = AtomicFile::create(path)?;
    let is_summary = std::env::var_os("GITHUB_STEP_SUMMARY").is_some_and(|summary| {
        AtomicFile::destination(Path::new(&summary)) == AtomicFile::destination(path)
    });
    Ok(if is_summary { file.appending() } else { file })
}

pub fn wants_color(choice: ColorChoice, is_stdout: bool) -> bool {
    match choice {
        ColorChoice::Auto => {
            is_stdout && anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
        }
        choice => choice == ColorChoice::Always,
    }
}

fn report<W: io::Write>(format: Format, out: W, output: &OutputArgs) -> Report<W> {
    Report::new(format, out).verbose(output.verbose).unfolded(output.is_unfolded)
}

impl Outputs {
    /// No report may replace one of `inputs`, or the new `baseline`. With `progress`, a terminal shows a bar.
    pub fn open(
        output: &OutputArgs,
        inputs: &[&PathBuf],
        baseline: Option<&Path>,
        progress: Option<Arc<Progress>>,
    ) -> Result<Outputs, Error> {
        paths(output).try_for_each(|path| protect::check_target(path, inputs))?;
        refuse_shared_places(output, baseline)?;
        let terminal = Terminal::new(progress, wants_color(output.color, true));
        let (mut on_stdout, mut in_files) = (Vec::new(), Vec::new());
        for (at, (format, path)) in all(output).enumerate() {
            // Quiet and colour are meant for the main report.
            let (is_quiet, has_color) =
                (output.quiet && at == 0, wants_color(output.color, path.is_none()) && at == 0);
            match path {
                Some(path) => in_files
                    .push(report(format, create(path)?, output).quiet(is_quiet).color(has_color)),
                None => on_stdout.push(
                    report(format, terminal.stdout(), output).quiet(is_quiet).color(has_color),
                ),
            }
        }
        Ok(Outputs { terminal, on_stdout, in_files })
    }

    pub fn add(&mut self, result: &FileResult) -> io::Result<()> {
        self.on_stdout.iter_mut().try_for_each(|report| report.add(result))?;
        self.in_files.iter_mut().try_for_each(|report| report.add(result))
    }

    pub fn finish(self, summary: &Summary) -> Result<Status, Error> {
        drop(self.terminal);
        summary.problems().iter().for_each(|problem| say(&format!("error: {problem}")));
        // No file is replaced unless all could be written.
        let files = self.in_files.into_iter().map(|report| report.finish(summary));
        let files = files.collect::<io::Result<Vec<_>>>()?;
        files.into_iter().try_for_each(AtomicFile::commit)?;
        self.on_stdout.into_iter().try_for_each(|report| report.finish(summary).map(drop))?;
        Ok(summary.status())
    }
}
