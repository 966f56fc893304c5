#pragma once

// The process's pools, one for each device that has been used.

#include <optional>

#include "memory/pool.hpp"

namespace gpuarr {

// Opens the device on first use, which may warn: make that call with no lock held.
Pool& pool_for(Device device);

// Sets the limit of one device, or of each if none is named, without opening any.
void limit_pools(std::optional<Device> device, std::optional<size_t> bytes);

}  // namespace gpuarr
