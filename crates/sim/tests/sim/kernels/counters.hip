#include "prelude.h"

using Quad = Vector<u32, 4>;

KERNEL copy(const Quad* in, const u32* addends, Quad* out, u32 count) {
    if (global_item() < count)
        out[global_item()] = in[global_item()] + addends[global_item()];
}

// Each lane writes one element of LDS, `stride` elements after its neighbour's.
template <typename T>
DEVICE void strided(u32 stride) {
    extern SHARED Quad dynamic[];
    reinterpret_cast<T*>(dynamic)[item() * stride] = T(1);
}
KERNEL strided_words(u32 stride) { strided<u32>(stride); }
KERNEL strided_quads(u32 stride) { strided<Quad>(stride); }

#ifdef __gfx942__
KERNEL nested(float* out, u32 outer, u32 inner) {
    Vector<float, 4> sum = 0;
#pragma nounroll
    for (u32 i = 0; i < outer; ++i) {
#pragma nounroll
        for (u32 j = 0; j < inner; ++j)
            sum = __builtin_amdgcn_mfma_f32_16x16x4f32(1, 1, sum, 0, 0, 0);
        sum = __builtin_amdgcn_mfma_f32_16x16x4f32(2, 1, sum, 0, 0, 0);
    }
    out[item()] = sum.x;
}
#endif
