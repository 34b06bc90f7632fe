// Asks each of rocRAND's generators for numbers on the GPU and on the host, and prints how many
// differ.
#include <hip/hip_runtime_api.h>
#include <rocrand/rocrand.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

const size_t COUNT = 4096;

void check(int status) {
    if (status == 0)
        return;
    printf("status %d\n", status);
    exit(7);
}

// The two math libraries may differ in the last bits.
template <typename T, typename Generate>
int differing(rocrand_rng_type type, double tolerance, Generate generate) {
    rocrand_generator gpu, cpu;
    std::vector<T> found(COUNT), expected(COUNT);
    T* buffer;
    check(hipMalloc(&buffer, COUNT * sizeof(T)));
    check(rocrand_create_generator(&gpu, type));
    check(rocrand_create_generator_host_blocking(&cpu, type));
    check(generate(gpu, buffer));
    check(generate(cpu, expected.data()));
    check(hipMemcpy(found.data(), buffer, COUNT * sizeof(T), hipMemcpyDeviceToHost));
    check(rocrand_destroy_generator(gpu));
    check(rocrand_destroy_generator(cpu));
    check(expected[1] == expected[2]);
    int wrong = 0;
    for (size_t i = 0; i < COUNT; i++)
        wrong += !(std::fabs(double(found[i]) - double(expected[i])) <= tolerance);
    return wrong;
}

int main(int count, char** types) {
    for (int i = 1; i < count; i++) {
        auto type = rocrand_rng_type(atoi(types[i]));
        bool is_wide = type == ROCRAND_RNG_PSEUDO_THREEFRY2_64_20 ||
                       type == ROCRAND_RNG_PSEUDO_THREEFRY4_64_20 ||
                       type == ROCRAND_RNG_QUASI_SOBOL64 ||
                       type == ROCRAND_RNG_QUASI_SCRAMBLED_SOBOL64;
        int bits =
            is_wide
                ? differing<unsigned long long>(
                      type, 0,
                      [](auto it, auto out) { return rocrand_generate_long_long(it, out, COUNT); })
                : differing<unsigned>(
                      type, 0, [](auto it, auto out) { return rocrand_generate(it, out, COUNT); });
        int uniform = differing<float>(
            type, 1e-7, [](auto it, auto out) { return rocrand_generate_uniform(it, out, COUNT); });
        int normal = differing<double>(type, 1e-9, [](auto it, auto out) {
            return rocrand_generate_normal_double(it, out, COUNT, 0, 1);
        });
        printf("%d: %d %d %d\n", type, bits, uniform, normal);
        fflush(stdout);
    }
}
