//! Runs a child for each device, and gathers what they say.

use std::{env, fmt};

use anyhow::{Result, bail, ensure};
use rocmkit_compat::{Finding, Severity};
use rocmkit_kernels::Error;
use serde::Serialize;

use super::child::Child;
use super::options::holds;
use super::worker::{DeviceFacts, Failure, Job, Message, Outcome, Status, Work};
use super::{Options, findings};
use crate::ui::Exit;

#[derive(Serialize)]
pub(crate) struct Report {
    verdict: &'static str,
    simulated: bool,
    library: Option<String>,
    #[serde(rename = "override")]
    pub(crate) gfx_override: Option<String>,
    pub(crate) devices: Vec<DeviceReport>,
    pub(crate) findings: Vec<Finding>,
}

#[derive(Serialize)]
pub(crate) struct DeviceReport {
    #[serde(flatten)]
    pub(crate) facts: DeviceFacts,
    wave_size: Option<u32>,
    pub(crate) results: Vec<Outcome>,
}

impl Report {
    pub(super) fn gather(options: &Options, work: Work) -> Result<Self> {
        let names = names(options, work)?;
        let gfx_override = env::var_os("HSA_OVERRIDE_GFX_VERSION").filter(|it| !it.is_empty());
        let mut report = Self {
            verdict: "unknown",
            simulated: false,
            library: None,
            gfx_override: gfx_override.map(|it| it.to_string_lossy().into_owned()),
            devices: Vec::new(),
            findings: Vec::new(),
        };
        for facts in report.list_devices(options)? {
            report.simulated |= facts.simulated;
            let mut device = DeviceReport::new(facts, &names);
            report.run_on(&mut device, options)?;
            report.devices.push(device);
        }
        report.findings.sort_by_key(Finding::severity);
        report.verdict = match report.exit() {
            Exit::Yes if report.simulated => "simulated",
            Exit::Yes => "yes",
            Exit::No => "no",
            _ => "unknown",
        };
        Ok(report)
    }

    pub(crate) fn simulated(&self) -> bool {
        self.simulated
    }

    pub(crate) fn exit(&self) -> Exit {
        let mut results = self
            .devices
            .iter()
            .flat_map(|device| &device.results)
            .peekable();
        if self
            .findings
            .iter()
            .any(|finding| finding.severity() == Severity::Error)
        {
            Exit::No
        } else if results.peek().is_some() && results.all(|it| it.status == Status::Passed) {
            Exit::Yes
        } else {
            Exit::Unknown
        }
    }

    /// The devices that were asked for.
    fn list_devices(&mut self, options: &Options) -> Result<Vec<DeviceFacts>> {
        let mut devices = match Child::start(Job::ListDevices, options.timeout())?.next() {
            Message::Devices { library, devices } => {
                self.library = Some(library);
                devices
            }
            Message::Failed(failure) => {
                let bad_input = options.hip_library.is_some() && failure.status == Status::NotRun;
                ensure!(!bad_input, "{}", failure.text);
                self.add("starting HIP", &failure);
                return Ok(Vec::new());
            }
            _ => bail!("the child process listed no devices"),
        };
        let count = devices.len() as u32;
        if count == 0 {
            self.add("the kernels", &Error::NoDevice.into());
        } else if let Some(&ordinal) = options.device.iter().find(|&&ordinal| ordinal >= count) {
            bail!("there is no device {ordinal}: HIP finds {count}");
        }
        devices.retain(|it| options.device.is_empty() || options.device.contains(&it.ordinal));
        Ok(devices)
    }

    fn run_on(&mut self, device: &mut DeviceReport, options: &Options) -> Result<()> {
        let place = format!("device {} ({})", device.facts.ordinal, device.facts.target);
        let mut child = Child::start(Job::Device(device.facts.ordinal), options.timeout())?;
        match child.next() {
            Message::Ready { wave_size } => device.wave_size = Some(wave_size),
            Message::Failed(failure) => {
                self.add(&place, &failure);
                return Ok(());
            }
            _ => bail!("the child process did not open {place}"),
        }
        for result in &mut device.results {
            match child.next() {
                Message::Passed(rates) => (result.status, result.rates) = (Status::Passed, rates),
                Message::Failed(failure) => {
                    result.status = failure.status;
                    self.add(&format!("{} on {place}", result.name), &failure);
                    if failure.last {
                        break;
                    }
                }
                _ => bail!("the child process gave no result for {}", result.name),
            }
        }
        Ok(())
    }

    fn add(&mut self, subject: &str, failure: &Failure) {
        self.findings
            .push(findings::of(subject, failure, self.gfx_override.as_deref()));
    }
}

/// The kernels to run, in order.
fn names(options: &Options, work: Work) -> Result<Vec<String>> {
    let all: Vec<_> = work.steps().into_iter().map(|(name, _)| name).collect();
    let unmatched = |word: &&String| !all.iter().any(|name| holds(name, word));
    if let Some(word) = options.only.iter().find(unmatched) {
        bail!(
            "no kernel's name holds the word `{word}`; they are: {}",
            all.join(", ")
        );
    }
    Ok(all.into_iter().filter(|name| options.wants(name)).collect())
}

impl DeviceReport {
    fn new(facts: DeviceFacts, names: &[String]) -> Self {
        let not_run = |name: &String| Outcome {
            name: name.clone(),
            status: Status::NotRun,
            rates: None,
        };
        Self {
            facts,
            wave_size: None,
            results: names.iter().map(not_run).collect(),
        }
    }
}

impl fmt::Display for DeviceReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DeviceFacts {
            ordinal,
            name,
            target,
            simulated,
        } = &self.facts;
        write!(f, "device {ordinal}, {name}, {target}")?;
        if let Some(lanes) = self.wave_size {
            write!(f, ", wave{lanes}")?;
        }
        f.write_str(if *simulated { ", simulated" } else { "" })
    }
}
