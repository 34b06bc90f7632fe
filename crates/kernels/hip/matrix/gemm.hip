// C = alpha · A · B + beta · C, for a batch of row-major matrices of any size.
//
// B is the left operand of the tiles and A the right one. That computes Cᵀ, which leaves each lane
// with consecutive elements of a row of C.
#include "rocmkit/tile.h"

namespace rk::gemm {

using namespace tile;

/// Mirrored by `src/matrix/gemm.rs`. Strides count elements.
struct Arguments {
    const u16* a;
    const u16* b;
    u16* c;
    u64 a_stride, b_stride, c_stride;
    u64 a_batch_stride, b_batch_stride, c_batch_stride;
    u32 m, n, k;
    Format format;
    f32 alpha, beta;
};

/// A block computes `M` x `N` of C, `K` deep at a time, and its waves divide all three.
/// `M` and `N` are mirrored by `src/matrix/gemm.rs`.
template <u32 M, u32 N, u32 K, u32 WavesM, u32 WavesN, u32 WavesK, u32 Columns>
struct Shape {
    static constexpr u32 m = M, n = N, k = K;
    static constexpr u32 waves_m = WavesM, waves_n = WavesN, waves_k = WavesK;
    static constexpr u32 threads = WavesM * WavesN * WavesK * wave_size();
    static constexpr u32 columns = Columns;
    /// Rounds in a loop that tests nothing, or 0 for no such loop. It pays where a round is short
    /// and the product large, and most with the wide MFMA tiles, whose rounds are the shortest.
    static constexpr u32 unroll = M < 256 ? 0 : Columns == 32 ? 3 : 1;
};

constexpr bool matrix_cores = path != Path::vector;

using Large = Shape<matrix_cores ? 256 : 128, matrix_cores ? 128 : 64, 32, matrix_cores ? 4 : 2, 2,
                    1, widest>;
using Small = Shape<64, 64, 32, 2, 2, 1, widest>;
/// For decoding: B is streamed once, by many blocks, and each wave takes a part of the depth.
using Skinny = Shape<16, 32, 4 * wave_size(), 1, 1, 4, 16>;

/// The rows of A, or columns of B, that one block multiplies.
template <class Image, u32 Threads>
struct Panel {
    static constexpr bool along_depth = Image::source == Contiguous::depth;
    static constexpr u32 depth = Image::chunks * chunk_size;
    using Stage = tile::Stage<Image, Threads>;

    const u16* block;
    u64 stride;
    u32 rows;
    Stage stage;

    RK_DEVICE Panel(const u16* matrix, u64 stride, u32 first_row, u32 all_rows)
        : block(matrix + first_row * (along_depth ? stride : 1)), stride(stride),
          rows(min(all_rows - first_row, Image::rows)) {}

    RK_DEVICE const u16* ahead(u32 blocks) const {
        return block + u64{blocks} * depth * (along_depth ? 1 : stride);
    }

    /// How many blocks from the first on a `Fetcher` can take without leaving the matrix.
    RK_DEVICE u32 plain_blocks(u32 k) const {
        if (stride >= 1u << 23)
            return 0;
        // A piece across the edge runs up to three elements on, and so needs lines after its own.
        const u32 spare = along_depth || rows % Stage::width == 0 ? 0 : Stage::width - 1;
        return (k - min(k, spare)) / depth;
    }

    RK_DEVICE Fetcher<Stage> fetcher() const {
        return {static_cast<u32>(stride), along_depth ? rows : depth, along_depth ? depth : rows};
    }

    RK_DEVICE void fetch_edge(u32 k_left) {
        fetch_guarded(stage, block, stride, along_depth ? rows : k_left,
                      along_depth ? k_left : rows);
    }
};

template <class T, class Shape, Contiguous SourceA, Contiguous SourceB>
struct Block {
    using Tile = tile::Tile<T, Shape::columns>;
    using ImageA = typename Tile::template RightImage<Shape::m, Shape::k, SourceA>;
    using ImageB = typename Tile::template LeftImage<Shape::n, Shape::k, SourceB>;

    static constexpr u32 wave_m = Shape::m / Shape::waves_m, tiles_m = wave_m / Tile::columns;
    static constexpr u32 wave_n = Shape::n / Shape::waves_n, tiles_n = wave_n / Tile::rows;
    static constexpr u32 wave_k = Shape::k / Shape::waves_k;
    static constexpr u32 chunks = tiles_m * tiles_n * Tile::chunks;

    union Lds {
        struct {
            ImageA a;
            ImageB b;
        } images;
        Vector<f32, 4> partial[Shape::waves_k > 1 ? 2 * chunks : 1][Shape::threads];
    };

    Lds& lds;
    typename Tile::Sum sums[tiles_n][tiles_m] = {};

    static RK_DEVICE u32 wave() { return thread_x() / wave_size(); }
    static RK_DEVICE u32 first_m() { return wave() % Shape::waves_m * wave_m; }
    static RK_DEVICE u32 first_n() { return wave() / Shape::waves_m % Shape::waves_n * wave_n; }
    static RK_DEVICE u32 first_k() { return wave() / (Shape::waves_m * Shape::waves_n) * wave_k; }

    RK_DEVICE void multiply() {
        const auto a = lds.images.a.view().from(first_m(), first_k() / chunk_size);
        const auto b = lds.images.b.view().from(first_n(), first_k() / chunk_size);
        constexpr u32 steps = wave_k / Tile::depth, unrolled = matrix_cores ? steps : 1;
#pragma unroll unrolled
        for (u32 step = 0; step < steps; ++step) {
            typename Tile::Operand right[tiles_m];
#pragma unroll
            for (u32 i = 0; i < tiles_m; ++i)
                right[i] = Tile::right(a.from(i * Tile::columns, step * Tile::groups));
            Tile::template multiply<2>(sums, b.from(0, step * Tile::groups), right);
        }
    }

    RK_DEVICE void accumulate(Panel<ImageA, Shape::threads> a, Panel<ImageB, Shape::threads> b,
                              u32 k) {
        auto fetch_a = a.fetcher();
        auto fetch_b = b.fetcher();
        const auto fetch = [&]() RK_LAMBDA {
            fetch_a.fetch(a.stage, a.block);
            keep_order();
            fetch_b.fetch(b.stage, b.block);
            keep_order();
        };
        // Multiplies the block that was fetched last, with the next one in flight if `more`.
        const auto round = [&](bool more) RK_LAMBDA {
            lds_barrier();
            await_loads(b.stage.piece);
            await_loads(a.stage.piece);
            a.stage.store(lds.images.a);
            b.stage.store(lds.images.b);
            a.block = a.ahead(1);
            b.block = b.ahead(1);
            if (more)
                fetch();
            lds_barrier();
            multiply();
        };

        const u32 plain = min(a.plain_blocks(k), b.plain_blocks(k));
        u32 done = 0;
        if (plain > 0) {
            fetch();
            if constexpr (Shape::unroll > 0) {
                done = (plain - 1) / Shape::unroll * Shape::unroll;
                const u16* const last = a.ahead(done);
#pragma nounroll
                while (a.block != last) {
                    conceal_uniform(a.block);
                    conceal_uniform(b.block);
#pragma unroll
                    for (u32 i = 0; i < Shape::unroll; ++i)
                        round(true);
                }
            }
        }
#pragma nounroll
        for (; done * Shape::k < k; ++done) {
            if (done >= plain) {
                a.fetch_edge(k - done * Shape::k);
                b.fetch_edge(k - done * Shape::k);
            }
            // After the tight loop with no unrolling, no plain block is left to fetch.
            round(Shape::unroll != 1 && done + 1 < plain);
        }
    }

    RK_DEVICE Values chunk(u32 i) const {
        return sums[i / Tile::chunks % tiles_n][i / Tile::chunks / tiles_n].chunk(i % Tile::chunks);
    }

    /// Adds up the waves that divided the depth, and calls `write(row, column, values)`.
    template <class Write>
    RK_DEVICE void finish(Write write) {
        constexpr u32 writers = Shape::threads / Shape::waves_k;
        if constexpr (Shape::waves_k > 1) {
            lds_barrier();
#pragma unroll
            for (u32 i = 0; i < chunks; ++i) {
                lds.partial[2 * i][thread_x()] = chunk(i).lo;
                lds.partial[2 * i + 1][thread_x()] = chunk(i).hi;
            }
            lds_barrier();
            if (thread_x() >= writers)
                return;
        }
        const auto get = [&](u32 i) RK_LAMBDA { return chunk(i); };
        for_each_chunk<chunks>(get, [&](u32 i, Values values) RK_LAMBDA {
#pragma unroll
            for (u32 other = 1; other < Shape::waves_k; ++other) {
                values.lo += lds.partial[2 * i][thread_x() + other * writers];
                values.hi += lds.partial[2 * i + 1][thread_x() + other * writers];
            }
            constexpr u32 per_row = tiles_n * Tile::chunks;
            write(first_m() + i / per_row * Tile::columns + Tile::column(),
                  first_n() + Tile::chunk_row(i % per_row), values);
        });
    }
};

struct Place {
    u32 batch, m, n;
};

/// Blocks go down bands of eight, so that those that run together share their panels in L2.
template <class Shape>
RK_DEVICE Place place_of_block(u32 m, u32 n) {
    constexpr u32 band = 8;
    const u32 down = (m + Shape::m - 1) / Shape::m, across = (n + Shape::n - 1) / Shape::n;
    const u32 index = block_x() % (down * across);
    const u32 top = index / across / band * band, height = min(down - top, band);
    const u32 within = index - top * across;
    return {uniform(block_x() / (down * across)), uniform(top + within % height) * Shape::m,
            uniform(within / height) * Shape::n};
}

template <class T, class Shape, Contiguous SourceA, Contiguous SourceB>
RK_DEVICE void run(const Arguments& in) {
    using Block = Block<T, Shape, SourceA, SourceB>;
    RK_SHARED typename Block::Lds lds;
    const Place at = place_of_block<Shape>(in.m, in.n);
    Block block{lds};
    block.accumulate({in.a + at.batch * in.a_batch_stride, in.a_stride, at.m, in.m},
                     {in.b + at.batch * in.b_batch_stride, in.b_stride, at.n, in.n}, in.k);

    const Output c{in.c, in.format};
    const u64 corner = at.batch * in.c_batch_stride + at.m * in.c_stride + at.n;
    block.finish([&](u32 row, u32 column, Values values) RK_LAMBDA {
        const i32 count = at.m + row < in.m ? max(static_cast<i32>(in.n - at.n - column), 0) : 0;
        const u64 index = corner + row * in.c_stride + column;
        values *= in.alpha;
        if (in.beta != 0)
            values += in.beta * c.load(index, count);
        c.store(index, count, values);
    });
}

// As in BLAS, `n` is an operand as it stands and `t` a transposed one.
inline constexpr Contiguous a_n = Contiguous::depth, a_t = Contiguous::rows;
inline constexpr Contiguous b_n = Contiguous::rows, b_t = Contiguous::depth;

} // namespace rk::gemm

#define RK_GEMM(name, T, Shape, a, b)                                                              \
    RK_KERNEL(rk::gemm::Shape::threads) rk_##name(rk::gemm::Arguments in) {                        \
        rk::gemm::run<rk::T, rk::gemm::Shape, rk::gemm::a_##a, rk::gemm::b_##b>(in);               \
    }

RK_VARIANT(gemm_large_f16_nn, RK_GEMM(gemm_large_f16_nn, f16, Large, n, n))
RK_VARIANT(gemm_large_f16_nt, RK_GEMM(gemm_large_f16_nt, f16, Large, n, t))
RK_VARIANT(gemm_large_f16_tn, RK_GEMM(gemm_large_f16_tn, f16, Large, t, n))
RK_VARIANT(gemm_large_f16_tt, RK_GEMM(gemm_large_f16_tt, f16, Large, t, t))
RK_VARIANT(gemm_large_bf16_nn, RK_GEMM(gemm_large_bf16_nn, bf16, Large, n, n))
RK_VARIANT(gemm_large_bf16_nt, RK_GEMM(gemm_large_bf16_nt, bf16, Large, n, t))
RK_VARIANT(gemm_large_bf16_tn, RK_GEMM(gemm_large_bf16_tn, bf16, Large, t, n))
RK_VARIANT(gemm_large_bf16_tt, RK_GEMM(gemm_large_bf16_tt, bf16, Large, t, t))
RK_VARIANT(gemm_small_f16_nn, RK_GEMM(gemm_small_f16_nn, f16, Small, n, n))
RK_VARIANT(gemm_small_f16_nt, RK_GEMM(gemm_small_f16_nt, f16, Small, n, t))
RK_VARIANT(gemm_small_f16_tn, RK_GEMM(gemm_small_f16_tn, f16, Small, t, n))
RK_VARIANT(gemm_small_f16_tt, RK_GEMM(gemm_small_f16_tt, f16, Small, t, t))
RK_VARIANT(gemm_small_bf16_nn, RK_GEMM(gemm_small_bf16_nn, bf16, Small, n, n))
RK_VARIANT(gemm_small_bf16_nt, RK_GEMM(gemm_small_bf16_nt, bf16, Small, n, t))
RK_VARIANT(gemm_small_bf16_tn, RK_GEMM(gemm_small_bf16_tn, bf16, Small, t, n))
RK_VARIANT(gemm_small_bf16_tt, RK_GEMM(gemm_small_bf16_tt, bf16, Small, t, t))
RK_VARIANT(gemm_skinny_f16_nn, RK_GEMM(gemm_skinny_f16_nn, f16, Skinny, n, n))
RK_VARIANT(gemm_skinny_f16_nt, RK_GEMM(gemm_skinny_f16_nt, f16, Skinny, n, t))
RK_VARIANT(gemm_skinny_f16_tn, RK_GEMM(gemm_skinny_f16_tn, f16, Skinny, t, n))
RK_VARIANT(gemm_skinny_f16_tt, RK_GEMM(gemm_skinny_f16_tt, f16, Skinny, t, t))
RK_VARIANT(gemm_skinny_bf16_nn, RK_GEMM(gemm_skinny_bf16_nn, bf16, Skinny, n, n))
RK_VARIANT(gemm_skinny_bf16_nt, RK_GEMM(gemm_skinny_bf16_nt, bf16, Skinny, n, t))
RK_VARIANT(gemm_skinny_bf16_tn, RK_GEMM(gemm_skinny_bf16_tn, bf16, Skinny, t, n))
RK_VARIANT(gemm_skinny_bf16_tt, RK_GEMM(gemm_skinny_bf16_tt, bf16, Skinny, t, t))

#undef RK_GEMM
