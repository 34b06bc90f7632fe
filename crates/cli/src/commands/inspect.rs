//! `rocmkit inspect`.

use crate::ui::{Exit, Ui};

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: &Args, _ui: &mut Ui) -> anyhow::Result<Exit> {
    anyhow::bail!("`inspect` is not built yet")
}
