//! Embeds the device sources, and with the `ahead-of-time` feature compiles them.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[cfg(feature = "ahead-of-time")]
#[allow(unreachable_pub)]
#[path = "src/compile/command.rs"]
mod command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The include path.
const FOLDERS: [&str; 2] = ["include", "hip"];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let (mut table, mut all) = (String::new(), String::new());
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        for name in sources(Path::new(folder), "")? {
            let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/{folder}/{name}")"#);
            writeln!(table, "({name:?}, include_str!({path})),")?;
            if name.ends_with(".hip") {
                writeln!(all, "#include {name:?}")?;
            }
        }
    }
    fs::write(out.join("files.rs"), format!("&[\n{table}]"))?;
    fs::write(out.join("all.hip"), all)?;

    #[cfg(feature = "ahead-of-time")]
    let built = compile(&out)?;
    #[cfg(not(feature = "ahead-of-time"))]
    let built = "";
    Ok(fs::write(out.join("built.rs"), format!("&[\n{built}]"))?)
}

/// The names that include the source files under `folder`, in order.
fn sources(folder: &Path, prefix: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            names.extend(sources(&entry.path(), &format!("{name}/"))?);
        } else if name.ends_with(".h") || name.ends_with(".hip") {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

/// Compiles every kernel for each target of the build, and returns the rows of their table.
#[cfg(feature = "ahead-of-time")]
fn compile(out: &Path) -> Result<String> {
    let targets = gfx_arch::build::Targets::new().default_list(command::DEFAULT_TARGETS);
    let targets = targets.configure()?;
    println!("cargo::rerun-if-env-changed=ROCMKIT_CLANG");
    // These two differ between a shell and an editor, and would have each rebuild the other's work.
    let is_steady = |name: &&&str| !matches!(**name, "PATH" | "LD_LIBRARY_PATH");
    for name in rocm_version::Search::VARIABLES.iter().filter(is_steady) {
        println!("cargo::rerun-if-env-changed={name}");
    }
    let clang = command::find_clang().ok_or(
        "the ahead-of-time feature needs clang and lld: install them, or set ROCMKIT_CLANG",
    )?;

    let mut rows = String::new();
    for (index, target) in targets.iter().enumerate() {
        let status = command::clang(&clang, target, None)
            .args(FOLDERS.map(|folder| format!("-I{folder}")))
            .arg(out.join("all.hip"))
            .arg("-o")
            .arg(out.join(format!("{index}.hsaco")))
            .status()
            .map_err(|error| format!("cannot run {}: {error}", clang.display()))?;
        if !status.success() {
            return Err(format!("{} cannot compile for {target}", clang.display()).into());
        }
        let code = format!(r#"include_bytes!(concat!(env!("OUT_DIR"), "/{index}.hsaco"))"#);
        writeln!(rows, r#"("{target}", {code}),"#)?;
    }
    Ok(rows)
}
