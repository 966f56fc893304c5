#include "array/searching.hpp"

#include "array/algorithm.hpp"
#include "array/picks.hpp"

namespace gpuarr {

Array search(const Array& sorted, const Array& values, SearchAnswer answer) {
  const DType dtype = promote_types(sorted.dtype(), values.dtype());
  const Array haystack = densified(as_dtype(sorted, dtype));
  const Array needles = densified(as_dtype(values, dtype));
  Array answers = Array::empty(
      values.shape(), answer == SearchAnswer::Found ? DType::Bool : DType::Int64, values.device());
  perform({&haystack, &needles}, {&answers}, [&](const Access& access) {
    return SearchTask{dtype,
                      answer,
                      haystack.size(),
                      access.read(haystack),
                      needles.size(),
                      access.read(needles),
                      access.write(answers)};
  });
  return answers;
}

Array searchsorted(const Array& array, const Array& values, SearchAnswer side,
                   const Array* sorter) {
  if (array.ndim() != 1) {
    fail(ErrorKind::Value, "searchsorted: the array must have 1 dimension, not ", array.ndim());
  }
  if (sorter == nullptr) return deliver("searchsorted", search(array, values, side), nullptr);
  if (!is_integer(sorter->dtype()) || sorter->ndim() != 1) {
    fail(ErrorKind::Type, "searchsorted: sorter must be integers in 1 dimension");
  }
  const Array order = as_dtype(*sorter, DType::Int64);
  if (order.size() != array.size() ||
      (order.size() > 0 && (smallest_of(order) < 0 || largest_of(order) >= array.size()))) {
    fail(ErrorKind::Value, "searchsorted: sorter must hold one position in the array for each of ",
         "its ", array.size(), " elements");
  }
  return searchsorted(gather(pick_flat(array, 0, 1, order)), values, side, nullptr);
}

Array interpolate(const Array& places, const Array& xs, const Array& ys, const Array& below,
                  const Array& above) {
  const auto doubles = [](const Array& array) {
    return densified(as_dtype(array, DType::Float64));
  };
  Array results = Array::empty(places.shape(), DType::Float64, places.device());
  // Places that have to be computed or converted wait where their results will go.
  const bool are_ready = is_dense_as(places, DType::Float64) && !places.storage()->is_pending();
  if (!are_ready) assign(results, places);
  const std::array inputs{doubles(xs), doubles(ys), doubles(below), doubles(above),
                          are_ready ? places : results};
  perform({&inputs[0], &inputs[1], &inputs[2], &inputs[3], &inputs[4]}, {&results},
          [&](const Access& access) {
            const auto read = [&](size_t i) { return read_as<double>(access, inputs[i]); };
            return InterpolateTask{
                xs.size(), read(0),       read(1), read(2),
                read(3),   places.size(), read(4), write_as<double>(access, results)};
          });
  return results;
}

Array count_bins(const Array& values, const Array* edges, int64_t bins) {
  const DType dtype = values.dtype();
  const bool fits = edges == nullptr ? !is_inexact(dtype)
                                     : !is_complex(dtype) && edges->dtype() == edge_dtype(dtype) &&
                                           edges->shape() == Dims{bins + 1};
  if (!fits) fail(ErrorKind::Type, "these edges cannot count values of ", name_of(dtype));
  Array counts = Array::empty({bins}, DType::Int64, values.device());
  if (values.size() == 0) {
    assign(counts, integer(0));
    return counts;
  }
  // As a byte, a true bool need not be 1.
  const Array numbers = dtype == DType::Bool ? astype(values, DType::UInt8) : values;
  const Array dense = densified(numbers, numbers.axis_order(Order::Keep));
  const Array bounds = edges ? densified(*edges) : dense;
  perform({&dense, &bounds}, {&counts}, [&](const Access& access) {
    return CountTask{dense.dtype(),
                     dense.size(),
                     access.read(dense),
                     bins,
                     edges ? access.read(bounds) : nullptr,
                     write_as<int64_t>(access, counts)};
  });
  return counts;
}

}  // namespace gpuarr
