#pragma once

#include <span>

#include "array/expression.hpp"
#include "array/rolls.hpp"
#include "core/iteration_plan.hpp"

namespace gpuarr {

// Elements of a storage as a fusion reaches them: with a stride along each axis of its shape.
struct FusedView {
  FusedView(Storage* storage, DType dtype, int64_t offset, const Dims& strides)
      : storage(storage), dtype(dtype), offset(offset), strides(strides) {}
  // Of an array that broadcasts to `shape`.
  FusedView(const Array& array, const Dims& shape);

  Storage* storage;
  DType dtype;
  int64_t offset;
  Dims strides;  // zero along axes of length one
  Rolls::Id roll = 0;

  bool operator==(const FusedView&) const = default;
};

using InputViews = BoundedVector<FusedView, Expression::kMaxInputs>;

// Flattens an expression, and all that is pending beneath it, into one program over stored arrays.
// It changes nothing. It lives under the graph's lock, and only until something is evaluated.
class Fusion {
 public:
  // A view that the program loads, or computes because it is pending.
  struct Source {
    FusedView view;
    Term term;
  };

  // Computes a pending storage's bytes, or writes to the expression's outputs.
  explicit Fusion(const Expression& expression);
  // Computes the elements of `array`, for a store that has no operand. Storages that are `opaque`
  // are loaded even if they are pending.
  explicit Fusion(const Array& array, std::span<Storage* const> opaque = {});

  // A pending storage that must be evaluated first, since the program would be too large or cannot
  // follow a view of it. Unless this is null, there may be no program.
  Storage* obstacle() const { return obstacle_; }
  // An input through which the program would read what it has already overwritten.
  std::optional<size_t> conflict() const { return conflict_; }

  const Dims& shape() const { return shape_; }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): see `obstacle`
  const Program& program() const { return *program_; }
  std::span<const Scalar> arguments() const { return arguments_; }
  // In the order of the program's operands, which the outputs follow.
  std::span<const Source> loaded() const { return loaded_; }
  // Each comes after those that it is computed from.
  std::span<const Source> computed() const { return computed_; }
  // The program without its stores and before registers are assigned.
  std::span<const Instruction> steps() const { return steps_; }
  // A pending view counts as a step even if it is only a copy.
  Weight weight() const {
    return {std::max(steps_.size(), computed_.size() + loaded_.size()), loaded_.size(),
            arguments_.size()};
  }

  const Rolls& rolls() const { return rolls_; }
  // One of the pending rolls that the program computes; null if there is none.
  Storage* computed_roll() const;

  // Of the loaded views, within a box of this shape.
  StrideTable strides(const Dims& shape) const;
  // How many different elements the view has.
  int64_t distinct_elements(const FusedView& view) const;

 private:
  using Terms = SmallVector<Term, 16>;

  void view_inputs(const Expression& expression, InputViews& inputs) const;
  void roll_inputs(const Expression& expression, Rolls::Id outer, InputViews& inputs);
  bool follow(const FusedView& view, InputViews& inputs);
  bool may_compute(const FusedView& view) const;
  Term read(const FusedView& view);
  Term load(const FusedView& view);
  Terms expand(const Expression& expression, const InputViews& inputs);
  void finish(Storage* heaviest);

  Dims shape_;
  std::span<Storage* const> opaque_;
  const Expression* root_ = nullptr;
  size_t root_input_ = 0;  // the one being expanded
  ProgramBuilder builder_;
  SmallVector<Instruction, kMaxInstructions> steps_;
  std::optional<Program> program_;
  SmallVector<Scalar, kMaxArguments> arguments_;
  BoundedVector<Source, kMaxInstructions> loaded_;
  BoundedVector<Source, kMaxInstructions> computed_;
  Rolls rolls_;
  bool is_too_large_ = false;
  Storage* obstacle_ = nullptr;
  std::optional<size_t> conflict_;
};

}  // namespace gpuarr
