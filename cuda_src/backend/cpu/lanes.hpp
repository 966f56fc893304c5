#pragma once

#include <cstddef>

#include "ops/instruction.hpp"

namespace gpuarr::cpu {

// The registers of one instruction, all of whose elements one thread computes.
struct Lanes {
  static constexpr int kStep = 1;

  std::byte* target_values;
  const std::byte* source_values[kMaxSources];
  int count;

  static int first() { return 0; }
  void* target() const { return target_values; }
  const void* source(int k) const { return source_values[k]; }
};

// Runs a Cast or an Apply. It has a file to itself because it instantiates every loop.
void compute_lanes(const Instruction& instruction, const Lanes& lanes);

// Each of these runs the instruction faster than the general loops, or else does nothing and
// returns false.

// The cheap operations on real dtypes, if the processor has AVX2; see Note [Vector loops].
bool try_wide_vectors(const Instruction& instruction, const Lanes& lanes);

// exp of float16 and float32, and the signs of float16.
bool try_float_lanes(const Instruction& instruction, const Lanes& lanes);

// Integer division, if every lane has the same divisor.
bool try_common_divisor(const Instruction& instruction, const Lanes& lanes);

}  // namespace gpuarr::cpu
