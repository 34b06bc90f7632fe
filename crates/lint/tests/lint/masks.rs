//! The rule for lane masks.

use crate::check;
use crate::source::hip;

#[test]
fn lane_masks() {
    hip("
#define FULL_MASK 0xffffffff
#define WIDE_MASK 0xffffffffffffffffULL
__device__ int f(int x, unsigned long long wide_mask) {
  x += __shfl_down_sync(0xFFFFFFFFu, x, 1); //~ error lane-mask-32
  x += __shfl_xor_sync(FULL_MASK, x, 1); //~ error lane-mask-32
  x += __any_sync(uint32_t(-1), x); //~ error lane-mask-32
  const unsigned mask = 0xff;
  x += __all_sync(mask, x); //~ error lane-mask-32
  unsigned votes = __ballot(x); //~ warning lane-mask-32
  x += __popc(__ballot(x)); //~ warning lane-mask-32
  x += __shfl_sync(WIDE_MASK, x, 0) + __shfl_sync(wide_mask, x, 0) + __shfl_sync(~0ull, x, 0);
  unsigned long long all = __ballot(x);
  unsigned high = __ballot(x) >> 32;
#ifdef __GFX11__
  unsigned wave32 = __ballot(x);
#endif
  return x + __popcll(__ballot(x));
}");
}

#[test]
fn masks_are_fine_in_cuda_and_behind_a_shim() {
    let call = "__device__ int f(int x) { return __shfl_sync(0xffffffff, x, 0); }";
    check(&[
        ("plain.cu", call),
        (
            "helper.cu",
            &format!("template <int N> {call}\n#ifndef USE_ROCM\nint n = f<1>(2);\n#endif"),
        ),
        (
            "vendors/hip.h",
            "#include <hip/hip_runtime.h>\n#define __shfl_sync(mask, x, lane) __shfl(x, lane)",
        ),
        (
            "shimmed.hip",
            &format!("#include \"vendors/hip.h\"\n#include \"part.cuh\"\n{call}"),
        ),
        ("part.cuh", &format!("#ifdef USE_ROCM\n{call}\n#endif")),
    ]);
}

#[test]
fn a_mask_is_followed_whatever_its_name() {
    check(&[
        (
            "lanes.h",
            "namespace warp { constexpr unsigned kAll = 0xffffffff; }\n#define EVERY ~0ull",
        ),
        (
            "k.hip",
            "#include \"lanes.h\"
#define FULL 0xffffffff
__device__ int f(int x, unsigned m, unsigned long wide) {
  x += __shfl_sync(FULL, x, 0); //~ error lane-mask-32
  x += __shfl_sync(m, x, 0); //~ error lane-mask-32
  x += __shfl_sync(warp::kAll, x, 0); //~ error lane-mask-32
  unsigned votes = __ballot_sync(EVERY, x); //~ warning lane-mask-32
  return __shfl_sync(wide, x, 0) + __shfl_sync(EVERY, x, 0) + __shfl_sync(UNSEEN, x, 0);
}",
        ),
    ]);
}

#[test]
fn a_file_can_get_hip_through_a_header() {
    let call = "__device__ int f(int x) { return __shfl_sync(0xffffffff, x, 0); }";
    let fault = format!("{call} //~ error lane-mask-32");
    check(&[
        (
            "only.h",
            "#ifndef ONLY_H\n#define ONLY_H\n#include <hip/hip_runtime.h>\n#endif",
        ),
        ("common.h", "#include \"only.h\""),
        ("both.h", "#ifdef USE_ROCM\n#include \"only.h\"\n#endif"),
        ("a.cpp", &format!("#include \"common.h\"\n{fault}")),
        ("b.cu", &format!("#include \"common.h\"\n{fault}")),
        ("c.cpp", &format!("#include \"both.h\"\n{fault}")),
        ("d.cu", &format!("#include \"both.h\"\n{call}")),
    ]);
}
