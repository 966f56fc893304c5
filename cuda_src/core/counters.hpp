#pragma once

// What the process has done so far, on all devices together.

#include "core/portable.hpp"

namespace gpuarr {

enum class Counter : uint8_t {
  Launches,      // kernels on a GPU, and passes over arrays on the CPU
  Compilations,  // runs of NVRTC; a kernel from the disk cache is none
  Uploads,
  Downloads,
  StreamWaits,  // that ordering has queued; see Note [Streams]
};

// Both are safe from any thread.
void increment(Counter counter);
uint64_t value_of(Counter counter);

}  // namespace gpuarr
