//! Containers that are cut short or have a byte changed.

use super::MACHINE;
use super::formats::READ;
use crate::support::Scratch;

#[test]
#[ignore = "needs the packers"]
fn one_that_is_cut_short_is_named() {
    let scratch = Scratch::with_good_folder();
    scratch.with_library("generic.so");
    for script in READ.iter().chain(&["sif"]) {
        scratch.pack(script);
        let bytes = std::fs::read(scratch.path("out")).unwrap();
        // Padding is no loss.
        let len = bytes.iter().rposition(|it| *it != 0).unwrap();
        let run = scratch
            .write("d/x", &bytes[..len - 700])
            .run(&format!("check d {MACHINE}"));
        assert!(
            run.code == 2 && run.stderr.contains("d/x"),
            "{script}: {run}"
        );
    }
}

/// The library has no code for the GPU, so no change to the container around it may give a yes.
#[test]
#[ignore = "needs the packers"]
fn a_changed_byte_gives_no_yes() {
    let scratch = Scratch::with_good_folder();
    scratch.copy("in/x.so", "plain.so");
    let machine = rocmkit_scan::MachineSpec::default();
    let machine = machine
        .with_gpus(["gfx1101".parse().unwrap()])
        .read()
        .unwrap();
    for script in ["squash out", "rpm", "sevenzip", "tar -cjf out in"] {
        let bytes = std::fs::read(scratch.pack(script).path("out")).unwrap();
        // Past the magic.
        for at in (10..bytes.len()).step_by(7) {
            let mut bytes = bytes.clone();
            bytes[at] ^= 0x44;
            let report = rocmkit_scan::check([scratch.write("d/x", bytes).path("d")], &machine);
            assert_ne!(
                report.verdict(),
                rocmkit_compat::Verdict::Yes,
                "{script}, byte {at}"
            );
        }
    }
}
