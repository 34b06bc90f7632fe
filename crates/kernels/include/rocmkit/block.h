// Reductions and scans over a block of any size and shape.
//
// Every thread of the block must call them. They bring their own LDS and barriers, so they may be
// called back to back, or in a loop.
#pragma once

#include "rocmkit/wave.h"

namespace rk {

/// The most threads that a block can have on any AMD GPU.
constexpr u32 max_block_size = 1024;

/// This wave's place in its block.
RK_DEVICE u32 wave_id() { return uniform(thread_id()) / wave_size(); }

/// The number of waves in this block.
RK_DEVICE u32 wave_count() { return (block_size() + wave_size() - 1) / wave_size(); }

namespace detail {

/// Publishes this wave's `total`, and returns `op` over the totals of the first `waves` waves.
template <class T, class Op>
RK_DEVICE T combine_waves(T total, u32 waves, Op op) {
    // Words, because a type with a constructor cannot live in LDS.
    RK_SHARED Words<T> totals[max_block_size / wave_size()];
    if (lane_id() == 0)
        __builtin_memcpy(&totals[wave_id()], &total, sizeof(T));
    barrier(); // All totals are written.
    T result = Op::template identity<T>();
#pragma clang loop unroll(disable) vectorize(disable) interleave(disable)
    for (u32 wave = 0; wave < waves; ++wave) {
        __builtin_memcpy(&total, &totals[wave], sizeof(T));
        result = op(result, total);
    }
    barrier(); // All totals are read, so the next call may overwrite them.
    return result;
}

} // namespace detail

/// `op` over the values of all threads, in order. Every thread gets the same result.
template <class T, class Op>
RK_DEVICE T block_reduce(T value, Op op) {
    const T total = wave_reduce(value, op);
    return wave_count() == 1 ? total : detail::combine_waves(total, wave_count(), op);
}

/// `op` over the values of this thread and those before it, in order.
template <class T, class Op>
RK_DEVICE T block_inclusive_scan(T value, Op op) {
    const T before = detail::combine_waves(wave_reduce(value, op), wave_id(), op);
    return op(before, wave_inclusive_scan(value, op));
}

/// `op` over the values of the threads before this one: the identity in thread 0.
template <class T, class Op>
RK_DEVICE T block_exclusive_scan(T value, Op op) {
    const T before = detail::combine_waves(wave_reduce(value, op), wave_id(), op);
    return op(before, wave_exclusive_scan(value, op));
}

} // namespace rk
