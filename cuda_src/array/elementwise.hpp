#pragma once

// Elementwise operations with NumPy's broadcasting, promotion and overlap rules.

#include "array/array.hpp"
#include "core/promotion.hpp"
#include "core/scalar.hpp"

namespace gpuarr {

// A scalar, or an array that must outlive the operand.
class Operand {
 public:
  Operand() = default;
  Operand(const Array& array) : array_(&array) {}
  Operand(const Scalar& scalar) : scalar_(scalar) {}

  // Quicker than assigning a new operand, which would be read back just as it is written.
  void set(const Array& array) { array_ = &array; }
  void set(const Scalar& scalar) {
    array_ = nullptr;
    scalar_ = scalar;
  }

  // One of the two is null.
  const Array* array() const { return array_; }
  const Scalar* scalar() const { return array_ == nullptr ? &scalar_ : nullptr; }

 private:
  const Array* array_ = nullptr;
  Scalar scalar_;
};

OperandType type_of(const Operand& operand);

// `destination[...] = source`: broadcasts, casts unsafely and is right when the two overlap.
void assign(const Array& destination, const Operand& source);

// Always a new array.
Array astype(const Array& array, DType dtype, Order order = Order::Keep);
Array astype(const Array& array, DType dtype, const Dims& axis_order);
Array copy(const Array& array, Order order = Order::Keep);
// `array` itself if it is dense in that order already, and otherwise a copy that is.
Array densified(const Array& array, const Dims& axis_order);
Array densified(const Array& array);  // in C order
// Whether `densified(as_dtype(array, dtype))` is `array` itself.
bool is_dense_as(const Array& array, DType dtype);
// `array` itself if it has that dtype already.
Array as_dtype(const Array& array, DType dtype);
// The operand in `dtype`; a scalar as a 0-d array on `device`.
Array array_of(const Operand& operand, DType dtype, Device device);

// Fills a one-dimensional array with `first + i * step`, computed in the dtype of the two scalars.
void fill_sequence(const Array& destination, const Scalar& first, const Scalar& step);

}  // namespace gpuarr
