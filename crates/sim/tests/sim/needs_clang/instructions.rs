//! Single instructions that C++ has no expression for, against AMD's manuals.

use rocmkit_sim::{Counters, Error};

use crate::support::Bench;

/// Runs assembly in one wave. The result and the two sources are given lane after lane.
pub(super) fn assemble(
    target: (&str, u32),
    text: &str,
    class: &str,
    operands: [&[u32]; 3],
) -> Result<(Vec<u32>, Counters), Error> {
    let [result, source, _] = operands.map(|words| words.len() as u32 / target.1);
    let flags = [
        format!("-DTEXT={text:?}"),
        format!("-DCLASS={class:?}"),
        format!("-DRESULT={result}"),
        format!("-DSOURCE={source}"),
    ];
    let mut bench = Bench::new(
        "assembly.hip",
        target,
        &flags.each_ref().map(String::as_str),
    );
    let buffers = operands.map(|words| bench.upload(words.iter().copied()));
    let counters = bench.run("run", [1, target.1], &buffers.map(Into::into))?;
    Ok((bench.words(buffers[0], result * target.1), counters))
}

/// What a lane holds if it is not written.
const OLD: u32 = 999;

#[test]
#[ignore = "needs clang"]
fn lanes_read_the_lanes_that_the_manuals_say() {
    // %1 is 100 plus the lane. The values are those of lanes 0, 5, 16, 31, 32 and 63 afterwards.
    #[rustfmt::skip]
    let cases = [
        ("gfx942", "v_mov_b32 %0, %1 quad_perm:[3,0,1,2]", [103, 104, 119, 130, 135, 162]),
        ("gfx942", "v_mov_b32 %0, %1 row_shl:2", [102, 107, 118, OLD, 134, OLD]),
        ("gfx942", "v_mov_b32 %0, %1 row_shr:2 bound_ctrl:1", [0, 103, 0, 129, 0, 161]),
        ("gfx942", "v_mov_b32 %0, %1 row_ror:1", [115, 104, 131, 130, 147, 162]),
        ("gfx942", "v_mov_b32 %0, %1 wave_rol:1", [101, 106, 117, 132, 133, 100]),
        ("gfx942", "v_mov_b32 %0, %1 row_mirror row_mask:0x3", [115, 110, 131, 116, OLD, OLD]),
        ("gfx942", "v_mov_b32 %0, %1 row_half_mirror bank_mask:0x2", [OLD, 102, OLD, OLD, OLD, OLD]),
        ("gfx942", "v_mov_b32 %0, %1 row_bcast:15", [OLD, OLD, 115, 115, 131, 147]),
        ("gfx942", "v_mov_b32 %0, %1 row_bcast:31", [OLD, OLD, OLD, OLD, 131, 131]),
        // In place: every lane reads before any writes.
        ("gfx942", "v_mov_b32 %0, %1\nv_add_u32 %0, %0, %0 row_shr:1", [100, 209, 116, 261, 132, 325]),
        ("gfx1100", "v_mov_b32 %0, %1 row_share:3", [103, 103, 119, 119, 135, 151]),
        ("gfx1100", "v_mov_b32 %0, %1 dpp8:[7,6,5,4,3,2,1,0]", [107, 102, 123, 124, 139, 156]),
        ("gfx1100", "v_permlane64_b32 %0, %1", [132, 137, 148, 163, 100, 131]),
        ("gfx1100", "v_permlane16_b32 %0, %1, 2, -1", [102, 100, 118, 131, 134, 163]),
        ("gfx1100", "v_permlanex16_b32 %0, %1, 2, -1", [118, 116, 102, 115, 150, 147]),
        ("gfx950", "v_permlane16_swap_b32 %0, %1", [OLD, OLD, 100, 115, OLD, 147]),
        ("gfx950", "v_permlane32_swap_b32 %0, %1", [OLD, OLD, OLD, OLD, 100, 131]),
        ("gfx942", "ds_swizzle_b32 %0, %1 offset:0x401f\ns_waitcnt 0", [116, 121, 100, 115, 148, 147]),
        ("gfx942", "ds_swizzle_b32 %0, %1 offset:0x0058\ns_waitcnt 0", [102, 102, 118, 126, 134, 158]),
        ("gfx942", "ds_swizzle_b32 %0, %1 offset:0x0c27\ns_waitcnt 0", [102, 106, 102, 104, 134, 136]),
        ("gfx942", "ds_swizzle_b32 %0, %1 offset:0x801b\ns_waitcnt 0", [103, 106, 119, 128, 135, 160]),
        // %2 is the byte address of the next lane.
        ("gfx942", "ds_permute_b32 %0, %2, %1\ns_waitcnt 0", [163, 104, 115, 130, 131, 162]),
        ("gfx942", "ds_bpermute_b32 %0, %2, %1\ns_waitcnt 0", [101, 106, 117, 132, 133, 100]),
        ("gfx1030", "ds_bpermute_b32 %0, %2, %1\ns_waitcnt 0", [101, 106, 117, 100, 133, 132]),
        ("gfx942", "v_readlane_b32 s20, %1, 40\nv_writelane_b32 %0, s20, 5", [OLD, 140, OLD, OLD, OLD, OLD]),
    ];
    let lanes: Vec<_> = (100..164).collect();
    let addresses: Vec<_> = (1..65).map(|lane| 4 * lane).collect();
    for (target, text, expected) in cases {
        let (found, _) =
            assemble((target, 64), text, "v", [&[OLD; 64], &lanes, &addresses]).unwrap();
        assert_eq!(
            [0, 5, 16, 31, 32, 63].map(|lane| found[lane]),
            expected,
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs clang"]
fn single_instructions_give_the_manuals_values() {
    let float = f32::to_bits;
    // The halves 1 and 2, and 3 and -4, low half first. The result starts as the float 10.
    let (first, second) = (0x4000_3c00, 0xc400_4200);
    #[rustfmt::skip]
    let cases = [
        ("gfx942", "v_exp_f32 %0, %1", float(-3.0), 0, float(0.125)),
        ("gfx942", "v_exp_f32 %0, %1", float(-130.0), 0, 0),
        ("gfx942", "v_log_f32 %0, %1", float(1e-40), 0, float(f32::NEG_INFINITY)),
        ("gfx942", "v_rsq_f32 %0, %1", float(16.0), 0, float(0.25)),
        ("gfx942", "v_sin_f32 %0, %1", float(0.25), 0, float(1.0)),
        ("gfx942", "v_add_f32 %0, %1, -%2 clamp", float(1.0), float(3.0), 0),
        ("gfx942", "v_med3_f32 %0, %1, %2, %0", float(20.0), float(3.0), float(10.0)),
        ("gfx942", "v_dot2c_f32_f16 %0, %1, %2", first, second, float(5.0)),
        ("gfx942", "v_dot2_f32_f16 %0, %1, %2, %0 neg_hi:[0,1,0]", first, second, float(21.0)),
        ("gfx1201", "v_dot2_f32_bf16 %0, %1, %2, %0", 0x4000_3f80, 0xc080_4040, float(5.0)),
        ("gfx942", "v_cvt_pkrtz_f16_f32 %0, %1, %2", float(1e9), float(-1.0009), 0xbc00_7bff),
        ("gfx942", "v_fma_mixhi_f16 %0, %1, %2, %0 op_sel:[1,0,0] op_sel_hi:[1,1,0]", first, second, 0x4c00_0000),
        // A 16-bit result clears the high half on gfx9, and keeps it later.
        ("gfx942", "v_add_f16 %0, %1, %2", first, second, 0x0000_4400),
        ("gfx1030", "v_add_f16 %0, %1, %2", first, second, 0x4120_4400),
        ("gfx942", "v_dot4_i32_i8 %0, %1, %2, 1", 0x0102_03ff, 0x0101_0102, 5),
        ("gfx942", "v_dot4_u32_u8 %0, %1, %2, -1 clamp", 0xff, 2, u32::MAX),
        ("gfx1100", "v_dot4_i32_iu8 %0, %1, %2, 0 neg_lo:[1,0,0]", 0xff, 0xff, -255i32 as u32),
        ("gfx1030", "v_dot8_i32_i4 %0, %1, %2, 0", 0xf000_0007, 0x2000_0003, 19),
        ("gfx942", "v_sad_u8 %0, %1, %2, 1", 0x0a00_00ff, 0x0003_0001, 268),
        ("gfx942", "v_lerp_u8 %0, %1, %2, 1", 0x0101, 0xfe02, 0x7f02),
        ("gfx942", "v_mad_u32_u24 %0, %1, %2, 1 clamp", 1 << 20, 1 << 20, u32::MAX),
        ("gfx942", "v_cvt_pknorm_i16_f32 %0, %1, %2", float(-2.0), float(0.25), 0x2000_8001),
        // The largest numbers, the smallest, and ties, of gfx942's 8-bit floats and of the OCP's.
        ("gfx942", "v_cvt_f32_fp8 %0, %1 src0_sel:BYTE_1", 0x7f00, 0, float(240.0)),
        ("gfx942", "v_cvt_f32_bf8 %0, %1", 0x81, 0, float(-1.0 / 131072.0)),
        ("gfx1201", "v_cvt_f32_fp8_e64 %0, %1 byte_sel:2", 0x7e_0000, 0, float(448.0)),
        ("gfx1201", "v_cvt_f32_bf8 %0, %1", 0xfc, 0, float(f32::NEG_INFINITY)),
        ("gfx942", "v_cvt_pk_fp8_f32 %0, %1, %2", float(-0.0), float(1e9), 0x4120_8000),
        ("gfx950", "v_cvt_pk_fp8_f32 %0, %1, %2 op_sel:[0,0,1]", float(17.0), float(-0.003), 0x8258_0000),
        ("gfx1201", "v_cvt_pk_bf8_f32 %0, %1, %2", float(57344.0), float(1e9), 0x4120_7c7b),
        ("gfx942", "v_cvt_sr_fp8_f32 %0, %1, %2 op_sel:[0,0,1,0]", float(16.5), 0xc000_0000, 0x4120_6100),
        ("gfx942", "v_perm_b32 %0, %1, 1, %2", 0x80aa_bbcc, 0x0d0c_0b05, 0xff00_ffbb),
    ];
    for (target, text, a, b, expected) in cases {
        let operands = [&[float(10.0); 64][..], &[a; 64], &[b; 64]];
        let (found, _) = assemble((target, 64), text, "v", operands).unwrap();
        assert_eq!(found, [expected; 64], "{text}");
    }
}

#[test]
#[ignore = "needs clang"]
fn with_ecc_a_16_bit_load_clears_the_other_half() {
    // LLVM's `d16PreservesUnusedBits` says so. The byte that is loaded is the count of the `s_nop`.
    let text =
        "s_getpc_b64 s[20:21]\ns_nop 7\nglobal_load_ubyte_d16_hi %0, %1, s[20:21]\ns_waitcnt 0";
    for (target, kept) in [("gfx942", 0), ("gfx1030", OLD)] {
        let (found, _) =
            assemble((target, 64), text, "v", [&[OLD; 64], &[0; 64], &[0; 64]]).unwrap();
        assert_eq!(found, [7 << 16 | kept; 64], "{target}");
    }
}
