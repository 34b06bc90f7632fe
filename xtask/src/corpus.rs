//! `cargo xtask corpus`.

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_sh: &xshell::Shell, _args: &Args) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
