//! `rocmkit inspect`: what GPU code and ROCm libraries does it hold and need?

mod summary;
mod text;

use std::path::PathBuf;

use rocmkit_scan::Scanner;

use self::summary::Summary;
use crate::inputs;
use crate::ui::{Exit, Ui};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Wheels, libraries, archives, folders or container images
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List each kernel's wave size, registers, spills and LDS
    #[arg(long)]
    kernels: bool,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Exit> {
    let scanner = if args.kernels {
        Scanner::new().with_kernels()
    } else {
        Scanner::new()
    };
    let inventories = inputs::scan(scanner, &args.paths);
    let summary = Summary::new(&inventories, args.kernels);
    let exit = inputs::report(ui, &summary.unreadable);
    if ui.wants_json() {
        ui.json(&summary)?;
    } else if exit == Exit::Yes || !summary.files.is_empty() {
        text::print(ui, &summary, &inventories);
    }
    Ok(exit)
}
