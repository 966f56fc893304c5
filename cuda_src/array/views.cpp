#include "array/views.hpp"

#include <algorithm>
#include <utility>

#include "array/graph.hpp"
#include "array/storage.hpp"
#include "core/error.hpp"

namespace gpuarr {
namespace {

bool contains(const Dims& axes, int64_t axis) {
  return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

// A view of the listed axes, in that order. Any that is left out must have length 1.
Array pick_axes(const Array& array, const Dims& axes) {
  Dims shape;
  Dims strides;
  for (const int64_t axis : axes) {
    shape.push_back(array.shape()[axis]);
    strides.push_back(array.strides()[axis]);
  }
  return array.view(shape, strides);
}

template <class Predicate>
Array drop_axes_if(const Array& array, Predicate drop) {
  Dims kept;
  for (const int64_t axis : c_axis_order(array.ndim())) {
    if (!drop(axis)) kept.push_back(axis);
  }
  return pick_axes(array, kept);
}

bool is_aligned(uint64_t address, const Dims& shape, const Dims& strides, int64_t alignment) {
  if (element_count(shape) == 0) return true;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] % alignment != 0) return false;
  }
  return address % alignment == 0;
}

bool stays_within_storage(const Array& array, const Dims& shape, const Dims& strides) {
  // The bytes by which the view may still reach backwards and forwards.
  int64_t before = array.offset();
  int64_t after = static_cast<int64_t>(array.storage()->bytes()) - before - array.itemsize();
  for (size_t axis = 0; axis < shape.size() && before >= 0 && after >= 0; ++axis) {
    int64_t reach = 0;
    if (__builtin_mul_overflow(shape[axis] - 1, strides[axis], &reach)) return false;
    if (reach < 0) {
      before += reach;
    } else {
      after -= reach;
    }
  }
  return before >= 0 && after >= 0;
}

}  // namespace

Array transpose(const Array& array) { return pick_axes(array, f_axis_order(array.ndim())); }

Array transpose(const Array& array, const Dims& axes) {
  if (axes.size() != array.ndim()) {
    fail(ErrorKind::Value, "transpose: axes ", axes, " don't match an array of dimension ",
         array.ndim());
  }
  return pick_axes(array, normalize_axes(axes, array.ndim()));
}

Array matrix_transpose(const Array& array) {
  if (array.ndim() < 2) {
    fail(ErrorKind::Value, "a matrix transpose needs at least 2 dimensions, not ", array.ndim());
  }
  return swapaxes(array, -1, -2);
}

Array swapaxes(const Array& array, int64_t first, int64_t second) {
  Dims axes = c_axis_order(array.ndim());
  std::swap(axes[normalize_axis(first, array.ndim())], axes[normalize_axis(second, array.ndim())]);
  return pick_axes(array, axes);
}

Array moveaxis(const Array& array, const Dims& sources, const Dims& destinations) {
  const Dims from = normalize_axes(sources, array.ndim());
  const Dims to = normalize_axes(destinations, array.ndim());
  if (from.size() != to.size()) {
    fail(ErrorKind::Value, "moveaxis: source ", sources, " and destination ", destinations,
         " must name the same number of axes");
  }
  constexpr int64_t unfilled = -1;
  Dims axes(array.ndim(), unfilled);
  for (size_t i = 0; i < from.size(); ++i) axes[to[i]] = from[i];
  for (const int64_t axis : c_axis_order(array.ndim())) {
    if (!contains(from, axis)) *std::find(axes.begin(), axes.end(), unfilled) = axis;
  }
  return pick_axes(array, axes);
}

Array squeeze(const Array& array) {
  return drop_axes_if(array, [&](int64_t axis) { return array.shape()[axis] == 1; });
}

Array squeeze(const Array& array, const Dims& axes) {
  const Dims dropped = normalize_axes(axes, array.ndim());
  for (const int64_t axis : dropped) {
    if (array.shape()[axis] != 1) {
      fail(ErrorKind::Value, "cannot squeeze axis ", axis, " of shape ", array.shape(),
           ": its length is not 1");
    }
  }
  return drop_axes_if(array, [&](int64_t axis) { return contains(dropped, axis); });
}

Array expand_dims(const Array& array, const Dims& axes) {
  Dims added = normalize_axes(axes, array.ndim() + axes.size());
  std::sort(added.begin(), added.end());
  Dims shape = array.shape();
  Dims strides = array.strides();
  for (const int64_t axis : added) {
    shape.insert_at(axis, 1);
    strides.insert_at(axis, array.itemsize());
  }
  checked_byte_count(shape, array.itemsize());
  return array.view(shape, strides);
}

Array diagonal(const Array& array, int64_t offset, int64_t first, int64_t second) {
  if (array.ndim() < 2) fail(ErrorKind::Value, "a diagonal needs at least 2 dimensions");
  const Array moved = moveaxis(array, {first, second}, {-2, -1});
  Dims shape = moved.shape();
  Dims strides = moved.strides();
  // The axis along which the diagonal starts later, and the other.
  const size_t late = shape.size() - (offset < 0 ? 2 : 1);
  const size_t early = shape.size() - (offset < 0 ? 1 : 2);
  const int64_t skipped = std::abs(std::clamp(offset, -shape[late], shape[late]));
  const int64_t length = std::min(shape[early], shape[late] - skipped);
  const int64_t shift = length > 0 ? skipped * strides[late] : 0;
  const int64_t stride = strides[early] + strides[late];
  shape.pop_back();
  strides.pop_back();
  shape.back() = length;
  strides.back() = stride;
  Array view = array.view(shape, strides, shift);
  view.set_writeable(false);
  return view;
}

Array real_part(const Array& array) {
  return array.view(real_dtype(array.dtype()), array.shape(), array.strides());
}

Array imaginary_part(const Array& array) {
  if (!is_complex(array.dtype())) {
    fail(ErrorKind::Type, "an array of dtype ", name_of(array.dtype()), " has no imaginary part");
  }
  const DType part = real_dtype(array.dtype());
  return array.view(part, array.shape(), array.strides(), itemsize(part));
}

Array reinterpret(const Array& array, DType dtype) {
  const int64_t size = itemsize(dtype);
  if (size == array.itemsize()) return array.view(dtype, array.shape(), array.strides());

  const auto refuse = [&](const auto&... reason) {
    fail(ErrorKind::Value, "cannot view ", name_of(array.dtype()), " as ", name_of(dtype), ": ",
         reason...);
  };
  if (array.ndim() == 0) refuse("a 0-d array has no axis to resize");
  Dims shape = array.shape();
  Dims strides = array.strides();
  if (shape.back() != 1 && array.size() != 0 && strides.back() != array.itemsize()) {
    refuse("the last axis must be contiguous");
  }
  const int64_t row_bytes = shape.back() * array.itemsize();
  if (row_bytes % size != 0) refuse("the last axis has ", row_bytes, " bytes");
  shape.back() = row_bytes / size;
  strides.back() = size;
  // Our own storages are aligned for every dtype, and may have no address yet.
  const uint64_t start = array.storage()->is_shared() ? array.address() : array.offset();
  if (!is_aligned(start, shape, strides, size)) {
    refuse("the elements would not be aligned to ", size, " bytes; view a copy instead");
  }
  return array.view(dtype, shape, strides);
}

Array with_strides(const Array& array, const Dims& shape, const Dims& strides) {
  if (shape.size() != strides.size()) {
    fail(ErrorKind::Value, "strides ", strides, " do not go with shape ", shape);
  }
  if (checked_byte_count(shape, array.itemsize()) == 0) {
    return array.view(shape, Dims(shape.size(), array.itemsize()));
  }
  if (!is_aligned(0, shape, strides, array.itemsize())) {
    fail(ErrorKind::Value, "strides ", strides, " must be multiples of the itemsize, ",
         array.itemsize());
  }
  if (!stays_within_storage(array, shape, strides)) {
    fail(ErrorKind::Value, "a view of shape ", shape, " and strides ", strides,
         " would reach outside the array's memory");
  }
  // A stride that is never taken may be anything, and later views must be able to multiply it.
  Dims taken = strides;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) taken[axis] = array.itemsize();
  }
  return array.view(shape, taken);
}

Array edges(const Array& array, int64_t count) {
  Dims shape;
  Dims strides;
  for (size_t axis = 0; axis < array.ndim(); ++axis) {
    const int64_t length = array.shape()[axis];
    const int64_t stride = array.strides()[axis];
    const bool split = length - count > count;
    if (split) {
      shape.push_back(2);
      strides.push_back((length - count) * stride);
    }
    shape.push_back(split ? count : length);
    strides.push_back(stride);
  }
  checked_byte_count(shape, array.itemsize());
  return array.view(shape, strides);
}

bool has_other_views(const Array& array) {
  Graph& graph = array.storage()->graph();
  graph.catch_up();  // a postponed write holds its destination
  const Graph::Lock lock = graph.lock();
  return static_cast<size_t>(array.storage().use_count()) > array.storage()->readers.size() + 1;
}

bool may_share_memory(const Array& a, const Array& b) {
  const Storage& first = *a.storage();
  const Storage& second = *b.storage();
  if (&first == &second) return may_overlap(a.footprint(), b.footprint());
  // Only memory that has been through another library can be behind two storages.
  return a.device() == b.device() && first.is_shared() && second.is_shared() &&
         may_overlap(a.footprint(first.address()), b.footprint(second.address()));
}

}  // namespace gpuarr
