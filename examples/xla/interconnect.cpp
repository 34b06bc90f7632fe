// What XLA's cost model asks of a GPU: its PCIe bandwidth, its xGMI hive and its peers.
//
//   interconnect PCI_BUS_ID [ROOT]
//
// It needs no SMI library, no choice between two of them, and no lock.
#include <rocmkit.h>

#include <iostream>
#include <memory>
#include <stdexcept>

namespace {

// Whether the call gave a value. It throws if the call failed.
bool reported(rocmkit_status status) {
  if (status != ROCMKIT_OK && status != ROCMKIT_NOT_REPORTED) {
    const char *message = "";
    rocmkit_last_error(&message);
    throw std::runtime_error(message);
  }
  return status == ROCMKIT_OK;
}

// XLA counts the other partitions of the device's own GPU as peers too.
int count_peers(const rocmkit_smi *smi, const rocmkit_device *device) {
  size_t count = 0;
  int peers = 0;
  reported(rocmkit_smi_device_count(smi, &count));
  for (size_t index = 0; index < count; ++index) {
    const rocmkit_device *other = nullptr;
    rocmkit_link link{};
    reported(rocmkit_smi_device(smi, index, &other));
    if (reported(rocmkit_device_link(device, other, &link)) &&
        (link.kind == ROCMKIT_LINK_XGMI || link.kind == ROCMKIT_LINK_SAME_GPU)) {
      ++peers;
    }
  }
  return peers;
}

void describe(const char *pci_bus_id, const char *root) {
  rocmkit_smi *opened = nullptr;
  reported(rocmkit_smi_open(root, &opened));
  const std::unique_ptr<rocmkit_smi, decltype(&rocmkit_smi_close)> smi(opened, rocmkit_smi_close);
  const rocmkit_device *device = nullptr;
  reported(rocmkit_smi_find(smi.get(), pci_bus_id, &device));

  rocmkit_pcie pcie{};
  if (reported(rocmkit_device_pcie(device, &pcie))) {
    std::cout << "PCIe: " << pcie.bytes_per_second << " bytes/s\n";
  } else {
    std::cout << "PCIe: not reported\n";
  }

  std::cout << "xGMI: " << count_peers(smi.get(), device) << " peers";
  uint64_t hive = 0;
  if (reported(rocmkit_device_hive(device, &hive))) {
    std::cout << " in hive " << std::hex << hive;
  }
  std::cout << "\n";
}

}  // namespace

int main(int argc, char **argv) {
  if (argc != 2 && argc != 3) {
    std::cerr << "usage: interconnect PCI_BUS_ID [ROOT]\n";
    return 2;
  }
  try {
    describe(argv[1], argc == 3 ? argv[2] : nullptr);
    return 0;
  } catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
  }
}
