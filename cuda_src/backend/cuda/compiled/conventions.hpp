#pragma once

// What the host and the generated kernels agree on. Portable; see Note [Portable headers].
//
// Note [Compiled kernels]
// Generated source defines one struct, the *program*, and names a kernel template to instantiate
// with it. The struct has
//
//   Index                   uint32_t if every index and offset fits in 31 bits, or else uint64_t
//   kRank                   how many axes are walked, the fastest first
//   kPointers, kWords       the size of the kernel's parameter
//   Inputs, Outputs         TypeLists of Operand
//   run(parameters, position, inputs..., outputs...)
//                           what happens to one element, in terms of the interpreter's functors
//
// It holds structure only. The parameter is the operands' pointers, and then 64-bit words: two
// sizes, a Divisor for each axis but the slowest, and the strides and scalars, which the source
// names by their indices.

#include "core/divisor.hpp"

namespace gpuarr::cuda {

inline constexpr int kMapThreads = 256;

inline constexpr int kSizeWords = 2;
inline constexpr int kDivisorWords = sizeof(Divisor) / sizeof(uint64_t);

// An operand's stride along an axis, in elements, is one of these or the index of a word.
inline constexpr int kZeroStride = 0;
inline constexpr int kUnitStride = 1;

enum class Reading : uint8_t {
  Elements,  // one at a time
  Vectors,   // whole chunks, which are contiguous and aligned to their size or to 16 bytes
  Staged,    // a tile at a time through shared memory, since the second axis is its fastest
};

// How the chunks that a reduction asks for lie.
enum class Chunking : uint8_t {
  Scattered,  // a chunk may cross the end of the fastest axis
  Ragged,     // each is within it, but the last may be cut short
  Whole,
};

}  // namespace gpuarr::cuda
