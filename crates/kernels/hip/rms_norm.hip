// y = x / sqrt(mean(x²) + epsilon) * weight for each row. A block takes `rows_per_block` rows in
// turn, so that it reads the weights once for all of them. `y` may be `x`.
#include "row.h"

namespace rk::rms_norm {

template <class T>
struct Arguments {
    const T* x;
    u64 x_stride;
    T* y;
    u64 y_stride;
    const T* weight;
    u64 columns;
    u32 rows;
    u32 rows_per_block;
    f32 inverse_columns;
    f32 epsilon;

    RK_DEVICE u32 first_row() const { return block_x() * rows_per_block; }
    RK_DEVICE u32 end_row() const { return min(first_row() + rows_per_block, rows); }

    /// The row's factor, from this thread's sum of squares.
    RK_DEVICE f32 scale(f32 squares) const {
        return reciprocal_sqrt(block_reduce(squares, Sum{}) * inverse_columns + epsilon);
    }
};

/// Reads each row once.
template <u32 PerThread, class T>
RK_DEVICE void resident(Arguments<T> a) {
    row::assume_flat_block();
    const row::Resident<T, PerThread> weight(a.weight, a.columns, 0.0f);
    for (u32 row = a.first_row(); row < a.end_row(); ++row) {
        const row::Resident<T, PerThread> x(a.x + row * a.x_stride, a.columns, 0.0f);
        f32 squares = 0.0f;
#pragma unroll
        for (const f32 value : x.at)
            squares += value * value;
        const f32 scale = a.scale(squares);
        x.store(a.y + row * a.y_stride, a.columns,
                [&](u32 slot) { return x.at[slot] * scale * weight.at[slot]; });
    }
}

/// Reads each row twice.
template <class T>
RK_DEVICE void streaming(Arguments<T> a) {
    row::assume_flat_block();
    for (u32 row = a.first_row(); row < a.end_row(); ++row) {
        const T* const in = a.x + row * a.x_stride;
        f32 squares = 0.0f;
        row::stream<2>(in, a.columns, [&](auto, auto x) {
            f32 piece = 0.0f;
#pragma unroll
            for (const f32 value : x.at)
                piece += value * value;
            squares += piece;
        });
        const f32 scale = a.scale(squares);
        row::stream<2>(in, a.columns, [&](auto piece, auto x) {
            const auto weight = piece.load(a.weight);
            piece.store(a.y + row * a.y_stride,
                        [&](u32 i) { return x.at[i] * scale * weight.at[i]; });
        });
    }
}

// The weights take as many registers as the row, which 1024 threads would not have on every target.
#define RK_RMS_NORM(T)                                                                             \
    RK_KERNEL(256) rk_rms_norm_##T##_x8(Arguments<T> a) { resident<8>(a); }                        \
    RK_KERNEL(512) rk_rms_norm_##T##_x32(Arguments<T> a) { resident<32>(a); }                      \
    RK_KERNEL(1024) rk_rms_norm_##T##_streaming(Arguments<T> a) { streaming(a); }

RK_VARIANT(rms_norm_f32, RK_RMS_NORM(f32))
RK_VARIANT(rms_norm_f16, RK_RMS_NORM(f16))
RK_VARIANT(rms_norm_bf16, RK_RMS_NORM(bf16))

} // namespace rk::rms_norm
