//! Wheels, tars, Debian and conda packages and images, with the metadata in them, up to a verdict.

#![no_main]

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

use flate2::{Compression, write::GzEncoder};
use rocmkit_compat::{ArtifactKind, Machine, Verdict};
use rocmkit_scan::{Checker, Inventory, Scanner};

static FILE: LazyLock<PathBuf> = LazyLock::new(|| rocmkit_fuzz::scratch().join("input"));
static MACHINE: LazyLock<Machine> = LazyLock::new(|| rocmkit_fuzz::machine("gfx942", "7.2"));

fn scan(bytes: &[u8]) -> Inventory {
    fs::write(&*FILE, bytes).unwrap();
    Scanner::new().scan(&*FILE)
}

libfuzzer_sys::fuzz_target!(init: rocmkit_fuzz::use_one_thread(), |data: &[u8]| {
    let mut bytes = data.to_vec();
    rocmkit_fuzz::mend_tar_headers(&mut bytes);
    let inventory = scan(&bytes);
    // A lone file's libraries would be looked for on this machine's disk.
    if inventory.kind() == ArtifactKind::File {
        return;
    }
    let is_whole = inventory.unreadable().is_empty();
    let report = Checker::new()
        .with_inventories([inventory.clone()])
        .judge(&MACHINE);
    assert!(is_whole || report.verdict() != Verdict::Yes);

    // A compressed tar is read by other code, in one pass.
    if is_whole && bytes.get(257..262) == Some(b"ustar") {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::none());
        gzip.write_all(&bytes).unwrap();
        let streamed = scan(&gzip.finish().unwrap());
        let files = |it: &Inventory| {
            Vec::from_iter(it.files().map(|it| (it.path().to_owned(), it.binary().clone())))
        };
        if streamed.unreadable().is_empty() {
            assert_eq!(files(&inventory), files(&streamed));
        }
    }
});
