#pragma once

// The elements of an array that index arrays pick, and copying from and to them.

#include <functional>
#include <vector>

#include "array/array.hpp"

namespace gpuarr {

// Positions along one axis. They are integers within it, and may count from its end.
struct AxisIndex {
  Array positions;
  int64_t length;
  int64_t stride;
};

// The picked elements have the shape of `rest`, with `index_shape` inserted before axis `place`.
struct Picks {
  Array rest;  // the array without the axes that are indexed
  size_t place = 0;
  std::vector<AxisIndex> indices{};
  Dims index_shape{};  // that all of the positions broadcast to
  bool are_distinct = false;

  Dims shape() const;
  // Refuses positions that do not broadcast with those before.
  void add(AxisIndex index);
};

// A broadcast can stand for so many that checking them would take hours.
void refuse_absurd_indices(const Array& integers);

// Refuses integers that are out of range for `axis`, which makes it wait. Returns them as a task
// can read them.
Array checked_positions(const Array& integers, int64_t length, size_t axis);

// Takes `count` axes from `first` as one, in C order. The positions must be within that.
Picks pick_flat(const Array& array, size_t first, size_t count, const Array& positions);

// `array` without `count` axes from `first`.
Array without_axes(const Array& array, size_t first, size_t count);

// `array` with `count` new axes of length one before axis `first`.
Array with_axes(const Array& array, size_t first, size_t count);

// One int64 for each pick, in `index_shape`: its position among all of the indexed axes in C order.
Array flat_positions(const Picks& picks);

// Into `result`, which has the picks' shape and dtype and shares no memory with them.
void gather(const Picks& picks, const Array& result);
Array gather(const Picks& picks);

// Broadcasts and casts as an assignment does. Of several picks of an element, the last wins.
void scatter(const Picks& picks, const Array& values);

// The bytes in the indexed array, the indices and `values`, which may be null.
int64_t operand_bytes(const Picks& picks, const Array* values);

// For a write that takes `scratch_each` bytes a position: calls `visit` with consecutive parts of
// the picks, each of fewer than 2^31 positions, and with their values. If there is no room for a
// part, that is found before the first. `values` broadcast to the picks' shape, or are null.
// Picks whose scratch is within `whole_budget` bytes are one part.
using PartVisitor = std::function<void(const Picks& part, const Array* values)>;
void for_each_part(const Picks& picks, const Array* values, int64_t scratch_each,
                   const PartVisitor& visit, int64_t whole_budget = 0);

// `values` with as many axes as `shape`, if an assignment can broadcast them to it.
Array fit_values(const Array& values, const Dims& shape);

// `operand`, or a copy if writing anywhere in the storage of `destination` could change it.
Array apart_from(const Array& destination, const Array& operand);

}  // namespace gpuarr
