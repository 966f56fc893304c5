#pragma once

// The table of ops/ufunc_table.hpp as data, for code that need not compile the functors.

#include <array>
#include <span>

#include "ops/instruction.hpp"
#include "ops/ufunc_table.hpp"

namespace gpuarr {

inline constexpr int kMaxUfuncOutputs = 2;

// One instantiation of a functor.
struct Loop {
  DType dtype;  // the functor's template argument
  std::array<DType, kMaxSources> inputs;
  std::array<DType, kMaxUfuncOutputs> outputs;
};

struct UfuncInfo {
  const char* name;
  const char* summary;
  int input_count;
  int output_count;
  LoopRule rule;
  Identity identity;
  int cost;                     // in additions
  std::span<const Loop> loops;  // from the smallest dtype
};

int ufunc_count();
const UfuncInfo& info_of(Ufunc ufunc);

// Null if there is none.
const Loop* find_loop(Ufunc ufunc, DType dtype);

// Whether it is SciPy's rather than NumPy's.
bool is_special(Ufunc ufunc);

// Whether the operands of a binary ufunc may be taken in any order, rounding aside.
bool is_reorderable(Ufunc ufunc);

}  // namespace gpuarr
