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
        for at in (10..bytes.len()).step_by(61) {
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

/// A 7z archive that is only this header, with the right checksums.
fn seven_zip(header: &[u8]) -> Vec<u8> {
    let crc = |bytes: &[u8]| {
        let gzip = Scratch::new();
        let gzip = std::fs::read(gzip.write("x", bytes).sh("gzip x").path("x.gz")).unwrap();
        gzip[gzip.len() - 8..][..4].to_vec()
    };
    let start = [
        &[0; 8][..],
        &(header.len() as u64).to_le_bytes(),
        &crc(header),
    ]
    .concat();
    [
        b"7z\xbc\xaf\x27\x1c\0\x04",
        &crc(&start)[..],
        &start,
        header,
    ]
    .concat()
}

#[test]
#[ignore = "needs the packers"]
fn the_limits_hold_for_every_reader() {
    let scratch = Scratch::new();
    let refused = |error: &str| {
        let run = scratch.run(&format!("check out {MACHINE}"));
        assert!(
            run.code == 2 && run.stderr.contains(error),
            "{error}: {run}"
        );
    };
    for script in [
        "squash out",
        "sevenzip",
        "rpm",
        "makeself",
        "tar -C in -cjf out .",
    ] {
        scratch.sh("rm -rf in").copy("in/x", "plain.so");
        scratch.pack(&format!(
            "for _ in $(seq 9); do rm -f out; {script} > /dev/null; cp out in/x; done"
        ));
        refused("nested more than 8 deep");
    }
    // 2^40 files, then 2^40 blocks.
    let huge = b"\xff\0\0\0\0\0\x01\0\0";
    scratch.write(
        "out",
        seven_zip(&[b"\x01\x05", &huge[..], b"\0\0"].concat()),
    );
    refused("more than 4000000 entries");
    scratch.write("out", seven_zip(&[b"\x01\x04\x07\x0b", &huge[..]].concat()));
    refused("more than 512 MiB of memory");
    // A tar of 5 GiB, which is one hole.
    scratch.sh("rm -r in; mkdir in; truncate -s 5G big; tar -c big | head -c 512 > in/x; truncate -s 6G in/x");
    scratch.sh("bsdtar -C in -cf out x");
    refused("unpacks to more than 4 GiB");
}

/// A member's reader meets the error first, and then the archive's reads on.
#[test]
#[ignore = "needs the packers"]
fn a_decoder_that_has_failed_is_not_asked_again() {
    let scratch = Scratch::new();
    scratch
        .copy("in/x.so", "plain.so")
        .pack("sevenzip -mhc=off -mf=off");
    let bytes = std::fs::read(scratch.path("out")).unwrap();
    // The packed size and the properties of LZMA2's first chunk, and the start of its data.
    for (at, change) in (35..48).flat_map(|at| [(at, 0x01), (at, 0x60)]) {
        let mut bytes = bytes.clone();
        bytes[at] ^= change;
        let run = scratch.write("x", bytes).run("inspect x");
        assert!(
            run.code == 2 && run.stderr.contains("error: x"),
            "byte {at}: {run}"
        );
    }
}
