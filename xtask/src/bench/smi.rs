//! The smi benchmark, which lives with its crate because it must be built optimised.

use xshell::{Shell, cmd};

use crate::needs;

pub(super) fn run(sh: &Shell) -> anyhow::Result<()> {
    needs::ensure(sh, "rocm_smi")?;
    needs::ensure(sh, "namespace")?;
    Ok(cmd!(
        sh,
        "cargo bench --quiet --package rocmkit-smi --bench listing"
    )
    .run()?)
}
