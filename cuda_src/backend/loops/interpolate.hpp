#pragma once

// Piecewise linear interpolation; see Note [Shared loops].

#include "backend/loops/search.hpp"

namespace gpuarr::loops {

struct InterpolateOne {
  InterpolateTask task;

  GA_INLINE void operator()(int64_t i) const { task.results[i] = value_at(task.places[i]); }

  GA_INLINE double value_at(double x) const {
    const int64_t last = task.length - 1;
    if (x > task.xs[last]) return *task.above;
    if (x < task.xs[0]) return *task.below;
    if (last == 0 || x == task.xs[last]) return task.ys[last];
    if (math::is_nan(x)) return x;
    const int64_t at = interval_of(x);
    const double x0 = task.xs[at];
    const double x1 = task.xs[at + 1];
    const double y0 = task.ys[at];
    const double y1 = task.ys[at + 1];
    if (x == x0) return y0;
    const double slope = (y1 - y0) / (x1 - x0);
    // An infinite end spoils one direction, and perhaps not the other.
    if (const double y = slope * (x - x0) + y0; !math::is_nan(y)) return y;
    const double y = slope * (x - x1) + y1;
    return math::is_nan(y) && y0 == y1 ? y0 : y;
  }

  // Most grids are even, and then a guess saves the search.
  GA_INLINE int64_t interval_of(double x) const {
    const int64_t last = task.length - 1;
    const double share = (x - task.xs[0]) / (task.xs[last] - task.xs[0]);
    if (share >= 0 && share < 1) {
      const int64_t guess =
          lesser(static_cast<int64_t>(share * static_cast<double>(last)), last - 1);
      if (task.xs[guess] <= x && x < task.xs[guess + 1]) return guess;
    }
    return count_leading(last - 1, [&](int64_t at) { return task.xs[at + 1] <= x; });
  }
};

}  // namespace gpuarr::loops
