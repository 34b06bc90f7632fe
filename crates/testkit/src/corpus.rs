//! The real packages that the readers are held to, pinned in `fixtures/corpus/packages.tsv`.

use std::path::PathBuf;

/// One pinned package.
#[derive(Clone, Copy)]
pub struct Package {
    /// Its name and version, as its registry's client takes them.
    pub spec: &'static str,
    /// Its file name.
    pub file: &'static str,
    /// The file's SHA-256.
    pub sha256: &'static str,
    size: u64,
}

impl Package {
    /// Whether `cargo xtask test --setup` downloads it. The others need `cargo xtask corpus`.
    pub fn is_small(&self) -> bool {
        self.size < 30_000_000
    }

    /// Where it is kept once downloaded.
    pub fn path(&self) -> PathBuf {
        crate::cache().join("corpus").join(self.file)
    }
}

/// Every package.
pub fn packages() -> impl Iterator<Item = Package> {
    include_str!("../../../fixtures/corpus/packages.tsv")
        .lines()
        .skip(1)
        .map(|line| match line.split('\t').collect::<Vec<_>>()[..] {
            [spec, file, sha256, size] => Package {
                spec,
                file,
                sha256,
                size: size.parse().expect("a size"),
            },
            _ => panic!("a package has four columns: {line}"),
        })
}

/// The package whose file name starts so.
pub fn package(start: &str) -> Package {
    packages()
        .find(|package| package.file.starts_with(start))
        .expect("a pinned package")
}
