#pragma once

// How to walk several operands of one shape together.

#include "core/shape.hpp"

namespace gpuarr {

// Each operand's stride along each axis of a common shape.
class StrideTable {
 public:
  explicit StrideTable(size_t ndim) : ndim_(ndim) {}

  // Appends an operand whose shape broadcasts to the common one.
  void add(const Dims& shape, const Dims& strides);

  size_t ndim() const { return ndim_; }
  size_t operand_count() const { return operand_count_; }
  int64_t at(size_t operand, size_t axis) const { return strides_[operand * ndim_ + axis]; }

 private:
  SmallVector<int64_t, 16> strides_;
  size_t ndim_;
  size_t operand_count_ = 0;
};

// The axis order in which NumPy stores a result under order='K': the operands' own where they
// agree, and C order where they do not. See Note [Axis order].
Dims common_axis_order(const StrideTable& strides);
// The one in which it stores a concatenation, which puts axes of length one elsewhere.
Dims joined_axis_order(const StrideTable& strides);

// The same elements through as few axes as possible, the fastest last. There is at least one axis,
// and none has length one unless it is the only one.
struct IterationPlan {
  Dims shape;
  StrideTable strides;

  // Whether the operand's elements are evenly spaced from `axis` inwards.
  bool is_even_from(size_t operand, size_t axis) const;
};

// Follows the memory order of operand `leader`. The shape must not be empty of elements.
IterationPlan plan_iteration(const Dims& shape, const StrideTable& strides, size_t leader);

}  // namespace gpuarr
