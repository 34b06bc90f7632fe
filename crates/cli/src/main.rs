//! The `rocmkit` command: arguments in, text or JSON out. `rocmkit-api` gives the answers.

mod commands;
mod inputs;
mod machine;
#[cfg(test)]
mod released;
mod ui;

use std::process::ExitCode;

use clap::Parser;
use rocmkit_api::Outcome;

use crate::ui::Ui;

/// Will it run on this AMD GPU with this ROCm? If not, why, and what do I do?
#[derive(Parser)]
#[command(
    name = "rocmkit",
    version,
    after_help = "Exit codes: 0 yes, 1 no, 2 bad usage or unreadable input, 3 cannot tell."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    output: ui::Options,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut ui = Ui::new(&cli.output);
    let exit = cli.command.run(&mut ui).unwrap_or_else(|error| {
        ui.error(format_args!("{error:#}"));
        Outcome::BadInput
    });
    ui.finish(exit).into()
}
