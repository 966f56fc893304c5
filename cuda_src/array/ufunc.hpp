#pragma once

// NumPy's ufuncs, and the functions made of them.

#include <array>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>

#include "array/elementwise.hpp"
#include "core/promotion.hpp"
#include "ops/program.hpp"

namespace gpuarr {

class Computation;

// NumPy's keywords. The pointers are borrowed for the call.
struct UfuncOptions {
  std::array<const Array*, kMaxUfuncOutputs> out{};  // null for a result to be allocated
  const Operand* where = nullptr;
  std::optional<DType> dtype{};
  Casting casting = Casting::SameKind;
  Order order = Order::Keep;
  bool values = true;  // whether new 0-d results are values; see Note [Values]
};

// Where to put each output that has no `out`.
using UfuncResults = std::array<Array*, kMaxUfuncOutputs>;

// Raises every error before it writes anything. If no operand is an array, the results are on the
// default device; otherwise the caller may hold the GIL, which is released before any wait.
void call_ufunc(Ufunc ufunc, std::span<const Operand> inputs, const UfuncOptions& options,
                UfuncResults results);

// A ufunc's broadcasting and keywords, but for its casts, round whatever `emit` computes.
Array call_as_ufunc(std::span<const Operand> inputs, const UfuncOptions& options,
                    const std::function<Term(Computation&, Device)>& emit);

// The first output: `apply(Ufunc::Add, {a, b})`.
Array apply(Ufunc ufunc, std::initializer_list<Operand> inputs, const UfuncOptions& options = {});

// What Python's operator for `ufunc` computes. That is the ufunc itself, but for the powers that
// NumPy's `**` rewrites. `out` is null unless the operator works in place.
void call_operator(Ufunc ufunc, std::span<const Operand> inputs, const Array* out,
                   UfuncResults results);

Array where(const Operand& condition, const Operand& if_true, const Operand& if_false);

// A null bound is no bound.
Array clip(const Operand& operand, const Operand* low, const Operand* high,
           const UfuncOptions& options = {});

// To `decimals` places, ties to even. `out` may be null.
Array round(const Array& array, int decimals, const Array* out);

}  // namespace gpuarr
