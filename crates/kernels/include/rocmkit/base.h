// Attributes, integer types and thread coordinates. Like the rest of the library it needs C++17 and
// no other header, and it can be included before or after <hip/hip_runtime.h>.
#pragma once

#include "rocmkit/gfx_arch.h"

// For a target that is newer than that header, the build can say what the device reported.
#if ROCMKIT_DEVICE_PASS && defined(RK_NEW_TARGET_WAVE_SIZE)
#if !ROCMKIT_TARGET_KNOWN
#undef ROCMKIT_WAVE_SIZE
#define ROCMKIT_WAVE_SIZE RK_NEW_TARGET_WAVE_SIZE
#endif
#endif

/// A device function that is always inlined.
#define RK_DEVICE __attribute__((device, always_inline)) inline

/// A variable in LDS.
#define RK_SHARED __attribute__((shared))

/// A kernel with a C name, for blocks of at most `max_threads`. The limit is written to the code
/// object, which is where the launcher reads it.
#define RK_KERNEL(max_threads)                                                                     \
    extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, max_threads))) void

/// Names a group of kernels that the launcher compiles together. It must start its line.
#define RK_VARIANT(name, ...) __VA_ARGS__

namespace rk {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i32 = int;
using i64 = long long;

template <class To, class From>
RK_DEVICE constexpr To bit_cast(From from) {
    return __builtin_bit_cast(To, from);
}

template <class T>
RK_DEVICE constexpr T min(T a, T b) {
    return b < a ? b : a;
}

template <class T>
RK_DEVICE constexpr T max(T a, T b) {
    return a < b ? b : a;
}

RK_DEVICE u32 thread_x() { return __builtin_amdgcn_workitem_id_x(); }
RK_DEVICE u32 thread_y() { return __builtin_amdgcn_workitem_id_y(); }
RK_DEVICE u32 thread_z() { return __builtin_amdgcn_workitem_id_z(); }

RK_DEVICE u32 block_x() { return __builtin_amdgcn_workgroup_id_x(); }
RK_DEVICE u32 block_y() { return __builtin_amdgcn_workgroup_id_y(); }
RK_DEVICE u32 block_z() { return __builtin_amdgcn_workgroup_id_z(); }

RK_DEVICE u32 block_size_x() { return __builtin_amdgcn_workgroup_size_x(); }
RK_DEVICE u32 block_size_y() { return __builtin_amdgcn_workgroup_size_y(); }
RK_DEVICE u32 block_size_z() { return __builtin_amdgcn_workgroup_size_z(); }

/// The number of threads in this block.
RK_DEVICE u32 block_size() { return block_size_x() * block_size_y() * block_size_z(); }

/// This thread's place in its block, in the order in which threads are packed into waves.
RK_DEVICE u32 thread_id() {
    return thread_x() + block_size_x() * (thread_y() + block_size_y() * thread_z());
}

/// Waits for the whole block, and makes its earlier writes visible: `__syncthreads()`.
RK_DEVICE void barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

} // namespace rk
