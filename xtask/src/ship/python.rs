//! `cargo xtask python`: the Python module's tests, which `wheel` also runs on the installed wheel.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use super::machines;
use crate::{install, needs};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Passed on to pytest, such as `-k devices`
    #[arg(last = true)]
    pytest: Vec<String>,
}

pub(crate) fn run(sh: &Shell, args: &Args) -> Result<()> {
    cmd!(
        sh,
        "cargo build --quiet --package rocmkit --package rocmkit-python"
    )
    .run()?;
    let built = crate::target_dir(sh).join("debug");
    let packages = built.join("python");
    assemble(sh, &built, &packages)?;
    test(sh, &packages, &built.join("rocmkit"), &args.pytest)
}

/// Makes the package in the folder `packages`, from the module that cargo has put in `built`.
pub(crate) fn assemble(sh: &Shell, built: &Path, packages: &Path) -> Result<()> {
    sh.remove_path(packages)?;
    sh.create_dir(packages)?;
    cmd!(sh, "cp --recursive crates/python/python/rocmkit {packages}")
        .quiet()
        .run()?;
    let module = packages.join("rocmkit/_native.abi3.so");
    Ok(sh.copy_file(built.join("librocmkit_python.so"), module)?)
}

/// Holds the package in the folder `packages` to its tests, to its stubs and to `program`.
pub(super) fn test(sh: &Shell, packages: &Path, program: &Path, args: &[String]) -> Result<()> {
    needs::ensure(sh, "python_lint")?;
    needs::ensure(sh, "namespace")?;
    let pytest = install::venv(sh, "pytest", &["pytest==9.2.0"])?.join("bin/pytest");
    let stubtest = testkit::cache().join("python-lint/bin/stubtest");
    let (scratch, tests) = (
        sh.create_temp_dir()?,
        testkit::root().join("crates/python/tests"),
    );
    machines::write(scratch.path());

    let _cwd = sh.push_dir(scratch.path());
    let _path = sh.push_env("PYTHONPATH", packages);
    cmd!(
        sh,
        "{pytest} --quiet -rs -p no:cacheprovider {tests} {args...}"
    )
    .env("ROCMKIT_BIN", program)
    .env("ROCMKIT_TEST_MACHINES", scratch.path())
    .run()?;
    Ok(cmd!(sh, "{stubtest} rocmkit").run()?)
}
