// 128-bit loads and stores.
//
// They ask for no more than the element's alignment: from gfx9 on, global memory takes a wide
// access at any address, and where it does not the compiler splits it.
#pragma once

#include "rocmkit/base.h"

namespace rk {

/// As many elements as fit 16 bytes.
template <class T>
struct Pack {
    static constexpr u32 size = 16 / sizeof(T);
    T at[size];
};

/// The 16 bytes as registers hold them.
using PackBits = u32 __attribute__((ext_vector_type(4)));

namespace detail {

/// One vector, so that the compiler neither splits the access nor assumes more alignment.
template <class T>
struct __attribute__((packed, aligned(alignof(T)), may_alias)) PackAccess {
    PackBits bits;
};

} // namespace detail

template <class T>
RK_DEVICE Pack<T> load_pack(const T* from) {
    return bit_cast<Pack<T>>(reinterpret_cast<const detail::PackAccess<T>*>(from)->bits);
}

template <class T>
RK_DEVICE void store_pack(T* to, Pack<T> pack) {
    reinterpret_cast<detail::PackAccess<T>*>(to)->bits = bit_cast<PackBits>(pack);
}

} // namespace rk
