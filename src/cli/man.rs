//! The man page, made from the same definitions as `--help`.

use std::io;

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

/// One page for the command and its subcommands, so that there is one file to install.
pub fn page(mut command: Command) -> io::Result<Vec<u8>> {
    command.build();
    let (man, mut page) = (Man::new(command.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    synopsis(&command).to_writer(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    subcommands(&command).to_writer(&mut page)?;
    examples(&command).to_writer(&mut page)?;
    Ok(page)
}

fn usage(command: &Command) -> String {
    let usage = command.clone().render_usage().to_string();
    usage.lines().next().unwrap_or_default().trim_start_matches("Usage: ").into()
}

fn synopsis(command: &Command) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", ["SYNOPSIS"]).control("nf", []);
    for command in [command].into_iter().chain(command.get_subcommands()) {
        roff.text([roman(usage(command))]);
    }
    roff.control("fi", []);
    roff
}

fn subcommands(command: &Command) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", ["COMMANDS"]);
    for subcommand in command.get_subcommands() {
        roff.control("TP", []).text([bold(usage(subcommand))]);
        roff.text([roman(subcommand.get_about().unwrap_or_default().to_string())]);
        // The other flags are those of a check, which the page has told already.
        let own = subcommand.get_arguments().filter(|arg| {
            arg.is_positional() || command.get_arguments().all(|told| told.get_id() != arg.get_id())
        });
        for arg in own {
            let help = arg.get_help().map(|help| format!("  {help}")).unwrap_or_default();
            roff.control("br", []).text([bold(arg.to_string()), roman(help)]);
        }
    }
    roff
}

fn examples(command: &Command) -> Roff {
    let text = command.get_after_help().unwrap_or_default().to_string();
    let mut roff = Roff::new();
    roff.control("SH", ["EXAMPLES"]).control("nf", []);
    for line in text.lines().skip(1) {
        roff.text([roman(line.trim_start())]);
    }
    roff.control("fi", []);
    roff
}
