//! `cargo xtask kernels`: every kernel, as one code object for each target.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rocmkit_kernels::gfx_arch::TargetList;
use rocmkit_kernels::{Clang, CompileTarget, Compiler, DEFAULT_TARGETS, Program};
use xshell::Shell;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder to write <target>.hsaco to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The targets to compile for
    #[arg(long, value_name = "LIST", default_value = DEFAULT_TARGETS)]
    targets: TargetList,
    /// Compile for waves of this size in place of each target's own
    #[arg(long, value_name = "LANES")]
    wave_size: Option<u32>,
}

pub(crate) fn run(_sh: &Shell, args: &Args) -> Result<()> {
    let (clang, out) = (Clang::find()?, &args.out);
    let target = |id| {
        args.wave_size
            .into_iter()
            .try_fold(CompileTarget::new(id), CompileTarget::with_wave_size)
    };
    let targets = args
        .targets
        .iter()
        .map(target)
        .collect::<Result<Vec<_>, _>>()?;
    // Not through the shell, whose paths start at the workspace and not where the user stands.
    std::fs::create_dir_all(out).with_context(|| format!("cannot make {}", out.display()))?;
    for target in targets {
        let path = out.join(format!("{}.hsaco", target.id()));
        let code = clang.compile(&Program::all(), &target)?;
        std::fs::write(&path, code).with_context(|| format!("cannot write {}", path.display()))?;
        println!("{}", path.display());
    }
    Ok(())
}
