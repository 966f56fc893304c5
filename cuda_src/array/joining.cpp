#include "array/joining.hpp"

#include <vector>

#include "array/access.hpp"
#include "array/computation.hpp"
#include "array/elementwise.hpp"
#include "array/indexing.hpp"
#include "array/reshape.hpp"
#include "array/views.hpp"
#include "core/error.hpp"
#include "core/iteration_plan.hpp"

namespace gpuarr {
namespace {

void lengthen(int64_t& length, int64_t added) {
  if (__builtin_add_overflow(length, added, &length)) {
    fail(ErrorKind::Value, "the joined array would be too large");
  }
}

Dims joined_shape(std::span<const Array> parts, size_t axis) {
  Dims shape = parts[0].shape();
  for (size_t i = 1; i < parts.size(); ++i) {
    Dims others = parts[i].shape();
    if (others.size() == shape.size()) others[axis] = shape[axis];
    if (others != shape) {
      fail(ErrorKind::Value, "cannot join along axis ", axis, ": array 0 has shape ",
           parts[0].shape(), " and array ", i, " has shape ", parts[i].shape());
    }
    lengthen(shape[axis], parts[i].shape()[axis]);
  }
  return shape;
}

DType joined_dtype(std::span<const Array> parts, const JoinOptions& options) {
  if (options.out != nullptr && options.dtype) {
    fail(ErrorKind::Type, "arrays are joined with out or with dtype, not with both");
  }
  std::vector<OperandType> types;
  for (const Array& part : parts) types.push_back({part.dtype()});
  const DType dtype =
      options.out != nullptr ? options.out->dtype() : options.dtype.value_or(result_type(types));
  for (const Array& part : parts) {
    if (can_cast(part.dtype(), dtype, options.casting)) continue;
    fail(ErrorKind::Type, "cannot cast from ", name_of(part.dtype()), " to ", name_of(dtype),
         " under the rule '", name_of(options.casting), "'");
  }
  return dtype;
}

Dims axis_order_of(std::span<const Array> parts) {
  StrideTable strides(parts[0].ndim());
  for (const Array& part : parts) strides.add(part.shape(), part.strides());
  return joined_axis_order(strides);
}

Array destination_for(std::span<const Array> parts, const Dims& shape, const Dims& axis_order,
                      const JoinOptions& options) {
  const DType dtype = joined_dtype(parts, options);
  const Device device = (options.out != nullptr ? *options.out : parts[0]).device();
  for (const Array& part : parts) check_device(part, device);
  if (options.out == nullptr) return Array::empty(shape, dtype, device, axis_order);
  if (options.out->shape() != shape) {
    fail(ErrorKind::Value, "out has shape ", options.out->shape(), ", not ", shape);
  }
  check_writeable(*options.out);
  return *options.out;
}

}  // namespace

Array concatenate(std::span<const Array> parts, int64_t axis, const JoinOptions& options) {
  if (parts.empty()) fail(ErrorKind::Value, "need at least one array to concatenate");
  if (parts[0].ndim() == 0) fail(ErrorKind::Value, "0-d arrays cannot be concatenated");
  axis = normalize_axis(axis, parts[0].ndim());
  const Dims shape = joined_shape(parts, axis);
  Array result = destination_for(parts, shape, axis_order_of(parts), options);
  if (result.size() == 0) return result;
  int64_t first = 0;
  for (const Array& part : parts) {
    assign(slice(result, axis, first, part.shape()[axis]), part);
    first += part.shape()[axis];
  }
  return result;
}

Array concatenate_flat(std::span<const Array> parts, const JoinOptions& options) {
  if (parts.empty()) fail(ErrorKind::Value, "need at least one array to concatenate");
  int64_t length = 0;
  for (const Array& part : parts) lengthen(length, part.size());
  Array result = destination_for(parts, {length}, {0}, options);
  int64_t first = 0;
  for (const Array& part : parts) {
    // A vector has a view in every shape, where the part may have no flat one.
    assign(reshaped(slice(result, 0, first, part.size()), part.shape()), part);
    first += part.size();
  }
  return result;
}

Array stack(std::span<const Array> parts, int64_t axis, const JoinOptions& options) {
  if (parts.empty()) fail(ErrorKind::Value, "need at least one array to stack");
  std::vector<Array> layers;
  for (const Array& part : parts) {
    if (part.shape() != parts[0].shape()) {
      fail(ErrorKind::Value, "cannot stack arrays of shapes ", parts[0].shape(), " and ",
           part.shape());
    }
    layers.push_back(expand_dims(part, {axis}));
  }
  return concatenate(layers, axis, options);
}

Array roll(const Array& array, const Dims& shifts) {
  if (shifts.size() != array.ndim()) {
    fail(ErrorKind::Value, "roll: ", shifts.size(), " shifts for ", array.ndim(), " axes");
  }
  Dims starts(array.ndim());
  for (size_t axis = 0; axis < array.ndim() && array.size() > 0; ++axis) {
    const int64_t length = array.shape()[axis];
    const int64_t shift = shifts[axis] % length;
    starts[axis] = shift > 0 ? length - shift : -shift;
  }
  Computation computation;
  computation.start_at(starts);
  return computation.defer(computation.read(array), array.shape(), array.axis_order(Order::Keep),
                           array.device());
}

}  // namespace gpuarr
