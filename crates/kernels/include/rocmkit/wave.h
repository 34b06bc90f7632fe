// The wave size, and the ways in which the lanes of one wave exchange values.
//
// Values may be of any trivially copyable type. Unless a function says otherwise, every lane that
// the wave has must call it; the last wave of a block may have fewer than `wave_size()`.
#pragma once

#include "rocmkit/base.h"
#include "rocmkit/operators.h"

namespace rk {

/// The lanes in a wave: a constant of this device pass. Host code cannot call it, because one host
/// pass serves targets of both sizes; the host asks the device or the code object.
RK_DEVICE constexpr u32 wave_size() { return ROCMKIT_WAVE_SIZE; }

// The host pass parses device code too, though it never runs it; it has no facts to test with #if.
#if ROCMKIT_DEVICE_PASS
#define RK_IN_DEVICE_PASS(fact) (fact)
#else
#define RK_IN_DEVICE_PASS(fact) 0
#endif

/// One bit for each lane. Its width differs between passes, so keep it out of kernel arguments.
#if RK_IN_DEVICE_PASS(ROCMKIT_WAVE_SIZE == 32)
using lane_mask = u32;
#else
using lane_mask = u64;
#endif

namespace detail {

#define RK_WAVE_MODE_ADVICE "pass -mwavefrontsize64 and -DROCMKIT_WAVE64 together, or neither"

#if __clang_major__ < 20
// These compilers have a macro for the mode, and fold the builtin late if they have it at all.
RK_DEVICE void check_wave_size() {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated"
#if ROCMKIT_DEVICE_PASS && defined(__AMDGCN_WAVEFRONT_SIZE)
    static_assert(__AMDGCN_WAVEFRONT_SIZE == wave_size(), RK_WAVE_MODE_ADVICE);
#endif
#pragma clang diagnostic pop
}
#else
__attribute__((device, error(RK_WAVE_MODE_ADVICE))) void wrong_wave_size();

/// Stops code that was compiled in one wave mode and told the other: at compile time where the
/// optimiser knows the mode, and else with a trap. In a right build it folds to nothing.
RK_DEVICE void check_wave_size() {
    const bool wrong = __builtin_amdgcn_wavefrontsize() != wave_size();
    if (__builtin_constant_p(wrong) && wrong)
        wrong_wave_size();
    else if (wrong)
        __builtin_trap();
}
#endif

template <class T>
struct Words {
    static constexpr u32 count = (sizeof(T) + 3) / 4;
    u32 at[count];
};

/// Applies `move`, which works on 32 bits, to each word of `value` and `other`.
template <class T, class Move>
RK_DEVICE T by_word(T value, T other, Move move) {
    Words<T> words{}, others{};
    __builtin_memcpy(&words, &value, sizeof(T));
    __builtin_memcpy(&others, &other, sizeof(T));
#pragma unroll
    for (u32 i = 0; i < Words<T>::count; ++i)
        words.at[i] = move(words.at[i], others.at[i]);
    __builtin_memcpy(&value, &words, sizeof(T));
    return value;
}

// DPP sees a wave as rows of 16 lanes.
constexpr u32 row_lanes = 16;
constexpr u32 dpp_row_shift_right = 0x110;
constexpr u32 dpp_broadcast_lane_15 = 0x142;
constexpr u32 dpp_broadcast_lane_31 = 0x143;

/// A DPP move into the rows in `Rows`. A lane that receives nothing gets `fallback`.
template <u32 Control, u32 Rows = 0xf, class T>
RK_DEVICE T dpp(T value, T fallback) {
    return by_word(value, fallback, [](u32 word, u32 old) -> u32 {
        word = __builtin_amdgcn_update_dpp(old, word, Control, Rows, 0xf, false);
        // On gfx12, clang 22 would fold the move into a 64-bit multiply-add, which has no DPP form.
        if constexpr (!__is_same(T, float))
            asm("" : "+v"(word));
        return word;
    });
}

} // namespace detail

/// This thread's place in its wave. Any set of lanes may call it.
RK_DEVICE u32 lane_id() {
    detail::check_wave_size();
    const u32 low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
    return wave_size() == 32 ? low : __builtin_amdgcn_mbcnt_hi(~0u, low);
}

/// The calling lanes for which `predicate` holds. Any set of lanes may call it.
RK_DEVICE lane_mask ballot(bool predicate) {
    detail::check_wave_size();
#if __clang_major__ < 16 || !ROCMKIT_DEVICE_PASS
    constexpr int not_equal = 33;
    return static_cast<lane_mask>(__builtin_amdgcn_uicmp(predicate, 0, not_equal));
#elif ROCMKIT_WAVE_SIZE == 32
    return __builtin_amdgcn_ballot_w32(predicate);
#else
    return __builtin_amdgcn_ballot_w64(predicate);
#endif
}

RK_DEVICE bool any(bool predicate) { return ballot(predicate) != 0; }
RK_DEVICE bool all(bool predicate) { return ballot(!predicate) == 0; }

/// The number of lanes in `mask`.
RK_DEVICE u32 count_lanes(lane_mask mask) { return __builtin_popcountll(mask); }

/// The lanes below this one.
RK_DEVICE lane_mask lanes_below() { return (lane_mask{1} << lane_id()) - 1; }

/// The first calling lane's `value`, in a scalar register. Any set of lanes may call it.
template <class T>
RK_DEVICE T uniform(T value) {
    return detail::by_word(
        value, value, [](u32 word, u32) -> u32 { return __builtin_amdgcn_readfirstlane(word); });
}

/// The `value` of `lane`, which must be the same for all callers.
template <class T>
RK_DEVICE T read_lane(T value, u32 lane) {
    return detail::by_word(
        value, value, [=](u32 word, u32) -> u32 { return __builtin_amdgcn_readlane(word, lane); });
}

namespace detail {

RK_DEVICE u32 shuffle_word(u32 word, u32 lane) {
#if RK_IN_DEVICE_PASS(ROCMKIT_WAVE_SIZE == 32 || ROCMKIT_HAS_WIDE_BPERMUTE)
    return __builtin_amdgcn_ds_bpermute(lane * 4, word);
#else
    // Here ds_bpermute stays within each half of the wave.
#if RK_IN_DEVICE_PASS(ROCMKIT_HAS_PERMLANE64)
    if (ballot(true) == ~lane_mask{0}) {
        const u32 near = __builtin_amdgcn_ds_bpermute(lane * 4, word);
        const u32 far = __builtin_amdgcn_ds_bpermute(lane * 4, __builtin_amdgcn_permlane64(word));
        return (lane ^ lane_id()) & 32 ? far : near;
    }
#endif
    u32 result = 0;
#pragma unroll 4
    for (u32 source = 0; source < wave_size(); ++source) {
        const u32 offered = read_lane(word, source);
        result = source == lane ? offered : result;
    }
    return result;
#endif
}

} // namespace detail

/// The `value` of `lane`, taken modulo the wave size. Each caller may name another lane.
template <class T>
RK_DEVICE T shuffle(T value, u32 lane) {
    detail::check_wave_size();
    return detail::by_word(value, value, [=](u32 word, u32) -> u32 {
        return detail::shuffle_word(word, lane % wave_size());
    });
}

/// The `value` of the lane whose number differs from this one's in the bits of `mask`.
template <class T>
RK_DEVICE T shuffle_xor(T value, u32 mask) {
    return shuffle(value, lane_id() ^ mask);
}

/// The `value` of the lane `delta` below, or this lane's own where there is none.
template <class T>
RK_DEVICE T shuffle_up(T value, u32 delta) {
    const u32 lane = lane_id();
    return shuffle(value, delta <= lane ? lane - delta : lane);
}

/// The `value` of the lane `delta` above, or this lane's own where there is none.
template <class T>
RK_DEVICE T shuffle_down(T value, u32 delta) {
    const u32 lane = lane_id();
    return shuffle(value, delta < count_lanes(ballot(true)) - lane ? lane + delta : lane);
}

/// `op` over the values of this lane and those below it, in order.
template <class T, class Op>
RK_DEVICE T wave_inclusive_scan(T value, Op op) {
    using namespace detail;
    check_wave_size();
    const T identity = Op::template identity<T>();
    value = op(dpp<dpp_row_shift_right + 1>(value, identity), value);
    value = op(dpp<dpp_row_shift_right + 2>(value, identity), value);
    value = op(dpp<dpp_row_shift_right + 4>(value, identity), value);
    value = op(dpp<dpp_row_shift_right + 8>(value, identity), value);
#if RK_IN_DEVICE_PASS(ROCMKIT_HAS_DPP_BROADCAST)
    value = op(dpp<dpp_broadcast_lane_15, 0b1010>(value, identity), value);
    value = op(dpp<dpp_broadcast_lane_31, 0b1100>(value, identity), value);
#else
#pragma unroll
    for (u32 row = 1; row < wave_size() / row_lanes; ++row) {
        const T carry = read_lane(value, row * row_lanes - 1);
        value = op(lane_id() / row_lanes == row ? carry : identity, value);
    }
#endif
    return value;
}

/// `op` over the values of the lanes below this one: the identity in lane 0.
template <class T, class Op>
RK_DEVICE T wave_exclusive_scan(T value, Op op) {
    const T below = shuffle_up(wave_inclusive_scan(value, op), 1);
    return lane_id() == 0 ? Op::template identity<T>() : below;
}

/// `op` over the values of all lanes, in order. Every lane gets the same result.
template <class T, class Op>
RK_DEVICE T wave_reduce(T value, Op op) {
    return read_lane(wave_inclusive_scan(value, op), count_lanes(ballot(true)) - 1);
}

} // namespace rk
