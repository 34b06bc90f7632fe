#include <hip/hip_runtime.h>

using Tile = float __attribute__((ext_vector_type(4)));

// Stands in for Composable Kernel. Like its GEMMs, this compiles only for a target with MFMA.
extern "C" __global__ void ck_gemm(const float *a, const float *b, Tile *c) {
  const unsigned lane = __builtin_amdgcn_workitem_id_x();
  c[lane] = __builtin_amdgcn_mfma_f32_16x16x4f32(a[lane], b[lane], c[lane], 0, 0, 0);
}
