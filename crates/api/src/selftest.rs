//! The answer of `rocmkit selftest` and `rocmkit bench`. The command line runs their kernels.

use std::fmt;

use rocmkit_compat::Finding;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Outcome};

rocmkit_compat::codes! {
    WRONG_RESULT = "wrong-result": "A kernel ran, and its result differs from the reference. Under HSA_OVERRIDE_GFX_VERSION, the GPU is not like the target that it is passed off as. Otherwise suspect the compiler, the driver, or unstable clocks or memory.";
    GPU_FAULT = "gpu-fault": "HIP reported an error, or ended the process, as it does on a bad memory access or an illegal instruction. The kernel's log (dmesg) usually says more.";
    GPU_HANG = "gpu-hang": "A kernel, or HIP itself, did not finish within the time limit. The driver may have reset the GPU.";
    NOT_TESTED = "not-tested": "Kernels could not be run: there is no HIP, no GPU, or no compiler or code for it. This says nothing about the GPU.";
}

/// How the kernels did on each device.
#[derive(Default, Serialize, JsonSchema)]
pub struct Trial {
    /// `yes`, `no` or `unknown`; `simulated` in place of a yes from the simulator.
    pub verdict: &'static str,
    pub simulated: bool,
    /// The HIP library that was loaded.
    pub library: Option<String>,
    /// The value of `HSA_OVERRIDE_GFX_VERSION`.
    #[serde(rename = "override")]
    pub gfx_override: Option<String>,
    pub devices: Vec<DeviceReport>,
    pub findings: Vec<Finding>,
}

impl Trial {
    /// Gives it its verdict, which is a yes only if every kernel ran and passed.
    pub fn conclude(mut self) -> Answer<Self> {
        self.findings.sort_by_key(Finding::severity);
        self.simulated = self.devices.iter().any(|it| it.facts.simulated);
        let results = || self.devices.iter().flat_map(|device| &device.results);
        let passed = results().next().is_some() && results().all(|it| it.status == Status::Passed);
        let outcome = Outcome::of_findings(&self.findings).max(Outcome::Unknown.when(!passed));
        self.verdict = match outcome {
            Outcome::Yes if self.simulated => "simulated",
            Outcome::Yes => "yes",
            Outcome::No => "no",
            _ => "unknown",
        };
        Answer::new(outcome, self)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct DeviceReport {
    #[serde(flatten)]
    pub facts: DeviceFacts,
    pub wave_size: Option<u32>,
    pub results: Vec<KernelResult>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct DeviceFacts {
    pub ordinal: u32,
    pub name: String,
    pub target: String,
    pub simulated: bool,
}

/// How one kernel did on one device.
#[derive(Serialize, JsonSchema)]
pub struct KernelResult {
    pub name: String,
    pub status: Status,
    #[serde(flatten)]
    pub rates: Option<Rates>,
}

/// What `bench` measured. The simulator gives no rates.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Rates {
    pub shape: String,
    pub seconds: Option<f64>,
    pub bytes_per_second: Option<f64>,
    pub flops_per_second: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    Wrong,
    Fault,
    Hang,
    NotRun,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Passed => "passed",
            Self::Wrong => "wrong",
            Self::Fault => "fault",
            Self::Hang => "hang",
            Self::NotRun => "not run",
        })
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
