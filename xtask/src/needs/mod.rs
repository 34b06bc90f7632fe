//! What tests need beyond Rust. The tests of need `x` are ignored tests in a module `needs_x`.

mod arch;
mod kernels;
mod lint;
mod matrix;
mod run;
mod smi;
mod tools;
mod version;

use anyhow::{Context, Result, ensure};
use xshell::Shell;

/// A tool or download that `cargo xtask test --setup` provides.
pub(crate) struct Need {
    /// `clang`, for the tests in modules named `needs_clang`.
    pub(crate) name: &'static str,
    /// Whether it is there.
    pub(crate) probe: fn(&Shell) -> bool,
    /// Installs it on Debian 12.
    pub(crate) install: fn(&Shell) -> Result<()>,
}

impl Need {
    /// Installs it unless it is there.
    pub(crate) fn ensure(&self, sh: &Shell) -> Result<()> {
        if !(self.probe)(sh) {
            (self.install)(sh).with_context(|| format!("cannot install `{}`", self.name))?;
            ensure!(
                (self.probe)(sh),
                "`{}` is still missing after its install",
                self.name
            );
        }
        Ok(())
    }
}

pub(crate) fn all() -> impl Iterator<Item = &'static Need> {
    [
        tools::NEEDS,
        arch::NEEDS,
        version::NEEDS,
        smi::NEEDS,
        kernels::NEEDS,
        run::NEEDS,
        matrix::NEEDS,
        lint::NEEDS,
    ]
    .into_iter()
    .flatten()
}

/// Installs the need of that name unless it is there.
pub(crate) fn ensure(sh: &Shell, name: &str) -> Result<()> {
    all()
        .find(|need| need.name == name)
        .with_context(|| format!("no need is named `{name}`"))?
        .ensure(sh)
}

/// Whether all these programs are on `PATH`.
pub(crate) fn on_path(programs: &[&str]) -> bool {
    programs
        .iter()
        .all(|program| testkit::which(program).is_some())
}

/// Whether all these paths are in the cache.
fn cached(paths: &[&str]) -> bool {
    paths
        .iter()
        .all(|path| testkit::cache().join(path).exists())
}
