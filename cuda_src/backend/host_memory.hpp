#pragma once

// How much memory the host has, and how much of that this process may take.

#include <optional>

#include "backend/backend.hpp"

namespace gpuarr {

// Where /proc and /sys are. For the tests, which stand in for them.
void set_system_root(const std::string& folder);

MemoryCount count_host_memory();

// How much more the process can write before the system, its container or its batch job runs out,
// if they say. Mapping tells nothing: Linux promises more than it has, and kills the process that
// finds out.
std::optional<size_t> host_room();

// Of the third-level cache that a core can use; 0 if that is unknown.
size_t host_cache_bytes();

}  // namespace gpuarr
