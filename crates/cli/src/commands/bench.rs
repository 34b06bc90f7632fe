//! `rocmkit bench`.

use rocmkit_api::Outcome;
use rocmkit_api::selftest::{DeviceReport, KernelResult, Rates, Status};

use super::selftest::{Options, Work};
use crate::ui::{BOLD, Table, Ui, paint};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    options: Options,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    args.options.run(Work::Benchmarks, ui, |report, ui| {
        if report.devices.is_empty() {
            ui.line("nothing was measured");
        }
        for (index, device) in report.devices.iter().enumerate() {
            if index > 0 {
                ui.line("");
            }
            ui.line(paint(BOLD, device));
            ui.table(&table(device));
        }
    })
}

fn table(device: &DeviceReport) -> Table {
    let simulated = device.facts.simulated;
    let header = ["kernel", "shape", "time", "bandwidth", "arithmetic"];
    let mut table = Table::new(&header[..if simulated { 3 } else { 5 }]);
    for result in &device.results {
        table.row(cells(result, simulated));
    }
    table
}

fn cells(result: &KernelResult, simulated: bool) -> Vec<String> {
    let name = result.name.clone();
    let Some(rates) = result
        .rates
        .as_ref()
        .filter(|_| result.status == Status::Passed)
    else {
        return vec![name, String::new(), result.status.to_string()];
    };
    let Rates {
        shape,
        seconds,
        bytes_per_second,
        flops_per_second,
    } = rates.clone();
    if simulated {
        return vec![name, shape, "simulated".to_owned()];
    }
    let cell = |value: Option<f64>, scale: f64, unit| {
        value.map_or_else(
            || "-".to_owned(),
            |value| format!("{:.1} {unit}", value / scale),
        )
    };
    vec![
        name,
        shape,
        cell(seconds, 1e-6, "µs"),
        cell(bytes_per_second, 1e9, "GB/s"),
        cell(flops_per_second, 1e12, "TFLOP/s"),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The simulator never gives a rate, so no other test without a GPU gets here.
    #[test]
    fn rates_are_in_decimal_units() {
        let result = KernelResult {
            name: "gemm".to_owned(),
            status: Status::Passed,
            rates: Some(Rates {
                shape: "2x2".to_owned(),
                seconds: Some(0.00025),
                bytes_per_second: Some(1.5e12),
                flops_per_second: Some(6.25e13),
            }),
        };
        assert_eq!(
            cells(&result, false),
            ["gemm", "2x2", "250.0 µs", "1500.0 GB/s", "62.5 TFLOP/s"]
        );
        assert_eq!(cells(&result, true), ["gemm", "2x2", "simulated"]);
    }
}
