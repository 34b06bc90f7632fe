//! `rocmkit doctor`.

mod markdown;

use rocmkit_compat::doctor::{self, Report};
use rocmkit_compat::{Finding, Severity};
use serde_json::json;

use crate::machine::MachineArgs;
use crate::ui::{Exit, GREEN, RED, Ui, YELLOW, count, escape, paint};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// `markdown` is a report for a bug tracker, without home paths and names
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,
    #[command(flatten)]
    machine: MachineArgs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Exit> {
    let machine = match args.format {
        Format::Text => args.machine.spec().read()?,
        Format::Markdown => args.machine.spec().read_anonymous()?,
    };
    let report = doctor::examine(&machine);
    let blind = if report.is_inconclusive() {
        Exit::Unknown
    } else {
        Exit::Yes
    };
    let exit = Exit::of_findings(report.findings()).max(blind);
    if ui.wants_json() {
        ui.json(&json!({ "findings": report.findings(), "sound": report.sound() }))?;
    } else if args.format == Format::Markdown {
        markdown::print(ui, &machine, &report, &headline(&report, exit));
    } else {
        print(ui, &report, exit);
    }
    Ok(exit)
}

fn headline(report: &Report, exit: Exit) -> String {
    let counted = [
        (Severity::Error, "error", "errors"),
        (Severity::Warning, "warning", "warnings"),
    ]
    .map(|(severity, one, many)| {
        let found = report
            .findings()
            .iter()
            .map(Finding::severity)
            .filter(|&other| other == severity)
            .count();
        (found > 0).then(|| count(found, one, many))
    });
    let counted = counted
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" and ");
    match exit {
        Exit::Unknown => "cannot tell: the GPUs could not all be seen".to_owned(),
        _ if counted.is_empty() => "nothing wrong was found".to_owned(),
        _ => format!("found {counted}"),
    }
}

fn print(ui: &mut Ui, report: &Report, exit: Exit) {
    let style = match report.findings().first().map(Finding::severity) {
        Some(Severity::Error) => RED,
        Some(Severity::Warning) => YELLOW,
        _ => GREEN,
    };
    ui.line(paint(style, headline(report, exit)));
    if !report.findings().is_empty() {
        ui.line("");
        ui.findings(report.findings());
    }
    if !report.sound().is_empty() {
        ui.line("");
    }
    for line in report.sound() {
        ui.line(format_args!("{} {}", paint(GREEN, "ok:"), escape(line)));
    }
}
