// The forward pass of attention. A block takes 128 queries of one head through all their keys.
#include "matrix/attention.h"

namespace rk::flash {

using namespace tile;

/// In elements.
struct Strides {
    u64 batch, token, head;
};

/// Mirrored by `src/matrix/flash.rs`.
struct Arguments {
    const u16* q;
    const u16* k;
    const u16* v;
    u16* out;
    Strides q_strides, k_strides, v_strides, out_strides;
    u32 queries, keys, heads, group;
    /// Query `i` sees the keys below `i + reach`.
    i32 reach;
    Format format;
    f32 scale;
};

/// Mirrored by `src/matrix/flash.rs`.
constexpr u32 block_queries = 128;

/// The largest tiles that fit the registers.
template <u32 HeadSize>
struct Shape {
    static constexpr u32 strips =
        path != Path::vector && wave_size() == 32 && HeadSize == 64 ? 2 : 1;
    static constexpr u32 wave_queries = strips * widest;
    static constexpr u32 threads = block_queries / wave_queries * wave_size();
};

template <class T, u32 HeadSize>
RK_DEVICE void run(const Arguments& in) {
    using Shape = Shape<HeadSize>;
    using Wave = attention::Wave<T, HeadSize, widest, Shape::strips>;
    using KeyStage = Stage<typename Wave::KeyImage, Shape::threads>;
    using ValueStage = Stage<typename Wave::ValueImage, Shape::threads>;
    constexpr i32 step = Wave::keys;
    RK_SHARED typename Wave::Lds lds;

    // Under a causal mask the last queries have the most work, so they start first.
    const u32 blocks = (in.queries + block_queries - 1) / block_queries;
    const u32 first = uniform(blocks - 1 - block_x() % blocks) * block_queries;
    const u32 head = uniform(block_x() / blocks % in.heads);
    const u32 batch = uniform(block_x() / blocks / in.heads);
    const u32 kv_head = uniform(head / in.group);
    const u32 wave_first = first + uniform(thread_x() / wave_size()) * Shape::wave_queries;

    const auto query = [&](u32 strip)
                           RK_LAMBDA { return wave_first + strip * widest + Wave::Tile::column(); };
    const auto seen_by = [&](u32 query) RK_LAMBDA {
        return min<i32>(min(query, in.queries - 1) + in.reach, in.keys);
    };
    Wave wave(in.scale, [&](u32 strip) RK_LAMBDA {
        return in.q + batch * in.q_strides.batch + head * in.q_strides.head +
               min(query(strip), in.queries - 1) * in.q_strides.token;
    });

    const i32 end = seen_by(first + block_queries - 1), unmasked_end = seen_by(wave_first);
    if (end > 0) {
        const u16* k = in.k + batch * in.k_strides.batch + kv_head * in.k_strides.head;
        const u16* v = in.v + batch * in.v_strides.batch + kv_head * in.v_strides.head;
        KeyStage keys;
        ValueStage values;
        Fetcher<KeyStage> fetch_keys(in.k_strides.token, end, HeadSize);
        Fetcher<ValueStage> fetch_values(in.v_strides.token, end, HeadSize);
        fetch_keys.fetch(keys, k);
        fetch_values.fetch(values, v);
#pragma nounroll
        for (i32 start = 0; start < end; start += step) {
            lds_barrier();
            await_loads(values.piece);
            await_loads(keys.piece);
            keys.store(lds.keys);
            values.store(lds.values);
            const i32 left = end - start - step;
            if (left > 0) {
                if (left < step) {
                    fetch_keys = Fetcher<KeyStage>(in.k_strides.token, left, HeadSize);
                    fetch_values = Fetcher<ValueStage>(in.v_strides.token, left, HeadSize);
                }
                fetch_keys.fetch(keys, k += step * in.k_strides.token);
                fetch_values.fetch(values, v += step * in.v_strides.token);
            }
            lds_barrier();
            wave.attend(lds, start + step > unmasked_end,
                        [&](u32 strip) RK_LAMBDA { return seen_by(query(strip)) - start; });
        }
    }

    const Output out{in.out, in.format};
    const u64 base = batch * in.out_strides.batch + head * in.out_strides.head;
    wave.finish([&](u32 strip, u32 element, Values values) RK_LAMBDA {
        if (query(strip) < in.queries)
            out.store(base + query(strip) * in.out_strides.token + element, chunk_size, values);
    });
}

} // namespace rk::flash

#define RK_FLASH(T, head_size)                                                                     \
    RK_KERNEL(rk::flash::Shape<head_size>::threads)                                                \
    RK_ONE_REGISTER_FILE rk_flash_##T##_##head_size(rk::flash::Arguments in) {                     \
        rk::flash::run<rk::T, head_size>(in);                                                      \
    }

RK_VARIANT(flash_f16_64, RK_FLASH(f16, 64))
RK_VARIANT(flash_f16_128, RK_FLASH(f16, 128))
RK_VARIANT(flash_bf16_64, RK_FLASH(bf16, 64))
RK_VARIANT(flash_bf16_128, RK_FLASH(bf16, 128))

#undef RK_FLASH
