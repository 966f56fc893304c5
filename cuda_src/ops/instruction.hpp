#pragma once

// One step of a program; see Note [Programs]. Portable; see Note [Portable headers].

#include "ops/ufunc_table.hpp"

namespace gpuarr {

// The limits of a program, which has to fit in a kernel's parameters and shared memory.
inline constexpr int kMaxInstructions = 64;
inline constexpr int kMaxOperands = 16;
inline constexpr int kMaxArguments = 16;
inline constexpr int kMaxRegisters = 24;

inline constexpr int kMaxSources = 3;
inline constexpr int kMaxFormulaInputs = 8;

enum class Opcode : uint8_t {
  Load,      // target = the element of operand `detail`
  Argument,  // target = scalar argument `detail`
  Position,  // target = how many elements come before this one in the plan, as an int64
  Cast,      // target = sources[0], whose dtype is `detail`
  Apply,     // target = output `detail` of `ufunc` on the sources
  Pass,      // input `detail` of the next Call = sources[0]; sources[1] is the Pass before, if any
  Call,      // target = a formula of the Passes up to sources[0]; see Note [Formulas]
  Store,     // the element of operand `detail` = sources[0]
  StoreWhere,  // likewise, only where sources[1] is true
};

// The target is never one of the sources. Unused sources are zero.
struct alignas(8) Instruction {
  Opcode opcode;
  DType dtype;  // of the value made or stored; for Apply, the loop's
  Ufunc ufunc;
  uint8_t detail;
  uint8_t target;
  uint8_t sources[kMaxSources];
};

struct alignas(16) WideWord {
  uint64_t low;
  uint64_t high;
};

// Loads and stores only move bits, so they need one type for each size, not for each dtype.
template <class Visitor>
GA_INLINE void visit_word(int64_t itemsize, const Visitor& visitor) {
  switch (itemsize) {
    case 1:
      return visitor(uint8_t{});
    case 2:
      return visitor(uint16_t{});
    case 4:
      return visitor(uint32_t{});
    case 8:
      return visitor(uint64_t{});
    default:
      return visitor(WideWord{});
  }
}

}  // namespace gpuarr
