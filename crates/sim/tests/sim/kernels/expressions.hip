// Expressions that have one right value. Built as C++ for the host, this writes those values:
// `count` numbers for each three on standard input. With an argument it lists their text.
#include "prelude.h"

using f16 = _Float16;
using f32 = float;
using f64 = double;
using f16x2 = Vector<f16, 2>;
using f32x2 = Vector<f32, 2>;
using u16x2 = Vector<u16, 2>;
using i16x2 = Vector<i16, 2>;
using u8x4 = Vector<u8, 4>;

template <typename T>
DEVICE T from_bits(u64 bits) {
    T value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

// The bits of a value, with all NaNs alike.
template <typename T>
DEVICE u64 to_bits(T value) {
    u64 bits = 0;
    if constexpr (__is_same(T, f16x2) || __is_same(T, f32x2))
        return to_bits(value.x) ^ to_bits(value.y) << 32;
    else if constexpr (__is_floating_point(T))
        if (value != value)
            return 0xbad;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

DEVICE inline u16 to_bfloat(f32 value) {
    if (value != value)
        return 0xbad;
#ifdef __HIP__
    return __builtin_bit_cast(u16, (__bf16)value);
#else
    const u32 bits = __builtin_bit_cast(u32, value);
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#endif
}

// A private array under a run-time index, behind a real call and a flat pointer.
DEVICE __attribute__((noinline)) u32 pick(const u32* table, u32 index) { return table[index % 40]; }
DEVICE inline u32 through_memory(u32 seed, u32 index) {
    u32 table[40];
    for (u32& entry : table)
        entry = seed = seed * 5 + 1;
    return pick(table, index);
}

// An array in registers, under a run-time index.
DEVICE inline u32 through_registers(u32 seed, u32 index) {
    Vector<u32, 32> table;
    for (u32 place = 0; place < 32; ++place)
        table[place] = seed = seed * 5 + 1;
    table[index / 32 % 32] = 7;
    return table[index % 32];
}

#define E(name) __builtin_elementwise_##name
#define BITS (8 * sizeof a)

// clang-format off
#define INTEGER(X, T, U)                                                                           \
  X(T, U(a) + U(b)) X(T, U(a) - U(b)) X(T, 1u * U(a) * U(b)) X(T, 1u * U(a) * U(b) + U(c))         \
  X(T, U(a) + U(b) + U(c)) X(T, a & ~b) X(T, a | ~b) X(T, ~(a ^ b)) X(T, a ^ b ^ c)                \
  X(T, (a & b) | (~a & c)) X(T, (a & b) | c) X(T, U(a ^ b) + U(c)) X(T, U(a) << U(b) % BITS)       \
  X(T, a >> U(b) % BITS) X(T, (U(a) << 3) + U(b)) X(T, T(U(a) << 2) >> 5) X(T, a >> 3 & 15)        \
  X(T, a / T((U(b) >> 1) | 1)) X(T, a % T((U(b) >> 1) | 1)) X(T, a / 7) X(T, a < b ? c : a)        \
  X(T, a >= b) X(T, a == b) X(T, a > 100) X(T, a <= T(-1000)) X(T, E(min)(a, E(max)(b, c)))        \
  X(T, E(max)(a, E(max)(b, c))) X(T, E(min)(E(max)(a, T(3)), T(90))) X(T, E(add_sat)(a, b))        \
  X(T, E(sub_sat)(a, b)) X(T, __builtin_popcountg(U(a))) X(T, __builtin_clzg(U(a), 99))            \
  X(T, __builtin_ctzg(U(a), 99)) X(T, E(bitreverse)(a)) X(T, E(fshr)(a, b, c))                     \
  X(T, __builtin_mul_overflow(a, b, &c)) X(T, __builtin_add_overflow(a, b, &c))                    \
  X(T, U(a) + U(0xfffffffff0000123)) X(T, a ^ T(0x80000000)) X(T, to_bits(f32(a)))                 \
  X(T, to_bits(f64(a)))

#define ARITHMETIC(X, T)                                                                           \
  X(T, a + b) X(T, a - b) X(T, -a * E(abs)(b)) X(T, E(fma)(a, -b, c)) X(T, a * T(0.5) + T(100))    \
  X(T, E(fma)(a, T(3), b)) X(T, E(minimumnum)(a, b) + T(0)) X(T, E(maximum)(a, b))                 \
  X(T, E(maximumnum)(a, E(maximumnum)(b, c)) + T(0)) X(T, E(copysign)(a, T(-1))) X(T, a / b)

#define FLOAT(X, T)                                                                                \
  ARITHMETIC(X, T) X(T, E(floor)(a)) X(T, E(ceil)(a)) X(T, E(trunc)(a)) X(T, E(rint)(a))           \
  X(T, a < b ? c : -a) X(T, !(a >= b)) X(T, a != b) X(T, __builtin_isunordered(a, b))              \
  X(T, __builtin_islessgreater(a, b)) X(T, __builtin_isfpclass(a, 0x94))                           \
  X(T, __builtin_isfpclass(a, 0x228)) X(T, f32(a)) X(T, f64(a))                                    \
  X(T, E(abs)(a) < T(30000) ? i32(a) : 0) X(T, a >= 0 && a < T(60000) ? u64(a) : 0)

#define PACKED(X, T)                                                                               \
  X(T, a + b.yx) X(T, a - b) X(T, a * b.xx + c) X(T, E(max)(a, b)) X(T, a >> (b & 15))             \
  X(T, a + 7) X(T, T{a.y, b.x}) X(T, E(sub_sat)(a, b))

#define EXPRESSIONS(X)                                                                             \
  INTEGER(X, u8, u8) INTEGER(X, i8, u8) INTEGER(X, u16, u16) INTEGER(X, i16, u16)                  \
  INTEGER(X, u32, u32) INTEGER(X, i32, u32) INTEGER(X, u64, u64) INTEGER(X, i64, u64)              \
  FLOAT(X, f16) FLOAT(X, f32) FLOAT(X, f64) ARITHMETIC(X, f16x2) ARITHMETIC(X, f32x2)              \
  PACKED(X, u16x2) PACKED(X, i16x2) X(f16x2, a.yx * -b) X(f32x2, a.yy + b.yx)                      \
  X(f16x2, E(fma)(f32(a.y), f32(b.x), -f32(c.y))) X(f16x2, a.y * b.y) X(f32, f16(a))               \
  X(f32, f16x2{f16(a), f16(b)}) X(f32, to_bfloat(a)) X(f32, E(sqrt)(a))                            \
  X(f32, __builtin_ldexpf(a, i8(to_bits(b)))) X(f64, __builtin_ldexp(a, i16(to_bits(b)) / 16))     \
  X(u8x4, u8x4{a.z, b.x, a.w, b.y}) X(u8x4, a + b) X(u8x4, f32(a.y) + f32(b.w))                    \
  X(u32, u64(a) * b + c) X(i32, i64(a) * b + c) X(u32, (a & 0xffffff) * (b >> 8) + c)              \
  X(i32, i64(a >> 8) * (b >> 9)) X(u32, __builtin_bswap32(a)) X(u32, through_memory(a, b)) \
  X(u32, through_registers(a, b)) X(f64, __builtin_ldexp(a, -i32(to_bits(b) % 64)))
// clang-format on

#define EVALUATE(T, ...)                                                                           \
    {                                                                                              \
        [[maybe_unused]] T a = from_bits<T>(in[0]), b = from_bits<T>(in[1]),                       \
                           c = from_bits<T>(in[2]);                                                \
        *out++ = to_bits(__VA_ARGS__);                                                             \
    }
#define ONE(...) +1

constexpr u32 count = 0 EXPRESSIONS(ONE);

DEVICE __attribute__((always_inline)) inline void
evaluate(const u64* __restrict in, u64* __restrict out){EXPRESSIONS(EVALUATE)}

#ifdef __HIP__
// A case for each lane, which takes the vector unit, or for each workgroup, the scalar unit.
KERNEL by_lane(const u64* __restrict in, u64* __restrict out) {
    evaluate(in + 3 * global_item(), out + count * global_item());
}
KERNEL by_group(const u64* __restrict in, u64* __restrict out) {
    evaluate(in + 3 * group(), out + count * group());
}
#else
#include <stdio.h>

#define TEXT(T, ...) #T ": " #__VA_ARGS__ "\n"

int main(int argc, char**) {
    if (argc > 1)
        return fputs(EXPRESSIONS(TEXT), stdout) < 0;
    for (u64 in[3], out[count]; fread(in, sizeof in, 1, stdin) == 1;) {
        evaluate(in, out);
        fwrite(out, sizeof out, 1, stdout);
    }
}
#endif
