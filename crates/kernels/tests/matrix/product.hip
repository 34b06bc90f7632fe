// The tile layer on its own: one wave computes c = a · bᵀ, all 32 x 32 and row-major.
#include "rocmkit/tile.h"

RK_KERNEL(64) product(const rk::u16* a, const rk::u16* b, rk::u16* c) {
    using namespace rk;
    using namespace rk::tile;
    using Tile = Tile<bf16>;
    constexpr u32 size = 32, down = size / Tile::rows, across = size / Tile::columns;

    // The left operand comes through LDS.
    RK_SHARED Tile::LeftImage<size, size, Contiguous::depth> image;
    Stage<decltype(image), wave_size()> stage;
    fetch_guarded(stage, b, size, size, size);
    stage.store(image);
    lds_barrier();

    Tile::Sum sums[down][across] = {};
    for (u32 step = 0; step < size / Tile::depth; ++step) {
        Tile::Operand right[across];
        for (u32 i = 0; i < across; ++i) {
            const u16* row = a + (i * Tile::columns + Tile::column()) * size + step * Tile::depth;
            right[i] = Tile::operand([&](u32 chunk) { return load<4>(row + chunk * chunk_size); });
        }
        Tile::multiply<1>(sums, image.view().from(0, step * Tile::groups), right);
    }

    const Output out{c, Format::f32};
    for (u32 i = 0; i < across; ++i) {
        const u32 row = (i * Tile::columns + Tile::column()) * size;
        for (u32 chunk = 0; chunk < down * Tile::chunks; ++chunk) {
            const Values values = sums[chunk / Tile::chunks][i].chunk(chunk % Tile::chunks);
            out.store(row + Tile::chunk_row(chunk), chunk_size, values);
        }
    }
}
