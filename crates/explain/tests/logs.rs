//! Whole logs: each of `tests/logs`, as it is and as terminals and collectors change it.
//!
//! The logs are composed after public reports, and their causes and fixes are model-labelled from those.

use std::io::Read;

use gfx_arch::Gpu;
use proptest::prelude::*;
use rocm_version::RocmVersion;
use rocmkit_explain::{Finding, Log, Machine};

/// File, report, code, words of the message, words of the fix. An empty code means no known cause.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str, &str, &str)] = &[
    ("amdsmi-python-skew", "vllm-project/vllm#28680", "amdsmi-mismatch", "amdsmi Python package", "matches ROCm (6.4.3)"),
    ("bnb-712-becomes-82", "bitsandbytes-foundation/bitsandbytes#1890", "version-misread", "7.12 became 82", "BNB_ROCM_VERSION"),
    ("cubecl-no-bindings", "tracel-ai/cubecl#922", "version-not-listed", "HIP 7.1.52802", "update cubecl-hip-sys"),
    ("cuda-wheel-on-radeon", "Comfy-Org/ComfyUI#6649", "cuda-build", "CUDA build of torch", "pip install --force-reinstall torch torchvision torchaudio --index-url"),
    ("device-libs-tarball", "ROCm/legacy-rocm-build#5773", "device-libraries-missing", "lib/llvm/amdgcn/bitcode", "HIP_DEVICE_LIB_PATH"),
    ("device-wheel-missing", "ROCm/TheRock#7839", "missing-device-package", "gfx1151", "pip install \"torch[device-gfx1151]\""),
    ("flash-attn-gfx908", "ROCm/flash-attention#37", "project-allowlist", "gfx908", "setup.py"),
    ("hipblaslt-data-not-bundled", "ollama/ollama#11555", "hipblaslt-no-kernels", "kernel data file for gfx1201", "upgrade"),
    ("hipblaslt-unsupported-gfx1100", "ROCm/hipBLASLt#1243", "known-issue", "hipBLASLt", "2024-10-13"),
    ("igpu-first-linux", "ROCm/legacy-rocm-build#3401", "igpu-first", "gfx902", "HIP_VISIBLE_DEVICES=1"),
    ("info-version-moved", "ROCm/rocm-systems#7011", "version-file-moved", "/opt/rocm/core/.info/version", "ROCM_PATH"),
    ("kfd-absent-in-container", "ROCm/legacy-rocm-build#1798", "kfd-not-passed", "container was started without the GPU", "--device /dev/kfd"),
    ("kfd-root-only", "ROCm/ROCT-Thunk-Interface#36", "kfd-permission", "root only", "udev"),
    ("lld-needs-old-libxml2", "ROCm/legacy-rocm-build#6194", "distro-mismatch", "libxml2.so.2", "compatibility package of libxml2"),
    ("needs-hip7-has-6", "shisa-ai/hipEngine#1", "missing-library", "this is ROCm 6.4.1", "for ROCm 6.4, or install ROCm 7.0"),
    ("no-binary-rx6600", "ROCm/legacy-rocm-build#2061", "no-code-for-target", "gfx1032", "HSA_OVERRIDE_GFX_VERSION=10.3.0"),
    ("not-nvidia", "", "", "", ""),
    ("not-oom", "", "", "", ""),
    ("rocm-smi-soname-jax", "ROCm/legacy-rocm-build#4403", "missing-library", "built for ROCm 6.0", "librocm_smi64.so.7"),
    ("rocr-undefined-reference", "ROCm/TheRock#474", "mixed-runtimes", "older libhsa-runtime64", "same ROCm install"),
    ("rocwmma-fp16-accumulator", "ggml-org/llama.cpp#19418", "known-issue", "rocWMMA 2.2.0", "declare the fragment types"),
    ("rocwmma-unsupported-arch", "ggml-org/llama.cpp#11913", "rocwmma-unsupported", "6.4.1 does not cover gfx1103", "GGML_HIP_ROCWMMA_FATTN=OFF"),
    ("shfl-mask-extension", "rusty1s/pytorch_scatter#498", "lane-mask-32", "32-bit", "uint64_t"),
    ("stale-override-mi210", "ROCm/legacy-rocm-build#5238", "override-wrong", "(gfx90a) report as gfx1030", "unset HSA_OVERRIDE_GFX_VERSION"),
    ("target-too-new-gfx1153", "bitsandbytes-foundation/bitsandbytes#1966", "target-not-compiled", "gfx1153, which is newer", "AMDGPU_TARGETS"),
    ("tensile-gfx906-dropped", "ROCm/legacy-rocm-build#4625", "rocblas-no-kernels", "6.4.0 has no kernels for gfx906", "ROCm 6.3"),
    ("torch-invalid-device-function", "pytorch/pytorch#164346", "no-code-for-target", "gfx1151", "HSA_OVERRIDE_GFX_VERSION=11.0.0"),
    ("undefined-r0600", "ROCm/flash-attention#31", "missing-symbol-version", "ROCm 6.0", "torch built for ROCm 6.0"),
    ("version-not-in-matrix", "ROCm/flashinfer#238", "version-not-listed", "HIP 7.13.26183", "upgrade the package"),
    ("warpsize-template-arg", "AdaptiveCpp/AdaptiveCpp#1890", "warp-size-constant", "ROCm 7.0", "wave size per target"),
    ("wavefront-macro-removed", "alpaka-group/mallocMC#299", "wavefront-size-macro", "ROCm 7.2", "warpSize"),
];

fn log(name: &str) -> String {
    let path = testkit::root().join(format!("crates/explain/tests/logs/{name}.log"));
    std::fs::read_to_string(path).unwrap()
}

fn explain(bytes: impl AsRef<[u8]>) -> Vec<Finding> {
    Log::read(bytes.as_ref())
        .unwrap()
        .explain(&Machine::default())
}

/// Each finding's code, message and fix.
fn gist(findings: &[Finding]) -> Vec<String> {
    findings
        .iter()
        .map(|it| {
            format!(
                "{}: {} | {}",
                it.code(),
                it.message(),
                it.fix().unwrap_or_default()
            )
        })
        .collect()
}

#[test]
fn every_log_gets_its_cause_and_fix() {
    let mut wrong = Vec::new();
    for (name, report, code, message, fix) in CASES {
        let findings = explain(log(name));
        let is_right = match findings.as_slice() {
            [] => code.is_empty(),
            [only] => {
                only.code().name() == *code
                    && only.message().contains(message)
                    && only.fix().unwrap().contains(fix)
            }
            _ => false,
        };
        if !is_right {
            wrong.push(format!("{name} ({report}): {:#?}", gist(&findings)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn quotes_spoil_an_override_only_in_a_compose_list() {
    let cause = |setting: &str| {
        let log = format!("{setting}\nRuntimeError: No HIP GPUs are available\n");
        gist(&explain(log)).remove(0)
    };
    let listed = cause("      - HSA_OVERRIDE_GFX_VERSION=\"10.3.0\"");
    assert!(listed.starts_with("override-malformed"), "{listed}");
    assert!(listed.contains("HSA_OVERRIDE_GFX_VERSION=10.3.0,"));
    let exported = cause("export HSA_OVERRIDE_GFX_VERSION=\"10.3.0\"");
    assert!(!exported.starts_with("override-malformed"), "{exported}");
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn hard_wrapped(text: &str, width: usize) -> String {
    each_line(text, |line| {
        line.as_bytes()
            .chunks(width)
            .map(String::from_utf8_lossy)
            .collect::<Vec<_>>()
            .join("\n")
    })
}

fn word_wrapped(text: &str, width: usize) -> String {
    each_line(text, |line| {
        line.split(' ').fold(String::new(), |wrapped, word| {
            match wrapped.rsplit('\n').next().unwrap().len() {
                _ if wrapped.is_empty() => format!(" {word}"),
                column if column + word.len() < width => format!("{wrapped} {word}"),
                _ => format!("{wrapped}\n    {word}"),
            }
        })
    })
}

fn stamped(text: &str) -> String {
    each_line(text, |line| format!("2026-03-03T09:14:02.1234567Z {line}"))
}

fn coloured(text: &str) -> String {
    text.replace(' ', "\x1b[0m \x1b[1;31m")
        .replace(':', "\x1b[K:")
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn json(text: &str) -> String {
    serde_json::to_string(text).unwrap()
}

#[test]
fn the_form_of_a_log_makes_no_difference() {
    type Form = fn(&str) -> Vec<u8>;
    let forms: &[(&str, Form)] = &[
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("no-break spaces", |text| text.replace(' ', "\u{a0}").into()),
        ("BOM", |text| format!("\u{feff}{text}").into()),
        ("no last line break", |text| text.trim_end().into()),
        ("colours", |text| coloured(text).into()),
        ("time stamps", |text| stamped(text).into()),
        ("ranks", |text| {
            each_line(text, |line| format!("[12:00:01] [rank3]: {line}")).into()
        }),
        ("compose", |text| {
            each_line(text, |line| format!("worker-1  | {line}")).into()
        }),
        ("UTF-16LE", |text| {
            utf16(
                &format!("\u{feff}{}", text.replace('\n', "\r\n")),
                u16::to_le_bytes,
            )
        }),
        ("UTF-16BE", |text| {
            utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)
        }),
        ("the hole that a rotation leaves", |text| {
            format!("{}{text}", "\0".repeat(4096)).into()
        }),
        ("invalid UTF-8", |text| {
            text.lines()
                .flat_map(|line| [line.as_bytes(), b" \xff\xc3\n"].concat())
                .collect()
        }),
        ("one JSON string", |text| {
            format!("{{\"message\":{}}}", json(text)).into()
        }),
        ("JSON with colours", |text| json(&coloured(text)).into()),
        ("JSON with escaped slashes", |text| {
            json(text)
                .replace('/', "\\/")
                .replace('\'', "\\u0027")
                .into()
        }),
        ("docker's JSON lines", |text| {
            let record = |line: &str| {
                format!(
                    "{{\"log\":{},\"stream\":\"stderr\",\"time\":\"2026-03-03T09:14:02Z\"}}",
                    json(&format!("{line}\n"))
                )
            };
            each_line(text, record).into()
        }),
        ("wrapped at 40", |text| hard_wrapped(text, 40).into()),
        ("wrapped at 60", |text| hard_wrapped(text, 60).into()),
        ("wrapped at 80", |text| hard_wrapped(text, 80).into()),
        ("wrapped at 120, CRLF", |text| {
            hard_wrapped(text, 120).replace('\n', "\r\n").into()
        }),
        ("wrapped between words at 50", |text| {
            word_wrapped(text, 50).into()
        }),
        ("wrapped between words at 80", |text| {
            word_wrapped(text, 80).into()
        }),
        ("wrapped, then stamped", |text| {
            stamped(&hard_wrapped(text, 80)).into()
        }),
        ("stamped, then wrapped", |text| {
            hard_wrapped(&stamped(text), 80).into()
        }),
    ];
    let mut wrong = Vec::new();
    for (name, ..) in CASES {
        let text = log(name);
        let expected = gist(&explain(&text));
        for (form, change) in forms {
            let found = gist(&explain(change(&text)));
            if found != expected {
                wrong.push(format!("{name}, {form}: {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_byte_order_mark_has_no_width() {
    let line = format!(
        "{:>75}libamdhip64.so.6: cannot open shared object file",
        "ImportError: "
    );
    for mark in ["", "\u{feff}"] {
        let findings = explain(format!("{mark}{}", hard_wrapped(&line, 80)));
        let messages: Vec<_> = findings.iter().map(Finding::message).collect();
        assert!(
            messages.concat().contains("libamdhip64.so.6"),
            "{messages:?}"
        );
    }
}

#[test]
fn repeats_are_one_finding_that_quotes_the_first() {
    let error = |line| {
        format!(
            "k.hip:{line}:28: error: use of undeclared identifier '__AMDGCN_WAVEFRONT_SIZE'\n   {line} | int n = x;\n"
        )
    };
    let findings = explain(format!("make\n{}", (70..90).map(error).collect::<String>()));
    let [only] = findings.as_slice() else {
        panic!("{findings:#?}")
    };
    assert_eq!(only.line(), Some(2));
    assert_eq!(
        only.excerpt().unwrap().text(),
        error(70).lines().next().unwrap()
    );
    assert_eq!(only.evidence(), ["the log has this 20 times"]);
}

#[test]
fn the_rest_of_the_log_decides() {
    for (facts, code, fix) in [
        (
            "Radeon RX 6700 XT",
            "no-code-for-target",
            "=10.3.0 (isa-safe",
        ),
        (
            "Radeon RX 5700 XT\nexport HSA_OVERRIDE_GFX_VERSION=10.3.0",
            "override-wrong",
            "unset",
        ),
        (
            "  Device 0: AMD Radeon Graphics, gfx1036 (0x1036)\n  Device 1: AMD Radeon RX 7900 XTX, gfx1100 (0x1100)",
            "igpu-first",
            "HIP_VISIBLE_DEVICES=1",
        ),
        (
            "device 0: Radeon RX 7900 XTX\ndevice 1: Radeon 780M",
            "igpu-first",
            "HIP_VISIBLE_DEVICES=0",
        ),
        (
            "device 0: Radeon RX 6600\ndevice 1: Radeon 780M",
            "no-code-for-target",
            "for gfx1032",
        ),
        (
            "['gfx90a', 'gfx942', 'gfx1100']\ngcnArchName='gfx1100'",
            "no-code-for-target",
            "rocmkit check PATH --gpu gfx1100",
        ),
        (
            "--offload-arch=gfx90a:xnack+\n  Name: amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-",
            "no-code-for-target",
            "HSA_XNACK",
        ),
        ("using my RX 6700 XT", "no-code-for-target", "for gfx1031"),
        ("node with MI100", "no-code-for-target", "for gfx908"),
        ("", "no-code-for-target", "--gpu NAME"),
    ] {
        let findings = explain(format!(
            "{facts}\nRuntimeError: HIP error: invalid device function\n"
        ));
        assert!(
            findings[0].code().name() == code && findings[0].fix().unwrap().contains(fix),
            "{facts}: {findings:#?}"
        );
    }
}

#[test]
fn no_override_is_offered_that_cannot_work() {
    for facts in [
        r"C:\venv\Lib\site-packages\torch: Radeon RX 6600",
        "['gfx90a', 'gfx942']\nRadeon RX 6600",
        "Instinct MI100",
        "Radeon RX 5700 XT, torch 2.8.0+rocm6.4",
    ] {
        let findings = explain(format!("{facts}\nHIP error: invalid device function\n"));
        assert!(
            !findings[0].fix().unwrap().contains("HSA_OVERRIDE"),
            "{facts}: {findings:#?}"
        );
    }
}

#[test]
fn a_missing_name_is_blamed_on_its_own_library_and_release() {
    for (text, message) in [
        (
            "ImportError: _C.so: undefined symbol: hipblasGemmEx_v2",
            "another release of libhipblas",
        ),
        (
            "error while loading shared libraries: hipblas.dll: cannot open shared object file",
            "a ROCm library that was not found",
        ),
        (
            "HIP version: 7.15.26333-0000000\nImportError: libamd_smi.so.26: cannot open shared object file",
            "7.0 to 7.14, but this is ROCm 10.0",
        ),
        (
            "lld: error while loading shared libraries: libxml2.so.2: cannot open shared object file\nerror: amdgcn-link command failed",
            "linker needs libxml2.so.2",
        ),
    ] {
        let findings = explain(text);
        assert!(findings[0].message().contains(message), "{findings:#?}");
    }
}

#[test]
fn a_described_machine_replaces_the_logs_own() {
    let machine = Machine::default()
        .with_devices(["RX 6700 XT".parse::<Gpu>().unwrap()])
        .with_rocm(RocmVersion::new(7, 2, 0));
    let first = |text: &str| {
        Log::read(text.as_bytes())
            .unwrap()
            .explain(&machine)
            .first()
            .map(|it| it.message().to_owned())
    };
    assert!(
        first("CUDA error: invalid device function")
            .unwrap()
            .contains("gfx1031")
    );
    assert!(
        first(&log("needs-hip7-has-6"))
            .unwrap()
            .contains("part of ROCm 7.2.0")
    );
    assert_eq!(first(&log("not-nvidia")), None);
}

#[test]
fn an_install_is_asked_by_its_files() {
    let mut install = rocmkit_compat::InstalledRocm::default();
    install.root = "/opt/rocm-6.4.1".to_owned();
    install.libraries.insert("libamdhip64.so.6".to_owned());
    install.rocblas = Some(["gfx1100".parse().unwrap()].into());
    let machine = Machine::default().with_rocm(install);
    let first = |text: &str| {
        Log::read(text.as_bytes())
            .unwrap()
            .explain(&machine)
            .remove(0)
    };
    assert!(
        first("libamdhip64.so.6: cannot open shared object file")
            .message()
            .contains("at /opt/rocm-6.4.1, but not on")
    );
    let rocblas = first(
        "rocBLAS error: Cannot read TensileLibrary.dat: No such file or directory for GPU arch : gfx1031",
    );
    assert_eq!(rocblas.evidence()[0], "it has kernels for: gfx1100");
    assert!(!rocblas.fix().unwrap().contains("HSA_OVERRIDE"));
}

#[test]
fn other_faults_and_clean_runs_get_no_guess() {
    for text in [
        "",
        "torch 2.8.0+rocm6.4 on AMD Radeon RX 7900 XTX (gfx1100)\nepoch 1 loss 0.31\ndone",
        "RuntimeError: CUDA error: invalid device function",
        "Checking if ROCm platform is available\nNVIDIA GeForce RTX 5090\nCUDA error: no kernel image is available for execution on the device",
        "torch 2.8.0+cu128, AMD Radeon Graphics\nan ownership error: invalid device function",
        "ld.lld: error: undefined symbol: main\n>>> referenced by a.o",
        "RuntimeError: Found no NVIDIA driver on your system.",
        "AMD Instinct MI300X (gfx942), torch 2.8.0+rocm6.4\nMemory access fault by GPU node-2 on address 0x7f00",
        "Radeon RX 6600, HSA_OVERRIDE_GFX_VERSION=10.3.0\nSegmentation fault (core dumped)",
        "/opt/rocm/bin/hipcc\nImportError: libGL.so.1: cannot open shared object file",
        "/opt/rocm/bin/hipcc a.hip\na.hip:3:1: error: constexpr variable 'n' must be initialized by a constant expression",
        "a.hip:9:3: warning: unused label\n    9 |   case hipErrorNoBinaryForGpu:",
        "cat /opt/rocm/.info/version\n6.4.1\ncat: notes.txt: No such file or directory",
        "/opt/rocm-7.2.0/include/rocwmma/internal/io.hpp:3:1: warning: unused\na.hip:4:1: error: expected ';'\n1 error generated when compiling for gfx90a.",
        "UserWarning: Attempting to use hipBLASLt on an unsupported architecture! Overriding blas backend to hipblas\nHIP out of memory.",
        "gcnArchName: gfx942\nHIPBLAS_STATUS_NOT_SUPPORTED when calling hipblasLtMatmul",
    ] {
        assert_eq!(gist(&explain(text)), [""; 0], "{text}");
    }
}

#[test]
fn an_error_is_found_wherever_it_falls_in_a_long_log() {
    let error = "Radeon RX 6600 \x1b[31mHIP error: invalid\x1b[0m device function";
    // These places straddle the boundaries of the search's lanes and of its chunks.
    for boundary in [32 * 1024 - 256, 127 * 1024, 128 * 1024] {
        for shift in (0..error.len()).step_by(7) {
            for filler in ["step ok\n", "step ok "] {
                let before = filler.repeat(boundary / 8).split_off(shift);
                let findings = explain([&before, error, " ", &filler.repeat(13_000)].concat());
                assert!(
                    findings[0].message().contains("gfx1032"),
                    "{boundary} {shift}"
                );
                assert_eq!(
                    findings[0].line(),
                    Some(before.matches('\n').count() as u64 + 1)
                );
                assert!(findings[0].excerpt().unwrap().text().len() < 400);
            }
        }
    }
}

#[test]
fn what_is_not_text_and_what_cannot_be_read_are_errors() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::Error::other("disk gone"))
        }
    }
    assert_eq!(
        Log::read(&b"\x1f\x8b\x08\0"[..]).err().unwrap().to_string(),
        "it is a gzip file, not a text log"
    );
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let error = Log::read(&utf16(&log("no-binary-rx6600"), unit)[..]).err();
        assert!(error.unwrap().to_string().ends_with("save it as UTF-8"));
    }
    assert_eq!(
        Log::read(b"fine so far".chain(Broken))
            .err()
            .unwrap()
            .to_string(),
        "disk gone"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_log_gives_findings_that_point_into_it(
        case in 0..CASES.len(),
        damage in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"\0\x01\n\r\x1b\\\"' :[u0\xc3\xa9\xe2\xff"[..])), 0..12),
        keep in any::<prop::sample::Index>(),
    ) {
        let mut bytes = log(CASES[case].0).into_bytes();
        for (at, byte) in damage {
            bytes.insert(at.index(bytes.len()), byte);
        }
        bytes.truncate(bytes.len() - keep.index(bytes.len() / 2));
        for finding in explain(&bytes) {
            let excerpt = finding.excerpt().unwrap();
            prop_assert!(excerpt.text().get(excerpt.span()).is_some());
            prop_assert!(finding.line().unwrap() as usize <= bytes.split(|&byte| byte == b'\n').count());
        }
    }
}
