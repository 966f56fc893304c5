#include "array/computation.hpp"

#include "array/access.hpp"
#include "array/graph.hpp"
#include "core/error.hpp"
#include "ops/scalar_cast.hpp"

namespace gpuarr {

Term Computation::read(const Scalar& scalar, DType dtype) {
  return expression_->read(cast_scalar(scalar, dtype));
}

Term Computation::read(const Operand& operand, DType dtype) {
  if (const auto* array = operand.array()) return cast(read(*array), dtype);
  return read(*operand.scalar(), dtype);
}

Term Computation::apply(Ufunc ufunc, DType dtype, std::initializer_list<Term> inputs) {
  return apply(ufunc, *find_loop(ufunc, dtype), {inputs.begin(), inputs.size()});
}

void Computation::write(const Array& output, Term term, const Term* mask) {
  expression_->outputs.emplace_back(output, cast(term, output.dtype()),
                                    mask == nullptr ? std::nullopt : std::optional(*mask));
}

void Computation::run() {
  const Array& first = expression_->outputs[0].array;
  for (const Expression::Output& output : expression_->outputs) check_writeable(output.array);
  for (const Expression::Output& output : expression_->outputs) {
    check_device(output.array, first.device());
  }
  check_inputs(first.device());
  expression_->shape = first.shape();
  first.storage()->graph().write(std::move(expression_));
}

Array Computation::defer(Term term, const Dims& shape, const Dims& axis_order, Device device) {
  checked_byte_count(shape, itemsize(term.dtype));
  check_inputs(device);
  expression_->value = term;
  expression_->shape = shape;
  expression_->strides = dense_strides(shape, itemsize(term.dtype), axis_order);
  return graph_for(device).defer(std::move(expression_));
}

void Computation::check_inputs(Device device) const {
  for (const Expression::Input& input : expression_->inputs) check_device(input.array, device);
}

void warn_of_complex_cast(DType from, DType to) {
  if (is_complex(from) && !is_complex(to) && to != DType::Bool) {
    warn(WarningKind::Complex, "Casting complex values to real discards the imaginary part");
  }
}

}  // namespace gpuarr
