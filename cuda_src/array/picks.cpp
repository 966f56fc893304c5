#include "array/picks.hpp"

#include <algorithm>
#include <optional>

#include "array/algorithm.hpp"
#include "array/broadcast.hpp"
#include "array/compaction.hpp"
#include "array/indexing.hpp"
#include "array/ufunc.hpp"
#include "array/views.hpp"
#include "core/broadcast.hpp"

namespace gpuarr {
namespace {

Dims spliced(const Dims& outer, size_t place, const Dims& inserted) {
  Dims dims(outer.begin(), outer.begin() + place);
  for (const int64_t value : inserted) dims.push_back(value);
  for (size_t axis = place; axis < outer.size(); ++axis) dims.push_back(outer[axis]);
  return dims;
}

Array from_the_start(const Array& positions, int64_t length) {
  Array wide = as_dtype(positions, DType::Int64);
  if (kind_of(positions.dtype()) == Kind::Unsigned) return wide;
  return where(apply(Ufunc::Less, {wide, integer(0)}), apply(Ufunc::Add, {wide, integer(length)}),
               wide);
}

// A task takes only a few indices, so the others become one of byte offsets.
std::vector<AxisIndex> fewer_indices(std::vector<AxisIndex> indices) {
  const auto offsets = [](const AxisIndex& index) {
    return apply(Ufunc::Multiply,
                 {from_the_start(index.positions, index.length), integer(index.stride)});
  };
  while (indices.size() > MoveTask::kMaxIndices) {
    const Array last = offsets(indices.back());
    indices.pop_back();
    indices.back() = {apply(Ufunc::Add, {offsets(indices.back()), last}), 0, 1};
  }
  return indices;
}

// `mask` may be null, and has the index shape.
void move(const Picks& picks, bool gathers, const Array& plain, const Array* mask) {
  const Dims shape = picks.shape();
  const Array& written = gathers ? plain : picks.rest;
  if (element_count(shape) == 0) return check_writeable(written);

  std::vector<AxisIndex> indices = fewer_indices(picks.indices);
  StrideTable strides(shape.size());
  const auto add_indexlike = [&](const Dims& own_shape, const Dims& own_strides) {
    strides.add(shape,
                spliced(Dims(picks.rest.ndim()), picks.place,
                        broadcast_strides(own_shape, own_strides, picks.index_shape.size())));
  };
  strides.add(shape, dense_strides(shape, 1, c_axis_order(shape.size())));
  strides.add(plain.shape(), plain.strides());
  strides.add(shape, spliced(picks.rest.strides(), picks.place, Dims(picks.index_shape.size())));
  mask ? add_indexlike(mask->shape(), mask->strides()) : add_indexlike({}, {});

  SmallVector<const Array*, MoveTask::kMaxIndices + 2> reads{gathers ? &picks.rest : &plain};
  if (mask != nullptr) reads.push_back(mask);
  for (AxisIndex& index : indices) {
    index.positions = apart_from(written, index.positions);
    add_indexlike(index.positions.shape(), index.positions.strides());
    reads.push_back(&index.positions);
  }

  SmallVector<MoveTask::Index, MoveTask::kMaxIndices> located;
  perform(reads, std::array{&written}, [&](const Access& access) {
    located.clear();
    for (const auto& [positions, length, stride] : indices) {
      located.push_back({access.read(positions), positions.dtype(), length, stride});
    }
    return MoveTask{gathers,
                    plain.itemsize(),
                    plan_iteration(shape, strides, MoveTask::kWalk),
                    access.write(plain),
                    access.write(picks.rest),
                    mask ? access.read(*mask) : nullptr,
                    located};
  });
}

Array mark_last(const Array& keys) {
  const Array dense = densified(keys);
  Array is_last = Array::empty(keys.shape(), DType::Bool, keys.device());
  perform({&dense}, {&is_last}, [&](const Access& access) {
    return MarkLastTask{dense.size(), read_as<int64_t>(access, dense),
                        write_as<bool>(access, is_last)};
  });
  return is_last;
}

// The stride of several axes taken as one, if their elements are evenly spaced.
std::optional<int64_t> merged_stride(const Array& array, size_t first, size_t count) {
  int64_t stride = 0;
  int64_t length = 1;
  for (size_t axis = first + count; axis-- > first;) {
    if (array.shape()[axis] == 1) continue;
    if (length == 1) stride = array.strides()[axis];
    if (array.strides()[axis] != stride * length) return std::nullopt;
    length *= array.shape()[axis];
  }
  return stride;
}

// With one element along each axis that only repeats it.
Array unbroadcast(const Array& array) {
  Dims shape = array.shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (array.strides()[axis] == 0) shape[axis] = std::min<int64_t>(shape[axis], 1);
  }
  return array.view(shape, array.strides());
}

// Cuts along the first axis that is longer than one, which keeps the picks in order. The positions
// and the values have their full shapes.
void visit_parts(const Picks& picks, const Array* values, int64_t most, const PartVisitor& visit) {
  const int64_t count = element_count(picks.index_shape);
  if (count <= most) return visit(picks, values);
  size_t axis = 0;
  while (picks.index_shape[axis] == 1) ++axis;
  const int64_t length = picks.index_shape[axis];
  const int64_t step = std::max<int64_t>(1, most / (count / length));
  for (int64_t first = 0; first < length; first += step) {
    Picks part = picks;
    const int64_t taken = part.index_shape[axis] = std::min(step, length - first);
    for (AxisIndex& index : part.indices) {
      index.positions = slice(index.positions, axis, first, taken);
    }
    const Array own = values ? slice(*values, picks.place + axis, first, taken) : Array();
    visit_parts(part, values ? &own : nullptr, most, visit);
  }
}

}  // namespace

Dims Picks::shape() const {
  Dims dims = spliced(rest.shape(), place, index_shape);
  if (dims.size() > kMaxDims) {
    fail(ErrorKind::Index, "an array has at most ", kMaxDims, " dimensions, but the index gives ",
         dims.size());
  }
  checked_byte_count(dims, rest.itemsize());
  return dims;
}

void Picks::add(AxisIndex index) {
  check_device(index.positions, rest.device());
  const Dims before = index_shape;
  if (!broadcast_with(index_shape, index.positions.shape())) {
    fail(ErrorKind::Index, "shape mismatch: indexing arrays of shapes ", before, " and ",
         index.positions.shape(), " cannot be broadcast together");
  }
  indices.push_back(std::move(index));
}

void refuse_absurd_indices(const Array& integers) {
  // Asking for the device's size takes longer than checking a few indices.
  const auto count = static_cast<size_t>(integers.size());
  if (count <= UINT32_MAX || count <= integers.storage()->graph().pool().info().total_bytes) return;
  fail(ErrorKind::OutOfMemory, "indices of shape ", integers.shape(), " pick more elements than ",
       integers.device(), " has bytes");
}

Array checked_positions(const Array& integers, int64_t length, size_t axis) {
  refuse_absurd_indices(integers);
  Array positions =
      integers.dtype() == DType::UInt64 ? reinterpret(integers, DType::Int64) : integers;
  const bool always_fits = positions.itemsize() <= 2 && length >> (8 * positions.itemsize()) != 0;
  if (positions.size() == 0 || always_fits) return positions;
  if (holds_true(
          apply(Ufunc::LogicalOr, {apply(Ufunc::Less, {positions, integer(-length)}),
                                   apply(Ufunc::GreaterEqual, {positions, integer(length)})}))) {
    checked_position(largest_of(positions), length, axis);
    checked_position(smallest_of(positions), length, axis);
  }
  return positions;
}

Array without_axes(const Array& array, size_t first, size_t count) {
  Dims shape = array.shape();
  Dims strides = array.strides();
  for (size_t i = 0; i < count; ++i) {
    shape.erase_at(first);
    strides.erase_at(first);
  }
  return array.view(shape, strides);
}

Array with_axes(const Array& array, size_t first, size_t count) {
  return array.view(spliced(array.shape(), first, Dims(count, 1)),
                    spliced(array.strides(), first, Dims(count)));
}

Picks pick_flat(const Array& array, size_t first, size_t count, const Array& positions) {
  Picks picks{without_axes(array, first, count), first};
  const Dims lengths(array.shape().begin() + first, array.shape().begin() + first + count);
  const int64_t length = element_count(lengths);
  if (const auto stride = merged_stride(array, first, count)) {
    picks.add({positions, length, *stride});
    return picks;
  }
  const std::vector<Array> coordinates = unravel(from_the_start(positions, length), lengths);
  for (size_t i = 0; i < count; ++i) {
    picks.add({coordinates[i], lengths[i], array.strides()[first + i]});
  }
  return picks;
}

Array flat_positions(const Picks& picks) {
  Array flat = from_the_start(picks.indices[0].positions, picks.indices[0].length);
  for (const AxisIndex& index : std::span(picks.indices).subspan(1)) {
    flat = apply(Ufunc::Add, {apply(Ufunc::Multiply, {flat, integer(index.length)}),
                              from_the_start(index.positions, index.length)});
  }
  return flat;
}

void gather(const Picks& picks, const Array& result) { move(picks, true, result, nullptr); }

Array gather(const Picks& picks) {
  Array result = Array::empty(picks.shape(), picks.rest.dtype(), picks.rest.device());
  gather(picks, result);
  return result;
}

void scatter(const Picks& picks, const Array& values) {
  check_writeable(picks.rest);
  const Dims shape = picks.shape();
  const Array fitted = fit_values(as_dtype(values, picks.rest.dtype()), shape);
  const Array source = apart_from(picks.rest, fitted);
  const int64_t* lengths = source.shape().begin() + picks.place;
  const bool values_differ = std::any_of(lengths, lengths + picks.index_shape.size(),
                                         [](int64_t length) { return length > 1; });
  if (picks.are_distinct || !values_differ || element_count(shape) == 0) {
    return move(picks, false, source, nullptr);
  }
  // Of a position, its slots in the table and its mark. A later part overwrites an earlier one.
  constexpr int64_t kScratchEach = 24;
  for_each_part(picks, &source, kScratchEach, [](const Picks& part, const Array* part_values) {
    const Array is_last = mark_last(flat_positions(part));
    move(part, false, *part_values, &is_last);
  });
}

int64_t operand_bytes(const Picks& picks, const Array* values) {
  int64_t bytes = picks.rest.nbytes();
  for (const AxisIndex& index : picks.indices) bytes *= index.length;
  for (const AxisIndex& index : picks.indices) bytes += unbroadcast(index.positions).nbytes();
  return bytes + (values ? unbroadcast(*values).nbytes() : 0);
}

void for_each_part(const Picks& picks, const Array* values, int64_t scratch_each,
                   const PartVisitor& visit, int64_t whole_budget) {
  const int64_t budget = std::max(operand_bytes(picks, values) / 4, int64_t{4} << 20);
  const int64_t most = std::clamp<int64_t>(budget / scratch_each, 1, INT32_MAX);
  if (element_count(picks.index_shape) <= std::max(most, whole_budget / scratch_each)) {
    return visit(picks, values);
  }
  Picks whole = picks;
  for (AxisIndex& index : whole.indices) {
    index.positions = broadcast_to(apart_from(picks.rest, index.positions), picks.index_shape);
  }
  const Array all_values = values ? broadcast_to(*values, picks.shape()) : picks.rest;
  std::vector operands{&picks.rest, &all_values};
  for (const AxisIndex& index : whole.indices) operands.push_back(&index.positions);
  require_room(operands, most * scratch_each);
  visit_parts(whole, values ? &all_values : nullptr, most, visit);
}

Array fit_values(const Array& values, const Dims& shape) {
  Array trimmed = values;
  while (trimmed.ndim() > shape.size() && trimmed.shape()[0] == 1) {
    trimmed = without_axes(trimmed, 0, 1);
  }
  if (!broadcasts_to(trimmed.shape(), shape)) {
    fail(ErrorKind::Value, "shape mismatch: values of shape ", values.shape(),
         " cannot be broadcast to the indexed shape ", shape);
  }
  return with_axes(trimmed, 0, shape.size() - trimmed.ndim());
}

Array apart_from(const Array& destination, const Array& operand) {
  const Storage& written = *destination.storage();
  const Storage& read = *operand.storage();
  // Memory that another library lends can sit behind two storages.
  const bool may_share = &written == &read || (written.is_shared() && read.is_shared());
  return may_share ? broadcast_to(copy(unbroadcast(operand)), operand.shape()) : operand;
}

}  // namespace gpuarr
