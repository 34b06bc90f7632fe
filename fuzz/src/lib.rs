//! What the fuzz targets share.

use std::path::PathBuf;
use std::{env, fs, process};

use gfx_arch::Gpu;
use rocm_version::RocmVersion;
use rocmkit_compat::{Finding, Machine};

/// An empty folder of this process. `cargo xtask fuzz` sets `TMPDIR`, and removes it afterwards.
pub fn scratch() -> PathBuf {
    let folder = env::temp_dir().join(format!("rocmkit-fuzz-{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Keeps rayon's work on the calling thread, so that an input always takes the same path.
pub fn use_one_thread() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
    pool.use_current_thread().build_global().unwrap();
}

/// One GPU with one release.
pub fn machine(gpu: &str, rocm: &str) -> Machine {
    Machine::default()
        .with_devices([gpu.parse::<Gpu>().unwrap()])
        .with_rocm(rocm.parse::<RocmVersion>().unwrap())
}

/// The text as PowerShell's `>` saves it.
pub fn utf16(text: &str) -> Vec<u8> {
    let units = [0xfeff].into_iter().chain(text.encode_utf16());
    units.flat_map(u16::to_le_bytes).collect()
}

/// Holds findings to what a renderer relies on. Their file has `lines` lines.
pub fn assert_printable(findings: &[Finding], lines: usize) {
    for finding in findings {
        assert!(!finding.message().is_empty(), "{finding:?}");
        let is_in_file = |line| (1..=lines as u64).contains(&line);
        assert!(finding.line().is_none_or(is_in_file), "{finding:?}");
        if let Some(excerpt) = finding.excerpt() {
            assert!(excerpt.text().get(excerpt.span()).is_some(), "{finding:?}");
        }
    }
}

/// How many lines the bytes can have, whichever way their lines end.
pub fn most_lines(bytes: &[u8]) -> usize {
    bytes.split(|byte| b"\r\n".contains(byte)).count()
}

/// Puts the checksum of each tar header right, or no changed header would get past it.
pub fn mend_tar_headers(bytes: &mut [u8]) {
    for block in bytes.chunks_exact_mut(512) {
        if &block[257..262] == b"ustar" {
            block[148..156].fill(b' ');
            let sum: u32 = block.iter().copied().map(u32::from).sum();
            block[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
        }
    }
}
