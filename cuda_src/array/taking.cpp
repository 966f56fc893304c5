#include "array/taking.hpp"

#include <algorithm>
#include <span>

#include "array/algorithm.hpp"
#include "array/compaction.hpp"
#include "array/folding.hpp"
#include "array/indexing.hpp"
#include "array/picks.hpp"
#include "array/reshape.hpp"
#include "array/searching.hpp"
#include "array/ufunc.hpp"
#include "array/views.hpp"

namespace gpuarr {
namespace {

// The axes that an `axis` argument stands for. A 0-d array counts as having one.
struct Axes {
  size_t first = 0;
  size_t count;
  int64_t length;

  Axes(const Array& array, std::optional<int64_t> axis)
      : count(array.ndim()), length(array.size()) {
    if (!axis) return;
    first = normalize_axis(*axis, std::max<size_t>(array.ndim(), 1));
    if (array.ndim() == 0) return;
    count = 1;
    length = array.shape()[first];
  }

  Picks pick(const Array& array, const Array& positions) const {
    return pick_flat(array, first, count, positions);
  }
};

Array as_integers(const char* operation, const Array& numbers) {
  if (is_inexact(numbers.dtype())) {
    fail(ErrorKind::Type, operation, " takes integers, not ", name_of(numbers.dtype()));
  }
  return numbers.dtype() == DType::Bool ? astype(numbers, DType::UInt8) : numbers;
}

Array positions_in(const Axes& axes, const Array& indices, IndexMode mode) {
  if (mode == IndexMode::Raise || axes.length == 0) {
    return checked_positions(indices, axes.length, axes.first);
  }
  const Array wide = as_dtype(indices, DType::Int64);
  if (mode == IndexMode::Wrap) return apply(Ufunc::Remainder, {wide, integer(axes.length)});
  return apply(Ufunc::Clip, {wide, integer(0), integer(axes.length - 1)});
}

Array deliver_taken(const char* operation, const Array& taken, const Array* out) {
  if (out != nullptr && !can_cast(taken.dtype(), out->dtype(), Casting::SameKind) &&
      !can_cast(out->dtype(), taken.dtype())) {
    fail(ErrorKind::Type, operation, ": cannot cast ", name_of(taken.dtype()),
         " to out=, which is ", name_of(out->dtype()));
  }
  return deliver(operation, taken, out);
}

Picks pick_along(const Array& array, const Array& indices, int64_t axis, bool are_checked) {
  if (!is_integer(indices.dtype())) {
    fail(ErrorKind::Index, "indices must be integers, not ", name_of(indices.dtype()));
  }
  if (indices.ndim() != array.ndim()) {
    fail(ErrorKind::Value, "indices must have as many dimensions as the array, ", array.ndim(),
         ", not ", indices.ndim());
  }
  Picks picks{without_axes(array, 0, array.ndim())};
  picks.add({indices, array.shape()[axis], array.strides()[axis]});
  for (size_t other = 0; other < array.ndim(); ++other) {
    const int64_t length = array.shape()[other];
    if (std::cmp_equal(other, axis) || length == 1) continue;
    Dims shape(array.ndim(), 1);
    shape[other] = length;
    const Array all = counting(0, length, array.device());
    picks.add(
        {all.view(shape, Dims(array.ndim(), all.itemsize())), length, array.strides()[other]});
  }
  if (!are_checked && element_count(picks.index_shape) > 0) {
    picks.indices[0].positions = checked_positions(indices, array.shape()[axis], axis);
  }
  return picks;
}

[[noreturn]] void refuse_negative_repeats() {
  fail(ErrorKind::Value, "repeat: the number of repeats must not be negative");
}

}  // namespace

Array take(const Array& array, const Array& indices, std::optional<int64_t> axis, IndexMode mode,
           const Array* out) {
  const Axes axes(array, axis);
  const Array positions = positions_in(axes, as_integers("take", indices), mode);
  return deliver_taken("take", gather(axes.pick(array, positions)), out);
}

Array compress(const Array& array, const Array& condition, std::optional<int64_t> axis,
               const Array* out) {
  if (condition.ndim() != 1) {
    fail(ErrorKind::Value, "compress: the condition must have 1 dimension, not ", condition.ndim());
  }
  const Axes axes(array, axis);
  if (axes.count == array.ndim() && condition.size() == array.size()) {
    return deliver_taken("compress", compact(flattened(array), condition), out);
  }
  Array positions = flat_nonzero(condition);
  if (condition.size() > axes.length) {
    positions = checked_positions(positions, axes.length, axes.first);
  }
  return deliver_taken("compress", gather(axes.pick(array, positions)), out);
}

void put(const Array& array, const Array& indices, const Array& values, IndexMode mode) {
  check_writeable(array);
  const Axes axes(array, std::nullopt);
  const Array flat = flattened(as_integers("put", indices));
  if (values.size() == 0 && array.size() > 0) return;
  const Picks picks = axes.pick(array, positions_in(axes, flat, mode));
  Array source = flattened(values);
  if (source.size() >= flat.size()) {
    source = slice(source, 0, 0, flat.size());
  } else if (source.size() > 1) {
    source = take(source, counting(0, flat.size(), array.device()), 0, IndexMode::Wrap, nullptr);
  }
  scatter(picks, source);
}

Array take_along(const Array& array, const Array& indices, int64_t axis) {
  return gather(pick_along(array, indices, normalize_axis(axis, array.ndim()), false));
}

void put_along(const Array& array, const Array& indices, const Array& values, int64_t axis) {
  scatter(pick_along(array, indices, normalize_axis(axis, array.ndim()), false), values);
}

Array rearrange(const Array& array, const Array& positions, int64_t axis) {
  return gather(pick_along(array, positions, axis, true));
}

Array repeat(const Array& array, int64_t times, std::optional<int64_t> axis) {
  if (times < 0) refuse_negative_repeats();
  const Axes axes(array, axis);
  checked_byte_count({axes.length, times}, array.itemsize());
  Dims shape = without_axes(array, axes.first, axes.count).shape();
  shape.insert_at(axes.first, axes.length * times);
  if (checked_byte_count(shape, array.itemsize()) == 0) {
    return Array::empty(shape, array.dtype(), array.device());
  }
  // Leaving out the axes of length 1 makes room for another, even at the limit of dimensions.
  const std::span before(array.shape().data(), axes.first + axes.count);
  const size_t place = before.size() - std::ranges::count(before, 1);
  const Array spaced = with_axes(squeeze(array), place, 1);
  Dims lengths = spaced.shape();
  lengths[place] = times;
  return reshaped_copy(spaced.view(lengths, spaced.strides()), shape, Order::C);
}

Array repeat(const Array& array, const Array& times, std::optional<int64_t> axis) {
  if (times.dtype() == DType::UInt64) return repeat(array, reinterpret(times, DType::Int64), axis);
  const Array counts = as_integers("repeat", times);
  const Axes axes(array, axis);
  if (counts.ndim() <= 1 && counts.size() == 1) return repeat(array, fetch_integer(counts), axis);
  if (counts.shape() != Dims{axes.length}) {
    fail(ErrorKind::Value, "repeat: repeats of shape ", counts.shape(),
         " do not broadcast to an axis of length ", axes.length);
  }
  if (axes.length == 0) return repeat(array, 0, axis);
  if (smallest_of(counts) < 0) refuse_negative_repeats();
  const Array ends = accumulate(Ufunc::Add, counts, 0, DType::Int64, nullptr);
  if (smallest_of(ends) < 0) fail(ErrorKind::Value, "repeat: the result would be too large");
  const int64_t total = fetch_integer(select_flat(ends, -1));

  Dims shape = without_axes(array, axes.first, axes.count).shape();
  shape.insert_at(axes.first, total);
  Array result = Array::empty(shape, array.dtype(), array.device());
  if (result.size() == 0) return result;
  // In parts, since the positions could be many times as large as the result.
  const int64_t part = std::max<int64_t>(axes.length / 2, int64_t{1} << 18);
  for (int64_t first = 0; first < total; first += part) {
    const int64_t count = std::min(part, total - first);
    const Array sources = search(ends, counting(first, count, array.device()), SearchAnswer::Right);
    gather(axes.pick(array, sources), slice(result, axes.first, first, count));
  }
  return result;
}

}  // namespace gpuarr
