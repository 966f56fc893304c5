#pragma once

// Lets the tests fail each allocation in turn: of a block, of a device's pages or of a backup.

#include "core/portable.hpp"

namespace gpuarr {

// After `granted` more allocations, the next `refused` fail. Returns how many have failed since the
// last call.
int64_t refuse_allocations(int64_t granted, int64_t refused);

// Counts one allocation. Safe from any thread.
bool is_allocation_refused();

}  // namespace gpuarr
