#pragma once

#include <optional>
#include <vector>

#include "array/array.hpp"
#include "core/bounded_vector.hpp"
#include "core/scalar.hpp"
#include "memory/stream_order.hpp"
#include "ops/program.hpp"

namespace gpuarr {

// The size of a program, in the three things that a kernel has limited room for.
struct Weight {
  size_t steps = 0;
  size_t loads = 0;
  size_t arguments = 0;
};

using StorageList = SmallVector<const Storage*, 64>;

// One call's elementwise work, with the arrays that it reads; see Note [Deferral]. Once it is
// attached, only its graph may touch or destroy it, under the graph's lock.
struct Expression {
  static constexpr size_t kMaxInputs = kMaxFormulaInputs + 1;  // and a mask

  struct Input {
    explicit Input(const Array& read) : array(read) {}  // an aggregate would be cleared first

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

  Expression() {}  // NOLINT(modernize-use-equals-default): that would let `new` clear it all
  Expression(const Expression&) = delete;
  Expression& operator=(const Expression&) = delete;
  ~Expression();

  static void* operator new(size_t bytes);
  static void operator delete(void* memory) noexcept;

  Term read(const Array& array);
  Term read(const Scalar& scalar);

  // Lists the expression among the readers of each input's storage. No input may be added after.
  void attach();
  static void redirect(Input& input, Array array);

  SmallVector<Storage*, 6> input_storages() const;
  SmallVector<Storage*, 6> output_storages() const;
  bool reads_shared_memory() const;
  bool counts_positions() const;

  // Each storage that it depends on, once. With `unless_live`, stops short of the live ones.
  StorageList beneath(bool unless_live) const;
  size_t stored_bytes_beneath(bool unless_live) const;

  // Counts what pending inputs share as often as it is used, so it may be too high.
  Weight weigh() const;
  // Of the pending inputs, the one with the most steps; null if there is none.
  Storage* heaviest_input() const;

  ProgramBuilder steps;  // without stores; Load k reads input k
  BoundedVector<Input, kMaxInputs> inputs;
  SmallVector<Scalar, 2> arguments;
  Dims shape;
  StreamId stream = 0;  // where it runs, unless another call absorbs it

  // Either it is written to arrays...
  BoundedVector<Output, kMaxUfuncOutputs> outputs;

  // ...or it stands for the bytes of a pending storage, which it fills densely.
  Storage* result = nullptr;
  Term value{};
  Dims strides;
  // Empty, or for each axis where in the inputs the first element lies; see Note [Rolls].
  std::vector<int64_t> starts;
  Weight weight;        // with all that is pending beneath it
  uint64_t serial = 0;  // higher than that of any pending input
  size_t slot = 0;      // where the graph lists it
  // The traffic that storing the value would have saved so far, in bytes.
  double regret = 0;
  int64_t uses = 0;  // by programs that have computed it
  bool may_be_stored_early = true;
  bool is_shelved = false;  // see `Graph::shelve_broadcasts`
};

}  // namespace gpuarr
