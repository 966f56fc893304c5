#include "array/result_layout.hpp"

#include <vector>

#include "array/devices.hpp"
#include "core/broadcast.hpp"
#include "core/error.hpp"
#include "core/iteration_plan.hpp"

namespace gpuarr {

void ResultLayout::include(const Array& array) {
  arrays_.push_back(&array);
  if (broadcast_with(shape_, array.shape())) return;
  std::vector<Dims> shapes;
  for (const Array* included : arrays_) shapes.push_back(included->shape());
  refuse_to_broadcast(shapes);
}

void ResultLayout::include(const Operand& operand) {
  if (const auto* array = operand.array()) include(*array);
}

void ResultLayout::check_output(const Array& output) const {
  if (output.shape() == shape_) return;
  fail(ErrorKind::Value, "non-broadcastable output operand with shape ", output.shape(),
       " doesn't match the broadcast shape ", shape_);
}

Device ResultLayout::device() const {
  return arrays_.empty() ? default_device() : arrays_[0]->device();
}

Array ResultLayout::allocate(DType dtype, Order order) const {
  return Array::empty(shape_, dtype, device(), axis_order(order));
}

Array ResultLayout::defer(Computation& computation, Term term, Order order) const {
  return computation.defer(term, shape_, axis_order(order), device());
}

Dims ResultLayout::axis_order(Order order) const {
  const size_t ndim = shape_.size();
  if (order == Order::C || ndim < 2) return c_axis_order(ndim);
  if (order == Order::Keep) {
    StrideTable strides(ndim);
    for (const Array* array : arrays_) strides.add(array->shape(), array->strides());
    return common_axis_order(strides);
  }
  const bool fortran = order == Order::F || std::ranges::all_of(arrays_, &Array::is_f_contiguous);
  return fortran ? f_axis_order(ndim) : c_axis_order(ndim);
}

}  // namespace gpuarr
