// rocmkit_facts.h answers as the library does, on every known target and on malformed ones.
#include <rocmkit.h>
#include <rocmkit_facts.h>

#include <string>
#include <vector>

#include "expect.h"

namespace {

using Names = std::vector<std::string>;

// Whether two calls gave the same status and result.
template <class T>
bool same(rocmkit_status status, const T &result, rocmkit_facts_status own, const T &own_result) {
  return static_cast<int>(status) == static_cast<int>(own) && result == own_result;
}

// Holds the two parsers to each other, and tells whether the tables have the target.
bool parses(const std::string &text) {
  rocmkit_target a{};
  rocmkit_facts_target b{};
  uint32_t lanes = 0, own_lanes = 0;
  const char *id = text.c_str();
  EXPECT_OF(id, same(rocmkit_target_parse(id, &a), 0, rocmkit_facts_target_parse(id, &b), 0));
  EXPECT_OF(id, std::string(a.processor) == b.processor && a.known == b.known);
  EXPECT_OF(id, a.major == b.major && a.minor == b.minor && a.stepping == b.stepping);
  EXPECT_OF(id, int{a.xnack} == int{b.xnack} && int{a.sramecc} == int{b.sramecc});
  EXPECT_OF(id, same(rocmkit_target_wave_size(id, &lanes), lanes,
                     rocmkit_facts_target_wave_size(id, &own_lanes), own_lanes));
  return a.known;
}

// Tries every name that could be a processor's, and returns those that the tables have.
Names known_processors() {
  Names known;
  for (int major = 0; major < 16; ++major) {
    Names ends = {"", "-generic", "-", "a00", "0a0", "000"};
    for (const char minor : std::string("0123456789a")) {
      ends.push_back(std::string("-") + minor + "-generic");
      for (const char stepping : std::string("0123456789abcdefg")) {
        ends.push_back({minor, stepping});
      }
      ends.push_back(minor + std::string("0-strict"));
    }
    for (const auto &end : ends) {
      const std::string name = "gfx" + std::to_string(major) + end;
      if (parses(name)) {
        known.push_back(name);
      }
    }
  }
  return known;
}

void capabilities(const char *id) {
  for (const char *name : {"wave32", "xnack", "matrix", "MFMA", "fp8", "fp8_ocp", "fp4", "tdm",
                           "wide-bpermute", "atomic-pk-bf16"}) {
    bool a = false, b = false;
    EXPECT_OF(id, same(rocmkit_target_has(id, name, &a), a, rocmkit_facts_target_has(id, name, &b), b));
  }
}

void libraries(const char *id) {
  for (const char *name : {"rocBLAS", "hipblaslt", "ck", "ck-gemm", "rocwmma", "aotriton"}) {
    for (const uint32_t major : {4U, 5U, 6U, 7U, 10U, 11U}) {
      for (uint32_t minor = 0; minor < (major == 7 ? 16 : 8); ++minor) {
        const std::string rocm = "ROCm " + std::to_string(major) + "." + std::to_string(minor) + ".0";
        bool a = false, b = false;
        EXPECT_OF((rocm + " " + name + " " + id).c_str(),
                  same(rocmkit_library_covers(name, id, rocm.c_str(), &a), a,
                       rocmkit_facts_library_covers(name, id, major, minor, &b), b));
      }
    }
  }
}

void lists(const Names &known, const char *id) {
  Names all = {"", "amdgcnspirv", "gfx90a:xnack+", "gfx90a:xnack-; GFX1030,\r\n",
               "gfx906:sramecc+ gfx942:sramecc+", "gfx9-4-generic:sramecc-", "gfx942;sm_90", "gfx1400"};
  all.insert(all.end(), known.begin(), known.end());
  for (const auto &list : all) {
    bool a = false, b = false;
    EXPECT_OF((list + " on " + id).c_str(), same(rocmkit_list_covers(list.c_str(), id, &a), a,
                                                 rocmkit_facts_list_covers(list.c_str(), id, &b), b));
  }
}

}  // namespace

int main() {
  const Names known = known_processors();
  EXPECT(known.size() >= 60);
  Names devices = {"gfx1400", "amdgcnspirv", "gfx906:xnack+", "gfx908:xnack+:sramecc-",
                   " GFX90A:XNACK+\r\n", "gfx942:sramecc-", "gfx906:sramecc+:xnack-", "gfx1100:xnack+"};
  devices.insert(devices.end(), known.begin(), known.end());
  for (const auto &id : devices) {
    parses(id);
    capabilities(id.c_str());
    libraries(id.c_str());
    lists(known, id.c_str());
  }
  for (const auto &id : Names{"", "g", "gfx", "gfx-generic", "gfx942:", "gfx942:xnack", "gfx942:xnack_",
                              "gfx942:xnack+x", "gfx942:xnack+:xnack-", "gfx11_generic", "gfx942 gfx950",
                              "\xff", "gfx" + std::string(40, '9'), std::string(300, 'x')}) {
    EXPECT_OF(id.c_str(), !parses(id));
  }
  bool yes = false;
  EXPECT(rocmkit_facts_target_has("gfx942", "mfmaa", &yes) == ROCMKIT_FACTS_INVALID_ARGUMENT);
  EXPECT(rocmkit_facts_target_has(nullptr, nullptr, &yes) == ROCMKIT_FACTS_INVALID_ARGUMENT);
  EXPECT(rocmkit_facts_list_covers(nullptr, "gfx942", &yes) == ROCMKIT_FACTS_INVALID_ARGUMENT);
  EXPECT(rocmkit_facts_library_covers("x", "gfx942", 7, 2, &yes) == ROCMKIT_FACTS_INVALID_ARGUMENT);
  return failures != 0;
}
