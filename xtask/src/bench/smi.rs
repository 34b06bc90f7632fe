//! The smi benchmark.

pub(super) fn run(_sh: &xshell::Shell) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
