//! Starts programs on virtual GPUs.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tempfile::TempDir;

use crate::machine::{FOLDER_VARIABLE, MACHINE_FILE, Machine};
use crate::system::{end_with_parent, file_in_memory};
use crate::{Gpu, Kernels, Report, topology};

/// A machine with virtual GPUs. Its programs can open them until it is dropped.
#[derive(Debug)]
pub struct Session {
    folder: TempDir,
    _library: File,
    preload: OsString,
}

impl Session {
    /// Sets up these GPUs, in the driver's order. `library` is the shared library of `rocmkit-preload`.
    pub fn new(gpus: &[Gpu], kernels: Kernels, library: &[u8]) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("rocmkit-run-").tempdir()?;
        topology::write(folder.path(), gpus)?;
        // Older versions of rocminfo ask this program for the driver, and containers lack it.
        let lsmod = folder.path().join("bin/lsmod");
        fs::create_dir(folder.path().join("bin"))?;
        fs::write(&lsmod, "#!/bin/sh\ncat /proc/modules\n")?;
        fs::set_permissions(&lsmod, Permissions::from_mode(0o755))?;
        let machine = Machine {
            gpus: gpus.to_vec(),
            kernels,
        };
        fs::write(
            folder.path().join(MACHINE_FILE),
            serde_json::to_vec(&machine)?,
        )?;

        // A temporary folder may forbid code, or have a space in its path, which ends an item of the list.
        let mut file = file_in_memory()?;
        file.write_all(library)?;
        let process = fs::read_link("/proc/self")?;
        // Ours comes last, because a sanitizer's runtime must come first.
        let mut preload = std::env::var_os("LD_PRELOAD").unwrap_or_default();
        let (process, number) = (process.display(), file.as_raw_fd());
        let separator = if preload.is_empty() { "" } else { ":" };
        preload.push(format!("{separator}/proc/{process}/fd/{number}"));
        Ok(Self {
            folder,
            _library: file,
            preload,
        })
    }

    /// A command whose program, and every program that it starts, sees these GPUs and no others.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env("LD_PRELOAD", &self.preload)
            .env(FOLDER_VARIABLE, self.folder.path())
            // ROCr would cut small buffers from one block, in which an overrun goes unseen.
            .env("HSA_DISABLE_FRAGMENT_ALLOCATOR", "1");
        if let Some(mut path) = std::env::var_os("PATH") {
            path.extend([":".as_ref(), self.folder.path().join("bin").as_os_str()]);
            command.env("PATH", path);
        }
        end_with_parent(&mut command);
        command
    }

    /// What has happened so far.
    pub fn report(&self) -> io::Result<Report> {
        Report::read(self.folder.path())
    }
}
