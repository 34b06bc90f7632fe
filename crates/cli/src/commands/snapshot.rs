//! `rocmkit snapshot`.

use rocmkit_api::Outcome;

use crate::machine::SourceArgs;
use crate::ui::Ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    ui.json(&rocmkit_api::snapshot(&args.source.spec())?)?;
    Ok(Outcome::Yes)
}
