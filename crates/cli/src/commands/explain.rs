//! `rocmkit explain`.

mod codes;

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use rocmkit_compat::{Finding, Machine};
use rocmkit_explain::Log;
use serde_json::json;

use crate::machine::MachineArgs;
use crate::ui::{BOLD, Exit, Ui, paint};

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

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Exit> {
    if let Some(code) = &args.code {
        return codes::show(code, ui);
    }
    if args.codes {
        return codes::list(ui);
    }
    if args.strings {
        rocmkit_explain::search_strings().for_each(|string| ui.line(string));
        return Ok(Exit::Yes);
    }
    // A log may come from anywhere, so this machine counts only when a flag describes one.
    let machine = args
        .machine
        .as_ref()
        .map_or(Ok(Machine::default()), |it| it.spec().read())?;
    let path = args.log.as_deref().filter(|path| *path != Path::new("-"));
    let name = path.map_or("standard input".into(), Path::to_string_lossy);
    if path.is_some_and(|path| name.contains(": ") && !path.exists()) {
        bail!(
            "`{name}` is no file; to explain a message, pipe it in: echo 'MESSAGE' | rocmkit explain"
        );
    }
    let log = match path {
        Some(path) => File::open(path).and_then(Log::read),
        None => {
            if io::stdin().is_terminal() {
                ui.note("reading the log from the terminal: paste it, then press Ctrl-D");
            }
            Log::read(io::stdin().lock())
        }
    };
    let log = log.with_context(|| format!("cannot read {name}"))?;
    let findings: Vec<Finding> = log
        .explain(&machine)
        .into_iter()
        .map(|finding| finding.with_path(&*name))
        .collect();

    if ui.wants_json() {
        ui.json(&json!({ "findings": findings }))?;
    } else if findings.is_empty() {
        ui.line(format_args!(
            "{}: the log shows no ROCm compatibility fault that rocmkit knows",
            paint(BOLD, "no known cause")
        ));
        ui.line(
            "  --gpu and --rocm add what the log does not say; `rocmkit doctor` checks the machine",
        );
    } else {
        ui.findings(&findings);
    }
    Ok(if findings.is_empty() {
        Exit::Unknown
    } else {
        Exit::Yes
    })
}
