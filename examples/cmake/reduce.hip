#include "hip_stub.h"
#include "targets.h"

// Sums one value a lane. Launch it with rocmkit_wave_size(gcnArchName) threads.
extern "C" __global__ void wave_sum(const float *values, float *sum) {
  __shared__ float lanes[ROCMKIT_WAVE_SIZE];
  const unsigned lane = __builtin_amdgcn_workitem_id_x();
  lanes[lane] = values[lane];
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
  __builtin_amdgcn_s_barrier();
  if (lane == 0) {
    float total = 0;
    for (const float value : lanes) {
      total += value;
    }
    *sum = total;
  }
}
