// What the test kernels need of HIP, with no ROCm installed.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;

template <typename T, int N>
using Vector = T __attribute__((ext_vector_type(N)));

#ifdef __HIP__
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))

DEVICE inline u32 item() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE inline u32 group() { return __builtin_amdgcn_workgroup_id_x(); }
DEVICE inline u32 global_item() { return group() * __builtin_amdgcn_workgroup_size_x() + item(); }

DEVICE inline void barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Keeps memory accesses in order as a barrier does, but holds up no wave.
DEVICE inline void no_barrier() { asm volatile("" ::: "memory"); }
#else
#define DEVICE
#endif
