#pragma once

// Which loop of a ufunc serves a call, by NumPy's rules.

#include <optional>
#include <span>

#include "core/promotion.hpp"
#include "ops/ufunc_info.hpp"

namespace gpuarr {

// `dtype` is the one asked of the outputs. A comparison of uint64 with a signed integer gets a loop
// that has no functor; see `compares_mixed_signs`.
const Loop& select_loop(Ufunc ufunc, std::span<const OperandType> inputs,
                        std::optional<DType> dtype);

bool compares_mixed_signs(const Loop& loop);

// Each refuses what `casting` forbids.
void check_input_cast(Ufunc ufunc, size_t input, OperandType from, DType to, Casting casting);
void check_output_cast(const char* operation, DType from, DType to, Casting casting);

}  // namespace gpuarr
