// Softmax of each row, one block a row. `y` may be `x`.
#include "row.h"

namespace rk::softmax {

template <class T>
struct Arguments {
    const T* x;
    u64 x_stride;
    T* y;
    u64 y_stride;
    u64 columns;
};

/// What to subtract before exponentiating. Subtracting -inf from a masked element would give NaN.
RK_DEVICE f32 shift_for(f32 maximum) { return maximum == -infinity() ? 0.0f : maximum; }

/// Only a fully masked row sums to zero, and it is to come out as zeros.
RK_DEVICE f32 scale_for(f32 sum) { return sum == 0.0f ? 0.0f : reciprocal(sum); }

/// Reads the row once.
template <u32 PerThread, class T>
RK_DEVICE void resident(Arguments<T> a) {
    row::assume_flat_block();
    row::Resident<T, PerThread> x(a.x + block_x() * a.x_stride, a.columns, -infinity());

    f32 maximum = -infinity();
#pragma unroll
    for (const f32 value : x.at)
        maximum = MaxNumber{}(maximum, value);
    const f32 shift = shift_for(block_reduce(maximum, MaxNumber{}));

    f32 sum = 0.0f;
#pragma unroll
    for (f32& value : x.at) {
        value = exp(value - shift);
        sum += value;
    }
    const f32 scale = scale_for(block_reduce(sum, Sum{}));

    x.store(a.y + block_x() * a.y_stride, a.columns, [&](u32 slot) { return x.at[slot] * scale; });
}

/// Reads the row twice: the first pass keeps a running sum, rescaled as the maximum grows.
template <class T>
RK_DEVICE void streaming(Arguments<T> a) {
    row::assume_flat_block();
    const T* const in = a.x + block_x() * a.x_stride;
    T* const out = a.y + block_x() * a.y_stride;

    f32 maximum = -infinity();
    f32 sum = 0.0f;
    row::stream<2>(in, a.columns, [&](auto, auto x) {
        const f32 before = maximum;
#pragma unroll
        for (const f32 value : x.at)
            maximum = MaxNumber{}(maximum, value);
        f32 piece = 0.0f;
#pragma unroll
        for (const f32 value : x.at)
            piece += exp(value - shift_for(maximum));
        sum = sum * exp(before - shift_for(maximum)) + piece;
    });
    const f32 shift = shift_for(block_reduce(maximum, MaxNumber{}));
    const f32 scale = scale_for(block_reduce(sum * exp(maximum - shift), Sum{}));

    row::stream<2>(in, a.columns, [&](auto piece, auto x) {
        piece.store(out, [&](u32 i) { return exp(x.at[i] - shift) * scale; });
    });
}

#define RK_SOFTMAX(T)                                                                              \
    RK_KERNEL(256) rk_softmax_##T##_x8(Arguments<T> a) { resident<8>(a); }                         \
    RK_KERNEL(1024) rk_softmax_##T##_x32(Arguments<T> a) { resident<32>(a); }                      \
    RK_KERNEL(1024) rk_softmax_##T##_streaming(Arguments<T> a) { streaming(a); }

RK_VARIANT(softmax_f32, RK_SOFTMAX(f32))
RK_VARIANT(softmax_f16, RK_SOFTMAX(f16))
RK_VARIANT(softmax_bf16, RK_SOFTMAX(bf16))

} // namespace rk::softmax
