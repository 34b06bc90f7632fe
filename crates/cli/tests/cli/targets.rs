//! `rocmkit targets`.

mod examples;
mod needs_cmake;

use std::fs::File;
use std::process::Command;

use serde_json::json;

use crate::support::{Run, command, rocmkit};

#[test]
fn pytorchs_allowlist_cases() {
    let (strict, ck) = (
        "gfx942;gfx1250-strict;gfx950;gfx1200",
        "gfx90a;gfx942;gfx950",
    );
    for (list, allow, result, dropped) in [
        (strict, ck, "gfx942;gfx950\n", 2),
        (
            strict,
            "gfx90a;gfx942;gfx950;gfx1200",
            "gfx942;gfx950;gfx1200\n",
            1,
        ),
        (
            "gfx942;gfx1170;gfx1250-strict;gfx950",
            ck,
            "gfx942;gfx950\n",
            2,
        ),
        ("gfx90a gfx942 gfx950", ck, "gfx90a;gfx942;gfx950\n", 0),
    ] {
        let run = rocmkit(["targets", list, "--allow", allow]);
        assert_eq!((run.code, run.stdout.as_str()), (0, result));
        assert_eq!(
            run.stderr.matches("not in the allowlist").count(),
            dropped,
            "{run}"
        );
    }
}

#[test]
fn llama_cpps_targets_without_rocblas() {
    let list = "gfx906;gfx908;gfx1010;gfx1030";
    let run = rocmkit(["targets", list, "--rocm", "7.2", "--needs", "rocblas"]);
    assert_eq!(run.stdout, "gfx908;gfx1030\n");
    insta::assert_snapshot!(run.stderr, @r"
    note: dropped gfx906: rocBLAS in ROCm 7.2 has no kernels for it
    note: dropped gfx1010: rocBLAS in ROCm 7.2 has no kernels for it
    ");
}

#[test]
fn a_target_that_only_the_runtime_may_refuse_is_kept() {
    insta::assert_snapshot!(rocmkit(["targets", "gfx950", "gfx1250", "--rocm", "6.4"]), @r"
    exit 0
    gfx950
    --- stderr
    note: dropped gfx1250: it needs LLVM 21, and ROCm 6.4 has LLVM 19
    warning: kept gfx950: the runtime takes it in ROCm 7.0 to 10.2, and not in 6.4
    ");
}

#[test]
fn an_empty_result_is_exit_1() {
    for args in [
        &["gfx1100", "--needs", "mfma,fp8"][..],
        &[""],
        &["gfx942", "--allow", ""],
    ] {
        let run = rocmkit(["targets", "--emit=header"].iter().chain(args));
        assert_eq!((run.code, run.stdout.as_str()), (1, ""), "{run}");
    }
    let run = rocmkit(["targets", "gfx1100", "--needs", "mfma", "--json"]);
    assert_eq!(run.code, 1);
    assert_eq!(
        run.json(),
        json!({
            "schema": 1, "targets": [], "warnings": [], "output": null,
            "dropped": [{"target": "gfx1100", "reason": "it lacks MFMA matrix instructions"}],
        })
    );
}

#[test]
fn bad_input_is_exit_2_and_writes_nothing() {
    for (args, says) in [
        (&["gfx942;gfx924"][..], "did you mean `gfx942`?"),
        (&["gfx942", "--allow", "gfx9Oa"], "in --allow: `gfx9Oa`"),
        (&["gfx942", "--needs", "rocbals"], "did you mean `rocblas`?"),
        (&["gfx942", "--rocm", "7.5"], "7.5"),
        (
            &["gfx942$(id)", "--emit", "env"],
            "is not an AMD GPU target",
        ),
        (
            &["gfx942", "--emit", "header", "--prefix", "a*/"],
            "cannot start a C name",
        ),
        (
            &["@x", "--config", "missing.toml"],
            "cannot read missing.toml",
        ),
    ] {
        let run = rocmkit(["targets"].iter().chain(args));
        assert!(
            run.code == 2 && run.stdout.is_empty() && run.stderr.contains(says),
            "{run}"
        );
    }
}

#[test]
fn native_is_the_machines_gpus() {
    let run = rocmkit([
        "targets",
        "gfx90a,native",
        "--gpu",
        "MI300X,7900xtx,gfx942:xnack+",
    ]);
    assert_eq!(run.stdout, "gfx90a;gfx942;gfx1100\n");
}

#[test]
fn each_syntax() {
    let emit = |syntax| rocmkit(["targets", "gfx90a:xnack-,gfx1100", "--emit", syntax]).stdout;
    insta::assert_snapshot!(["flags", "cmake", "env", "json"].map(emit).concat(), @r#"
    --offload-arch=gfx90a:xnack- --offload-arch=gfx1100
    set(GPU_TARGETS "gfx90a:xnack-;gfx1100")
    set(AMDGPU_TARGETS "gfx90a:xnack-;gfx1100")
    set(CMAKE_HIP_ARCHITECTURES "gfx90a:xnack-;gfx1100")
    export GPU_TARGETS='gfx90a:xnack-;gfx1100'
    export AMDGPU_TARGETS='gfx90a:xnack-;gfx1100'
    export PYTORCH_ROCM_ARCH='gfx90a:xnack-;gfx1100'
    {"include":[{"target":"gfx90a:xnack-","name":"gfx90a-xnack-off","wave_size":64},{"target":"gfx1100","name":"gfx1100","wave_size":32}]}
    "#);
    assert!(emit("header").contains("#define ROCMKIT_TARGETS \"gfx90a:xnack-;gfx1100\"\n"));
    if cfg!(unix) {
        let script = emit("env") + "printenv PYTORCH_ROCM_ARCH";
        assert_eq!(
            Run::of(Command::new("sh").args(["-c", &script])).stdout,
            "gfx90a:xnack-;gfx1100\n"
        );
    }
}

#[test]
fn a_list_from_standard_input() {
    let dir = tempfile::tempdir().unwrap();
    let run = |bytes: &[u8]| {
        let file = File::open(testkit::write(dir.path(), "list", bytes)).unwrap();
        Run::of(command(["targets", "-"]).stdin(file))
    };
    assert_eq!(
        run(b"\xef\xbb\xbfgfx942\r\n# old\r\nGFX90A\r\n").stdout,
        "gfx942;gfx90a\n"
    );
    assert_eq!(run(b"\xff\xfeg\0f\0x\x009\x004\x002\0").stdout, "gfx942\n");
    assert!(run(b"g\0f\0x\0").stderr.contains("save it as UTF-8"));
}

#[test]
fn lists_of_the_nearest_rocmkit_toml() {
    let dir = tempfile::tempdir().unwrap();
    let example = std::fs::read(testkit::root().join("examples/cmake/rocmkit.toml")).unwrap();
    testkit::write(dir.path(), "rocmkit.toml", example);
    let below = dir.path().join("src");
    std::fs::create_dir(&below).unwrap();
    let run = |args: &[&str], variable: &str| {
        Run::of(
            command(["targets"].iter().chain(args))
                .current_dir(&below)
                .env("GPU_TARGETS", variable),
        )
    };
    assert_eq!(
        run(&[], "").stdout,
        "gfx90a;gfx942;gfx1030;gfx1200;gfx1201\n"
    );
    assert_eq!(run(&["@mfma"], "").stdout, "gfx90a;gfx942\n");
    assert_eq!(run(&["@mfma"], "gfx1100 gfx950").stdout, "gfx950\n");
    assert_eq!(
        run(&["--rocm", "6.2"], "").stdout,
        "gfx906;gfx90a;gfx942;gfx1030\n"
    );
    assert!(
        run(&[], "gfx924")
            .stderr
            .starts_with("error: in GPU_TARGETS: `gfx924`")
    );
    insta::assert_snapshot!(run(&["@wmma"], ""), @r"
    exit 2
    --- stderr
    error: ../rocmkit.toml has no list `wmma`; it has @default, @mfma
    ");

    testkit::write(
        dir.path(),
        "rocmkit.toml",
        "[lists.default]\n\ntargets = 'gfx924'\n",
    );
    insta::assert_snapshot!(run(&[], ""), @r"
    exit 2
    --- stderr
    error: ../rocmkit.toml:3: `gfx924` is not an AMD GPU target; did you mean `gfx942`?
    ");
}
