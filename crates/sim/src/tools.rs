//! Runs `llvm-objdump`, and keeps its text.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use std::{env, fs, io};

use tempfile::NamedTempFile;

use crate::Error;
use crate::isa::Isa;

pub(crate) const WORKSPACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The last line of a cached listing that is whole.
const END: &str = "; end\n";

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
    if let Ok(text) = fs::read_to_string(&cached)
        && text.ends_with(END)
    {
        return Ok(text);
    }

    let file = temporary(&env::temp_dir(), elf)
        .map_err(|error| Error::Tool(format!("cannot write a temporary file: {error}")))?;
    let text = output(
        Command::new(&program)
            .args(["-d", &features])
            .arg(file.path()),
    )? + END;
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

/// What a program that succeeds writes to standard output.
pub(crate) fn output(command: &mut Command) -> Result<String, Error> {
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
