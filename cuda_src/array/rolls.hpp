#pragma once

// Note [Rolls]
// A pending roll is a copy that starts within its input and wraps round the end. Under a fusion,
// each load beneath it therefore has a *start* along each axis. No executor knows of that: the
// fusion's shape is cut wherever a load wraps, and the program runs once for each box, in which
// every load is an ordinary strided view. So a periodic stencil is one pass, with a few thin boxes
// along its edges. A reduction cannot be cut without changing its order, so it stores rolls first.

#include <functional>
#include <span>
#include <vector>

#include "core/shape.hpp"

namespace gpuarr {

// The starts of one fusion's views.
class Rolls {
 public:
  // Equal starts have equal numbers. Zero is for a view that does not wrap.
  using Id = uint32_t;

  struct Box {
    Dims first;
    Dims shape;
  };

  // For a view with these strides beneath view `outer`, and beneath a roll with `own` starts along
  // the last axes of `shape`.
  Id add(const Dims& shape, const Dims& strides, Id outer, std::span<const int64_t> own);
  // Cuts the shape where a view that is loaded wraps.
  void cut(const Dims& shape, Id id);

  bool has_cuts() const { return !cuts_.empty(); }
  int64_t box_count() const;
  // There must be cuts.
  void for_each_box(const std::function<void(const Box&)>& visit) const;
  // In bytes, from the element that the view would have first if it did not wrap.
  int64_t offset_in(const Box& box, const Dims& strides, Id id) const;

 private:
  std::vector<Dims> starts_;
  std::vector<std::vector<int64_t>> cuts_;  // for each axis, rising from zero to its length
};

}  // namespace gpuarr
