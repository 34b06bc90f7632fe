// Threads share one list of devices with no lock, and each has its own last error.
#include <rocmkit.h>

#include <cstring>
#include <future>
#include <string>
#include <vector>

#include "expect.h"

namespace {

// The number of devices that the one at `index` reaches over xGMI, or -1 if a call goes wrong.
int peers(const rocmkit_smi *smi, size_t index) {
  const std::string own_typo = "thread" + std::to_string(index);
  const rocmkit_device *device = nullptr, *other = nullptr;
  int count = 0;
  rocmkit_smi_device(smi, index, &device);
  for (size_t at = 0; rocmkit_smi_device(smi, at, &other) == ROCMKIT_OK; ++at) {
    rocmkit_link link{};
    rocmkit_pcie pcie{};
    uint32_t lanes = 0;
    const char *message = "";
    if (rocmkit_device_link(device, other, &link) == ROCMKIT_OK && link.kind == ROCMKIT_LINK_XGMI) {
      ++count;
    }
    rocmkit_target_wave_size(own_typo.c_str(), &lanes);
    if (rocmkit_device_pcie(other, &pcie) != ROCMKIT_OK ||
        rocmkit_last_error(&message) != ROCMKIT_OK || !std::strstr(message, own_typo.c_str())) {
      return -1;
    }
  }
  return count;
}

}  // namespace

int main(int argc, char **argv) {
  if (argc != 2) {
    return 2;
  }
  const std::string root = std::string(argv[1]) + "/hives";
  // A list reads its links when they are first asked for, so each round races for that again.
  for (int round = 0; round < 20; ++round) {
    rocmkit_smi *smi = nullptr;
    EXPECT(rocmkit_smi_open(root.c_str(), &smi) == ROCMKIT_OK);
    std::vector<std::future<int>> answers(16);
    for (size_t at = 0; at < answers.size(); ++at) {
      answers[at] = std::async(std::launch::async, peers, smi, at % 8);
    }
    for (auto &answer : answers) {
      EXPECT(answer.get() == 3);
    }
    EXPECT(std::async(std::launch::async, rocmkit_smi_close, smi).get() == ROCMKIT_OK);
  }
  return failures != 0;
}
