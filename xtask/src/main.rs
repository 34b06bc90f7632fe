//! Builds, generated code, tests and benchmarks of the workspace.

#![allow(clippy::print_stdout, clippy::print_stderr)]

mod bench;
mod bindgen;
mod corpus;
mod download;
mod fixtures;
mod gpu;
mod install;
mod kernels;
mod needs;
mod test;
mod triton;

use clap::Parser;

/// Development tasks of rocmkit.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Run the tests; those whose tools are missing are listed as skipped
    Test(test::Args),
    /// Download the real packages that the readers are held to, and test against them
    Corpus(corpus::Args),
    /// Rebuild the binary fixtures with clang
    Fixtures(fixtures::Args),
    /// Measure against peer tools
    Bench(bench::Args),
    /// Regenerate the FFI bindings from the vendors' headers
    Bindgen(bindgen::Args),
    /// Write every kernel as <target>.hsaco
    Kernels(kernels::Args),
    /// Run Triton's machine code on the simulator
    Triton(triton::Args),
}

/// Where cargo puts what it builds.
fn target_dir(sh: &xshell::Shell) -> std::path::PathBuf {
    testkit::root().join(
        sh.var_os("CARGO_TARGET_DIR")
            .unwrap_or_else(|| "target".into()),
    )
}

fn main() -> anyhow::Result<()> {
    let sh = xshell::Shell::new()?;
    sh.change_dir(testkit::root());
    match Task::parse() {
        Task::Test(args) => test::run(&sh, &args),
        Task::Corpus(args) => corpus::run(&sh, &args),
        Task::Fixtures(args) => fixtures::run(&sh, &args),
        Task::Bench(args) => bench::run(&sh, &args),
        Task::Bindgen(args) => bindgen::run(&sh, &args),
        Task::Kernels(args) => kernels::run(&sh, &args),
        Task::Triton(args) => triton::run(&sh, &args),
    }
}
