#include "array/elementwise.hpp"

#include "array/computation.hpp"
#include "array/storage.hpp"
#include "core/broadcast.hpp"
#include "core/error.hpp"

namespace gpuarr {
namespace {

void check_assignable(const Dims& source, const Dims& destination) {
  // Unlike a ufunc, an assignment lets the source have extra leading axes of length one.
  const int64_t* first = source.begin();
  for (size_t ndim = source.size(); ndim > destination.size() && *first == 1; --ndim) ++first;
  if (!broadcasts_to(Dims(first, source.end()), destination)) {
    fail(ErrorKind::Value, "could not broadcast input array from shape ", source, " into shape ",
         destination);
  }
}

// `a[key] += b` ends by assigning a view to itself.
bool changes_nothing(const Array& destination, const Array& source) {
  return source.storage() == destination.storage() && source.dtype() == destination.dtype() &&
         destination.is_writeable() && coincides(source.footprint(), destination.footprint());
}

}  // namespace

OperandType type_of(const Operand& operand) {
  if (const auto* array = operand.array()) return {array->dtype(), false};
  return type_of(*operand.scalar());
}

void assign(const Array& destination, const Operand& source) {
  if (const auto* array = source.array()) {
    check_assignable(array->shape(), destination.shape());
    if (changes_nothing(destination, *array)) return;
  }
  warn_of_complex_cast(type_of(source).dtype, destination.dtype());
  Computation computation;
  computation.write(destination, computation.read(source, destination.dtype()));
  computation.run();
}

Array astype(const Array& array, DType dtype, Order order) {
  return astype(array, dtype, array.axis_order(order));
}

Array astype(const Array& array, DType dtype, const Dims& axis_order) {
  warn_of_complex_cast(array.dtype(), dtype);
  Computation computation;
  const Term term = computation.cast(computation.read(array), dtype);
  return computation.defer(term, array.shape(), axis_order, array.device());
}

Array copy(const Array& array, Order order) { return astype(array, array.dtype(), order); }

Array densified(const Array& array, const Dims& axis_order) {
  // Reading a part of a pending array need not compute the rest.
  const Storage& storage = *array.storage();
  const bool is_part =
      storage.is_pending() && static_cast<size_t>(array.nbytes()) <= storage.bytes() / 2;
  const bool is_ready = is_dense(array.shape(), array.strides(), array.itemsize(), axis_order);
  return is_ready && !is_part ? array : astype(array, array.dtype(), axis_order);
}

Array densified(const Array& array) { return densified(array, c_axis_order(array.ndim())); }

bool is_dense_as(const Array& array, DType dtype) {
  return array.dtype() == dtype && array.is_c_contiguous();
}

Array as_dtype(const Array& array, DType dtype) {
  return array.dtype() == dtype ? array : astype(array, dtype);
}

Array array_of(const Operand& operand, DType dtype, Device device) {
  if (const Array* array = operand.array()) return as_dtype(*array, dtype);
  Array scalar = Array::empty({}, dtype, device);
  assign(scalar, operand);
  return scalar;
}

void fill_sequence(const Array& destination, const Scalar& first, const Scalar& step) {
  const DType dtype = promote_types(first.dtype(), step.dtype());
  warn_of_complex_cast(dtype, destination.dtype());
  Computation computation;
  const Term distance = computation.apply(Ufunc::Multiply, dtype,
                                          {computation.position(), computation.read(step, dtype)});
  computation.write(destination, computation.apply(Ufunc::Add, dtype,
                                                   {computation.read(first, dtype), distance}));
  computation.run();
}

}  // namespace gpuarr
