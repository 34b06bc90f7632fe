//! Lists this machine's ROCm installs, and checks the one in use against a requirement.

#![allow(clippy::print_stdout)]

use rocm_version::{Search, VersionReq};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let wanted: VersionReq = ">=6.4".parse()?;
    let found = Search::host().run();
    for problem in found.problems() {
        println!("warning: {problem}");
    }
    for install in found.all() {
        println!("{} ({})", install.root().display(), install.kind());
    }

    let Some((install, reason)) = found.in_use() else {
        println!("no ROCm is in use on this machine");
        return Ok(());
    };
    println!("in use: {}, as {reason}", install.root().display());
    match install.release() {
        Some(rocm) if rocm.satisfies(&wanted) => println!("ROCm {rocm} meets {wanted}"),
        Some(rocm) => println!("ROCm {rocm} does not meet {wanted}"),
        None => println!("its files do not say which release it is"),
    }
    Ok(())
}
