//! GPUs as tools print them. Targets follow from ROCr's `topology.c`, AMD's `device_info` and libdrm.

use gfx_arch::{Gpu, ParseErrorKind};
use proptest::prelude::*;

/// Composed after each tool's format.
#[rustfmt::skip]
const LINES: &[(&str, &str)] = &[
    // lspci: plain, -nn, -n, -mm
    ("03:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Navi 31 [Radeon RX 7900 XT/7900 XTX/7900 GRE/7900M] (rev c8)", "Radeon RX 7900 XTX (gfx1100)"),
    ("c5:00.0 Display controller [0380]: Advanced Micro Devices, Inc. [AMD/ATI] Device [1002:1586] (rev c1)", "Radeon 8060S (gfx1151)"),
    ("0000:03:00.0 0300: 1002:73df (rev c5)", "Radeon RX 6700 XT (gfx1031)"),
    ("03:00.0 \"VGA compatible controller\" \"Advanced Micro Devices, Inc. [AMD/ATI]\" \"Navi 24 [Radeon RX 6400/6500 XT/6500M]\" -rc1", "gfx1034"),
    ("Advanced Micro Devices, Inc. [AMD/ATI] Cezanne [Radeon Vega Series / Radeon Vega Mobile Series] (rev c8)", "gfx90c"),
    ("Advanced Micro Devices, Inc. [AMD/ATI] Rembrandt [Radeon 680M] (rev c9)", "Radeon 660M (gfx1035)"),
    ("Krackan [Radeon 840M / 860M Graphics]", "gfx1152"),
    ("Navi 14 [Radeon Pro W5500]", "Radeon Pro W5500 (gfx1012)"),
    ("Vega 10 XL/XT [Radeon RX Vega 56/64]", "gfx900"),
    // sysfs and Windows
    ("PCI_ID=1002:744C", "gfx1100"),
    ("pci:v00001002d000074A1sv00001002sd000074A1bc12sc00i00", "Instinct MI300X (gfx942)"),
    ("gfx_target_version 90010", "gfx90a"),
    ("\"deviceId\": 29772,", "gfx1100"),
    ("device_id 29772", "gfx1100"),
    ("PCI\\VEN_1002&DEV_7480", "gfx1102"),
    ("PCI\\VEN_1002&DEV_7480&SUBSYS_05ED1043&REV_CF\\6&1A2B3C4D&0&00000009", "Radeon RX 7600 (gfx1102)"),
    ("1002:1435", "Van Gogh iGPU (gfx1033)"),
    // ROCm's tools
    ("  Name:                    gfx1201                  ", "gfx1201"),
    ("  Name:                    amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-", "gfx90a:sramecc+:xnack-"),
    ("  Marketing Name:          AMD Radeon PRO W7800", "Radeon PRO W7800 (gfx1100)"),
    ("  Chip ID:                 29711(0x740f)", "Instinct MI210 (gfx90a)"),
    ("hipv4-amdgcn-amd-amdhsa--gfx11-generic", "gfx11-generic"),
    ("MARKET_NAME: AMD Instinct MI300X VF", "Instinct MI300X (gfx942)"),
    ("DEVICE_ID: 0x74a9", "Instinct MI300X (gfx942)"),
    ("GPU[0]\t\t: GFX Version: \t\tgfx9010", "gfx90a"),
    ("| 0000:03:00.0  AMD Radeon RX 9070 XT | 0 %      41 °C   0      9/304 W |", "Radeon RX 9070 XT (gfx1201)"),
    ("gfx000\ngfx1100", "gfx1100"),
    // Mesa, llama.cpp, ollama, torch
    ("AMD Radeon RX 7600 (radeonsi, navi33, LLVM 17.0.6, DRM 3.57, 6.8.0-45-generic)", "Radeon RX 7600 (gfx1102)"),
    ("deviceName = AMD Radeon Graphics (RADV RAPHAEL_MENDOCINO)", "gfx1036"),
    ("ggml_vulkan: 0 = Radeon 8060S Graphics (RADV STRIX_HALO) (radv) | uma: 1 | fp16: 1", "Radeon 8060S (gfx1151)"),
    ("Device 0: AMD Radeon RX 6800, compute capability 10.3, VMM: no", "Radeon RX 6800 (gfx1030)"),
    ("Device 0: AMD Radeon Graphics, gfx1310 (0x1310), VMM: no, Wave Size: 32", "gfx1310"),
    ("id=0 library=rocm compute=gfx1030 driver=6.2 name=1002:73bf total=\"16.0 GiB\"", "gfx1030"),
    ("_CudaDeviceProperties(name='AMD Instinct MI210', major=9, minor=0, gcnArchName='gfx90a:sramecc+:xnack-')", "Instinct MI210 (gfx90a:sramecc+:xnack-)"),
    ("msg=\"amdgpu is not supported (supported types:[gfx1030 gfx1100])\" gpu_type=gfx1103 gpu=0", "gfx1103"),
    ("GPU models and configuration: Device 66af", "Radeon VII (gfx906)"),
    ("card0,Aldebaran/MI200 [Instinct MI210],0x0c34,Advanced Micro Devices Inc. [AMD/ATI]", "Instinct MI210 (gfx90a)"),
    ("GPU[0] : Card series: 0x738c", "Instinct MI100 (gfx908)"),
    ("Subsystem: ASUSTeK Computer Inc. Radeon RX 480 8GB [1002:744c]", "Radeon RX 480 (gfx803)"),
    // People
    ("Instinct MI300X (gfx942:xnack+)", "Instinct MI300X (gfx942:xnack+)"),
    ("MI210:xnack+", "Instinct MI210 (gfx90a:xnack+)"),
    ("gfx90a xnack+", "gfx90a:xnack+"),
    ("Radeon 840M (gfx1153)", "Radeon 840M (gfx1153)"),
    ("AMD Radeon RX 9080 XT (gfx1201)", "gfx1201"),
    ("AMD Instinct MI250X/MI250", "gfx90a"),
    ("AMD Instinct MI300A Accelerator", "Instinct MI300A (gfx942)"),
    ("ASUS ROG Strix RX 6700 XT OC 12GB", "Radeon RX 6700 XT (gfx1031)"),
    ("8xMI325X", "Instinct MI325X (gfx942)"),
    ("9070 16GB", "Radeon RX 9070 (gfx1201)"),
    ("RX-7900-XTX", "Radeon RX 7900 XTX (gfx1100)"),
    ("Radeon RX 6750 GRE (10GB)", "Radeon RX 6750 GRE 10GB (gfx1032)"),
    ("AMD Ryzen AI 9 HX PRO 370", "gfx1150"),
    ("AMD Radeon(TM) Vega 10 Graphics", "Radeon Vega 10 Graphics (gfx902)"),
    ("1 Radeon RX 570 0 45C", "Radeon RX 570 (gfx803)"),
];

fn list(text: &str) -> Result<String, String> {
    let gpus = Gpu::parse_list(text).map_err(|it| it.to_string())?;
    Ok(Vec::from_iter(gpus.iter().map(Gpu::to_string)).join(", "))
}

#[test]
fn a_line_is_one_gpu_however_it_is_pasted() {
    let mut wrong = Vec::new();
    for &(line, gpu) in LINES {
        for form in [
            line.to_owned(),
            line.to_lowercase(),
            line.to_uppercase(),
            line.replace(' ', "\u{a0}"),
            format!("\u{feff}{}\r\n", line.replace('\n', "\r\n")),
        ] {
            let alone = form.parse::<Gpu>().map(|it| it.to_string());
            if alone.as_deref() != Ok(gpu) || list(&form).as_deref() != Ok(gpu) {
                wrong.push(format!("{form:?}: {alone:?}, {:?}", list(&form)));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_is_doubtful_is_refused_with_the_reason() {
    let mut wrong = Vec::new();
    #[rustfmt::skip]
    let refused = [
        ("Radeon RX 9070 (gfx906)", "Radeon RX 9070 (gfx1201) and gfx906"),
        ("Device 0: AMD Radeon RX 6700 XT, gfx1030 (0x1030), VMM: no", "HSA_OVERRIDE_GFX_VERSION"),
        ("Name: gfx1030\nUuid: GPU-XX\nMarketing Name: AMD Radeon RX 6600", "differ"),
        ("Navi 21 [1002:744c]", "differ"),
        ("Vega 10", "(gfx902) or gfx900"),
        ("AMD Ryzen 5 2400G with Radeon Vega Graphics", "or gfx902 or gfx90c"),
        ("Krackan", "gfx1152 or gfx1153"),
        ("Marketing Name: AMD Radeon 840M Graphics", "(gfx1152) or Radeon 840M (gfx1153)"),
        ("03:00.1 Audio device: Advanced Micro Devices, Inc. [AMD/ATI] Navi 31 HDMI/DP Audio", "audio"),
        ("01:00.0 PCI bridge: Advanced Micro Devices, Inc. [AMD/ATI] Navi 10 XL Upstream Port of PCI Express Switch", "bridge"),
        ("00:00.2 IOMMU: Advanced Micro Devices, Inc. [AMD] Renoir/Cezanne IOMMU", "not the GPU"),
        ("03:00.1 0403: 1002:ab30", "not a known"),
        ("PCI\\VEN_10DE&DEV_13C0", "no AMD GPU"),
        ("00:02.0 VGA compatible controller: Intel Corporation Device 1902", "no AMD GPU"),
        ("AMD Radeon(TM) Graphics", "many GPUs"),
        ("AMD Radeon HD 7600M Series", "not a known"),
        ("AMD Ryzen 5 5600XT 6-Core Processor", "not a known"),
        ("AMD Ryzen AI 9 HX 990", "not a known"),
        ("AMD Radeon RX 9070 XTX", "not a known"),
        ("RX 6800 laptop", "not a known"),
        ("VRAM: 6800M", "not a known"),
        ("RX 7900 XTX xnack+", "cannot be chosen"),
        ("MI210 (gfx90a:xnak+)", "feature other than"),
        ("MI210 with xnack", "write xnack+ or xnack-"),
        ("MI210:xnack+ (gfx90a:xnack-)", "both on and off"),
        ("gfx942,foo", "`foo`"),
        ("gfx942 gxf90a", "gfx90a"),
        ("MI300X;MI3OOX", "`MI3OOX`"),
        ("gfx000", "not a known"),
        ("deviceName = AMD Radeon RX 6600\ndeviceName = AMD Radeon Graphics", "Radeon Graphics"),
        ("03:00.0 0300: 1002:744c\n04:00.0 0300: 1002:7fff", "1002:7fff"),
        ("Device 0: Radeon RX 6800, VMM: no\nDevice 1: AMD Radeon Graphics, VMM: no", "Device 1"),
    ];
    for (text, reason) in refused {
        if !list(text).is_err_and(|it| it.contains(reason)) || text.parse::<Gpu>().is_ok() {
            wrong.push(format!("{text:?}: {:?}", list(text)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    let two = "gfx942,gfx90a".parse::<Gpu>().unwrap_err();
    assert_eq!(two.kind(), ParseErrorKind::Ambiguous);
}

#[test]
fn lists_and_whole_outputs() {
    let lspci = "\
00:02.0 VGA compatible controller: Intel Corporation HD Graphics 510
01:00.0 PCI bridge: Advanced Micro Devices, Inc. [AMD/ATI] Navi 10 XL Upstream Port of PCI Express Switch
03:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Navi 32 [Radeon RX 7700 XT / 7800 XT] (rev c8)
\tSubsystem: Advanced Micro Devices, Inc. [AMD/ATI] Device 0e3b
\tKernel driver in use: amdgpu
03:00.1 Audio device: Advanced Micro Devices, Inc. [AMD/ATI] Navi 31 HDMI/DP Audio
12:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Raphael (rev c1)";
    let rocminfo = "\
XNACK enabled:           NO
Agent 1
  Name:                    AMD Ryzen 7 7840HS w/ Radeon 780M Graphics
  Marketing Name:          AMD Ryzen 7 7840HS w/ Radeon 780M Graphics
Agent 2
  Name:                    gfx90a
  Marketing Name:          AMD Instinct MI210
  BDFID:                   6400
    L2:                      6400(0x1900) KB
      Name:                    amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-
Agent 3
  Name:                    gfx1036
  Marketing Name:          AMD Radeon Graphics
      Name:                    amdgcn-amd-amdhsa--gfx10-3-generic";
    for (text, gpus) in [
        ("gfx942,gfx942", "gfx942, gfx942"),
        ("gfx90a;gfx942 gfx1100", "gfx90a, gfx942, gfx1100"),
        ("['gfx90a', 'gfx942']", "gfx90a, gfx942"),
        (
            "# was: gfx906\ngfx90a, # ours: two\ngfx942",
            "gfx90a, gfx942",
        ),
        ("gfx120X-all", "gfx1200, gfx1201"),
        ("gfx000\ngfx942\ngfx942\n", "gfx942, gfx942"),
        ("gfx000 gfx1100 gfx1036", "gfx1100, gfx1036"),
        ("Strix Halo, 1002:744c", "gfx1151, gfx1100"),
        (
            "Radeon Graphics (radeonsi, renoir, ACO),Navi 21",
            "gfx90c, gfx1030",
        ),
        (lspci, "Radeon RX 7800 XT (gfx1101), gfx1036"),
        (rocminfo, "Instinct MI210 (gfx90a:sramecc+:xnack-), gfx1036"),
    ] {
        assert_eq!(list(text).as_deref(), Ok(gpus), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn what_is_read_from_a_damaged_line_prints_and_reads_back(row in 0..LINES.len(), at in 0..140_usize, cut in 0..4_usize, junk in "[0-9a-z:,;/()#+ é\n-]{0,4}") {
        let mut text: Vec<char> = LINES[row].0.chars().collect();
        let at = at % text.len();
        text.splice(at..(at + cut).min(text.len()), junk.chars());
        for gpu in Gpu::parse_list(&String::from_iter(text)).unwrap_or_default() {
            prop_assert_eq!(gpu.to_string().parse(), Ok(gpu));
        }
    }
}
