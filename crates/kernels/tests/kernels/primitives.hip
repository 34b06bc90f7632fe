// Each thread writes what the header library's functions give it.
#include "rocmkit/rocmkit.h"

using namespace rk;

namespace {

/// x -> a x + b. Composing these is associative, and shows any change of order.
struct Affine {
    u32 a, b;
};

struct Compose {
    template <class T>
    RK_DEVICE static constexpr T identity() {
        return {1, 0};
    }
    RK_DEVICE Affine operator()(Affine first, Affine then) const {
        return {then.a * first.a, then.a * first.b + then.b};
    }
};

} // namespace

RK_KERNEL(1024) primitives(const u64* in, u64* out) {
    const u64 value = in[thread_id()];
    const u32 lanes = count_lanes(ballot(true));
    const Affine map = bit_cast<Affine>(value);
    const u64 results[] = {
        wave_size(),
        sizeof(lane_mask) * 8,
        lane_id(),
        wave_id(),
        wave_count(),
        ballot(value & 2),
        lanes_below(),
        any(value % 29 == 0),
        all(value % 29 != 0),
        uniform(value),
        read_lane(value, lanes / 2),
        shuffle(value, u32(value >> 8) % lanes),
        shuffle(u16(value), lanes - 1 - lane_id()),
        shuffle_xor(value, lanes == wave_size() ? wave_size() / 2 + 1 : 0),
        shuffle_up(value, 19),
        shuffle_down(value, 19),
        bit_cast<u64>(wave_inclusive_scan(map, Compose{})),
        bit_cast<u64>(wave_exclusive_scan(map, Compose{})),
        bit_cast<u64>(wave_reduce(map, Compose{})),
        bit_cast<u64>(block_inclusive_scan(map, Compose{})),
        bit_cast<u64>(block_exclusive_scan(map, Compose{})),
        bit_cast<u64>(block_reduce(map, Compose{})),
        block_reduce(value, Sum{}),
        u64(block_reduce(i64(value), Min{})),
        u64(block_exclusive_scan(i32(value), Max{})),
    };
    u64* next = out + thread_id();
#pragma unroll
    for (const u64 result : results) {
        *next = result;
        next += block_size();
    }
}

RK_KERNEL(256)
convert(const f32* wide, const u16* narrow, f16* halves, bf16* brains, f32* widened) {
    const u32 i = block_x() * block_size_x() + thread_x();
    halves[i] = from_f32<f16>(wide[i]);
    brains[i] = from_f32<bf16>(wide[i]);
    widened[2 * i] = to_f32(bit_cast<f16>(narrow[i]));
    widened[2 * i + 1] = to_f32(bit_cast<bf16>(narrow[i]));
}
