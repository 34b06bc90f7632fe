//! Real packages, held to the figures that other tools gave (`fixtures/README.md`).

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use testkit::corpus::{Package, package, packages};

use crate::support::{Run, Scratch, rocmkit};

fn strings(list: &Value) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|it| it.as_str().map_or(it.to_string(), str::to_owned))
        .collect()
}

/// A list as the expected figures write it.
fn column(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<_> = items
        .into_iter()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    if items.is_empty() {
        "-".to_owned()
    } else {
        items.join(",")
    }
}

fn inspect_agrees(package: Package) {
    let run = rocmkit([
        "inspect".as_ref(),
        "--json".as_ref(),
        package.path().as_os_str(),
    ]);
    assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{}", package.file);
    let json = run.json();
    let mut files: BTreeMap<_, _> = json["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| (file["path"].as_str().unwrap(), file))
        .collect();

    let table = std::fs::read_to_string(
        testkit::root().join(format!("fixtures/corpus/{}.tsv", package.file)),
    )
    .unwrap();
    let mut totals = (0, 0);
    for row in table
        .lines()
        .skip(1)
        .map(|line| line.split('\t').collect::<Vec<_>>())
    {
        let Some(file) = files.remove(row[0]) else {
            assert_eq!(
                row[1..],
                ["none", "0", "0", "-", "-", "-", "-"],
                "{} is not listed",
                row[0]
            );
            continue;
        };
        let format = file["format"].as_str().unwrap().to_lowercase();
        let container = match column(strings(&file["containers"])).as_str() {
            "-" => "none".to_owned(),
            "code object" => "bare-code-object".to_owned(),
            "aks2" => "aks2-xz".to_owned(),
            "embedded code object" => format!("{format}:raw-code-objects"),
            other => format!("{format}:{}", other.replace(' ', "-")),
        };
        let found = [
            container,
            file["bundles"].to_string(),
            file["code_objects"].to_string(),
            column(strings(&file["targets"])),
            column(strings(&file["code_object_versions"])),
            column(strings(&file["needs"])),
            strings(&file["hip_symbol_versions"])
                .pop()
                .unwrap_or("-".to_owned()),
        ];
        let mut expected: Vec<_> = row[1..].iter().map(|it| it.to_string()).collect();
        expected[0] = expected[0].split("-in.").next().unwrap().to_owned();
        // The figures count cyllama's own libggml-hip among ROCm's libraries.
        expected[5] = column(
            expected[5]
                .split(',')
                .filter(|it| !it.contains("ggml") && *it != "-")
                .map(str::to_owned),
        );
        assert_eq!(found[..], expected, "{} in {}", row[0], package.file);
        totals = (
            totals.0 + row[2].parse::<u64>().unwrap(),
            totals.1 + row[3].parse::<u64>().unwrap(),
        );
    }
    assert_eq!(
        (json["bundles"].as_u64(), json["code_objects"].as_u64()),
        (Some(totals.0), Some(totals.1)),
        "{}",
        package.file
    );
    files.retain(|_, file| file["foreign"] != serde_json::json!(["CUDA"]));
    assert_eq!(
        files.into_keys().collect::<Vec<_>>(),
        [""; 0],
        "{}",
        package.file
    );
}

/// Package, GPU, ROCm, verdict, and a text that the answer holds.
fn verdicts_are(cases: &[(&str, &str, &str, &str, &str)]) {
    for &(name, gpu, rocm, verdict, reason) in cases {
        let run = Run::of(
            crate::support::command(["check", "--gpu", gpu, "--rocm", rocm])
                .arg(package(name).path()),
        );
        let code = ["yes", "no", "", "unknown"]
            .iter()
            .position(|it| *it == verdict)
            .unwrap();
        assert!(
            run.code == code as i32
                && run.stdout.starts_with(verdict)
                && run.stdout.contains(reason),
            "{name}: {run}"
        );
    }
}

mod needs_corpus {
    use super::*;

    #[test]
    #[ignore = "needs the small real packages"]
    fn inspect_agrees_with_other_tools() {
        packages()
            .filter(Package::is_small)
            .for_each(inspect_agrees);
    }

    #[test]
    #[ignore = "needs the small real packages"]
    fn verdicts() {
        verdicts_are(&[
            ("librocrand1", "gfx906:xnack+", "5.3", "no", "gfx906:xnack-"),
            ("librocrand1", "gfx906", "5.3", "yes", "feature-assumed"),
            ("mojolearn", "gfx1100", "7.2", "no", "built for: gfx942\n"),
            ("mojolearn", "MI300X", "7.2", "yes", ""),
            ("gafime", "RX 9070 XT", "7.0", "yes", ""),
            ("jax_rocm60", "gfx1100", "7.2", "no", "libamdhip64.so.6"),
            (
                "hipengine",
                "gfx942",
                "7.2",
                "unknown",
                "compiles-at-run-time",
            ),
        ]);
    }

    /// The reasons are in each package's files, as `readelf`, `nm` and `objdump` show them.
    #[test]
    #[ignore = "needs the small real packages"]
    #[rustfmt::skip]
    fn verdicts_on_what_is_not_linked() {
        verdicts_are(&[
            ("catboost", "gfx1100", "7.2", "unknown", "LD_PRELOAD=libamdhip64.so.7:libhiprtc.so.7"),
            ("libamdhip64-5", "gfx1201", "5.7", "no", ""),
            ("libhiprand1", "gfx1030", "5.7", "yes", ""),
            ("libhiprand1", "gfx1031", "5.7", "no", "rocRAND"),
            ("libhiprand1", "gfx1010", "5.3", "no", "rocRAND"),
            ("libhiprand1", "gfx1100", "5.3", "no", "rocRAND"),
            ("openmm", "gfx1100", "7.0", "yes", ""),
            ("openmm", "gfx803", "7.0", "no", ""),
            ("rocm_bindings", "gfx1100", "10.0", "unknown", "was made for ROCm 10.0"),
            ("rocm_sdk_device", "gfx1100", "10.0", "unknown", "--index-url https://stable.repo.amd.com"),
            ("sglang", "gfx1100", "7.2", "yes", "needs a ROCm build of torch"),
            ("vapoursynth_bm3dhip", "gfx1100", "7.2", "unknown", "opens amd_comgr.dll"),
            ("vapoursynth_bm3dhip", "gfx942", "7.2", "no", "no-code-for-target"),
        ]);
    }

    #[test]
    #[ignore = "needs the small real packages"]
    fn debian_packages_that_are_named_together_are_judged_together() {
        let mut command =
            crate::support::command(["check", "--json", "--gpu", "gfx1100", "--rocm", "5.7"]);
        assert_eq!(
            Run::of(command.arg(package("libhiprand1").path())).verdict(),
            "yes"
        );
        let both = Run::of(command.arg(package("librocrand1").path())).json();
        assert_eq!(both["artifacts"][0]["verdict"], "no");
    }

    #[test]
    #[ignore = "needs the small real packages"]
    fn a_bundled_runtimes_own_kernels_are_not_the_packages_targets() {
        let path = package("vapoursynth_bm3dhip").path();
        let json = Run::of(crate::support::command(["inspect", "--json"]).arg(path)).json();
        let targets = strings(&json["targets"]);
        assert_eq!(
            (targets.len(), targets.contains(&"gfx942".into())),
            (20, false)
        );
    }

    /// By llvm-readobj, Debian's rocRAND has gfx1030 and `gfx906:xnack-`, and nothing for gfx11.
    #[test]
    #[ignore = "needs the small real packages"]
    fn a_real_library_of_an_install_is_judged() {
        let scratch = Scratch::new();
        let deb = package("librocrand1").path();
        scratch
            .sh(&format!("dpkg-deb --extract '{}' root", deb.display()))
            .copy("hip.so", "libamdhip64.so.7")
            .user_of("user.so", "librocrand.so.1");
        // `readelf -d` shows that it needs HIP 5.
        scratch.sh("cp hip.so root/usr/lib/x86_64-linux-gnu/libamdhip64.so.7");
        assert!(
            scratch
                .verdict("user.so --root root --gpu gfx1030")
                .starts_with("no missing-library")
        );
        scratch.sh(
            "sed -i s/libamdhip64.so.7/libamdhip64.so.5/g hip.so user.so
             cd root/usr/lib/x86_64-linux-gnu; rm libamdhip64.so.7; mv ../../../../hip.so libamdhip64.so.5",
        );
        for (gpu, verdict) in [
            ("gfx1030", "yes"),
            ("gfx906", "yes"),
            ("gfx906:xnack+", "no no-code-in-rocm"),
            ("gfx1100", "no no-code-in-rocm"),
        ] {
            let args = format!("user.so --root root --gpu {gpu}");
            assert_eq!(scratch.verdict(&args), verdict, "{gpu}");
        }
    }
}

mod needs_large_corpus {
    use super::*;

    #[test]
    #[ignore = "needs `cargo xtask corpus`"]
    fn inspect_agrees_with_other_tools() {
        packages()
            .filter(|package| !package.is_small())
            .for_each(inspect_agrees);
    }

    #[test]
    #[ignore = "needs `cargo xtask corpus`"]
    fn verdicts() {
        const BITSANDBYTES: &str = "bitsandbytes-0.50.2-py3-none-manylinux";
        verdicts_are(&[
            ("cupy_rocm_7_0", "gfx942", "7.2", "yes", ""),
            (
                "cupy_rocm_7_0",
                "gfx1151",
                "7.2",
                "no",
                "3 libraries hold no code for gfx1151",
            ),
            ("cyllama", "gfx1100", "7.2", "no", "use ROCm 6.0 to 6.4"),
            (
                BITSANDBYTES,
                "gfx1100",
                "6.4",
                "yes",
                "picks bitsandbytes/libbitsandbytes_rocm64.so",
            ),
            (
                BITSANDBYTES,
                "gfx1031",
                "7.2",
                "no",
                "picks bitsandbytes/libbitsandbytes_rocm72.so",
            ),
            (
                BITSANDBYTES,
                "gfx1031",
                "7.14",
                "yes",
                "picks bitsandbytes/libbitsandbytes_rocm714.so",
            ),
            ("jax_rocm7_pjrt", "gfx942", "7.14", "yes", ""),
            (
                "jax_rocm7_pjrt",
                "gfx942",
                "10.1",
                "no",
                "needs libamd_smi.so.26",
            ),
            (
                "amd_aiter",
                "gfx1100",
                "7.2",
                "unknown",
                "compiles-at-run-time",
            ),
            ("mooncake", "gfx942", "6.4", "no", "needs libamdhip64.so.7"),
            (
                "cupy_rocm_4_0",
                "gfx906",
                "6.4",
                "no",
                "needs libamdhip64.so.4",
            ),
        ]);
    }

    /// XLA's lists are those of its symbol, by `nm`, and of TensorFlow's header.
    #[test]
    #[ignore = "needs `cargo xtask corpus`"]
    #[rustfmt::skip]
    fn verdicts_on_frameworks_and_compilers() {
        const DFTTEST: &str = "vapoursynth_dfttest2_hip-11.1.0-py3-none-";
        const ACCEPTED: &str = "it accepts: gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1101 gfx1103 \
            gfx1150 gfx1151 gfx1200 gfx1201 gfx1250\n";
        verdicts_are(&[
            ("jax_rocm7_pjrt", "RX 6700 XT", "7.14", "no", ACCEPTED),
            ("jaxlib_rocm", "gfx906", "5.4", "yes", ""),
            ("jaxlib_rocm", "gfx1100", "5.4", "no", "jax-rocm10-plugin"),
            ("quadrants", "gfx942", "7.2", "yes", ""),
            ("quadrants", "gfx1151", "7.2", "unknown", "compiles-at-run-time"),
            ("quadrants", "gfx942", "6.2", "unknown", "compiles-at-run-time"),
            ("tensorflow", "gfx90a", "6.0", "yes", ""),
            ("tensorflow", "gfx906", "6.4", "no", "rocblas-no-kernels"),
            ("tensorflow", "gfx1100", "6.0", "no", "gfx1030gfx1100"),
            ("triton", "gfx1100", "5.7", "no", "older than 6"),
            ("triton", "gfx1100", "7.2", "unknown", "AMD back end"),
            (&format!("{DFTTEST}manylinux"), "gfx1100", "7.14", "unknown", "packager"),
            (&format!("{DFTTEST}win"), "gfx1100", "7.14", "unknown", "packager"),
        ]);
    }
}
