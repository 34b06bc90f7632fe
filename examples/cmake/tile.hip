#include "hip_stub.h"
#include "mfma_targets.h"

using float4 = float __attribute__((ext_vector_type(4)));

// One 16x16x4 product, with the operands already in the instruction's lane order.
extern "C" __global__ void tile_product(const float *a, const float *b, float4 *c) {
#if ROCMKIT_DEVICE_PASS
  static_assert(ROCMKIT_HAS_MFMA, "the list is filtered by mfma");
#endif
  const unsigned lane = __builtin_amdgcn_workitem_id_x();
  c[lane] = __builtin_amdgcn_mfma_f32_16x16x4f32(a[lane], b[lane], c[lane], 0, 0, 0);
}
