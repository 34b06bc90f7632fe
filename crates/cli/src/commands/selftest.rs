//! `rocmkit selftest`.

mod child;
mod findings;
mod interrupt;
mod options;
mod report;
mod worker;

pub(crate) use options::Options;
use rocmkit_api::selftest::{DeviceReport, Status, Trial};
use rocmkit_api::{Answer, Outcome};
pub(crate) use worker::Work;

use crate::ui::{BOLD, GREEN, RED, Table, Ui, YELLOW, count, escape, paint};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    options: Options,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    args.options.run(Work::Checks, ui, |report, ui| {
        ui.line(verdict(report));
        for device in &report.devices {
            let passed = device
                .results
                .iter()
                .filter(|it| it.status == Status::Passed);
            let (passed, all) = (passed.count(), device.results.len());
            ui.line(format_args!(
                "  {}: {passed} of {all} passed",
                escape(&device.to_string())
            ));
            if ui.verbose() {
                ui.table(&table(device));
            }
        }
    })
}

fn verdict(report: &Answer<Trial>) -> String {
    let devices = count(report.devices.len(), "device", "devices");
    let (style, word, rest) = match report.outcome() {
        Outcome::Yes if report.simulated => (
            BOLD,
            "simulated",
            format!("right answers on {devices} of the simulator; no GPU was tested"),
        ),
        Outcome::Yes => (
            GREEN,
            "yes",
            format!("the kernels give right answers on {devices}"),
        ),
        Outcome::No => (RED, "no", "a kernel failed".to_owned()),
        _ => (
            YELLOW,
            "unknown",
            "not every kernel could be tried".to_owned(),
        ),
    };
    let setting = report
        .gfx_override
        .iter()
        .map(|it| format!(", with HSA_OVERRIDE_GFX_VERSION={it}"));
    format!(
        "{}: {rest}{}",
        paint(style, word),
        escape(&setting.collect::<String>())
    )
}

fn table(device: &DeviceReport) -> Table {
    let mut table = Table::new(&["kernel", "result"]);
    for result in &device.results {
        table.row([result.name.clone(), result.status.to_string()]);
    }
    table
}
