// Runs the instructions in TEXT on a result %0 and two sources %1 and %2, which have so many
// registers each. The result is in registers of the kind in CLASS.
#include "prelude.h"

template <int N>
struct Registers {
    using Type = Vector<u32, N>;
};
template <>
struct Registers<1> {
    using Type = u32;
};
using Result = Registers<RESULT>::Type;
using Source = Registers<SOURCE>::Type;

KERNEL run(Result* result, const Source* a, const Source* b) {
    Result value = result[item()];
    asm volatile(TEXT : "+&" CLASS(value) : "v"(a[item()]), "v"(b[item()]) : "s20", "s21");
    result[item()] = value;
}
