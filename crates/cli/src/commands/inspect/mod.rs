//! `rocmkit inspect`: what GPU code and ROCm libraries does it hold and need?

mod text;

use std::path::PathBuf;

use rocmkit_api::{InspectQuery, Outcome};

use crate::inputs;
use crate::ui::Ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Wheels, libraries, archives, folders or container images
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List each kernel's wave size, registers, spills and LDS
    #[arg(long)]
    kernels: bool,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let mut query = InspectQuery::default();
    (query.paths, query.kernels) = (args.paths.clone(), args.kernels);
    let answer = inputs::with_progress(|progress| rocmkit_api::inspect(&query, progress));
    inputs::report(ui, &answer.unreadable);
    ui.answer(&answer, |ui| {
        if answer.unreadable.is_empty() || !answer.files.is_empty() {
            text::print(ui, &answer);
        }
    })
}
