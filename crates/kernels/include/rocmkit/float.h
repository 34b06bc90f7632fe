// The three floating-point types, and conversion between them. Arithmetic is done in fp32.
#pragma once

#include "rocmkit/base.h"

namespace rk {

using f32 = float;
using f16 = _Float16;

/// The upper half of an fp32. It is a struct because older compilers have no `__bf16`.
struct bf16 {
    u16 bits;
};

RK_DEVICE constexpr f32 infinity() { return __builtin_inff(); }

RK_DEVICE f32 to_f32(f32 value) { return value; }
RK_DEVICE f32 to_f32(f16 value) { return value; }
RK_DEVICE f32 to_f32(bf16 value) { return bit_cast<f32>(u32{value.bits} << 16); }

/// Rounds to the nearest `T`, ties to even. NaN stays NaN, and what is too large becomes infinite.
template <class T>
RK_DEVICE T from_f32(f32 value) {
    return static_cast<T>(value);
}

template <>
RK_DEVICE bf16 from_f32<bf16>(f32 value) {
#if __clang_major__ >= 19 && ROCMKIT_DEVICE_PASS
    // One instruction where the target has it. Earlier compilers truncate instead of rounding.
    return bit_cast<bf16>(static_cast<__bf16>(value));
#else
    const u32 bits = bit_cast<u32>(value);
    const u32 rounded = bits + 0x7fff + (bits >> 16 & 1);
    const u32 quiet_nan = bits | 0x400000;
    return {static_cast<u16>((value != value ? quiet_nan : rounded) >> 16)};
#endif
}

/// 2 to the power of `value`, within 1 ulp. A result below 2^-126 may be flushed to zero.
RK_DEVICE f32 exp2(f32 value) {
#if __clang_major__ >= 18
    return __builtin_amdgcn_exp2f(value);
#else
    return __builtin_exp2f(value);
#endif
}

/// e to the power of `value`. The relative error grows with the argument: about |value| ulp.
RK_DEVICE f32 exp(f32 value) { return exp2(value * 1.44269504f); }

/// 1 / `value`, within 1 ulp, where neither it nor the result is subnormal.
RK_DEVICE f32 reciprocal(f32 value) { return __builtin_amdgcn_rcpf(value); }

/// 1 / sqrt(`value`), within 1 ulp.
RK_DEVICE f32 reciprocal_sqrt(f32 value) {
    // The instruction takes a subnormal for zero.
    const bool tiny = value < 0x1p-126f;
    return __builtin_amdgcn_rsqf(tiny ? value * 0x1p24f : value) * (tiny ? 0x1p12f : 1.0f);
}

} // namespace rk
