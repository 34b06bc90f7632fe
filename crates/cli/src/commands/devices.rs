//! `rocmkit devices`.

mod row;
mod table;
mod topology;

use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use anyhow::{Context, anyhow};
use rocmkit_smi::{BackendKind, Device, LibraryFault, Smi, SmiError};
use serde_json::json;

use self::row::{Problems, Row};
use crate::machine::SourceArgs;
use crate::ui::{DIM, Exit, Ui, YELLOW, count, paint};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also list the devices that HIP does not see
    #[arg(long)]
    all: bool,
    /// Draw the xGMI hives and the links between GPUs
    #[arg(long)]
    topology: bool,
    /// Refresh in place, every second or every SECONDS
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "1", value_parser = interval)]
    watch: Option<Duration>,
    /// Where the readings come from
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Backend {
    /// The first of the others that works
    #[default]
    Auto,
    AmdSmi,
    RocmSmi,
    Sysfs,
}

fn interval(text: &str) -> anyhow::Result<Duration> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (0.05..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .context("give a number of seconds from 0.05 to 86400")
}

fn with_hint(error: &SmiError) -> String {
    error
        .hint()
        .map_or(error.to_string(), |hint| format!("{error}; {hint}"))
}

fn not_installed(error: &SmiError) -> Option<BackendKind> {
    match error {
        SmiError::Library {
            backend,
            fault: LibraryFault::NotFound { .. },
            ..
        } => Some(*backend),
        _ => None,
    }
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Exit> {
    let options = args.source.spec().smi_options()?.quiet(true);
    let options = match args.backend {
        Backend::Auto => options,
        Backend::AmdSmi => options.backend(BackendKind::AmdSmi),
        Backend::RocmSmi => options.backend(BackendKind::RocmSmi),
        Backend::Sysfs => options.backend(BackendKind::Sysfs),
    };
    let smi = options.open().map_err(|error| anyhow!(with_hint(&error)))?;
    let exit = report_obstacles(&smi, args, ui);
    match args.watch {
        Some(interval) if smi.all_devices().len() > 0 => watch(&smi, args, interval, ui)?,
        _ => {
            for problem in show(&smi, args, ui)? {
                ui.warning(problem);
            }
        }
    }
    Ok(exit)
}

/// A machine without a GPU is an answer. One whose GPUs cannot be listed is not.
fn report_obstacles(smi: &Smi, args: &Args, ui: &mut Ui) -> Exit {
    let empty = smi.all_devices().len() == 0;
    for error in smi.passed_over() {
        if ui.verbose() || !(empty || not_installed(error).is_some()) {
            ui.note(format_args!("passed over {error}"));
        }
    }
    for problem in smi.problems() {
        ui.warning(problem);
    }
    let hidden = smi.all_devices().len() - smi.devices().count();
    if let Some(why) = smi
        .all_devices()
        .find_map(Device::hidden)
        .filter(|_| !args.all)
    {
        ui.note(format_args!(
            "HIP does not see {} ({why}); --all lists every one",
            count(hidden, "device", "devices")
        ));
    }
    match smi.access() {
        Err(SmiError::NoGpu) => {
            ui.note(SmiError::NoGpu);
            return Exit::Yes;
        }
        Err(SmiError::Wsl) => {
            ui.warning(with_hint(&SmiError::Wsl));
            return Exit::Unknown;
        }
        Err(error) if smi.problems().contains(&error) => {}
        Err(error) if empty => {
            ui.error(with_hint(&error));
            return Exit::No;
        }
        Err(error) => ui.warning(with_hint(&error)),
        Ok(()) => {}
    }
    if smi.problems().is_empty() {
        Exit::Yes
    } else {
        Exit::Unknown
    }
}

/// Prints the devices once, and returns what could not be read.
fn show(smi: &Smi, args: &Args, ui: &mut Ui) -> anyhow::Result<Vec<String>> {
    let mut problems = Problems::new(ui.verbose());
    if ui.wants_json() {
        let devices = listed(smi, args);
        let rows: Vec<_> = devices
            .iter()
            .map(|&device| Row::read(device, ui.verbose(), &mut problems))
            .collect();
        let mut body = json!({
            "backend": smi.backend().kind().to_string(),
            "backend_version": smi.backend().version(),
            "passed_over": smi.passed_over().iter().map(ToString::to_string).collect::<Vec<_>>(),
            "obstacle": smi.access().err().map(|error| error.to_string()),
            "devices": rows,
        });
        if args.topology {
            body["links"] = topology::json(&devices, &mut problems);
        }
        ui.json(&body)?;
    } else {
        for line in lines(smi, args, ui, &mut problems) {
            ui.line(line);
        }
    }
    Ok(problems.into_messages())
}

fn listed<'a>(smi: &'a Smi, args: &Args) -> Vec<Device<'a>> {
    smi.all_devices()
        .filter(|device| args.all || device.hip_index().is_some())
        .collect()
}

fn lines(smi: &Smi, args: &Args, ui: &Ui, problems: &mut Problems) -> Vec<String> {
    let devices = listed(smi, args);
    if devices.is_empty() {
        return Vec::new();
    }
    let mut lines = if args.topology {
        topology::lines(&devices, problems)
    } else {
        let rows: Vec<_> = devices
            .iter()
            .map(|&device| Row::read(device, ui.verbose(), problems))
            .collect();
        table::lines(&rows, ui.verbose(), ui.width())
    };
    let version = smi
        .backend()
        .version()
        .map_or(String::new(), |version| format!(" {version}"));
    let absent = smi.passed_over().iter().filter_map(not_installed);
    let absent: String = absent
        .map(|backend| format!("; {backend} was not found"))
        .collect();
    lines.push(paint(
        DIM,
        format_args!("read through {}{version}{absent}", smi.backend().kind()),
    ));
    lines
}

/// On a terminal each frame overwrites the last. Elsewhere they follow one another.
fn watch(smi: &Smi, args: &Args, interval: Duration, ui: &mut Ui) -> anyhow::Result<()> {
    let mut drawn = 0;
    while !ui.closed() {
        match terminal_size::terminal_size_of(io::stdout()).filter(|_| !ui.wants_json()) {
            Some((_, height)) => {
                let mut problems = Problems::new(ui.verbose());
                let mut frame = lines(smi, args, ui, &mut problems);
                frame.extend(
                    problems
                        .into_messages()
                        .iter()
                        .map(|problem| paint(YELLOW, problem)),
                );
                // The cursor cannot go back to a line that has scrolled away.
                frame.truncate(usize::from(height.0).saturating_sub(1).max(1));
                redraw(ui, drawn, &frame)?;
                drawn = frame.len();
            }
            None => {
                for problem in show(smi, args, ui)? {
                    ui.warning(problem);
                }
                ui.line("");
            }
        }
        ui.flush();
        thread::sleep(interval);
    }
    Ok(())
}

/// Cursor movements bypass `ui`, which strips them along with the colours under `NO_COLOR`.
fn redraw(ui: &mut Ui, drawn: usize, frame: &[String]) -> io::Result<()> {
    let control = |codes: &str| {
        io::stdout()
            .write_all(codes.as_bytes())
            .and_then(|()| io::stdout().flush())
    };
    let up = if drawn > 0 {
        format!("\x1b[{drawn}F")
    } else {
        String::new()
    };
    // Long lines are cut rather than wrapped, which would spoil the count.
    control(&format!("{up}\x1b[?7l"))?;
    for line in frame {
        // Line by line, because terminals save a screen that is erased whole to their history.
        control("\x1b[2K")?;
        ui.line(line);
        ui.flush();
    }
    control("\x1b[J\x1b[?7h")
}
