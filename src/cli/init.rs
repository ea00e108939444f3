//! `gridcheck init`: writes a rules file, or updates one.

use std::io::{self, Write};
use std::path::Path;

use gridcheck::{AtomicFile, Error, Status};

use super::args::{InitArgs, InputArgs};
use super::terminal::say;

pub fn run(args: &InitArgs) -> Result<Status, Error> {
    if args.update {
        update(args)
    } else if args.stdout {
        io::stdout().write_all(infer(&args.path, &args.input)?.0.as_bytes())?;
        Ok(Status::Pass)
    } else {
        write(&args.path, args.force, &args.input)
    }
}

fn update(args: &InitArgs) -> Result<Status, Error> {
    let updated = args.checker()?.update(&args.path)?;
    if args.stdout {
        io::stdout().write_all(updated.rules().as_bytes())?;
    } else {
        updated.save()?;
    }
    let say_line = |line: &str| say(&line.replace('\n', "\\n"));
    updated.changes().for_each(say_line);
    let name = updated.name();
    say(&match (updated.changes().count(), updated.status()) {
        (0, Status::Pass) => format!("everything passes, so {name} stays as it is"),
        (0, _) => format!("{name} stays as it is"),
        _ if args.stdout => format!("{name} was not written"),
        _ => format!("updated {name}; read the changes over"),
    });
    if updated.status() != Status::Pass {
        say("this is not learned, and still fails:");
    }
    for (violation, advice) in updated.violations() {
        say_line(&format!("    {violation}"));
        advice.into_iter().for_each(|advice| say_line(&format!("        {advice}")));
    }
    Ok(updated.status())
}

fn write(path: &Path, force: bool, input: &InputArgs) -> Result<Status, Error> {
    const LISTED_NEAR_MISSES: usize = 10;
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let target = folder.join("gridcheck.toml");
    let shown = target.strip_prefix(".").unwrap_or(&target).display();
    let refuse_to_replace = || {
        let why = if target.is_symlink() {
            "is a link, and `init` does not replace the file that it leads to; remove the link"
        } else if !force && target.exists() {
            "already exists; --update adapts it to the data, and --force replaces it"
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
