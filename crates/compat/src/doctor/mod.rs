//! What is wrong with a machine's ROCm set-up.
//!
//! ```
//! use rocmkit_compat::gfx_arch::Gpu;
//! use rocmkit_compat::rocm_version::RocmVersion;
//! use rocmkit_compat::{Machine, doctor};
//!
//! let gpu: Gpu = "RX 6600".parse()?;
//! let machine = Machine::default().with_devices([gpu]).with_rocm(RocmVersion::new(6, 4, 1));
//! let report = doctor::examine(&machine);
//! assert!(report.findings().iter().any(|finding| finding.code() == doctor::codes::OVERRIDE_NEEDED));
//! # Ok::<(), rocmkit_compat::gfx_arch::ParseError>(())
//! ```

mod access;
pub mod codes;
mod driver;
mod installs;
mod kernel;
mod overrides;
mod pcie;
mod support;
mod visibility;

use rocm_version::RocmVersion;

pub use self::codes::CODES;
pub use self::kernel::ENROL_KEY;
use crate::fitness::{self, Releases};
use crate::shell::shell_word;
use crate::{Device, Finding, Machine, Rocm, Severity};

/// What [`examine`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    findings: Vec<Finding>,
    sound: Vec<String>,
    /// Whether this is WSL, and no GPU was named.
    hides_gpus: bool,
}

impl Report {
    /// The findings, the most important first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// What was looked at and is in order, a line each.
    pub fn sound(&self) -> &[String] {
        &self.sound
    }

    /// Whether the GPUs or the ROCm could not all be seen, so that finding no error does not mean there is none.
    pub fn is_inconclusive(&self) -> bool {
        self.hides_gpus
            || self
                .findings
                .iter()
                .any(|it| [codes::GPUS_UNKNOWN, codes::FOLDER_NOT_SEEN].contains(&it.code()))
    }

    /// Like GPUs give like findings, which are said once.
    fn add(&mut self, finding: Finding) {
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    fn pass(&mut self, line: String) {
        if !self.sound.contains(&line) {
            self.sound.push(line);
        }
    }
}

/// Applies every rule. The parts of the machine that were only named are taken as they are.
pub fn examine(machine: &Machine) -> Report {
    let (seen, doubt) = fitness::as_seen(machine, Releases::of(machine.rocm()).possible());
    let machine = &*seen;
    let mut findings = machine.device_findings();
    findings.extend(doubt);
    let mut report = Report {
        hides_gpus: findings.iter().any(|it| it.code() == codes::WSL),
        findings,
        sound: Vec::new(),
    };
    access::examine(machine, &mut report);
    visibility::examine(machine, &mut report);
    driver::examine(machine, &mut report);
    kernel::examine(machine, &mut report);
    installs::examine(machine, &mut report);
    overrides::examine(machine, &mut report);
    support::examine(machine, &mut report);
    pcie::examine(machine, &mut report);
    installs::allow_for_closed(machine, &mut report);
    report.findings.sort_by_key(Finding::severity);
    report
}

impl Machine {
    /// Why [`devices`](Self::devices) is empty, incomplete or out of a program's reach: no driver,
    /// no permission, WSL, a variable that hides them all, an unreadable topology. While there is
    /// any such finding, nothing can be said to run. A machine that has no AMD GPU has none.
    pub fn device_findings(&self) -> Vec<Finding> {
        let mut findings = access::obstacles(self);
        findings.extend(overrides::malformed(self));
        findings.extend(visibility::all_hidden(self));
        findings
    }
}

fn release(machine: &Machine) -> Option<RocmVersion> {
    match machine.rocm() {
        Rocm::Release(version) => Some(*version),
        Rocm::Installed(install) => install.version,
        Rocm::Any | Rocm::Missing => None,
    }
}

/// Whether this is an integrated GPU beside a card, and so not the one that the user is after.
fn is_secondary_igpu(machine: &Machine, device: &Device) -> bool {
    let integrated = |device: &Device| device.integrated() == Some(true);
    integrated(device) && !machine.devices().iter().all(integrated)
}

/// A fault of the integrated GPU beside a card does not stop the card.
fn severity_for(machine: &Machine, device: &Device) -> Severity {
    if is_secondary_igpu(machine, device) {
        Severity::Warning
    } else {
        Severity::Error
    }
}

/// The device by its real processor, whatever an override makes it report.
pub(crate) fn name(device: &Device) -> String {
    match (device.name(), device.real_processor()) {
        (Some(name), Some(real)) => format!("{name} ({real})"),
        (None, Some(real)) => real.to_string(),
        _ => device.to_string(),
    }
}
