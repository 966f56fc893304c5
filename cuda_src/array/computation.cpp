#include "array/computation.hpp"

#include <forward_list>

#include "array/access.hpp"
#include "backend/elementwise_task.hpp"
#include "core/error.hpp"
#include "ops/scalar_cast.hpp"

namespace gpuarr {
namespace {

using ArrayList = SmallVector<const Array*, 4>;

bool is_overwritten_early(const Array& input, const ArrayList& outputs) {
  const Footprint read = footprint_of(input);
  return std::ranges::any_of(outputs, [&](const Array* output) {
    const Footprint written = footprint_of(*output);
    return may_overlap(read, written) && !coincides(read, written);
  });
}

}  // namespace

Term Computation::read(const Array& array) {
  operands_.push_back({&array, false});
  return load(array.dtype());
}

Term Computation::read(const Scalar& scalar, DType dtype) {
  arguments_.push_back(cast_scalar(scalar, dtype));
  return argument(dtype);
}

Term Computation::read(const Operand& operand, DType dtype) {
  if (const auto* array = std::get_if<Array>(&operand)) return cast(read(*array), dtype);
  return read(std::get<Scalar>(operand), dtype);
}

Term Computation::apply(Ufunc ufunc, DType dtype, std::initializer_list<Term> inputs) {
  return apply(ufunc, *find_loop(ufunc, dtype), {inputs.begin(), inputs.size()});
}

void Computation::write(const Array& output, Term term, const Term* mask) {
  operands_.push_back({&output, true});
  store(output.dtype(), term, mask);
}

void Computation::run() {
  ArrayList outputs;
  size_t leader = 0;
  for (size_t i = 0; i < operands_.size(); ++i) {
    if (!operands_[i].is_output) continue;
    if (outputs.empty()) leader = i;
    outputs.push_back(operands_[i].array);
  }
  const Dims& shape = outputs[0]->shape();

  ArrayList inputs;
  std::forward_list<Array> copies;
  StrideTable strides(shape.size());
  for (auto& [array, is_output] : operands_) {
    if (!is_output) {
      if (is_overwritten_early(*array, outputs)) array = &copies.emplace_front(copy(*array));
      inputs.push_back(array);
    }
    strides.add(array->shape(), array->strides());
  }
  const Program program = finish();

  // Even with no elements, the Access has read-only outputs and mixed devices to refuse.
  Access access(Access::Arrays(inputs.data(), inputs.size()),
                Access::Arrays(outputs.data(), outputs.size()));
  if (element_count(shape) == 0) return;
  SmallVector<std::byte*, 4> pointers;
  for (const auto [array, is_output] : operands_) {
    // Instructions address inputs and outputs through one list, and store only to the outputs.
    pointers.push_back(is_output ? access.write(*array)
                                 : const_cast<std::byte*>(access.read(*array)));
  }
  const IterationPlan plan = plan_iteration(shape, strides, leader);
  access.backend().run({program, plan, pointers, arguments_}, access);
}

Footprint footprint_of(const Array& array) {
  return {array.address(), array.itemsize(), array.shape(), array.strides()};
}

void warn_of_complex_cast(DType from, DType to) {
  if (is_complex(from) && !is_complex(to) && to != DType::Bool) {
    warn(WarningKind::Complex, "Casting complex values to real discards the imaginary part");
  }
}

}  // namespace gpuarr
