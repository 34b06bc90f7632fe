#include <hip/hip_runtime.h>

extern "C" __global__ void scale(float *values, float factor) {
  values[__builtin_amdgcn_workitem_id_x()] *= factor;
}
