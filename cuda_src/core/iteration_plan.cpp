#include "core/iteration_plan.hpp"

#include <cstdlib>

namespace gpuarr {
namespace {

enum class Verdict : uint8_t { NoOpinion, Faster, NotFaster };

// An axis is faster than another only if every operand that moves along both says so.
Verdict compare_axes(const StrideTable& strides, size_t axis, size_t other) {
  Verdict verdict = Verdict::NoOpinion;
  for (size_t operand = 0; operand < strides.operand_count(); ++operand) {
    const int64_t step = std::abs(strides.at(operand, axis));
    const int64_t other_step = std::abs(strides.at(operand, other));
    if (step == 0 || other_step == 0) continue;
    if (step >= other_step) return Verdict::NotFaster;
    verdict = Verdict::Faster;
  }
  return verdict;
}

// Whether one step along `outer` takes every operand just past the end of `inner`.
bool continues(const StrideTable& strides, size_t outer, size_t inner, int64_t inner_length) {
  for (size_t operand = 0; operand < strides.operand_count(); ++operand) {
    if (strides.at(operand, outer) != strides.at(operand, inner) * inner_length) return false;
  }
  return true;
}

}  // namespace

void StrideTable::add(const Dims& shape, const Dims& strides) {
  // As `broadcast_strides`, without the copy.
  for (size_t back = ndim_; back > 0; --back) {
    const bool moves = back <= shape.size() && shape[shape.size() - back] != 1;
    strides_.push_back(moves ? strides[shape.size() - back] : 0);
  }
  ++operand_count_;
}

Dims common_axis_order(const StrideTable& strides) {
  Dims order = c_axis_order(strides.ndim());
  // The comparison is not transitive, so the result depends on the method: this is an insertion
  // sort from the fast end, which looks past the axes that it cannot compare.
  for (size_t from = order.size(); from-- > 0;) {
    size_t to = from;
    for (size_t next = from + 1; next < order.size(); ++next) {
      const Verdict verdict = compare_axes(strides, order[from], order[next]);
      if (verdict == Verdict::NotFaster) break;
      if (verdict == Verdict::Faster) to = next;
    }
    std::rotate(order.begin() + from, order.begin() + from + 1, order.begin() + to + 1);
  }
  return order;
}

Dims joined_axis_order(const StrideTable& strides) {
  Dims order = c_axis_order(strides.ndim());
  // The same sort, from the slow end.
  for (size_t from = 1; from < order.size(); ++from) {
    size_t to = from;
    for (size_t before = from; before-- > 0;) {
      const Verdict verdict = compare_axes(strides, order[before], order[from]);
      if (verdict == Verdict::NotFaster) break;
      if (verdict == Verdict::Faster) to = before;
    }
    std::rotate(order.begin() + to, order.begin() + from, order.begin() + from + 1);
  }
  return order;
}

bool IterationPlan::is_even_from(size_t operand, size_t axis) const {
  for (size_t inner = axis + 1; inner < shape.size(); ++inner) {
    if (strides.at(operand, inner - 1) != strides.at(operand, inner) * shape[inner]) return false;
  }
  return true;
}

IterationPlan plan_iteration(const Dims& shape, const StrideTable& strides, size_t leader) {
  Dims steps(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) steps[axis] = strides.at(leader, axis);

  Dims lengths;
  Dims kept_axes;  // the fastest of each run of merged axes
  for (const int64_t axis : stored_axis_order(shape, steps)) {
    if (shape[axis] == 1) continue;
    if (!kept_axes.empty() && continues(strides, kept_axes.back(), axis, shape[axis])) {
      lengths.back() *= shape[axis];
      kept_axes.back() = axis;
    } else {
      lengths.push_back(shape[axis]);
      kept_axes.push_back(axis);
    }
  }
  if (lengths.empty()) lengths.push_back(1);

  IterationPlan plan{lengths, StrideTable(lengths.size())};
  steps.resize(lengths.size());
  for (size_t operand = 0; operand < strides.operand_count(); ++operand) {
    for (size_t i = 0; i < kept_axes.size(); ++i) steps[i] = strides.at(operand, kept_axes[i]);
    plan.strides.add(lengths, steps);
  }
  return plan;
}

}  // namespace gpuarr
