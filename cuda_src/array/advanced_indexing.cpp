#include "array/advanced_indexing.hpp"

#include <algorithm>

#include "array/algorithm.hpp"
#include "array/compaction.hpp"
#include "array/computation.hpp"

namespace gpuarr {
namespace {

constexpr Subscript kWholeAxis{SubscriptKind::Slice, 0, INT64_MAX, 1, nullptr};
constexpr Subscript kNewAxis{SubscriptKind::NewAxis, 0, 0, 1, nullptr};

bool is_mask(const Array& index) { return index.dtype() == DType::Bool; }

size_t axes_indexed_by(const Subscript& subscript) {
  if (subscript.kind == SubscriptKind::IndexArray) {
    return is_mask(*subscript.array) ? subscript.array->ndim() : 1;
  }
  return subscript.kind == SubscriptKind::Integer || subscript.kind == SubscriptKind::Slice;
}

// An index with its basic subscripts applied, and its arrays waiting at their axes.
struct Key {
  struct Entry {
    const Array* index;
    size_t axis;      // the first, in `view`
    size_t count;     // of its axes there. A 0-d mask has a new one.
    size_t own_axis;  // the first, in the user's array
  };

  Array view;
  SmallVector<Entry, 4> entries;
  size_t place = 0;  // see Picks

  Key(const Array& array, const Subscripts& subscripts) {
    size_t indexed = 0;
    for (const Subscript& subscript : subscripts) indexed += axes_indexed_by(subscript);

    Subscripts basic;
    size_t axis = 0;
    size_t own_axis = 0;
    int runs = 0;  // of arrays and integers. Those of one run stay in place, and several go first.
    bool is_in_run = false;
    for (const Subscript& subscript : subscripts) {
      const SubscriptKind kind = subscript.kind;
      const bool joins_run = kind == SubscriptKind::IndexArray || kind == SubscriptKind::Integer;
      if (joins_run && !is_in_run) place = ++runs == 1 ? axis : 0;
      is_in_run = joins_run;

      size_t own = axes_indexed_by(subscript);
      if (kind == SubscriptKind::Ellipsis) own = array.ndim() - std::min(indexed, array.ndim());
      if (kind == SubscriptKind::IndexArray) {
        entries.push_back({subscript.array, axis, std::max<size_t>(own, 1), own_axis});
        for (size_t i = 0; i < entries.back().count; ++i) {
          basic.push_back(own == 0 ? kNewAxis : kWholeAxis);
        }
        axis += entries.back().count;
      } else {
        basic.push_back(subscript);
        axis += kind == SubscriptKind::Ellipsis ? own : kind == SubscriptKind::Integer ? 0 : 1;
      }
      own_axis += own;
    }
    view = select(array, basic);
    for (const Entry& entry : entries) check(entry);
  }

  void check(const Entry& entry) const {
    const Array& index = *entry.index;
    check_device(index, view.device());
    for (size_t i = 0; is_mask(index) && i < index.ndim(); ++i) {
      const int64_t length = view.shape()[entry.axis + i];
      // NumPy lets an axis of length zero match any.
      if (index.shape()[i] == length || index.shape()[i] == 0) continue;
      fail(ErrorKind::Index, "the mask does not match the array along axis ", entry.own_axis + i,
           ": the axis has size ", length, " and the mask ", index.shape()[i]);
    }
  }

  // Null unless there is one array, and it is a mask.
  const Array* lone_mask() const {
    const Array* index = entries[0].index;
    return entries.size() == 1 && is_mask(*index) ? index : nullptr;
  }

  Picks pick() const {
    Picks picks{view, place};
    for (size_t i = entries.size(); i-- > 0;) {
      picks.rest = without_axes(picks.rest, entries[i].axis, entries[i].count);
    }
    std::vector<std::pair<size_t, size_t>> unchecked;  // the index, and its axis
    for (const auto& [index, axis, count, own_axis] : entries) {
      if (is_mask(*index)) {
        Picks masked = pick_flat(view, axis, count, flat_nonzero(*index));
        for (AxisIndex& part : masked.indices) picks.add(std::move(part));
      } else {
        unchecked.emplace_back(picks.indices.size(), own_axis);
        picks.add({*index, view.shape()[axis], view.strides()[axis]});
      }
    }
    picks.are_distinct = unchecked.empty();
    if (element_count(picks.index_shape) == 0) return picks;
    for (const auto& [number, axis] : unchecked) {
      AxisIndex& index = picks.indices[number];
      index.positions = checked_positions(index.positions, index.length, axis);
    }
    return picks;
  }
};

bool is_whole_mask(const Array& array, const Subscripts& subscripts, const Key& key) {
  return subscripts.size() == 1 && key.lone_mask() && key.lone_mask()->shape() == array.shape();
}

// Writes elementwise, unless the values depend on how many elements the mask picks.
bool try_masked_write(const Key& key, const Operand& values) {
  const Key::Entry& entry = key.entries[0];
  const Array& mask = *entry.index;
  if (mask.size() == 0) return false;
  Computation computation;
  const DType dtype = key.view.dtype();
  Term term{};
  if (const Array* given = values.array()) {
    Dims shape = without_axes(key.view, entry.axis, entry.count).shape();
    shape.insert_at(key.place, 1);
    const size_t from_end = shape.size() - key.place;
    if (given->ndim() >= from_end && given->shape()[given->ndim() - from_end] != 1) return false;
    const Array each = without_axes(fit_values(*given, shape), key.place, 1);
    warn_of_complex_cast(each.dtype(), dtype);
    term = computation.read(with_axes(each, entry.axis, entry.count), dtype);
  } else {
    term = computation.read(*values.scalar(), dtype);
  }

  const size_t trailing = key.view.ndim() - entry.axis - mask.ndim();
  const Term chosen = computation.read(with_axes(mask, mask.ndim(), trailing));
  computation.write(key.view, term, &chosen);
  computation.run();
  return true;
}

}  // namespace

Picks pick(const Array& array, const Subscripts& subscripts) {
  return Key(array, subscripts).pick();
}

Array get_picked(const Array& array, const Subscripts& subscripts) {
  const Key key(array, subscripts);
  if (is_whole_mask(array, subscripts, key)) return compact(array, *key.lone_mask());
  return deliver("indexing", gather(key.pick()), nullptr);
}

void set_picked(const Array& array, const Subscripts& subscripts, const Operand& values) {
  check_writeable(array);
  const Key key(array, subscripts);
  const Array* given = values.array();
  if (given != nullptr && given->ndim() > 1 && is_whole_mask(array, subscripts, key)) {
    fail(ErrorKind::Type, "a mask of the whole array takes values of at most 1 dimension, not ",
         given->ndim());
  }
  if (key.lone_mask() != nullptr && try_masked_write(key, values)) return;
  const Array source = array_of(values, array.dtype(), array.device());
  if (is_whole_mask(array, subscripts, key)) return spread(array, *key.lone_mask(), source);
  scatter(key.pick(), source);
}

}  // namespace gpuarr
