//! `rocmkit explain`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use rocmkit_compat::{Code, Finding, Machine};
use rocmkit_explain::Log;
use serde_json::json;

use crate::machine::MachineArgs;
use crate::ui::{BOLD, DIM, Exit, Ui, paint};

/// Every list of codes, with the command that reports them.
const CODE_LISTS: &[(&str, &[Code])] = &[
    ("check", rocmkit_compat::check::CODES),
    ("check --expect", rocmkit_compat::targets::CODES),
    ("doctor", rocmkit_compat::doctor::CODES),
    ("explain", rocmkit_explain::CODES),
    ("lint", rocmkit_lint::CODES),
    ("selftest", super::selftest::findings::CODES),
];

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
        return show_code(code, ui);
    }
    if args.codes {
        return list_codes(ui);
    }
    if args.strings {
        rocmkit_explain::search_strings().for_each(|string| ui.line(string));
        return Ok(Exit::Yes);
    }
    // A log may come from anywhere, so this machine counts only when a flag describes one.
    let machine = args
        .machine
        .as_ref()
        .map_or(Ok(Machine::default()), MachineArgs::read)?;
    let path = args.log.as_deref().filter(|path| *path != Path::new("-"));
    let name = path.map_or("standard input".into(), Path::to_string_lossy);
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

/// By name, what each command means by a code.
fn entries() -> BTreeMap<&'static str, Vec<(&'static str, Code)>> {
    let mut entries = BTreeMap::<_, Vec<_>>::new();
    for (command, codes) in CODE_LISTS {
        for code in *codes {
            entries
                .entry(code.name())
                .or_default()
                .push((*command, *code));
        }
    }
    entries
}

fn entry_json(name: &str, uses: &[(&str, Code)]) -> serde_json::Value {
    let uses: Vec<_> = uses
        .iter()
        .map(|(command, code)| json!({ "command": command, "explanation": code.explanation() }))
        .collect();
    json!({ "code": name, "explanation": uses[0]["explanation"], "commands": uses })
}

fn show_code(wanted: &str, ui: &mut Ui) -> anyhow::Result<Exit> {
    let entries = entries();
    // It may be pasted as `error[no-code-for-target]`.
    let name = wanted
        .rsplit('[')
        .next()
        .unwrap_or(wanted)
        .trim()
        .trim_end_matches([':', ']']);
    let name = name.to_ascii_lowercase().replace('_', "-");
    ensure!(
        !name.is_empty(),
        "--code needs a code; `rocmkit explain --codes` lists them"
    );
    let Some(uses) = entries.get(name.as_str()) else {
        match gfx_arch::closest(&name, entries.keys().copied()) {
            Some(nearest) => bail!("no finding has the code `{wanted}`; did you mean `{nearest}`?"),
            None => {
                bail!("no finding has the code `{wanted}`; `rocmkit explain --codes` lists them")
            }
        }
    };
    if ui.wants_json() {
        ui.json(&entry_json(&name, uses))?;
        return Ok(Exit::Yes);
    }
    ui.line(paint(BOLD, &name));
    for (command, code) in uses {
        ui.line(format_args!(
            "  {} {}",
            paint(DIM, format_args!("{command}:")),
            code.explanation()
        ));
    }
    let verbose = ui.verbose();
    for (_, wording, source) in
        rocmkit_explain::wordings().filter(|(code, ..)| verbose && code.name() == name)
    {
        ui.line(format_args!(
            "  {} {wording} ({source})",
            paint(DIM, "in logs:")
        ));
    }
    Ok(Exit::Yes)
}

/// Prints `docs/findings.md`.
fn list_codes(ui: &mut Ui) -> anyhow::Result<Exit> {
    let entries = entries();
    if ui.wants_json() {
        let codes: Vec<_> = entries
            .iter()
            .map(|(name, uses)| entry_json(name, uses))
            .collect();
        ui.json(&json!({ "codes": codes }))?;
        return Ok(Exit::Yes);
    }
    ui.line("# Findings\n");
    ui.line("Every finding has a stable code. `rocmkit explain --code CODE` shows one entry, and");
    ui.line("`rocmkit explain --codes` prints this page, which is generated from the lists in the source.");
    for (name, uses) in entries {
        ui.line(format_args!("\n## {name}\n"));
        for (command, code) in uses {
            ui.line(format_args!("- `{command}`: {}", code.explanation()));
        }
    }
    Ok(Exit::Yes)
}
