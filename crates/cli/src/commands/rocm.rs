//! `rocmkit rocm`.

mod installs;
mod string;

use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::Context;
use rocmkit_api::Outcome;

use crate::machine::SourceArgs;
use crate::ui::Ui;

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

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    match args.string.as_deref() {
        Some("-") => {
            let mut bytes = Vec::new();
            io::stdin()
                .take(MAX_INPUT_BYTES)
                .read_to_end(&mut bytes)
                .context("cannot read standard input")?;
            string::run(&rocm_version::decode(&bytes), ui)
        }
        Some(text) => string::run(text, ui),
        None => {
            let (root, machine) = (args.root.clone(), args.machine.clone());
            let answer = rocmkit_api::installs(&SourceArgs { root, machine }.spec())?;
            ui.answer(&answer, |ui| installs::print(&answer, ui))
        }
    }
}
