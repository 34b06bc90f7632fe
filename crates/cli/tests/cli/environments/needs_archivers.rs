//! The real dynamic loader, and images packed by the real tar.

use std::collections::BTreeMap;

use rocmkit_compat::{Found, Machine};

use crate::support::{Run, Scratch, command};

#[test]
#[ignore = "needs glibc's loader, on x86-64"]
fn libraries_are_found_where_the_real_loader_finds_them() {
    let names = ["libamdhip64.so.7", "libhipblas.so.3", "librocblas.so.5"];
    let folders = ["first", "second", "variable"];
    let mut compared = 0;
    // Every way to spread the three libraries over the folders that a search can reach.
    for (layout, fixture) in (0..512)
        .step_by(3)
        .flat_map(|layout| [(layout, "rpath.so"), (layout, "runpath.so")])
    {
        let scratch = Scratch::new();
        scratch.copy("bin/lib.so", fixture);
        for place in (0..9).filter(|place| layout >> place & 1 == 1) {
            scratch.copy(
                &format!("{}/{}", folders[place / 3], names[place % 3]),
                names[place % 3],
            );
        }
        let (root, variable) = (
            scratch.path("").canonicalize().unwrap(),
            scratch.path("variable"),
        );
        // Our own fixture, which the loader only lists.
        let mut loader = std::process::Command::new("/lib64/ld-linux-x86-64.so.2");
        loader
            .args(["--inhibit-cache", "--library-path"])
            .arg(&variable)
            .arg(root.join("bin/lib.so"))
            .env("LD_TRACE_LOADED_OBJECTS", "1");
        let listed = Run::of(&mut loader).stdout;
        let real = listed
            .lines()
            .filter_map(|line| line.trim().split_once(" => "));
        let real = real.filter_map(|(name, path)| {
            Some((
                name.to_owned(),
                std::fs::canonicalize(path.split(" (").next()?).ok()?,
            ))
        });

        let machine =
            Machine::default().with_library_path([variable.to_string_lossy().into_owned()]);
        let artifact = rocmkit_scan::Scanner::new()
            .scan(root.join("bin/lib.so"))
            .to_artifact(&machine, Some(&rocm_version::Folder::host()));
        let ours = artifact
            .members
            .iter()
            .flat_map(|member| &member.needs)
            .filter_map(|need| match need.found {
                Found::Member(index) => Some((
                    need.name.clone(),
                    artifact.members[index].path.clone().into(),
                )),
                _ => None,
            });
        let inside = |(_, path): &(String, std::path::PathBuf)| path.starts_with(&root);
        let real: BTreeMap<_, _> = real.filter(inside).collect();
        compared += real.len();
        assert_eq!(
            ours.filter(inside).collect::<BTreeMap<_, _>>(),
            real,
            "{fixture}, layout {layout:09b}:\n{listed}"
        );
    }
    assert!(compared > 500, "{compared}");
}

/// Packs the folders `1`, `2`, … as layers, and writes `saved.tar`, `saved.tar.gz` and the layout `oci`.
fn pack(scratch: &Scratch, layers: usize, variables: &str) {
    let digests: Vec<_> = (1..=layers)
        .map(|layer| format!(r#"{{"digest": "sha256:{layer}"}}"#))
        .collect();
    let paths: Vec<_> = (1..=layers)
        .map(|layer| format!(r#""{layer}/layer.tar""#))
        .collect();
    let (config, config_name) = (
        format!(r#"{{"config": {{"Env": [{variables}]}}}}"#),
        format!("{}.json", "c".repeat(64)),
    );
    scratch.write("oci/oci-layout", "{}").write(
        "oci/index.json",
        r#"{"manifests": [{"digest": "sha256:m"}]}"#,
    );
    scratch.write(
        "oci/blobs/sha256/m",
        format!(
            r#"{{"config": {{"digest": "sha256:c"}}, "layers": [{}]}}"#,
            digests.join(",")
        ),
    );
    scratch
        .write("oci/blobs/sha256/c", &config)
        .write(&format!("saved/{config_name}"), &config);
    scratch.write(
        "saved/manifest.json",
        format!(
            r#"[{{"Config": "{config_name}", "Layers": [{}]}}]"#,
            paths.join(",")
        ),
    );
    for layer in 1..=layers {
        scratch.sh(&format!("mkdir -p saved/{layer}; tar -C {layer} -cf saved/{layer}/layer.tar .; tar -C {layer} -czf oci/blobs/sha256/{layer} ."));
    }
    scratch.sh("tar -C saved -cf saved.tar .; tar -C oci -czf saved.tar.gz .");
}

#[track_caller]
fn all_forms(scratch: &Scratch, gpu: &str, verdict: &str) {
    for image in ["saved.tar", "saved.tar.gz", "oci"] {
        assert_eq!(
            scratch.verdict(&format!("{image} --gpu {gpu} --rocm 7.2")),
            verdict,
            "{image}"
        );
    }
}

#[test]
#[ignore = "needs tar"]
fn an_image_is_its_layers_whiteouts_and_variables() {
    let scratch = Scratch::new();
    scratch
        .copy("1/app/lib.so", "blas.so")
        .copy("1/app/old.so", "hip6.so")
        .copy("1/stale/a.so", "hip6.so");
    pack(&scratch, 1, "");
    // The machine's ROCm is not the image's.
    all_forms(&scratch, "gfx942", "no no-rocm");

    scratch
        .rocm("2", "7.2.0", &["gfx942", "gfx1100"])
        .rocm("2", "7.1.0", &["gfx942"]);
    scratch
        .write("2/app/.wh.old.so", "")
        .write("2/stale/.wh..wh..opq", "")
        .copy("2/stale/b.so", "plain.so");
    pack(&scratch, 2, r#""LD_LIBRARY_PATH=/opt/rocm-7.2.0/lib""#);
    all_forms(&scratch, "gfx1100", "yes");
    pack(
        &scratch,
        2,
        r#""LD_LIBRARY_PATH=/opt/rocm-7.1.0/lib:/opt/rocm-7.2.0/lib""#,
    );
    all_forms(&scratch, "gfx1100", "no rocblas-no-kernels");
    pack(
        &scratch,
        2,
        r#""LD_LIBRARY_PATH=/opt/rocm-7.1.0/lib", "ROCBLAS_TENSILE_LIBPATH=/opt/rocm-7.2.0/lib/rocblas/library""#,
    );
    all_forms(&scratch, "gfx1100", "yes");

    scratch
        .write("3/etc/ld.so.conf", "/opt/rocm/lib\n")
        .link("3/opt/rocm", "/opt/rocm-7.2.0");
    scratch.write(
        "3/opt/rocm-7.2.0/lib/rocblas/library/.wh.TensileLibrary_lazy_gfx1100.dat",
        "",
    );
    pack(&scratch, 3, "");
    all_forms(&scratch, "gfx942", "yes");
    all_forms(&scratch, "gfx1100", "no rocblas-no-kernels");

    let run = scratch
        .sh("rm oci/blobs/sha256/2")
        .run("check oci --gpu gfx942");
    assert!(
        run.code == 2 && run.stderr.contains("lacks its layer blobs/sha256/2"),
        "{run}"
    );
}

#[test]
#[ignore = "needs tar"]
fn a_file_lasts_as_long_as_one_of_its_hard_links() {
    for kept in ["a", "b", "c"] {
        let scratch = Scratch::new();
        scratch
            .copy("1/a.so", "plain.so")
            .sh("ln 1/a.so 1/b.so; ln 1/a.so 1/c.so");
        for name in ["a", "b", "c"].iter().filter(|it| **it != kept) {
            scratch.write(&format!("2/.wh.{name}.so"), "");
        }
        pack(&scratch, 2, "");
        let files = &scratch.run("inspect --json saved.tar").json()["files"];
        assert!(
            files[0]["path"] == format!("{kept}.so") && files[1].is_null(),
            "{files}"
        );
    }
}

#[test]
#[ignore = "needs tar"]
fn an_image_with_a_damaged_manifest_is_no_plain_folder() {
    let scratch = Scratch::new();
    pack(scratch.copy("1/app/lib.so", "plain.so"), 1, "");
    for text in ["", r#"[{"Config": "cc"#, "// saved\n[]"] {
        scratch.write("saved/manifest.json", text);
        let run = scratch.run("check saved --gpu gfx942 --rocm 7.2");
        assert!(
            run.code == 2 && run.stderr.contains("manifest.json is malformed"),
            "{run}"
        );
    }
    assert_eq!(
        scratch
            .write("1/manifest.json", "{}")
            .verdict("1 --gpu gfx942"),
        "yes"
    );
}

#[test]
#[ignore = "needs tar"]
fn nothing_in_an_image_leads_outside_it() {
    let scratch = Scratch::new();
    let host = scratch
        .rocm_libraries("host", &["gfx942"])
        .path("host")
        .to_string_lossy()
        .into_owned();
    scratch
        .copy("1/app/lib.so", "blas.so")
        .link("1/absolute", &host)
        .link("1/relative", &format!("../../../../../..{host}"));
    pack(
        &scratch,
        1,
        &format!(r#""LD_LIBRARY_PATH=/absolute:/relative:{host}""#),
    );
    all_forms(&scratch, "gfx942", "no no-rocm");

    // Nor does a link among a layout's blobs.
    let run = scratch
        .sh("mv oci/blobs/sha256/1 layer; ln -s ../../../layer oci/blobs/sha256/1")
        .run("inspect oci");
    assert!(run.code == 2 && !run.stdout.contains("gfx"), "{run}");
    let run = Run::of(
        command(["inspect", "saved.tar"])
            .current_dir(scratch.path(""))
            .env("TMPDIR", "/nonexistent"),
    );
    assert_eq!(run.code, 0, "{run}");
}
