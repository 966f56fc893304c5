#pragma once

#include <functional>

#include "backend/elementwise_task.hpp"

namespace gpuarr {

// The operand of a reduction when it is not stored: a program that computes its elements. Nothing
// here need outlive the call that queues the reduction.
struct Producer {
  struct Range {
    int64_t first;
    int64_t count;
  };

  // A part of the plan's (outer, length, inner), with at least one element.
  struct Tile {
    Range outer;
    Range length;
    Range inner;

    int64_t size() const { return outer.count * length.count * inner.count; }
  };

  // Its one store is to its last operand, for which there are neither strides nor a pointer.
  const Program& program;
  std::span<std::byte* const> inputs;
  std::span<const Scalar> arguments;

  // The axes in the order of the reduction's plan: the outer ones, the reduced, and the inner.
  Dims shape;
  StrideTable strides;
  size_t first_reduced;
  size_t first_inner;

  // Calls `run` with the tasks that together store the tile densely at `destination`.
  void produce(const Tile& tile, std::byte* destination,
               const std::function<void(const ElementwiseTask&)>& run) const;
};

}  // namespace gpuarr
