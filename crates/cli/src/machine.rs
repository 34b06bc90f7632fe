//! The flags that say which machine is meant.

use gfx_arch::Gpu;
use rocm_version::RocmVersion;
use rocmkit_compat::Machine;

#[derive(clap::Args)]
#[command(next_help_heading = "Which machine (by default, this one)")]
pub(crate) struct MachineArgs {
    /// Targets, product names or PCI ids, such as gfx90a:xnack-, "RX 9070 XT" or MI300X
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    gpu: Vec<Gpu>,
    /// A ROCm release, such as 7.2
    #[arg(long, value_name = "VERSION")]
    rocm: Option<RocmVersion>,
}

impl MachineArgs {
    /// The machine that the flags describe.
    pub(crate) fn read(&self) -> anyhow::Result<Machine> {
        let machine = Machine::default().with_devices(self.gpu.iter().copied());
        Ok(match self.rocm {
            Some(version) => machine.with_rocm(version),
            None => machine,
        })
    }

    /// The files of that machine, in which libraries are looked up as its loader would.
    /// `None` for a snapshot, and when `--rocm` or `--gpu` alone replace them.
    pub(crate) fn files(&self) -> Option<rocm_version::Folder> {
        None
    }
}
