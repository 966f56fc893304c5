#pragma once

#include <optional>
#include <vector>

#include "array/array.hpp"
#include "core/scalar.hpp"
#include "ops/program.hpp"

namespace gpuarr {

// The size of a program, in the three things that a kernel has limited room for.
struct Weight {
  size_t steps = 0;
  size_t loads = 0;
  size_t arguments = 0;
};

// One call's elementwise work, with the arrays that it reads; see Note [Deferral]. Once it is
// attached, only its graph may touch or destroy it, under the graph's lock.
struct Expression {
  struct Input {
    Array array;                   // broadcasts to `shape`
    Expression* reader = nullptr;  // null until attached
    size_t slot = 0;               // where the array's storage lists this
  };

  // An existing array that the expression is written to.
  struct Output {
    Array array;
    Term term;
    std::optional<Term> mask;
  };

  Expression() = default;
  Expression(const Expression&) = delete;
  Expression& operator=(const Expression&) = delete;
  ~Expression();

  Term read(const Array& array);
  Term read(const Scalar& scalar);

  // Lists the expression among the readers of each input's storage. No input may be added after.
  void attach();
  static void redirect(Input& input, Array array);

  bool reads_shared_memory() const;
  bool counts_positions() const;

  // Counts what pending inputs share as often as it is used, so it may be too high.
  Weight weigh() const;
  // Of the pending inputs but those `ignored`, the one with the most steps; null if there is none.
  Storage* heaviest_input(std::span<Storage* const> ignored = {}) const;

  ProgramBuilder steps;  // without stores; Load k reads input k
  std::vector<Input> inputs;
  SmallVector<Scalar, 2> arguments;
  Dims shape;

  // Either it is written to arrays...
  std::vector<Output> outputs;

  // ...or it stands for the bytes of a pending storage, which it fills densely.
  Storage* result = nullptr;
  Term value{};
  Dims strides;
  Weight weight;        // with all that is pending beneath it
  uint64_t serial = 0;  // higher than that of any pending input
  size_t slot = 0;      // where the graph lists it
  // The traffic that storing the value would have saved so far, in bytes.
  double regret = 0;
  bool may_be_stored_early = true;
};

}  // namespace gpuarr
