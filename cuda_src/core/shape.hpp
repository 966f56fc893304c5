#pragma once

// Shapes, strides and axes. Strides are in bytes everywhere.

#include <ostream>

#include "core/small_vector.hpp"

namespace gpuarr {

inline constexpr int kMaxDims = 64;

using Dims = SmallVector<int64_t, 6>;

// Prints as Python prints a tuple.
std::ostream& operator<<(std::ostream& out, const Dims& dims);

// NumPy's `order=`: C, Fortran, Fortran if the source is, or as close to the source as possible.
enum class Order : uint8_t { C, F, Any, Keep };

int64_t element_count(const Dims& shape);

// Refuses negative lengths, too many dimensions and sizes that overflow; returns the bytes needed.
int64_t checked_byte_count(const Dims& shape, int64_t itemsize);

// Wraps negative axes round; refuses those out of range and, in a list, repeats.
int64_t normalize_axis(int64_t axis, size_t ndim);
Dims normalize_axes(const Dims& axes, size_t ndim);

// Note [Axis order]
// An axis order lists the axes from the one that varies slowest in memory to the fastest.
Dims c_axis_order(size_t ndim);
Dims f_axis_order(size_t ndim);

// The order in which a copy with order='K' would be stored: by falling size of stride.
Dims stored_axis_order(const Dims& shape, const Dims& strides);

// The axis order that `order` asks of a new array of `ndim` axes that is modelled on this layout.
Dims axis_order_like(const Dims& shape, const Dims& strides, int64_t itemsize, Order order,
                     size_t ndim);

Dims dense_strides(const Dims& shape, int64_t itemsize, const Dims& axis_order);

// Whether the elements fill one range of memory, in `axis_order`. Empty arrays do.
bool is_dense(const Dims& shape, const Dims& strides, int64_t itemsize, const Dims& axis_order);

}  // namespace gpuarr
