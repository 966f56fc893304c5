#pragma once

// Calls on whole devices.

#include <optional>
#include <vector>

#include "core/device.hpp"
#include "memory/accounts.hpp"
#include "memory/loans.hpp"

namespace gpuarr {

// Where arrays go when no device is named: this thread's, or the one that was chosen, or cuda:0
// where it works, or else the CPU, with one warning that says why. Creates no context.
Device default_device();
void choose_default_device(std::optional<Device> device);
// Returns the one before. Refuses a device that cannot be used.
std::optional<Device> exchange_thread_device(std::optional<Device> device);

std::vector<Device> open_devices();

// These act on every device that has been used. A forked child that works on the CPU leaves out its
// parent's GPUs.
void synchronize_all(bool with_shelved);
void shelve_broadcasts();  // see `Graph`
PauseReport pause_all(Selection selection, PauseTarget target);
void resume_all(Selection selection);
size_t trim_all();  // returns the bytes given back

MemoryInfo memory_info(Device device);
void reset_peak(Device device);
std::vector<Allocation> list_allocations(Device device);
// Pauses, unasked, whatever no other library can see.
PauseReport spill_all(Device device);
// As `lend`, but releases what only pending expressions hold before it spills.
void* lend_with_room(Device device, size_t bytes, LoanTerms terms, bool uses_other_streams);

// Bounds what is mapped on one device, or on each if none is named. Creates no context.
void set_memory_limit(std::optional<Device> device, std::optional<size_t> bytes);

}  // namespace gpuarr
