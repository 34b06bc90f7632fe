// Sum, max and argmax of each row. Block (x, y) takes the `span` columns from `y * span` of row x,
// and writes result `x * parts + y`. With several parts, a second launch reduces those results.
#include "row.h"

namespace rk::reduce {

template <class T>
struct Arguments {
    const T* x;
    u64 stride;
    u64 columns;
    u64 span;
    u64 parts;
    /// The results. Argmax may leave this null.
    f32* values;
    /// Argmax only: the results.
    i64* indices;
    /// Argmax only: null, or for each element of `x` the index to report in place of its own.
    const i64* origins;

    RK_DEVICE u64 first() const { return block_y() * span; }
    RK_DEVICE u64 length() const { return min(span, columns - first()); }
    RK_DEVICE const T* part() const { return x + block_x() * stride + first(); }
    RK_DEVICE u64 result() const { return block_x() * parts + block_y(); }
};

template <class T, class Op>
RK_DEVICE void fold(Arguments<T> a, Op op) {
    row::assume_flat_block();
    f32 total = Op::template identity<f32>();
    row::stream<4>(a.part(), a.length(), [&](auto, auto x) {
        // Folding the piece first keeps the chain of roundings short.
        f32 piece = x.at[0];
#pragma unroll
        for (u32 i = 1; i < x.size; ++i)
            piece = op(piece, x.at[i]);
        total = op(total, piece);
    });
    total = block_reduce(total, op);
    if (thread_x() == 0)
        a.values[a.result()] = total;
}

/// Orders floats as unsigned integers, all above 0, with the two zeros equal and NaN on top.
RK_DEVICE u32 rank(f32 value) {
    const u32 bits = bit_cast<u32>(value + 0.0f);
    const u32 ordered = value < 0.0f ? ~bits : bits | 0x80000000;
    return value != value ? ~0u : ordered;
}

RK_DEVICE f32 value_of_rank(u32 rank) {
    return bit_cast<f32>(rank >> 31 ? rank & 0x7fffffff : ~rank);
}

template <class T>
RK_DEVICE void argmax(Arguments<T> a) {
    row::assume_flat_block();
    constexpr u64 none = ~0ull;
    u32 best = 0;
    u64 where = none;
    row::stream<4>(a.part(), a.length(), [&](auto piece, auto x) {
        const u32 before = best;
        u32 offset = 0;
#pragma unroll
        for (u32 i = 0; i < x.size; ++i) {
            offset = rank(x.at[i]) > best ? i : offset;
            best = max(best, rank(x.at[i]));
        }
        where = best > before ? a.first() + piece.column + offset : where;
    });
    const u32 top = block_reduce(best, Max{});
    const u64 first = block_reduce(best == top ? where : none, Min{});
    if (thread_x() != 0)
        return;
    a.indices[a.result()] = a.origins ? a.origins[block_x() * a.stride + first] : first;
    if (a.values)
        a.values[a.result()] = value_of_rank(top);
}

#define RK_REDUCTIONS(T)                                                                           \
    RK_KERNEL(256) rk_sum_##T(Arguments<T> a) { fold(a, Sum{}); }                                  \
    RK_KERNEL(256) rk_max_##T(Arguments<T> a) { fold(a, Max{}); }                                  \
    RK_KERNEL(256) rk_argmax_##T(Arguments<T> a) { argmax(a); }

RK_VARIANT(reduce_f32, RK_REDUCTIONS(f32))
RK_VARIANT(reduce_f16, RK_REDUCTIONS(f16))
RK_VARIANT(reduce_bf16, RK_REDUCTIONS(bf16))

} // namespace rk::reduce
