//! `rocmkit gpu`.

use serde_json::json;

use crate::support::rocmkit;

#[test]
fn a_target() {
    insta::assert_snapshot!(rocmkit(["gpu", "gfx942"]), @r"
    exit 0
    gfx942: CDNA3
      wave size    64
      matrix       MFMA, generation 3
                   f64 into f64     16x16x4
                   f32 into f32     32x32x2 16x16x4
                   xf32 into f32    32x32x4 16x16x8
                   f16 into f32     32x32x8 16x16x16
                   bf16 into f32    32x32x8 16x16x16
                   fp8 into f32     32x32x16 16x16x32
                   i8 into i32      32x32x16 16x16x32
      fp8          fnuz encoding
      LDS          64 KiB a workgroup
      registers    128 KiB a SIMD, up to 512 VGPRs a wave, 8 waves a SIMD
      capabilities wave64, xnack, sramecc, matrix, mfma, bf16, fp8, fp8-fnuz, xf32,
                   fp64-matrix, dot, dot-f16, dot-i8, atomic-pk-f16, atomic-pk-bf16,
                   dpp-broadcast, wide-bpermute
      generic      gfx9-4-generic
      TheRock      gfx94X-all, gfx94X-dcgpu, dcgpu-all
      numbers      ELF 0x4c, KFD 90402, version 9.4.2
      LLVM         from 17
      products     Instinct MI325X, Instinct MI300X, Instinct MI300A,
                   Instinct MI308X
    ");
}

#[test]
fn a_product_needs_no_quotes() {
    insta::assert_snapshot!(rocmkit(["gpu", "RX", "6600"]), @r"
    exit 0
    Radeon RX 6600 (gfx1032): RDNA2
      product      28 compute units, 8 GiB, PCI 1002:73ff
      wave size    32, or 64 with -mwavefrontsize64
      matrix       none
      LDS          64 KiB a workgroup
      registers    128 KiB a SIMD, up to 256 VGPRs a wave, 16 waves a SIMD
      capabilities wave32, dot, dot-f16, dot-i8
      generic      gfx10-3-generic
      TheRock      gfx103X-all, gfx103X-dgpu, dgpu-all
      numbers      ELF 0x38, KFD 100302, version 10.3.2
      LLVM         from 12
      override     HSA_OVERRIDE_GFX_VERSION=10.3.0 as gfx1030 (isa-safe)
                   the same instruction set; one crash is reported, on gfx1036
    ");
}

#[test]
fn json_has_the_fixed_keys() {
    for (name, expected) in [
        (
            "MI355X",
            json!(["gfx950", 64, [64], "mfma", "gfx9-4-generic", 163_840]),
        ),
        (
            "1002:7550",
            json!(["gfx1201", 32, [32, 64], "wmma", "gfx12-generic", 65536]),
        ),
        (
            "GFX90A:xnack-",
            json!(["gfx90a:xnack-", 64, [64], "mfma", null, 65536]),
        ),
        (
            "gfx1030",
            json!(["gfx1030", 32, [32, 64], null, "gfx10-3-generic", 65536]),
        ),
    ] {
        let gpu = rocmkit(["gpu", name, "--json"]).json();
        let keys = [
            "target",
            "wave_size",
            "wave_sizes",
            "matrix",
            "generic",
            "lds_bytes",
        ];
        assert_eq!(json!(keys.map(|key| gpu.get(key).expect(key))), expected);
        assert!(
            gpu["capabilities"]
                .as_array()
                .unwrap()
                .contains(&json!("dot-f16"))
        );
    }
}

#[test]
fn a_newer_target_is_not_an_error() {
    let run = rocmkit(["gpu", "gfx1400", "--json"]);
    let gpu = run.json();
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    assert_eq!(
        json!([gpu["target"], gpu["wave_size"], gpu["capabilities"]]),
        json!(["gfx1400", null, null])
    );
    assert!(
        rocmkit(["gpu", "gfx1400"])
            .stdout
            .contains("newer than known")
    );
}

#[test]
fn a_typo_is_bad_usage() {
    insta::assert_snapshot!(rocmkit(["gpu", "gfx924"]), @r"
    exit 2
    --- stderr
    error: `gfx924` is not an AMD GPU target; did you mean `gfx942`?
    ");
}

#[test]
fn a_family_or_no_name_gives_a_table() {
    insta::assert_snapshot!(rocmkit(["gpu", "gfx120X-all"]), @r"
    exit 0
    target   family  wave   matrix  fp8  LDS     for example
    gfx1200  RDNA4   32/64  wmma 2  ocp  64 KiB  Radeon RX 9060
    gfx1201  RDNA4   32/64  wmma 2  ocp  64 KiB  Radeon RX 9070
    ");
    let all = rocmkit(["gpu"]).stdout;
    assert_eq!(
        all.lines().count(),
        1 + gfx_arch::Processor::known().count()
    );
    assert!(all.lines().all(|line| line.len() <= 80), "{all}");
}
