//! `rocmkit snapshot`.

use rocmkit_api::Outcome;

use crate::machine::SourceArgs;
use crate::ui::Ui;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep the names of users and hosts, and home paths
    #[arg(long)]
    keep_names: bool,
    #[command(flatten)]
    source: SourceArgs,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let take = match args.keep_names {
        true => rocmkit_api::snapshot_with_names,
        false => rocmkit_api::snapshot,
    };
    ui.json(&take(&args.source.spec())?)?;
    Ok(Outcome::Yes)
}
