// One decoding step over a paged cache. A block takes one part of one sequence's context, for all
// the query heads that share a KV head, and a second kernel merges the parts.
//
// Block tables and lengths are device data that the host cannot check. Nothing is read through a
// bad one, and the sequence's result is NaN.
#include "matrix/attention.h"

namespace rk::paged {

using namespace tile;

/// In elements.
struct Strides {
    u64 block, token, head;
};

/// Mirrored by `src/matrix/paged.rs`.
struct Arguments {
    const u16* q;
    const u16* k;
    const u16* v;
    u16* out;
    const u32* tables;
    const u32* lengths;
    /// `[sequence][head][part]` results, and the log2 of their weights. Unused with one part.
    f32* partial;
    f32* log_weights;
    Strides cache;
    u64 q_stride;
    u32 table_width, blocks, block_shift;
    u32 kv_heads, group;
    u32 parts, part_tokens;
    Format format;
    f32 scale;
};

constexpr u32 waves = 4, wave_heads = 16;
/// Mirrored by `src/matrix/paged.rs`.
constexpr u32 block_heads = waves * wave_heads;

RK_DEVICE constexpr u32 threads() { return waves * wave_size(); }

RK_DEVICE f32 nan() { return __builtin_nanf(""); }

/// The tokens of one sequence and KV head, up to `end`.
struct Context {
    const Arguments& in;
    const u32* table;
    u32 kv_head, end;

    /// Tokens past the end are zero, and those of a block that the cache does not have are NaN.
    template <class Stage>
    RK_DEVICE void fetch(Stage& stage, const u16* cache, u32 start) const {
        u32 blocks[Stage::pieces];
#pragma unroll
        for (u32 i = 0; i < Stage::pieces; ++i) {
            // A transposing stage takes a run of tokens that lies within one block.
            const bool same = i > 0 && Stage::width < chunk_size;
            blocks[i] =
                same ? blocks[0]
                     : table[min(start + Stage::line(thread_x(), i), end - 1) >> in.block_shift];
        }
#pragma unroll
        for (u32 i = 0; i < Stage::pieces; ++i) {
            const u32 token = start + Stage::line(thread_x(), i);
            const u16* from = cache + kv_head * in.cache.head + blocks[i] * in.cache.block +
                              (token & ((1u << in.block_shift) - 1)) * in.cache.token;
            stage.piece[i] = token < end ? 0x7fff7fff : 0;
            if (token < end && blocks[i] < in.blocks)
                stage.piece[i] = load<Stage::width / 2>(from + Stage::element(thread_x()));
        }
    }
};

RK_DEVICE bool fits_table(const Arguments& in, u32 length) {
    return length <= in.table_width << in.block_shift;
}

template <class T, u32 HeadSize>
RK_DEVICE void attend(const Arguments& in) {
    using Wave = attention::Wave<T, HeadSize, wave_heads, 1>;
    constexpr u32 step = Wave::keys;
    RK_SHARED typename Wave::Lds lds;

    const u32 slices = (in.group + block_heads - 1) / block_heads;
    const u32 slice = uniform(block_x() % slices);
    const u32 kv_head = uniform(block_x() / slices % in.kv_heads);
    const u32 part = uniform(block_x() / slices / in.kv_heads % in.parts);
    const u32 sequence = uniform(block_x() / slices / in.kv_heads / in.parts);

    // Read once: another stream may be writing it.
    const u32 length = in.lengths[sequence];
    const bool valid = fits_table(in, length);
    const u32 begin = part * in.part_tokens;
    const u32 end = valid ? min(length, begin + in.part_tokens) : 0;
    if (in.parts > 1 && begin >= end)
        return;

    // Every wave fetches, but only those with heads multiply.
    const u32 wave_first = slice * block_heads + uniform(thread_x() / wave_size()) * wave_heads;
    const u32 member = wave_first + Wave::Tile::column();
    const u32 head = kv_head * in.group + min(member, in.group - 1);
    Wave wave(in.scale,
              [&](u32) RK_LAMBDA { return in.q + sequence * in.q_stride + head * HeadSize; });

    const Context context{in, in.tables + u64{sequence} * in.table_width, kv_head, end};
    Stage<typename Wave::KeyImage, threads()> keys{};
    Stage<typename Wave::ValueImage, threads()> values{};
    // Each round fetches the block at `next` while it multiplies the one before.
#pragma nounroll
    for (u32 next = begin;; next += step) {
        if (next < end) {
            context.fetch(keys, in.k, next);
            context.fetch(values, in.v, next);
        }
        lds_barrier();
        if (next > begin && wave_first < in.group)
            wave.attend(lds, next > end, [&](u32) RK_LAMBDA { return end + step - next; });
        if (next >= end)
            break;
        lds_barrier();
        keys.store(lds.keys);
        values.store(lds.values);
    }

    const u64 row = (u64{sequence} * in.kv_heads * in.group + head) * in.parts + part;
    const Output out = in.parts > 1 ? Output{reinterpret_cast<u16*>(in.partial), Format::f32}
                                    : Output{in.out, in.format};
    const f32 log_weight = wave.log_total(0);
    if (in.parts > 1 && member < in.group && Wave::Tile::group() == 0)
        in.log_weights[row] = log_weight;
    wave.finish([&](u32, u32 element, Values result) RK_LAMBDA {
        if (member < in.group)
            out.store(row * HeadSize + element, chunk_size, valid ? result : Values(nan()));
    });
}

/// A block merges the parts of one head, with a thread for each chunk of it.
RK_DEVICE void merge(const Arguments& in) {
    const u32 head_size = block_size_x() * chunk_size, element = thread_x() * chunk_size;
    const u32 length = in.lengths[block_x() / (in.kv_heads * in.group)];
    const bool valid = fits_table(in, length);
    const u32 parts = valid ? (length + in.part_tokens - 1) / in.part_tokens : 0;
    const u64 first = u64{block_x()} * in.parts;
    const Output partial{reinterpret_cast<u16*>(in.partial), Format::f32};

    f32 peak = -__FLT_MAX__, total = 0;
    Values sum = valid ? 0 : nan();
#pragma nounroll
    for (u32 part = 0; part < parts; ++part) {
        const f32 log_weight = in.log_weights[first + part];
        const f32 raised = max(peak, log_weight);
        const f32 shrink = exp2(peak - raised), weight = exp2(log_weight - raised);
        sum = sum * shrink + partial.load((first + part) * head_size + element, 8) * weight;
        total = total * shrink + weight;
        peak = raised;
    }
    const Output out{in.out, in.format};
    out.store(u64{block_x()} * head_size + element, 8, sum * (total == 0 ? 0 : reciprocal(total)));
}

} // namespace rk::paged

#define RK_PAGED(T, head_size)                                                                     \
    RK_KERNEL(rk::paged::threads())                                                                \
    RK_ONE_REGISTER_FILE rk_paged_##T##_##head_size(rk::paged::Arguments in) {                     \
        rk::paged::attend<rk::T, head_size>(in);                                                   \
    }
#define RK_PAGED_MERGE                                                                             \
    RK_KERNEL(16) rk_paged_merge(rk::paged::Arguments in) { rk::paged::merge(in); }

RK_VARIANT(paged_f16_64, RK_PAGED(f16, 64))
RK_VARIANT(paged_f16_128, RK_PAGED(f16, 128))
RK_VARIANT(paged_bf16_64, RK_PAGED(bf16, 64))
RK_VARIANT(paged_bf16_128, RK_PAGED(bf16, 128))
RK_VARIANT(paged_merge, RK_PAGED_MERGE)

#undef RK_PAGED
#undef RK_PAGED_MERGE
