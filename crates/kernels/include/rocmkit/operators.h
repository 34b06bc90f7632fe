// Operators for reductions and scans. One of your own needs the same two members: an associative
// `operator()(earlier, later)`, and its `identity<T>()`.
#pragma once

#include "rocmkit/base.h"

namespace rk {
namespace detail {

template <class T>
RK_DEVICE constexpr T highest() {
    if constexpr (T(1) / T(2) != T(0))
        return T(__builtin_inff());
    else
        return T(~0ull >> (64 - 8 * sizeof(T) + (T(-1) < T(0))));
}

template <class T>
RK_DEVICE constexpr T lowest() {
    if constexpr (T(1) / T(2) != T(0))
        return -highest<T>();
    else
        return T(~highest<T>());
}

} // namespace detail

struct Sum {
    template <class T>
    RK_DEVICE static constexpr T identity() {
        return T(0);
    }
    template <class T>
    RK_DEVICE T operator()(T a, T b) const {
        return a + b;
    }
};

/// The larger value, or NaN if either is.
struct Max {
    template <class T>
    RK_DEVICE static constexpr T identity() {
        return detail::lowest<T>();
    }
    template <class T>
    RK_DEVICE T operator()(T a, T b) const {
        return a >= b || a != a ? a : b;
    }
};

/// The smaller value, or NaN if either is.
struct Min {
    template <class T>
    RK_DEVICE static constexpr T identity() {
        return detail::highest<T>();
    }
    template <class T>
    RK_DEVICE T operator()(T a, T b) const {
        return a <= b || a != a ? a : b;
    }
};

/// The larger of two floats, passing over NaN. It is one instruction, where `Max` takes several.
struct MaxNumber {
    template <class T>
    RK_DEVICE static constexpr T identity() {
        return detail::lowest<T>();
    }
    RK_DEVICE float operator()(float a, float b) const { return __builtin_fmaxf(a, b); }
};

} // namespace rk
