// Chunks of eight elements: converting them, and moving whole or partial ones to and from memory.
#pragma once

#include "rocmkit/float.h"
#include "rocmkit/tile/schedule.h"

namespace rk::tile {

template <class T, u32 N>
using Vector = T __attribute__((ext_vector_type(N)));

constexpr u32 chunk_size = 8;

/// Eight fp16 or bf16.
using Chunk = Vector<u32, 4>;

/// Eight fp32.
using Values = Vector<f32, chunk_size>;

template <class T>
constexpr bool is_f16 = __is_same(T, f16);

template <class T>
RK_DEVICE Values widen(Chunk chunk) {
    if constexpr (is_f16<T>)
        return __builtin_convertvector(bit_cast<Vector<f16, 8>>(chunk), Values);
    const Chunk low = chunk << 16, high = chunk & 0xffff0000;
    return bit_cast<Values>(__builtin_shufflevector(low, high, 0, 4, 1, 5, 2, 6, 3, 7));
}

/// Rounds to nearest, ties to even.
template <class T>
RK_DEVICE Chunk narrow(Values values) {
    Vector<u16, 8> bits;
#pragma unroll
    for (u32 i = 0; i < chunk_size; ++i)
        bits[i] = bit_cast<u16>(from_f32<T>(values[i]));
    return bit_cast<Chunk>(bits);
}

/// The low halves of two words, or their high halves, as one word.
RK_DEVICE u32 join_halves(u32 first, u32 second, bool high) {
    return __builtin_amdgcn_perm(second, first, high ? 0x07060302 : 0x05040100);
}

/// Loads `Words` words from an address that is a multiple of 2.
template <u32 Words>
RK_DEVICE Vector<u32, Words> load(const void* from) {
    typedef u32 Bits __attribute__((ext_vector_type(Words), aligned(2), may_alias));
    return *static_cast<const Bits*>(from);
}

/// Loads the first `count` 16-bit elements, touches nothing after them, and fills up with zeros.
template <u32 Words>
RK_DEVICE Vector<u32, Words> load_first(const u16* from, i32 count) {
    if (count >= i32{2 * Words})
        return load<Words>(from);
    Vector<u32, Words> words = 0;
#pragma nounroll
    while (count > 0) {
#pragma unroll
        for (u32 i = Words - 1; i > 0; --i)
            words[i] = words[i] << 16 | words[i - 1] >> 16;
        words[0] = words[0] << 16 | from[--count];
    }
    return words;
}

/// Stores the first `count` 16-bit elements of a chunk.
RK_DEVICE void store_first(u16* to, i32 count, Chunk chunk) {
    typedef u32 Bits __attribute__((ext_vector_type(4), aligned(2), may_alias));
    if (count >= i32{chunk_size}) {
        *reinterpret_cast<Bits*>(to) = chunk;
        return;
    }
#pragma nounroll
    for (i32 i = 0; i < count; ++i) {
        to[i] = static_cast<u16>(chunk.x);
        chunk = chunk >> 16 | chunk.yzww << 16;
    }
}

enum class Format : u32 { f16, bf16, f32 };

/// A result in global memory. Its type is chosen at run time: that costs a scalar branch for each
/// chunk, where a template parameter would triple the number of kernels.
struct Output {
    u16* data;
    Format format;

    /// The `count` elements from `index` on, at most eight, followed by zeros.
    RK_DEVICE Values load(u64 index, i32 count) const {
        const bool wide = format == Format::f32;
        const u16* from = data + (index << wide);
        const Chunk first = load_first<4>(from, min(count, 8) << wide);
        if (!wide)
            return format == Format::f16 ? widen<f16>(first) : widen<bf16>(first);
        const Chunk second = load_first<4>(from + 8, 2 * min(count, 8) - 8);
        return bit_cast<Values>(__builtin_shufflevector(first, second, 0, 1, 2, 3, 4, 5, 6, 7));
    }

    /// Stores the first `count` of `values` at `index`.
    RK_DEVICE void store(u64 index, i32 count, Values values) const {
        if (format == Format::f32) {
            store_first(data + 2 * index, 2 * min(count, 8), bit_cast<Chunk>(values.lo));
            store_first(data + 2 * index + 8, 2 * min(count, 8) - 8, bit_cast<Chunk>(values.hi));
        } else {
            const bool half = format == Format::f16;
            store_first(data + index, count, half ? narrow<f16>(values) : narrow<bf16>(values));
        }
    }
};

/// Calls `use(i, get(i))` for each `i` below `Count`, with one copy of `use` in the machine code.
/// `get` sees constants, so it may index arrays that live in registers.
template <u32 Count, class Get, class Use>
RK_DEVICE void for_each_chunk(Get get, Use use) {
#pragma nounroll
    for (u32 i = 0; i < Count; ++i) {
        Values values = 0;
#pragma unroll
        for (u32 candidate = 0; candidate < Count; ++candidate) {
            if (candidate == i) {
                values = get(candidate);
                // Keeps this a scalar branch, rather than a select for every register.
                asm volatile("" : "+v"(values));
            }
        }
        use(i, values);
    }
}

} // namespace rk::tile
