//! The outside programs: `llvm-objdump` for the text, and `cargo` for the HIP stand-in.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs, io};

use tempfile::NamedTempFile;

use crate::Error;
use crate::isa::Isa;

const WORKSPACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Disassembles a code object, or returns the text of an earlier run.
pub(crate) fn disassemble(elf: &[u8], isa: Isa, lanes: usize) -> Result<String, Error> {
    let mut features = vec![format!("+wavefrontsize{lanes}")];
    if isa.major >= 11 {
        // Without it, an instruction on the high half of a register does not decode.
        features.push("+real-true16".to_owned());
    }
    let features = format!("--mattr={}", features.join(","));
    let program = env::var("ROCMKIT_SIM_OBJDUMP").unwrap_or_else(|_| "llvm-objdump-22".to_owned());

    let mut hasher = DefaultHasher::new();
    (elf, &features, &program).hash(&mut hasher);
    let folder = env::var_os("ROCMKIT_CACHE")
        .map_or_else(|| Path::new(WORKSPACE).join("target/cache"), PathBuf::from)
        .join("disassembly");
    let cached = folder.join(format!("{:016x}.s", hasher.finish()));
    if let Ok(text) = fs::read_to_string(&cached) {
        return Ok(text);
    }

    let file = temporary(&env::temp_dir(), elf)
        .map_err(|error| Error::Tool(format!("cannot write a temporary file: {error}")))?;
    let text = output(
        Command::new(&program)
            .args(["-d", &features])
            .arg(file.path()),
    )?;
    // A cache that cannot be written only costs time.
    let _ = temporary(&folder, text.as_bytes()).map(|file| file.persist(cached));
    Ok(text)
}

fn temporary(folder: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(contents)?;
    Ok(file)
}

fn output(command: &mut Command) -> Result<String, Error> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .map_err(|error| Error::Tool(format!("cannot run {program}: {error}")))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Tool(format!("{program} failed: {}", stderr.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The path of the stand-in for `libamdhip64`.
///
/// That is `ROCMKIT_SIM_LIBRARY` if it is set. Otherwise cargo builds the library, once a process.
pub fn hip_library() -> Result<PathBuf, Error> {
    static BUILT: OnceLock<Result<PathBuf, String>> = OnceLock::new();
    if let Some(path) = env::var_os("ROCMKIT_SIM_LIBRARY") {
        return Ok(path.into());
    }
    let built = BUILT.get_or_init(|| build_hip_library().map_err(|error| error.to_string()));
    built.clone().map_err(Error::Tool)
}

fn build_hip_library() -> Result<PathBuf, Error> {
    let messages = output(
        Command::new(env!("CARGO"))
            .args(["build", "--quiet", "--package", "rocmkit-sim-hip"])
            .arg("--message-format=json-render-diagnostics")
            .current_dir(WORKSPACE),
    )?;
    let name = format!("{DLL_PREFIX}rocmkit_sim_hip{DLL_SUFFIX}");
    let path = messages.split('"').find(|text| text.ends_with(&name));
    path.map(PathBuf::from)
        .ok_or_else(|| Error::Tool(format!("cargo did not build {name}")))
}
