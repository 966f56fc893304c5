#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include "core/portable.hpp"

namespace gpuarr {

enum class DeviceType : uint8_t { Cpu, Cuda };

inline constexpr int kMaxGpus = 64;

struct Device {
  DeviceType type = DeviceType::Cpu;
  int index = 0;

  friend bool operator==(Device, Device) = default;
};

// For tables with an entry for each device. The CPU's is last.
inline constexpr int kDeviceSlots = kMaxGpus + 1;

constexpr int slot_of(Device device) {
  return device.type == DeviceType::Cpu ? kMaxGpus : device.index;
}

// Reads "cpu", "cuda" or "cuda:N". Whether that device exists is for `backend_for` to say.
Device parse_device(std::string_view text);

std::string to_string(Device device);
std::ostream& operator<<(std::ostream& out, Device device);

}  // namespace gpuarr
