#pragma once

// Sharing memory with other libraries through DLPack.

#include <optional>

#include "array/array.hpp"
#include "array/dlpack_abi.hpp"

namespace gpuarr::dlpack {

// What a capsule points to.
struct Handle {
  void* tensor = nullptr;
  bool versioned = false;
};

Location location_of(Device device);
// Refuses the kinds of device that gpuarr cannot read.
Device device_at(Location location);

// Keeps the array alive and resident until the tensor's deleter is called, from any thread.
// `stream` is the consumer's CUDA stream, if it must wait for the work queued so far.
Handle export_tensor(const Array& array, bool versioned, bool copied,
                     std::optional<uint64_t> stream);

// Takes the tensor over, even if it throws. Elements that are not aligned to their size cannot be
// viewed, and are copied if `may_copy`.
Array import_tensor(Handle handle, bool may_copy);

// Calls the tensor's deleter.
void release(Handle handle) noexcept;

}  // namespace gpuarr::dlpack
