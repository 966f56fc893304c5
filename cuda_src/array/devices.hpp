#pragma once

// Calls on whole devices.

#include <optional>

#include "core/device.hpp"
#include "memory/accounts.hpp"

namespace gpuarr {

// Where arrays go when no device is named: the one that was chosen, or else cuda:0 where it works,
// or else the CPU, with one warning that says why. Creates no context.
Device default_device();
void choose_default_device(std::optional<Device> device);

// These act on every device that has been used.
void synchronize_all();
PauseReport pause_all(PauseTarget target);
void resume_all();
size_t trim_all();  // returns the bytes given back

MemoryInfo memory_info(Device device);
void reset_peak(Device device);

// Bounds what is mapped on one device, or on each if none is named. Creates no context.
void set_memory_limit(std::optional<Device> device, std::optional<size_t> bytes);

}  // namespace gpuarr
