#pragma once

#include <initializer_list>
#include <memory>

#include "array/elementwise.hpp"
#include "array/expression.hpp"

namespace gpuarr {

// Builds an expression: the one route by which elementwise work reaches a device. It checks neither
// shapes nor casts. The last call is `run` or `defer`.
class Computation {
 public:
  // The array must broadcast to the shape of the outputs.
  Term read(const Array& array) { return expression_->read(array); }
  // A scalar is cast at once, by `cast_scalar`.
  Term read(const Scalar& scalar, DType dtype);
  Term read(const Operand& operand, DType dtype);

  Term position() { return expression_->steps.position(); }
  Term cast(Term term, DType dtype) { return expression_->steps.cast(term, dtype); }
  // Casts the inputs to what the loop takes.
  Term apply(Ufunc ufunc, const Loop& loop, std::span<const Term> inputs, int output = 0) {
    return expression_->steps.apply(ufunc, loop, inputs, output);
  }
  // With the loop for `dtype`, which must exist.
  Term apply(Ufunc ufunc, DType dtype, std::initializer_list<Term> inputs);
  Term call(const Formula& formula, std::span<const Term> inputs) {
    return expression_->steps.call(formula, inputs);
  }

  // Has a deferred result begin at these coordinates of its inputs, and wrap round their ends.
  void start_at(const Dims& starts) { expression_->starts.assign(starts.begin(), starts.end()); }

  // All outputs have one shape. `mask`, unless null, is boolean.
  void write(const Array& output, Term term, const Term* mask = nullptr);
  // The outputs get what they would if every input had been copied first.
  void run();

  // A new dense array of the term's values, which may stay pending; see Note [Deferral].
  Array defer(Term term, const Dims& shape, const Dims& axis_order, Device device);

 private:
  void check_inputs(Device device) const;

  std::unique_ptr<Expression> expression_ = std::make_unique<Expression>();
};

// Warns if a cast from `from` to `to` drops imaginary parts.
void warn_of_complex_cast(DType from, DType to);

}  // namespace gpuarr
