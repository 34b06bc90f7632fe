//! Under WSL: whether the release takes the GPU, and whether its runtime can reach `/dev/dxg`.

use rocm_version::RocmVersion;

use super::{Fitness, Judged, graded};
use crate::knowledge::{Answer, WslBridge, describe_lines, lines_where, runs_under_wsl};
use crate::{Rocm, Verdict};

impl Fitness<'_> {
    pub(super) fn under_wsl(&self) -> Vec<Judged> {
        let gpu = self.unlisted_for_wsl();
        if let Some((Verdict::No, _)) = gpu {
            return Vec::from_iter(gpu);
        }
        gpu.into_iter().chain(self.bridge()).collect()
    }

    fn unlisted_for_wsl(&self) -> Option<Judged> {
        let (gpu, releases) = (self.real, self.releases.stated_or_possible());
        let facts = releases
            .iter()
            .map(|&rocm| (rocm, runs_under_wsl(gpu, rocm)));
        let (rocm, fact) = facts.clone().find(|(_, fact)| !fact.is_yes())?;
        let name = match releases {
            [_] => format!("ROCm {rocm}"),
            _ => format!("this ROCm, which can be {rocm},"),
        };
        // Users give a wheel's older HIP the `libhsa-runtime64` of the system.
        let is_certain = facts.clone().all(|(_, it)| it.is_no()) && !self.releases.is_own;
        let (verdict, finding) = match fact.answer() {
            Answer::No if is_certain => graded(
                Answer::No,
                self.codes.wsl,
                format!("{name} does not run under WSL"),
            ),
            Answer::No => graded(
                Answer::Unknown,
                self.codes.wsl,
                format!("{name} may not run under WSL"),
            ),
            _ => graded(
                Answer::Unknown,
                self.codes.unsupported_gpu,
                format!("{name} is not known to support {gpu} under WSL"),
            ),
        };
        let lines = lines_where(|rocm| runs_under_wsl(gpu, rocm).is_yes());
        let fix = match lines.is_empty() {
            true => format!("use Linux without WSL: no release is known to support {gpu} under it"),
            false => format!("use ROCm {}", describe_lines(&lines)),
        };
        let finding = finding
            .with_evidence(fact.note().unwrap_or("the tables cannot tell"))
            .with_citation(fact.basis().weakness(), fact.source());
        Some((verdict, finding.with_fix(fix)))
    }

    fn bridge(&self) -> Option<Judged> {
        let (library, variable) = (WslBridge::LIBRARY, WslBridge::VARIABLE);
        let releases = self.releases.stated_or_possible();
        let bridge = |rocm: &RocmVersion| WslBridge::of(*rocm);
        let (oldest, newest) = (bridge(releases.first()?), bridge(releases.last()?));
        // A release that was only named has no files to look at.
        let has_library = match self.machine.rocm() {
            Rocm::Installed(install) => {
                Some(install.libraries.iter().any(|it| it.starts_with(library)))
            }
            Rocm::Missing => Some(false),
            Rocm::Any | Rocm::Release(_) => None,
        };
        let value = self
            .machine
            .kernel()
            .and_then(|it| it.dxg_detection.as_deref());
        let is_on = value.map_or(oldest == WslBridge::ByDefault, |it| it == "1");
        let export = format!("export {variable}=1");
        let install = match is_on {
            true => "install librocdxg into ROCm's lib folder".to_owned(),
            false => format!("install librocdxg into ROCm's lib folder, then: {export}"),
        };
        let special = "amdgpu-install --usecase=wsl,rocm --no-dkms";

        let (answer, message, fix) = match (newest, has_library) {
            (WslBridge::SpecialRuntime, _) if self.releases.is_own => (
                Answer::Unknown,
                "under WSL, the software's own libhsa-runtime64 hides the one that can reach the GPU".to_owned(),
                format!("replace it with the one that this installs: {special}"),
            ),
            (WslBridge::SpecialRuntime, _) => (
                Answer::Yes,
                "under WSL, this ROCm needs AMD's special build of libhsa-runtime64".to_owned(),
                format!("if rocminfo shows no GPU: {special}"),
            ),
            (_, Some(false)) => (
                Answer::Unknown,
                format!("under WSL the runtime needs {library}, which was not found in a ROCm install"),
                install,
            ),
            (_, Some(true)) if is_on => return None,
            (_, None) if is_on || newest == WslBridge::Either => (
                Answer::Yes,
                format!("under WSL, this ROCm needs {library}"),
                install,
            ),
            _ => (
                Answer::Unknown,
                format!("under WSL the runtime does not load {library}, because {variable} is not 1"),
                export,
            ),
        };
        let evidence = match newest {
            WslBridge::Either if !self.releases.is_own => {
                "that is its bridge to /dev/dxg, unless it has AMD's special libhsa-runtime64 for WSL"
            }
            _ => "that is its bridge to /dev/dxg, and so to the Windows driver",
        };
        let (verdict, finding) = graded(answer, self.codes.wsl, message);
        let finding = finding
            .with_evidence(evidence)
            .with_citation(None, WslBridge::SOURCE);
        Some((verdict, finding.with_fix(fix)))
    }
}
