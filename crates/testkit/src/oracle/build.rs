//! Builds each library once with clang, and keeps it in the cache.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;

use super::process::{Result, output};
use crate::verdicts::Case;

const KERNEL: &str = include_str!("../../../../fixtures/src/oracle_kernel.hip");
const PROBE: &str = include_str!("../../../../fixtures/src/oracle_probe.c");

fn source(name: &str) -> PathBuf {
    crate::root().join("fixtures/src").join(name)
}

/// The file that `command` writes when it is given `-o`. Its name stands for `recipe`.
fn cached(recipe: impl Hash, extension: &str, command: &mut Command) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    recipe.hash(&mut hasher);
    let folder = crate::cache().join("oracle");
    let path = folder.join(format!("{:016x}.{extension}", hasher.finish()));
    if !path.exists() {
        // Another thread or process may be building the same file.
        let thread = std::thread::current().id();
        let part = path.with_extension(format!("{}-{thread:?}", std::process::id()));
        fs::create_dir_all(&folder).map_err(|it| it.to_string())?;
        let done = output(command.arg("-o").arg(&part))?;
        if !done.status.success() {
            return Err(String::from_utf8_lossy(&done.stderr).into_owned());
        }
        fs::rename(&part, &path).map_err(|it| it.to_string())?;
    }
    Ok(path)
}

fn clang(flags: &str) -> Command {
    let mut clang = Command::new("clang-22");
    clang.args(flags.split(' '));
    clang
}

/// The program that asks a runtime.
pub(super) fn probe() -> Result<PathBuf> {
    let mut command = clang("-std=c23 -O1 -Wall -Wextra -Werror -fuse-ld=lld");
    cached(PROBE, "probe", command.arg(source("oracle_probe.c")))
}

fn bundle(case: &Case, index: usize) -> Result<PathBuf> {
    let targets = &case.bundles[index];
    let version = &case.version;
    let mut command = clang(&format!(
        "-x hip -nogpuinc -nogpulib -O1 -fPIC -c -DKERNEL=kernel{index} -cuid={index} -mcode-object-version={version}"
    ));
    command.args(targets.iter().map(|it| format!("--offload-arch={it}")));
    if targets.iter().any(|it| it == "amdgcnspirv") {
        command.args(["-use-spirv-backend", "-Wno-unused-command-line-argument"]);
    }
    match case.container.strip_prefix("ccob") {
        Some(header) => command
            .arg("--offload-compress")
            .env("COMPRESSED_BUNDLE_FORMAT_VERSION", header),
        None if case.container == "new-driver" => command.arg("--offload-new-driver"),
        None => &mut command,
    };
    let recipe = (KERNEL, index, targets, version, &case.container);
    cached(recipe, "o", command.arg(source("oracle_kernel.hip")))
}

/// A library with a kernel in each of the case's bundles, which needs the HIP of its runtime.
pub(super) fn library(case: &Case) -> Result<PathBuf> {
    let bundles = (0..case.bundles.len()).map(|index| bundle(case, index));
    let mut inputs = bundles.collect::<Result<Vec<_>>>()?;
    let soname = case.hip_soname();
    let mut empty_hip = clang(&format!(
        "-x c /dev/null -shared -fuse-ld=lld -Wl,-soname,{soname}"
    ));
    inputs.push(cached(soname, "so", &mut empty_hip)?);
    let mut command = clang("-shared -fuse-ld=lld");
    let names = Vec::from_iter(inputs.iter().map(|it| it.file_name()));
    cached(names, "so", command.args(&inputs))
}
