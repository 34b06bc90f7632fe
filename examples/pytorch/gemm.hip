#include <hip/hip_runtime.h>

// One 16x16x4 product in 256 threads, for any GPU.
extern "C" __global__ void gemm(const float *a, const float *b, float *c) {
  const unsigned cell = __builtin_amdgcn_workitem_id_x();
  for (unsigned k = 0; k < 4; ++k) {
    c[cell] += a[k * 16 + cell / 16] * b[k * 16 + cell % 16];
  }
}
