//! `rocmkit man-pages`.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use rocmkit_api::{Answer, Outcome};
use serde::Serialize;

use crate::ui::Ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write them, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

#[derive(Serialize)]
struct Written {
    path: String,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    fs::create_dir_all(&args.folder)
        .and_then(|()| clap_mangen::generate_to(crate::Cli::command(), &args.folder))
        .with_context(|| format!("cannot write man pages into {}", args.folder.display()))?;
    let path = args.folder.to_string_lossy().into_owned();
    ui.answer(&Answer::new(Outcome::Yes, Written { path }), |_| {})
}
