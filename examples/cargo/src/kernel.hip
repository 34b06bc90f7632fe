#include "rocmkit_targets.h"

static_assert(ROCMKIT_HAS_MATRIX, "build.rs keeps only targets with matrix cores");

// Writes the index of each thread's wave.
extern "C" __attribute__((global)) void wave_index(unsigned *out) {
  const unsigned thread = __builtin_amdgcn_workitem_id_x();
  out[thread] = thread / ROCMKIT_WAVE_SIZE;
}
