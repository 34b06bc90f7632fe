//! Version strings as they occur in tools' output, headers, packages and bug reports.

use proptest::prelude::*;
use rocm_version::{HipVersion, ParseError, RocmVersion, Version};

/// Seen in the wild: in Debian's, conda-forge's and PyPI's packages, ROCm's tags, TheRock's
/// docs/packaging/versioning.md, and users' reports.
#[rustfmt::skip]
const SEEN: &[(&str, &str)] = &[
    ("HIP version: 5.2.21151-afdc89f8", "HIP 5.2.21151"),
    ("HIP version: 5.7.31921-", "HIP 5.7.31921"),
    ("HIP version: 5.7.0-0", "HIP 5.7.0"),
    ("5.7.31921-d1770ee1b", "HIP 5.7.31921"),
    ("6.2.41133-dd7f95766", "HIP 6.2.41133"),
    ("6.4.43484-123eb5128", "HIP 6.4.43484"),
    ("7.0.51831-7c9236b16", "HIP 7.0.51831"),
    ("HIP version: 7.1.25421-32f9fa6ca5", "HIP 7.1.25421"),
    ("HIP version: 7.2.26015-fc0010cf6a", "HIP 7.2.26015"),
    ("HIP version: 7.2.53211-97f5574fe2", "HIP 7.2.53211"),
    ("HIP version: 7.2.26024-f6f897bd3d", "HIP 7.2.26024"),
    ("HIP version: 7.2.26043-9999", "HIP 7.2.26043"),
    ("7.2.53150", "HIP 7.2.53150"),
    ("7.3.53390", "HIP 7.3.53390"),
    ("HIP version: 7.12.60610-2bd1678d3d", "HIP 7.12.60610"),
    ("HIP version: 7.13.26162-1140233ffe", "HIP 7.13.26162"),
    ("HIP version: 7.13.99004-3309c6114a", "HIP 7.13.99004"),
    ("HIP version: 7.15.26333-0000000", "HIP 7.15.26333"),
    ("7.16.26385", "HIP 7.16.26385"),
    ("60443483", "HIP 6.4.43483"),
    ("70051831", "HIP 7.0.51831"),
    ("70353390", "HIP 7.3.53390"),
    ("71726405", "HIP 7.17.26405"),
    ("600443483", "HIP 6.4.43483"),
    ("60400001", "ROCm 6.4.1"),
    ("60000", "ROCm 6.0.0"),
    ("7.2.4", "ROCm 7.2.4"),
    ("7.14.0", "ROCm 7.14.0"),
    ("#define ROCM_VERSION_MAJOR   7\n#define ROCM_VERSION_MINOR   2\n#define ROCM_VERSION_PATCH   4", "ROCm 7.2.4"),
    ("7.2.4.0-9999-680224d-dirty", "ROCm 7.2.4"),
    ("#define HIP_VERSION_MAJOR 5\n#define HIP_VERSION_MINOR 2\n#define HIP_VERSION_PATCH 21153\n#define HIP_VERSION_GITHASH \"\"", "HIP 5.2.21153"),
    ("HIP_VERSION_MAJOR=5\nHIP_VERSION_MINOR=2\nHIP_VERSION_PATCH=21153\nHIP_VERSION_GITHASH=", "HIP 5.2.21153"),
    ("#HIP_VERSION_MAJOR\n7\n#HIP_VERSION_MINOR\n12\n#HIP_VERSION_PATCH\n60430", "HIP 7.12.60430"),
    ("libamdhip64.so.5.2.21153", "HIP 5.2.21153"),
    ("librocm-core.so.1.0.70204", "ROCm 7.2.4"),
    ("6.4.1.60401-83~22.04", "ROCm 6.4.1"),
    ("rocm-core_6.4.1.60401-83~24.04_amd64.deb", "ROCm 6.4.1"),
    ("1.7.0.60401-83~22.04", "ROCm 6.4.1"),
    ("amdgpu-install_6.3.60300-1_all.deb", "ROCm 6.3.0"),
    ("5.2.3-8", "ROCm 5.2.3"),
    ("rocm-comgr-20-13.rocm7.1.1", "ROCm 7.1.1"),
    ("7.10.0~rc0", "ROCm 7.10.0rc0"),
    ("7.10.0~pre0", "ROCm 7.10.0rc0"),
    ("7.10.0~20251124", "ROCm 7.10.0a20251124"),
    ("7.10.0~20251124gefed3c3", "ROCm 7.10.0.dev20251124"),
    ("10.1.0~20260811.bkc.20260814", "ROCm 10.1.0a20260811+bkc.20260814"),
    ("amdrocm7.15-gfx942", "ROCm 7.15"),
    ("7.10.0rc0", "ROCm 7.10.0rc0"),
    ("7.15.0a20260630", "ROCm 7.15.0a20260630"),
    ("10.1.0a20260811+bkc.20260814", "ROCm 10.1.0a20260811+bkc.20260814"),
    ("7.10.0.dev0+efed3c3b10a5cce8578f58f8eb288582c26d18c4", "ROCm 7.10.0.dev0"),
    ("2.9.1+rocm6.4", "ROCm 6.4"),
    ("2.11.0.dev20260110+rocm7.1", "ROCm 7.1"),
    ("2.8.0+rocm7.1.0.lw.git7a520360", "ROCm 7.1.0"),
    ("2.9.1+rocm7.10.0", "ROCm 7.10.0"),
    ("2.11.0a0+rocm7.11.0a20260106", "ROCm 7.11.0a20260106"),
    ("2.13.0+rocm10.1.0a20260811.bkc.20260813", "ROCm 10.1.0a20260811+bkc.20260813"),
    ("2.9.0+devrocm7.10.0.dev0-efed3c", "ROCm 7.10.0.dev0"),
    ("2.12.0a0+git1a2b3c4d.rocm7.10.0", "ROCm 7.10.0"),
    ("2.9.0+rocmsdk20251116", "ROCm 7.1.1"),
    ("2.9.1+rocmsdk20260116", "ROCm 7.2"),
    ("0.26.0+rocm723", "ROCm 7.2.3"),
    ("| ROCm | 7.2.26024-f6f897bd3d |", "HIP 7.2.26024"),
    ("rocm-hip-runtime 6.4.1-1", "ROCm 6.4.1"),
    ("rocm_v7_2", "ROCm 7.2"),
    ("ROCm version: (7, 2)", "ROCm 7.2"),
    ("7.2.2.562.43", "ROCm 7.2.2"),
    ("10.0.0.0.1.2", "ROCm 10.0.0"),
    ("jax-rocm60-plugin", "ROCm 6.0"),
    ("libbitsandbytes_rocm713.dll", "HIP 7.13"),
    ("rocm/dev-ubuntu-24.04:7.2.4-complete", "ROCm 7.2.4"),
    ("rocm/dev-ubuntu-24.04:7.0-complete", "ROCm 7.0"),
    ("rocm/pytorch:rocm7.2.2_ubuntu24.04_py3.12_pytorch_release_2.10.0", "ROCm 7.2.2"),
    ("rocm-6.3.3", "ROCm 6.3.3"),
    ("therock-7.9.0", "ROCm 7.9.0"),
    ("therock-7.14", "ROCm 7.14"),
    ("hip-version_7.12.60370", "HIP 7.12.60370"),
    ("therock-dist-linux-gfx110X-all-7.13.0a20260430.tar.gz", "ROCm 7.13.0a20260430"),
    ("/opt/rocm-7.2.4", "ROCm 7.2.4"),
    ("/opt/rocm/core-10.0", "ROCm 10.0"),
    ("AMD clang version 22.0.0git (https://github.com/RadeonOpenCompute/llvm-project roc-7.2.4 26084 f58b06dce1f9c15707c5f808fd002e18c2accf7e)", "ROCm 7.2.4"),
    ("AMDSMI Tool: 27.1.0+7da43026 | AMDSMI Library version: 27.1.0 | ROCm version: 10.1.0 | amdgpu version: 7.1.9.31600000", "ROCm 10.1.0"),
];

/// Composed after those, in the same kinds.
#[rustfmt::skip]
const COMPOSED: &[(&str, &str)] = &[
    ("7.13.26183", "HIP 7.13.26183"),
    ("7.3", "HIP 7.3"),
    ("6.5.0", "ROCm 6.5.0"),
    ("7.17.71705", "HIP 7.17.71705"),
    ("rocm-llvm 19.0.0.25184.60401-83~22.04", "ROCm 6.4.1"),
    ("7.2.x", "ROCm 7.2"),
    ("HIP 7.15", "HIP 7.15"),
    ("ROCm\u{a0}version:\u{a0}6.4.1", "ROCm 6.4.1"),
    ("ROCm 11.4", "ROCm 11.4"),
    ("100200", "ROCm 10.2.0"),
    ("71200", "ROCm 7.12.0"),
    ("6.4.1-83", "ROCm 6.4.1"),
    ("6.4.1.60401-83.el9", "ROCm 6.4.1"),
    ("1:6.4.3+dfsg-1~exp1", "ROCm 6.4.3"),
    ("7.0.0-rc1", "ROCm 7.0.0rc1"),
    ("7.9.0rc20251008", "ROCm 7.9.0rc20251008"),
    ("HIP version: 6.2.41134-65d174c3e\nAMD clang version 18.0.0git (https://github.com/RadeonOpenCompute/llvm-project roc-6.2.4 24392 1e2c947)", "HIP 6.2.41134"),
    ("HIP version  : 6.0.32831-204d35d16", "HIP 6.0.32831"),
    ("HIP runtime version: 6.4.43483", "HIP 6.4.43483"),
    ("ROCM used to build PyTorch: 7.2.53150", "HIP 7.2.53150"),
    ("hip: Optional[str] = '6.4.43482-0f2d60242'", "HIP 6.4.43482"),
    ("#define HIP_VERSION 60443483", "HIP 6.4.43483"),
    ("ROCM_VERSION=60401", "ROCm 6.4.1"),
    ("#define ROCM_BUILD_INFO      \"7.2.4.0-9999-680224d-dirty\"", "ROCm 7.2.4"),
    ("#define ROCM_VERSION_MAJOR\t10\n#define ROCM_VERSION_MINOR\t2", "ROCm 10.2"),
    ("/opt/rocm-6.2.4/lib/libamdhip64.so.6.2.60204", "ROCm 6.2.4"),
    ("libamdhip64.so.7.12.60610-2bd1678d3d", "HIP 7.12.60610"),
    ("librocblas.so.4.3.60303", "ROCm 6.3.3"),
    ("libamdhip64-5_5.2.3-8_amd64.deb", "ROCm 5.2.3"),
    ("hip-runtime-amd-6.3.3-hecca717_2.conda", "ROCm 6.3.3"),
    ("hip-runtime-amd_6.2.41134.60204-139~22.04_amd64.deb", "ROCm 6.2.4"),
    ("rocblas-4.4.0.60401-83.el9.x86_64.rpm", "ROCm 6.4.1"),
    ("rocm-core-7.2.4-1.fc44.x86_64.rpm", "ROCm 7.2.4"),
    ("amdrocm-core-sdk7.13-gfx110x", "ROCm 7.13"),
    ("rocm_sdk_libraries_gfx110X_all-7.10.0a20251120-py3-none-linux_x86_64.whl", "ROCm 7.10.0a20251120"),
    ("rocm==7.14.0", "ROCm 7.14.0"),
    ("torch-2.8.0+rocm6.4-cp312-cp312-manylinux_2_28_x86_64.whl", "ROCm 6.4"),
    ("torch-2.8.0%2Brocm6.4-cp312-cp312-manylinux_2_28_x86_64.whl", "ROCm 6.4"),
    ("3.4.0+rocm7.0.0.gitf9e5bf54", "ROCm 7.0.0"),
    ("cupy-rocm-7-0", "ROCm 7.0"),
    ("cupy_rocm_7_0-14.2.0-cp312-cp312-manylinux2014_x86_64.whl", "ROCm 7.0"),
    ("libbitsandbytes_rocm64.so", "HIP 6.4"),
    ("https://download.pytorch.org/whl/rocm6.2.4", "ROCm 6.2.4"),
    ("https://repo.radeon.com/rocm/apt/6.4.1", "ROCm 6.4.1"),
    ("docker.io/rocm/dev-almalinux-8:6.3.3-complete", "ROCm 6.3.3"),
    ("rocm/vllm:rocm7.0.0_vllm_0.10.2_20251006", "ROCm 7.0.0"),
    ("C:\\Program Files\\AMD\\ROCm\\6.2\\", "ROCm 6.2"),
];

#[rustfmt::skip]
const REFUSED: &[(&str, ParseError)] = &[
    ("2.9.0+rocmsdk20250101", ParseError::BuildDate),
    ("2.2.0a0+git6849d75", ParseError::OtherSoftware),
    ("v0.2.5+rocm.1", ParseError::PortRevision),
    ("JAX Plugin for AMD GPUs (ROCm:unknown)", ParseError::NoVersion),
    ("AMD clang version 23.0.0git (https://github.com/ROCm/llvm-project.git 46fcb339fb61119b337f973c7ca9e710a319fdd0+PATCHED:440716f8b87be9d8e20ed910e10e5b6d14d57cf6)", ParseError::Compiler),
    ("ROCk module version 6.7.0 is loaded", ParseError::Driver),
    ("30.10.1", ParseError::Driver),
    ("amdgpu version: 7.1.9.31600000", ParseError::Driver),
    ("7.1.9.31600000", ParseError::Driver),
    ("amdgpu-dkms 1:6.12.12.60401-2164967.22.04", ParseError::Driver),
    ("6.2.0-39-generic", ParseError::Kernel),
    ("6.8.0-45", ParseError::Kernel),
    ("6.12.12", ParseError::Kernel),
    ("2.8.0+cu128", ParseError::OtherSoftware),
    ("Python 3.12.3", ParseError::OtherSoftware),
    ("rocm/pytorch:latest", ParseError::NoVersion),
    ("ROCM-SMI version: 3.0.0+94441cb", ParseError::OtherSoftware),
    ("jax-rocm7-plugin", ParseError::MajorOnly(7)),
    ("jax-rocm10-plugin", ParseError::MajorOnly(10)),
    ("libamdhip64.so.7", ParseError::MajorOnly(7)),
    ("7", ParseError::MajorOnly(7)),
    ("libbitsandbytes_rocm82.so", ParseError::Ambiguous),
    ("713", ParseError::Ambiguous),
    ("gfx1100", ParseError::NoVersion),
    ("7.2banana", ParseError::Suffix),
    ("7.2.beta", ParseError::Suffix),
    ("7..2", ParseError::NoVersion),
    ("7.2.99999999999999999999", ParseError::TooLarge),
    (" \r\n", ParseError::Empty),
];

fn read(text: &str) -> Result<String, ParseError> {
    text.parse::<Version>().map(|version| version.to_string())
}

#[test]
fn every_spelling_is_read_however_it_is_wrapped() {
    let mut wrong = Vec::new();
    for (text, expected) in SEEN.iter().chain(COMPOSED) {
        let crlf = text.replace('\n', "\r\n");
        for form in [
            text.to_string(),
            format!("\u{feff}{crlf}\r\n"),
            format!("  \t{text} \n"),
        ] {
            if read(&form).as_deref() != Ok(expected) {
                wrong.push(format!("{form:?}: {:?}, not {expected}", read(&form)));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_v_prefix_makes_no_difference() {
    for (text, expected) in SEEN
        .iter()
        .filter(|(text, _)| text.starts_with(|c: char| c.is_ascii_digit()))
    {
        assert_eq!(read(&format!("v{text}")).as_deref(), Ok(*expected));
    }
    assert_eq!(read("ROCm v6.4.1").as_deref(), Ok("ROCm 6.4.1"));
}

#[test]
fn what_is_no_rocm_version_is_refused_with_the_reason() {
    let wrong: Vec<_> = REFUSED
        .iter()
        .filter(|(text, reason)| read(text) != Err(*reason))
        .map(|(text, _)| (text, read(text)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_label_makes_no_version_of_numbers_that_would_not_read_back() {
    for text in [
        "HIP version: 0.3283",
        "ROCm 7.200",
        "ROCm 30.10.1",
        "ROCM_VERSION_MAJOR 7\nROCM_VERSION_MINOR 2\nROCM_VERSION_PATCH 26015",
        "HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=2\nHIP_VERSION_PATCH=60204",
    ] {
        assert!(text.parse::<Version>().is_err(), "{text}");
    }
}

#[test]
fn the_type_asked_for_picks_among_two_and_refuses_the_other() {
    let both = "HIP version: 7.2.53211-97f5574fe2\nAMD clang version 22.0.0git (llvm-project roc-7.2.4 26084 f58b06d)";
    assert_eq!(both.parse(), Ok(RocmVersion::new(7, 2, 4)));
    assert_eq!(both.parse(), Ok(HipVersion::new(7, 2, 53211)));
    assert_eq!("7.2".parse(), Ok(HipVersion::without_patch(7, 2)));
    assert_eq!(
        "7.13.26183".parse::<RocmVersion>(),
        Err(ParseError::IsHip(HipVersion::new(7, 13, 26183)))
    );
    assert_eq!(
        "rocm-6.3.3".parse::<HipVersion>(),
        Err(ParseError::IsRocm(RocmVersion::new(6, 3, 3)))
    );
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn what_is_read_from_damaged_text_prints_and_reads_back(row in 0..SEEN.len(), at in 0..80_usize, cut in 0..4_usize, junk in "[0-9.a~+_ é-]{0,4}") {
        let mut text: Vec<char> = SEEN[row].0.chars().collect();
        let at = at.min(text.len());
        text.splice(at..(at + cut).min(text.len()), junk.chars());
        if let Ok(version) = text.iter().collect::<String>().parse::<Version>() {
            prop_assert_eq!(version.to_string().parse(), Ok(version));
        }
    }
}
