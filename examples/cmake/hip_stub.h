// The little of <hip/hip_runtime.h> that these kernels need, so that they build without ROCm.
#pragma once

#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))

struct dim3 {
  unsigned x, y, z;
};

extern "C" int hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               unsigned long shared_bytes, struct ihipStream_t *stream);
