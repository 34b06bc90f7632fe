//! squashfs, SIF, RPM, cpio, 7z, sparse tars, installers and the rarer codecs.

#![no_main]

use std::sync::LazyLock;

use rocmkit_compat::{Machine, Verdict};
use rocmkit_scan::Checker;

static MACHINE: LazyLock<Machine> = LazyLock::new(|| rocmkit_fuzz::machine("gfx942", "7.2"));

/// Puts the checksums of a 7z archive's header right, or no changed header would get past them.
fn mend_7z_header(bytes: &mut [u8]) -> Option<()> {
    let crc = |bytes: &[u8]| {
        let mut crc = flate2::Crc::new();
        crc.update(bytes);
        crc.sum().to_le_bytes()
    };
    let offset = usize::from_le_bytes(*bytes.strip_prefix(b"7z")?.get(10..)?.first_chunk()?);
    let header = bytes.get(offset.checked_add(32)?..)?;
    let (len, sum) = (header.len().to_le_bytes(), crc(header));
    bytes[20..28].copy_from_slice(&len);
    bytes[28..32].copy_from_slice(&sum);
    let sum = crc(&bytes[12..32]);
    bytes[8..12].copy_from_slice(&sum);
    Some(())
}

libfuzzer_sys::fuzz_target!(init: rocmkit_fuzz::use_one_thread(), |data: &[u8]| {
    let mut bytes = data.to_vec();
    mend_7z_header(&mut bytes);
    rocmkit_fuzz::mend_tar_headers(&mut bytes);
    let checker = Checker::new().with_source("input", &bytes, bytes.len() as u64);
    let report = checker.judge(&MACHINE);
    assert!(report.unreadable().is_empty() || report.verdict() != Verdict::Yes);
});
