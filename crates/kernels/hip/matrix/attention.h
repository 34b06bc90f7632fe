// What flash and paged attention share: a wave's queries against one block of keys at a time, with
// an online softmax.
//
// Scores and results are computed transposed, K · Qᵀ and Vᵀ · Pᵀ. A lane then holds one query, so
// the softmax needs no exchange between lanes and the weights never leave their registers.
#pragma once

#include "rocmkit/tile.h"

/// Leaves room for two waves on a SIMD. Otherwise older compilers keep the sums in accumulator
/// registers, and copy them out for every step of the softmax.
#if RK_IN_DEVICE_PASS(ROCMKIT_MFMA_GENERATION >= 2)
#define RK_ONE_REGISTER_FILE __attribute__((amdgpu_waves_per_eu(2)))
#else
#define RK_ONE_REGISTER_FILE
#endif

namespace rk::attention {

using namespace tile;

/// Rounds softmax weights, which are small or NaN, and adds them to the two halves of `total`.
template <class T>
RK_DEVICE Chunk round_weights(Values weights, Vector<f32, 2>& total) {
    Chunk chunk;
    if constexpr (is_f16<T> && has_dot2) {
        // This conversion rounds down, and the bias cancels because the total is taken after it.
#pragma unroll
        for (u32 i = 0; i < 4; ++i)
            chunk[i] =
                bit_cast<u32>(__builtin_amdgcn_cvt_pkrtz(weights[2 * i], weights[2 * i + 1]));
        u32 ones = bit_cast<u32>(Vector<f16, 2>(1));
#if __clang_major__ < 20
        // Older compilers may encode the pair as the inline constant 1.0, which fills only one
        // half.
        asm("" : "+s"(ones));
#endif
        total.x = tile::detail::dot<f16>(chunk, Chunk(ones), total.x);
        return chunk;
    }
    const auto halves = weights.lo + weights.hi;
    total += halves.lo + halves.hi;
    if constexpr (is_f16<T>)
        return narrow<f16>(weights);
    // This can lose a NaN, but the total has it.
    const auto bits = bit_cast<Vector<u32, 8>>(weights) + 0x8000;
#pragma unroll
    for (u32 i = 0; i < 4; ++i)
        chunk[i] = join_halves(bits[2 * i], bits[2 * i + 1], true);
    return chunk;
}

/// A wave's `Strips` tiles of `Columns` queries.
template <class T, u32 HeadSize, u32 Columns, u32 Strips>
class Wave {
  public:
    /// The keys in a block: enough to give every thread some to fetch, and few enough for several
    /// blocks to share LDS.
    static constexpr u32 keys = wave_size() == 64 && HeadSize == 64 ? 64 : 32;

    using Tile = tile::Tile<T, Columns>;
    using KeyImage = typename Tile::template LeftImage<keys, HeadSize, Contiguous::depth>;
    using ValueImage = typename Tile::template LeftImage<HeadSize, keys, Contiguous::rows>;

    struct Lds {
        KeyImage keys;
        ValueImage values;
    };

    /// `row(strip)` is this lane's query. `scale` is positive, and includes log2(e).
    template <class Row>
    RK_DEVICE Wave(f32 scale, Row row) : scale(scale) {
#pragma unroll
        for (u32 strip = 0; strip < Strips; ++strip) {
            rows[strip] = row(strip);
            peak[strip] = -__FLT_MAX__;
#pragma unroll
            for (u32 step = 0; resident && step < head_steps; ++step)
                queries[step][strip] = load_query(step, strip);
        }
    }

    /// Takes in a block. If `masked`, this lane's query sees only the first `visible(strip)` keys.
    template <class Visible>
    RK_DEVICE void attend(const Lds& lds, bool masked, Visible visible) {
        Values scores[Strips][key_steps];
        score(lds.keys, scores);
        if (masked) {
#pragma unroll
            for (u32 strip = 0; strip < Strips; ++strip)
                mask(scores[strip], visible(strip));
        }
        follow_peaks(scores);
#pragma unroll
        for (u32 step = 0; step < key_steps; ++step) {
            Operand right[Strips];
#pragma unroll
            for (u32 strip = 0; strip < Strips; ++strip)
                right[strip] = Tile::right(weigh(scores[strip][step], strip));
            Tile::template multiply<batch>(sums, lds.values.view().from(0, step * Tile::groups),
                                           right);
        }
    }

    /// log2 of the sum of exp2(score) over all keys so far.
    RK_DEVICE f32 log_total(u32 strip) const { return peak[strip] + __builtin_log2f(total(strip)); }

    /// Calls `write(strip, element, values)` with the result: zero for a query that saw no key.
    template <class Write>
    RK_DEVICE void finish(Write write) {
        f32 inverse[Strips];
#pragma unroll
        for (u32 strip = 0; strip < Strips; ++strip) {
            const f32 sum = total(strip);
            inverse[strip] = sum == 0 ? 0 : reciprocal(sum);
        }
        const auto get = [&](u32 i) RK_LAMBDA {
            const u32 strip = i / head_steps, chunk = i % head_steps;
            return sums[chunk / Tile::chunks][strip].chunk(chunk % Tile::chunks) * inverse[strip];
        };
        for_each_chunk<Strips * head_steps>(get, [&](u32 i, Values values) RK_LAMBDA {
            write(i / head_steps, Tile::chunk_row(i % head_steps), values);
        });
    }

  private:
    using Operand = typename Tile::Operand;
    using Sum = typename Tile::Sum;

    static constexpr u32 head_steps = HeadSize / Tile::depth, head_tiles = HeadSize / Tile::rows;
    static constexpr u32 key_steps = keys / Tile::depth, key_tiles = keys / Tile::rows;
    // Without matrix cores the unrolled product is too long, so the loop rereads the queries.
    static constexpr bool resident = path != Path::vector;
    static constexpr u32 batch = path == Path::wmma_gfx11 ? 2 : 4;
    // A weight may reach 2 to this power before the sums are rescaled, which makes that rare.
    static constexpr f32 headroom = 8;

    f32 scale;
    const u16* rows[Strips];
    Operand queries[head_steps][Strips];
    Sum sums[head_tiles][Strips] = {};
    f32 peak[Strips];
    Vector<f32, 2> totals[Strips] = {};

    RK_DEVICE Operand load_query(u32 step, u32 strip) const {
        const u16* from = rows[strip] + step * Tile::depth;
        return Tile::operand([&](u32 i) RK_LAMBDA { return load<4>(from + i * chunk_size); });
    }

    RK_DEVICE void score(const KeyImage& image, Values (&scores)[Strips][key_steps]) const {
        Sum products[key_tiles][Strips] = {};
        constexpr u32 unrolled = resident ? head_steps : 1;
#pragma unroll unrolled
        for (u32 step = 0; step < head_steps; ++step) {
            Operand right[Strips];
#pragma unroll
            for (u32 strip = 0; strip < Strips; ++strip)
                right[strip] = resident ? queries[step][strip] : load_query(step, strip);
            Tile::template multiply<batch>(products, image.view().from(0, step * Tile::groups),
                                           right);
        }
#pragma unroll
        for (u32 i = 0; i < Strips * key_steps; ++i) {
            const u32 strip = i / key_steps, step = i % key_steps;
            scores[strip][step] = products[step / Tile::chunks][strip].chunk(step % Tile::chunks);
        }
    }

    static RK_DEVICE void mask(Values (&scores)[key_steps], i32 visible) {
        visible -= Tile::chunk_row(0);
        // Keeps the comparisons inside the branch that needs them.
        asm volatile("" : "+v"(visible));
#pragma unroll
        for (u32 i = 0; i < key_steps * chunk_size; ++i) {
            const u32 step = i / chunk_size, at = i % chunk_size;
            const i32 key = step * Tile::depth + at;
            scores[step][at] = key < visible ? scores[step][at] : -infinity();
        }
    }

    RK_DEVICE void follow_peaks(const Values (&scores)[Strips][key_steps]) {
        f32 highest[Strips];
        bool outgrown = false;
#pragma unroll
        for (u32 strip = 0; strip < Strips; ++strip) {
            highest[strip] = -infinity();
#pragma unroll
            for (u32 i = 0; i < key_steps * chunk_size; ++i)
                highest[strip] =
                    __builtin_fmaxf(highest[strip], scores[strip][i / chunk_size][i % chunk_size]);
            outgrown |= __builtin_fmaf(highest[strip], scale, -peak[strip]) > headroom;
        }
        if (!any(outgrown))
            return;
#pragma unroll
        for (u32 strip = 0; strip < Strips; ++strip) {
            const f32 raised =
                max(peak[strip], Tile::across_groups(highest[strip], MaxNumber{}) * scale);
            const f32 shrink = exp2(peak[strip] - raised);
            peak[strip] = raised;
            totals[strip] *= shrink;
#pragma unroll
            for (u32 i = 0; i < head_tiles; ++i)
                sums[i][strip].scale(shrink);
        }
    }

    RK_DEVICE Chunk weigh(Values scores, u32 strip) {
        Values weights = scores * scale - peak[strip];
#pragma unroll
        for (u32 i = 0; i < chunk_size; ++i)
            weights[i] = exp2(weights[i]);
        return round_weights<T>(weights, totals[strip]);
    }

    RK_DEVICE f32 total(u32 strip) const {
        return Tile::across_groups(totals[strip].x + totals[strip].y, rk::Sum{});
    }
};

} // namespace rk::attention
