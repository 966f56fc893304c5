#include "core/shape.hpp"

#include <cstdlib>
#include <numeric>

#include "core/error.hpp"

namespace gpuarr {

std::ostream& operator<<(std::ostream& out, const Dims& dims) {
  out << '(';
  for (size_t i = 0; i < dims.size(); ++i) out << (i == 0 ? "" : ", ") << dims[i];
  return out << (dims.size() == 1 ? ",)" : ")");
}

int64_t element_count(const Dims& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

int64_t checked_byte_count(const Dims& shape, int64_t itemsize) {
  if (shape.size() > kMaxDims) {
    fail(ErrorKind::Value, "an array has at most ", kMaxDims, " dimensions, not ", shape.size());
  }
  int64_t bytes = itemsize;
  bool empty = false;
  for (const int64_t length : shape) {
    if (length < 0) fail(ErrorKind::Value, "negative dimensions are not allowed: ", shape);
    // An empty array's other lengths still enter its strides, so they must not overflow either.
    if (length == 0) {
      empty = true;
    } else if (__builtin_mul_overflow(bytes, length, &bytes)) {
      fail(ErrorKind::Value, "array is too big: the size of shape ", shape, " overflows");
    }
  }
  return empty ? 0 : bytes;
}

int64_t normalize_axis(int64_t axis, size_t ndim) {
  const auto count = static_cast<int64_t>(ndim);
  if (axis < -count || axis >= count) {
    fail(ErrorKind::Axis, "axis ", axis, " is out of bounds for array of dimension ", ndim);
  }
  return axis < 0 ? axis + count : axis;
}

Dims normalize_axes(const Dims& axes, size_t ndim) {
  Dims normalized;
  for (const int64_t axis : axes) normalized.push_back(normalize_axis(axis, ndim));
  for (const int64_t axis : normalized) {
    if (std::count(normalized.begin(), normalized.end(), axis) > 1) {
      fail(ErrorKind::Value, "repeated axis in ", axes);
    }
  }
  return normalized;
}

Dims c_axis_order(size_t ndim) {
  Dims order(ndim);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Dims f_axis_order(size_t ndim) {
  Dims order = c_axis_order(ndim);
  std::reverse(order.begin(), order.end());
  return order;
}

Dims stored_axis_order(const Dims& shape, const Dims& strides) {
  Dims order = c_axis_order(shape.size());
  // Insertion sort, since it is stable without allocating.
  for (size_t i = 1; i < order.size(); ++i) {
    for (size_t j = i; j > 0 && std::abs(strides[order[j]]) > std::abs(strides[order[j - 1]]);
         --j) {
      std::swap(order[j], order[j - 1]);
    }
  }
  return order;
}

Dims axis_order_like(const Dims& shape, const Dims& strides, int64_t itemsize, Order order,
                     size_t ndim) {
  if (order == Order::F) return f_axis_order(ndim);
  if (order == Order::C || (order == Order::Keep && ndim != shape.size()) ||
      is_dense(shape, strides, itemsize, c_axis_order(shape.size()))) {
    return c_axis_order(ndim);
  }
  if (is_dense(shape, strides, itemsize, f_axis_order(shape.size()))) return f_axis_order(ndim);
  return order == Order::Any ? c_axis_order(ndim) : stored_axis_order(shape, strides);
}

Dims dense_strides(const Dims& shape, int64_t itemsize, const Dims& axis_order) {
  Dims strides(shape.size());
  int64_t stride = itemsize;
  for (size_t i = axis_order.size(); i-- > 0;) {
    strides[axis_order[i]] = stride;
    stride *= std::max<int64_t>(shape[axis_order[i]], 1);
  }
  return strides;
}

bool is_dense(const Dims& shape, const Dims& strides, int64_t itemsize, const Dims& axis_order) {
  if (element_count(shape) == 0) return true;
  int64_t stride = itemsize;
  for (size_t i = axis_order.size(); i-- > 0;) {
    const int64_t axis = axis_order[i];
    if (shape[axis] != 1 && strides[axis] != stride) return false;
    stride *= shape[axis];
  }
  return true;
}

}  // namespace gpuarr
