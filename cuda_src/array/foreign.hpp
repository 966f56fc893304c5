#pragma once

// Arrays over other libraries' memory.

#include <memory>
#include <optional>

#include "array/array.hpp"
#include "backend/streams.hpp"

namespace gpuarr {

struct ForeignMemory {
  std::byte* first_element = nullptr;
  DType dtype = DType::Float64;
  Dims shape;
  std::optional<Dims> strides;  // in bytes; none for C order
  bool is_writeable = true;
  // See `UseRecord::lender`. Without one, the memory is ready for the current stream.
  StreamHandle stream = 0;
  std::shared_ptr<void> owner;
};

// Elements that are not aligned to their size cannot be viewed, and are copied if `may_copy`.
Array import_memory(const ForeignMemory& memory, Device device, bool may_copy);
// The same for memory on whichever GPU the driver says that it is.
Array import_gpu_memory(const ForeignMemory& memory, bool may_copy);

// An owner that calls `release(object)`, which may run Python code, when the last array has gone.
std::shared_ptr<void> python_owner(void* object, void (*release)(void*));

}  // namespace gpuarr
