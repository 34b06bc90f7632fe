//! The flags that `selftest` and `bench` share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use rocmkit_api::selftest::Trial;
use rocmkit_api::{Answer, Outcome};
use rocmkit_kernels::{Clang, Hip, KernelSource};

use super::report;
use super::worker::{self, Job, Work};
use crate::ui::Ui;

const FINDINGS_SHOWN: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The GPUs to use, by their numbers in HIP's order; all by default
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub(super) device: Vec<u32>,
    /// Only the kernels whose names hold one of these words, such as softmax or bf16
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    pub(super) only: Vec<String>,
    /// How long one kernel may take, compiling included, before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Compile the kernels with this [default: hiprtc]
    #[arg(long, value_enum)]
    compiler: Option<Compiler>,
    /// Take the kernels from this folder of <target>.hsaco files
    #[arg(long, value_name = "DIR", conflicts_with = "compiler")]
    kernels: Option<PathBuf>,
    /// Use waves of this size in place of the GPU's own
    #[arg(long, value_name = "LANES")]
    wave_size: Option<u32>,
    /// Load this libamdhip64 in place of the one that ROCm's paths lead to
    #[arg(long, value_name = "FILE")]
    pub(super) hip_library: Option<PathBuf>,
    /// Be the child process that does this job
    #[arg(long, hide = true)]
    worker: Option<Job>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Compiler {
    Hiprtc,
    Clang,
}

/// By whole words, so that `f16` does not bring `bf16`, nor `max` `softmax`.
pub(super) fn holds(name: &str, words: &str) -> bool {
    format!(" {name} ").contains(&format!(" {words} "))
}

impl Options {
    /// Does `work` in child processes, and prints the report; `text` prints all but its findings.
    pub(crate) fn run(
        &self,
        work: Work,
        ui: &mut Ui,
        text: impl FnOnce(&Answer<Trial>, &mut Ui),
    ) -> Result<Outcome> {
        if let Some(job) = self.worker {
            worker::run(self, work, job, ui)?;
            return Ok(Outcome::Yes);
        }
        if let Some(folder) = &self.kernels {
            // Bad input is to be named even on a machine with no GPU.
            built_kernels(folder)?;
        }
        let report = report::gather(self, work)?;
        ui.answer(&report, |ui| {
            text(&report, ui);
            if !report.findings.is_empty() {
                ui.line("");
                // Under an override that does not work, every kernel may be wrong.
                let shown = if ui.verbose() {
                    usize::MAX
                } else {
                    FINDINGS_SHOWN
                };
                ui.findings(report.findings.iter().take(shown));
                if report.findings.len() > shown {
                    let more = report.findings.len() - shown;
                    ui.line(format_args!("\nand {more} more, which --verbose shows"));
                }
            }
        })
    }

    pub(super) fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|words| holds(name, words))
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    pub(super) fn hip(&self) -> rocmkit_kernels::Result<Hip> {
        self.hip_library.as_ref().map_or_else(Hip::load, |path| {
            // The loader would take a bare name for one to search for.
            Hip::open(std::path::absolute(path).as_ref().unwrap_or(path))
        })
    }

    pub(super) fn source(&self) -> rocmkit_kernels::Result<KernelSource> {
        let source = match (&self.kernels, self.compiler) {
            (Some(folder), _) => built_kernels(folder)?,
            (None, Some(Compiler::Clang)) => KernelSource::clang(Clang::find()?),
            (None, Some(Compiler::Hiprtc)) => KernelSource::hiprtc(),
            (None, None) => KernelSource::default(),
        };
        Ok(self
            .wave_size
            .into_iter()
            .fold(source, KernelSource::with_wave_size))
    }
}

#[expect(
    deprecated,
    reason = "the user names this code to have it run, and the mark catches a wrong folder"
)]
fn built_kernels(folder: &std::path::Path) -> rocmkit_kernels::Result<KernelSource> {
    KernelSource::folder(folder)
}
