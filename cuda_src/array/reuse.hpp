#pragma once

// Note [Recomputing]
// A pending value is computed afresh by every program that uses it. It is stored instead only
//   - if it is costly and about to be broadcast, which would compute each element several times;
//   - once recomputing it has cost more than writing it and reading it back would have. One that
//     is much larger than its inputs must also have been used many times, and not be huge; or
//   - if it is small and is used again and again, since fusing it takes the host's time.

#include "array/fusion.hpp"

namespace gpuarr {

// The outermost pending storage that the fusion should load rather than compute; null if none.
Storage* better_stored(const Fusion& fusion);
// The same while memory is short: one that is used again, and is smaller than what it would resume.
Storage* smaller_stored(const Fusion& fusion);

// Records that the fusion has run.
void charge_for_recomputing(const Fusion& fusion, DeviceType device);

}  // namespace gpuarr
