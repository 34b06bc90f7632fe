//! Images and root file systems, alone and inside other things.

use super::{MACHINE, NO};
use crate::support::Scratch;

/// The layout `oci`: the folder `in` and a file that a later layer removes, then an empty layer.
const BUILD: &str = "rm -rf oci empty; mkdir empty; umoci init --layout oci; umoci new --image oci:x
    for layer in 'in /' 'old.so /app/old.so' '--whiteout /app/old.so'; do umoci insert --rootless --image oci:x $layer; done
    tar -cT /dev/null > empty.tar; umoci raw add-layer --image oci:x empty.tar
    umoci config --image oci:x --architecture amd64 --config.env LD_LIBRARY_PATH=/opt/rocm-7.2.0/lib
    copy() { skopeo --insecure-policy copy -q --tmpdir . \"$@\"; }";

const FORMS: &[&str] = &[
    "cp -r oci out",
    "copy oci:oci:x oci-archive:out",
    "copy oci:oci:x docker-archive:out:name:tag",
    "copy oci:oci:x dir:out",
    "copy oci:oci:x dir:out --format v2s2 --dest-decompress",
    "copy oci:oci:x oci:out --dest-compress --dest-compress-format zstd",
    "sif",
    "squash out -comp zstd",
];

/// Packs `in` in each form. The host's ROCm would make each a yes.
#[track_caller]
fn every_form(scratch: &Scratch, verdict: &str) {
    scratch
        .copy("old.so", "plain.so")
        .copy("d/generic.so", "generic.so");
    for form in FORMS {
        scratch.pack(&format!(
            "{BUILD}; {form}; rm -rf d/x *.zip; cp -r out d/x; tar -czf nested d; zip -qr wrapped.zip out"
        ));
        for path in ["out", "d", "nested", "wrapped.zip"] {
            assert_eq!(scratch.judge(path), verdict, "{form}, as {path}");
        }
    }
}

fn system(fixture: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .copy("in/app/x.so", fixture)
        .write("in/etc/ld.so.conf", "/opt/rocm-7.2.0/lib\n")
        .copy("in/cached/x.so", "plain.so")
        .sh("tar -czf in/app/cached.tgz in/cached; rm -r in/cached");
    scratch
}

fn with_rocm(scratch: &Scratch) -> &Scratch {
    scratch
        .write("in/opt/rocm-7.2.0/.info/version", "7.2.0\n")
        .copy("in/opt/rocm-7.2.0/lib/libamdhip64.so.7", "libamdhip64.so.7")
}

#[test]
#[ignore = "needs the packers"]
fn the_hosts_rocm_serves_no_image() {
    every_form(&system("generic.so"), "no no-rocm");
}

#[test]
#[ignore = "needs the packers"]
fn an_image_with_rocm_gives_its_librarys_verdict() {
    every_form(with_rocm(&system("generic.so")), "yes");
    every_form(with_rocm(&system("plain.so")), NO);
}

/// Writes the manifest of `docker save` in the folder `saved`.
fn save<'a>(scratch: &'a Scratch, images: &[&[&str]]) -> &'a Scratch {
    let image = |layers| serde_json::json!({"Config": "config.json", "Layers": layers});
    let manifest = serde_json::Value::from_iter(images.iter().map(image));
    scratch
        .write(
            "saved/config.json",
            r#"{"architecture": "amd64", "config": {}}"#,
        )
        .write("saved/manifest.json", manifest.to_string())
}

#[test]
#[ignore = "needs the packers"]
fn only_a_manifest_makes_a_layer() {
    let scratch = system("generic.so");
    // Jib names a layer by its digest and its format.
    let jib = format!("{}.tar.gz", "a".repeat(64));
    with_rocm(&scratch).sh(&format!(
        "mkdir saved; tar -C in -czf saved/{jib} .; cp saved/{jib} saved/first"
    ));
    assert_eq!(
        scratch
            .sh(&format!("cp saved/{jib} .; tar -cf x.tar {jib}"))
            .judge("x.tar"),
        NO
    );
    for (layer, other) in [(jib.as_str(), "first"), ("first", &jib)] {
        save(&scratch, &[&[layer]]).sh(&format!("tar -czf x.tgz --exclude {other} saved"));
        assert_eq!(scratch.judge("x.tgz"), "yes", "{layer}");
    }
    // What lies beside an image is judged too.
    assert_eq!(save(&scratch, &[&[&jib]]).judge("saved"), NO);
}

#[test]
#[ignore = "needs the packers"]
fn each_of_several_images_is_judged() {
    let scratch = system("generic.so");
    scratch.sh("mkdir saved; tar -C in -cf saved/app.tar .");
    with_rocm(&scratch).sh("tar -C in -cf saved/rocm.tar opt");
    let images: [&[_]; 2] = [&["rocm.tar", "app.tar"], &["app.tar"]];
    let json = save(&scratch, &images)
        .run(&format!("check --json saved {MACHINE}"))
        .json();
    let verdicts = json["artifacts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["verdict"]);
    assert_eq!(Vec::from_iter(verdicts), ["yes", "no"]);
}

#[test]
#[ignore = "needs the packers"]
fn a_hard_link_reaches_into_a_lower_layer() {
    let scratch = system("plain.so");
    with_rocm(&scratch).write("3/app/.wh.x.so", "").sh(
        "mkdir saved; tar -C in -cf saved/1.tar .; ln in/app/x.so in/app/y.so
         tar -C in -cf saved/2.tar app/x.so app/y.so; tar --delete -f saved/2.tar app/x.so; tar -C 3 -cf saved/3.tar .",
    );
    assert_eq!(
        save(&scratch, &[&["1.tar", "2.tar", "3.tar"]]).judge("saved"),
        NO
    );
}

#[test]
#[ignore = "needs the packers"]
fn a_sif_has_its_variables_and_its_overlay_is_named() {
    let scratch = system("generic.so");
    let script = "in/.singularity.d/env/10-docker2singularity.sh";
    with_rocm(&scratch).copy("in/app/x.so", "plain.so");
    let variable = r#"export HSA_OVERRIDE_GFX_VERSION="${HSA_OVERRIDE_GFX_VERSION:-"11.0.0"}""#;
    assert_eq!(
        scratch
            .write(script, format!("#!/bin/sh\n{variable}\n"))
            .pack("sif")
            .judge("out"),
        "yes"
    );
    scratch.sh("siftool add out fs --datatype 4 --parttype 4 --partfs 2 --partarch 2");
    assert_eq!(scratch.judge("out"), "unknown");
}
