//! `cargo xtask test --gpu`.

pub(crate) fn run(_sh: &xshell::Shell) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
