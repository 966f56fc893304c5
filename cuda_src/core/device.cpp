#include "core/device.hpp"

#include <charconv>

#include "core/error.hpp"

namespace gpuarr {

Device parse_device(std::string_view text) {
  if (text == "cpu") return {DeviceType::Cpu, 0};
  if (text == "cuda") return {DeviceType::Cuda, 0};
  if (constexpr std::string_view prefix = "cuda:"; text.starts_with(prefix)) {
    int index = -1;
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data() + prefix.size(), last, index);
    if (error == std::errc() && end == last && index >= 0 && index < kMaxGpus) {
      return {DeviceType::Cuda, index};
    }
  }
  fail(ErrorKind::Value, "unknown device '", text, "': expected 'cpu', 'cuda' or 'cuda:N'");
}

std::string to_string(Device device) {
  return device.type == DeviceType::Cpu ? "cpu" : concat("cuda:", device.index);
}

std::ostream& operator<<(std::ostream& out, Device device) { return out << to_string(device); }

}  // namespace gpuarr
