#pragma once

#include "array/computation.hpp"

namespace gpuarr {

// Gathers the operands of a call, and works out the shape, memory order and device of its results.
// The arrays must outlive it.
class ResultLayout {
 public:
  // Each refuses an array that does not broadcast with those before it. Scalars count for nothing.
  void include(const Array& array);
  void include(const Operand& operand);

  const Dims& shape() const { return shape_; }

  // Outputs take part in broadcasting, but are never stretched by it.
  void check_output(const Array& output) const;

  Device device() const;
  Dims axis_order(Order order) const;

  Array allocate(DType dtype, Order order) const;
  Array defer(Computation& computation, Term term, Order order) const;

 private:
  SmallVector<const Array*, 6> arrays_;
  Dims shape_;
};

}  // namespace gpuarr
