//! `rocmkit rocm`.

mod installs;
mod snapshot;
mod string;

use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use rocm_version::{Folder, Search};

use crate::ui::{Exit, Ui};

/// More than any tool prints about its version.
const MAX_INPUT_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A version, file name, package name or tool output; `-` reads it from standard input
    string: Option<String>,
    /// Look for installs under DIR instead of on this machine
    #[arg(long, value_name = "DIR", conflicts_with = "string")]
    root: Option<PathBuf>,
    /// List the installs in a file that `rocmkit snapshot` wrote
    #[arg(long, value_name = "FILE", conflicts_with_all = ["string", "root"])]
    machine: Option<PathBuf>,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Exit> {
    if let Some(path) = &args.machine {
        return snapshot::run(path, ui);
    }
    match (args.string.as_deref(), &args.root) {
        (Some("-"), _) => {
            let mut bytes = Vec::new();
            io::stdin()
                .take(MAX_INPUT_BYTES)
                .read_to_end(&mut bytes)
                .context("cannot read standard input")?;
            string::run(&rocm_version::decode(&bytes), ui)
        }
        (Some(text), _) => string::run(text, ui),
        (None, Some(root)) => {
            ensure!(root.is_dir(), "--root {}: no such folder", root.display());
            installs::run(
                &Search::new(&Folder::new(root))
                    .vars(std::env::vars_os())
                    .run(),
                ui,
            )
        }
        (None, None) => installs::run(&Search::host().run(), ui),
    }
}
