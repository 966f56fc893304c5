#pragma once

// Looking values up among sorted ones.

#include "array/array.hpp"
#include "backend/algorithm_task.hpp"

namespace gpuarr {

// One answer for each value. Both arrays are compared in their common dtype.
Array search(const Array& sorted, const Array& values, SearchAnswer answer);

// `sorter` may be null.
Array searchsorted(const Array& array, const Array& values, SearchAnswer side, const Array* sorter);

// `np.interp` in float64. `xs` and `ys` are vectors of one length, and not empty. `below` and
// `above` are the results beyond the ends, with one element each.
Array interpolate(const Array& places, const Array& xs, const Array& ys, const Array& below,
                  const Array& above);

// How many of the values lie in each bin; see CountTask. `edges` may be null.
Array count_bins(const Array& values, const Array* edges, int64_t bins);

}  // namespace gpuarr
