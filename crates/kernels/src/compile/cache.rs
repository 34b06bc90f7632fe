//! Code objects on disk, under the hash of all that they were made from.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use sha2::{Digest, Sha256};

use super::{CompileTarget, Compiler, Program};
use crate::Result;

/// A compiler that compiles each thing once.
///
/// An entry appears whole or not at all, so processes can share a folder. One that is damaged is
/// built again, and a folder that cannot be written only costs time. Entries are never removed;
/// the folder can be deleted at any moment.
#[derive(Debug)]
pub struct Cached<C> {
    compiler: C,
    folder: Option<PathBuf>,
}

impl<C: Compiler> Cached<C> {
    /// Caches in `ROCMKIT_KERNEL_CACHE`, or else in `rocmkit/kernels` under `XDG_CACHE_HOME` or
    /// `~/.cache`. With none of these set, nothing is cached.
    pub fn new(compiler: C) -> Self {
        let variable = |name| {
            env::var_os(name)
                .filter(|v| !v.is_empty())
                .map(PathBuf::from)
        };
        let folder = variable("ROCMKIT_KERNEL_CACHE").or_else(|| {
            let xdg = variable("XDG_CACHE_HOME").filter(|path| path.is_absolute());
            let base = xdg.or_else(|| Some(variable("HOME")?.join(".cache")))?;
            Some(base.join("rocmkit/kernels"))
        });
        Self { compiler, folder }
    }

    /// Caches in this folder. Whoever can write to it chooses what the GPU runs.
    pub fn in_folder(compiler: C, folder: impl Into<PathBuf>) -> Self {
        Self {
            compiler,
            folder: Some(folder.into()),
        }
    }

    fn key(&self, program: &Program, target: &CompileTarget) -> String {
        let flags = target.flags().join(" ");
        let fixed = [
            env!("CARGO_PKG_VERSION"),
            // A compiler of the caller's own could claim clang's identity, and fill its entries.
            std::any::type_name::<C>(),
            self.identity(),
            &flags,
            program.source(),
        ];
        let headers = program.headers().flat_map(|(name, text)| [name, text]);
        let mut hash = Sha256::new();
        for part in fixed.into_iter().chain(headers) {
            hash.update(part.len().to_le_bytes());
            hash.update(part);
        }
        format!("{:x}", hash.finalize())
    }
}

impl<C: Compiler> Compiler for Cached<C> {
    fn identity(&self) -> &str {
        self.compiler.identity()
    }

    fn compile(&self, program: &Program, target: &CompileTarget) -> Result<Vec<u8>> {
        let Some(folder) = &self.folder else {
            return self.compiler.compile(program, target);
        };
        let key = self.key(program, target);
        if let Some(code) = read(folder, &key) {
            return Ok(code);
        }
        let code = self.compiler.compile(program, target)?;
        let _ = write(folder, &key, &code);
        Ok(code)
    }
}

impl<C: Compiler> fmt::Display for Cached<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.compiler, f)
    }
}

/// Follows the code in an entry. It covers the key, so an entry under another's name is damaged too.
fn checksum(key: &str, code: &[u8]) -> [u8; 32] {
    Sha256::new()
        .chain_update(key)
        .chain_update(code)
        .finalize()
        .into()
}

fn read(folder: &Path, key: &str) -> Option<Vec<u8>> {
    let entry = fs::read(folder.join(key)).ok()?;
    let (code, stored) = entry.split_last_chunk()?;
    (checksum(key, code) == *stored).then(|| code.to_vec())
}

fn write(folder: &Path, key: &str, code: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(code)?;
    file.write_all(&checksum(key, code))?;
    file.persist(folder.join(key))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    /// "Compiles" to the source's own bytes, and counts how often.
    #[derive(Debug, Default)]
    struct Echo {
        identity: &'static str,
        calls: AtomicUsize,
    }

    impl fmt::Display for Echo {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("echo")
        }
    }

    impl Compiler for Echo {
        fn identity(&self) -> &str {
            self.identity
        }
        fn compile(&self, program: &Program, _: &CompileTarget) -> Result<Vec<u8>> {
            self.calls.fetch_add(1, Relaxed);
            Ok(program.source().into())
        }
    }

    fn target(name: &str) -> CompileTarget {
        CompileTarget::new(name.parse().unwrap())
    }

    /// Whether a new process would have to compile.
    fn misses(
        folder: &Path,
        identity: &'static str,
        program: &Program,
        target: CompileTarget,
    ) -> bool {
        let cached = Cached::in_folder(
            Echo {
                identity,
                ..Echo::default()
            },
            folder,
        );
        assert_eq!(
            cached.compile(program, &target).unwrap(),
            program.source().as_bytes()
        );
        cached.compiler.calls.into_inner() == 1
    }

    #[test]
    fn each_input_is_part_of_the_key() {
        let folder = tempfile::tempdir().unwrap();
        let program = Program::new("p", "code");
        let with_header = |text| program.clone().with_header("a.h", text).unwrap();
        let inputs = [
            ("one", program.clone(), target("gfx1100")),
            ("two", program.clone(), target("gfx1100")),
            ("one", Program::new("p", "other"), target("gfx1100")),
            ("one", with_header("1"), target("gfx1100")),
            ("one", with_header("2"), target("gfx1100")),
            (
                "one",
                program.clone(),
                target("gfx1100").with_wave_size(64).unwrap(),
            ),
            ("one", program.clone(), target("gfx90a")),
            ("one", program.clone(), target("gfx90a:xnack+")),
        ];
        for first_time in [true, false] {
            for (identity, program, target) in &inputs {
                assert_eq!(
                    misses(folder.path(), identity, program, *target),
                    first_time
                );
            }
        }
    }

    #[test]
    fn one_compiler_cannot_fill_the_entries_of_another() {
        let (program, target) = (Program::new("p", "code"), target("gfx942"));
        let (one, other) = (Echo::default(), Cached::new(Echo::default()));
        assert_eq!(one.identity(), other.identity());
        assert_ne!(
            Cached::new(one).key(&program, &target),
            Cached::new(other).key(&program, &target)
        );
    }

    #[test]
    fn a_damaged_entry_is_rebuilt() {
        let folder = tempfile::tempdir().unwrap();
        let misses = || {
            misses(
                folder.path(),
                "",
                &Program::new("p", "code"),
                target("gfx942"),
            )
        };
        assert!(misses());
        let entry = fs::read_dir(&folder)
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        let good = fs::read(&entry).unwrap();
        let of_another_key = [&b"evil"[..], &checksum("other", b"evil")].concat();
        let flipped = [b"C", &good[1..]].concat();
        for damaged in [&[], &good[..good.len() - 1], &flipped, &of_another_key] {
            fs::write(&entry, damaged).unwrap();
            assert!(misses());
            assert_eq!(fs::read(&entry).unwrap(), good);
        }
    }

    #[test]
    fn a_folder_that_cannot_be_made_only_costs_time() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let folder = file.path().join("below-a-file");
        for _ in 0..2 {
            assert!(misses(
                &folder,
                "",
                &Program::new("p", "code"),
                target("gfx942")
            ));
        }
    }

    #[test]
    fn a_reader_never_sees_half_an_entry() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, code) = (folder.path(), vec![7; 1 << 16]);
        write(folder, "key", &code).unwrap();
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| (0..50).for_each(|_| write(folder, "key", &code).unwrap()));
            while !writer.is_finished() {
                assert_eq!(fs::read(folder.join("key")).unwrap().len(), code.len() + 32);
            }
        });
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    }
}
