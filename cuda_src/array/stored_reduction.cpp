#include "array/stored_reduction.hpp"

#include "array/access.hpp"
#include "array/elementwise.hpp"
#include "backend/reduction_task.hpp"

namespace gpuarr {

int64_t reduced_length(const Array& array, AxisSet axes) {
  int64_t length = 1;
  for (size_t axis = 0; axis < array.ndim(); ++axis) {
    if (contains(axes, static_cast<int64_t>(axis))) length *= array.shape()[axis];
  }
  return length;
}

Dims reduced_shape(const Array& array, AxisSet axes) {
  Dims shape = array.shape();
  for (size_t axis = 0; axis < array.ndim(); ++axis) {
    if (contains(axes, static_cast<int64_t>(axis))) shape[axis] = 1;
  }
  return shape;
}

Array run_reducer(Statistic statistic, const Array& array, AxisSet axes, DType result_dtype,
                  bool skip_nan, double ddof) {
  const bool finds_position = statistic == Statistic::ArgMin || statistic == Statistic::ArgMax;
  const Dims stored_order = array.axis_order(Order::Keep);
  Array result =
      Array::empty(reduced_shape(array, axes), result_dtype, array.device(), stored_order);

  Dims traversal = traversal_order(array.shape(), stored_order, axes);
  const auto plan_for = [&](const Array& operand) {
    return plan_reduction(operand.shape(), operand.strides(), operand.itemsize(), traversal, axes,
                          finds_position);
  };
  Array operand = array;
  std::optional<ReductionPlan> plan = plan_for(operand);
  while (!plan) {  // too many separate axes, which a dense copy does not have
    if (finds_position && result.size() == 1) traversal = c_axis_order(array.ndim());
    operand = Array::empty(array.shape(), array.dtype(), array.device(), traversal);
    assign(operand, array);
    plan = plan_for(operand);
  }

  const ReductionSpec spec{statistic, skip_nan, array.dtype(), result_dtype, plan->length, ddof};
  Access access({&operand}, {&result});
  if (result.size() > 0) {
    access.backend().reduce({spec, *plan, access.read(operand), access.write(result)}, access);
  }
  return result;
}

}  // namespace gpuarr
