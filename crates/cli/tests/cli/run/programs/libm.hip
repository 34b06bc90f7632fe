// Holds the device's math library to the host's, and prints how many values agree.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdio>
#include <random>

// clang-format off
#define UNARY(X)                                                                                   \
    X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh)         \
    X(atanh) X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(logb) X(sqrt)     \
    X(cbrt) X(erf) X(erfc) X(tgamma) X(round) X(rint) X(floor) X(ceil) X(trunc)
#define BINARY(X) X(pow) X(atan2) X(hypot) X(fmod) X(remainder) X(fdim) X(fmax) X(copysign)
#define HALF(X) X(sin) X(cos) X(exp) X(exp2) X(exp10) X(log) X(log2) X(log10) X(sqrt) X(rint) X(floor)
// clang-format on

constexpr int CASES = 512, ROOM = 128;

struct Case {
    double a, b, results[ROOM];
};

__global__ void evaluate(Case* cases) {
    Case& it = cases[blockIdx.x * blockDim.x + threadIdx.x];
    double* out = it.results;
#define ONE(name) *out++ = name(it.a), *out++ = name##f(it.a);
#define TWO(name) *out++ = name(it.a, it.b), *out++ = name##f(it.a, it.b);
    // The pairs make the compiler use both halves of a register.
    const __half2 pair = __floats2half2_rn(it.a, it.b);
#define PAIR(name) *out++ = __low2float(h2##name(pair)), *out++ = __high2float(h2##name(pair));
    UNARY(ONE) BINARY(TWO) HALF(PAIR)
}

int agreeing = 0;

// `found` may be off by some units in the last place of `T`, which has so many bits.
template <typename T>
void compare(const char* name, const Case& it, double found, double exact, int bits, double tiny) {
    const double expected = T(exact), room = ldexp(fabs(expected), -bits) + tiny;
    if (found == expected || (std::isnan(found) && std::isnan(expected)) ||
        (std::isfinite(expected) && fabs(found - expected) <= room))
        agreeing++;
    else
        printf("%s of %a and %a in %zu bytes: %a, not %a\n", name, it.a, it.b, sizeof(T), found,
               expected);
}

int main() {
    const double edges[] = {0,   -0.0,   1,     -1,    INFINITY, -INFINITY,
                            NAN, 1e-310, 1e-40, 1e300, 3e38,     1e22};
    std::mt19937_64 random;
    auto operand = [&](int kind) {
        const double unit = random() % 2000001 / 1e6 - 1;
        const int range = kind % 8 == 3 ? 1000 : 100, exponent = random() % (2 * range);
        const double kinds[] = {edges[random() % std::size(edges)], unit, 30 * unit,
                                ldexp(unit, exponent - range)};
        return kinds[kind % 4];
    };
    Case* cases;
    if (hipMallocManaged(&cases, CASES * sizeof(Case)) != hipSuccess)
        return 7;
    for (int i = 0; i < CASES; i++)
        cases[i].a = operand(i), cases[i].b = operand(i);
    evaluate<<<CASES / 64, 64>>>(cases);
    if (hipDeviceSynchronize() != hipSuccess)
        return 7;

    for (int i = 0; i < CASES; i++) {
        const Case& it = cases[i];
        const double *found = it.results, a = float(it.a), b = float(it.b);
#define BOTH(name, exact, narrow)                                                                  \
    compare<double>(#name, it, *found++, exact, 46, 1e-323);                                       \
    compare<float>(#name, it, *found++, narrow, 16, 3e-45);
#define CHECK_ONE(name) BOTH(name, name(it.a), name(a))
#define CHECK_TWO(name) BOTH(name, name(it.a, it.b), name(a, b))
#define CHECK_PAIR(name)                                                                           \
    for (const double half : {_Float16(a), _Float16(b)})                                           \
        compare<_Float16>(#name, it, *found++, name(half), 9, 2e-7);
        UNARY(CHECK_ONE) BINARY(CHECK_TWO) HALF(CHECK_PAIR)
    }
    printf("%d agree\n", agreeing);
}
