#include "array/raw_kernel.hpp"

#include "array/access.hpp"
#include "array/devices.hpp"
#include "core/error.hpp"

namespace gpuarr {

const LoadedKernel& RawKernel::loaded_on(Device device) const {
  std::atomic<const LoadedKernel*>& kernel = loaded_[device.index];
  if (kernel == nullptr || device.type == DeviceType::Cpu) {
    kernel = &backend_for(device).load_kernel(source_);
  }
  return *kernel;
}

void RawKernel::launch(const LaunchShape& shape,
                       const std::vector<KernelArgument>& arguments) const {
  std::vector<const Array*> reads;
  std::vector<const Array*> writes;
  std::optional<Device> device;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Array* array = arguments[i].array;
    if (array == nullptr) continue;
    if (!array->is_c_contiguous() && !array->is_f_contiguous()) {
      fail(ErrorKind::Value, "argument ", i, " of ", source_.entry, " is not contiguous, and a ",
           "kernel gets only its address: pass ascontiguousarray() of it");
    }
    device = device.value_or(array->device());
    check_device(*array, *device);
    (array->is_writeable() ? writes : reads).push_back(array);
  }
  // An Access chooses the stream, and needs an array.
  const Array anchor = Array::empty({0}, DType::UInt8, device ? *device : default_device());
  reads.push_back(&anchor);
  const LoadedKernel& kernel = loaded_on(anchor.device());
  if (std::ranges::count(shape.grid, 0U) > 0) return;

  const Access access(reads, writes);
  std::vector<std::string> values;
  for (const auto& [array, bytes] : arguments) {
    const std::byte* address = array != nullptr ? access.read(*array) : nullptr;
    values.push_back(array != nullptr
                         ? std::string(reinterpret_cast<const char*>(&address), sizeof(void*))
                         : bytes);
  }
  kernel.launch(shape, values);
}

}  // namespace gpuarr
