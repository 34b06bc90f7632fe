//! `rocmkit explain`.

mod codes;

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use rocmkit_api::Outcome;

use crate::machine::MachineArgs;
use crate::ui::{BOLD, Ui, paint};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The log of a run or a build; without it, or with `-`, standard input
    log: Option<PathBuf>,
    /// Show what a finding's code means, for any command
    #[arg(long, value_name = "CODE", conflicts_with_all = ["log", "codes"])]
    code: Option<String>,
    /// List every code, as Markdown
    #[arg(long, conflicts_with = "log")]
    codes: bool,
    /// List the strings that a log is searched for
    #[arg(long, hide = true)]
    strings: bool,
    #[command(flatten)]
    machine: Option<MachineArgs>,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    if let Some(code) = &args.code {
        return codes::show(code, ui);
    }
    if args.codes {
        return codes::list(ui);
    }
    if args.strings {
        rocmkit_explain::search_strings().for_each(|string| ui.line(string));
        return Ok(Outcome::Yes);
    }
    let path = args.log.as_deref().filter(|path| *path != Path::new("-"));
    let name = path.map_or("standard input".into(), Path::to_string_lossy);
    if path.is_some_and(|path| name.contains(": ") && !path.exists()) {
        bail!(
            "`{name}` is no file; to explain a message, pipe it in: echo 'MESSAGE' | rocmkit explain"
        );
    }
    let log: Box<dyn Read> = match path {
        Some(path) => Box::new(File::open(path).with_context(|| format!("cannot read {name}"))?),
        None => {
            if io::stdin().is_terminal() {
                ui.note("reading the log from the terminal: paste it, then press Ctrl-D");
            }
            Box::new(io::stdin().lock())
        }
    };
    let machine = args.machine.as_ref().map(MachineArgs::spec);
    let answer = rocmkit_api::explain(&name, log, machine.as_ref())?;
    ui.answer(&answer, |ui| {
        ui.findings(&answer.findings);
        if answer.findings.is_empty() {
            ui.line(format_args!(
                "{}: the log shows no ROCm compatibility fault that rocmkit knows",
                paint(BOLD, "no known cause")
            ));
            ui.line("  --gpu and --rocm add what the log does not say; `rocmkit doctor` checks the machine");
        }
    })
}
