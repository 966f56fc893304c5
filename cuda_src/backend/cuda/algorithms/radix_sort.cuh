#pragma once

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <utility>

#include "backend/cuda/algorithms/radix_sort.hpp"
#include "backend/cuda/gpu.hpp"
#include "core/counters.hpp"
#include "ops/word_size.hpp"

namespace gpuarr::cuda {

template <class Key, bool HasValues>
cudaError_t call_cub(RadixSort& sort, cub::DoubleBuffer<Key>& keys,
                     cub::DoubleBuffer<uint32_t>& values) {
  using Whole = cub::DeviceRadixSort;
  using Rows = cub::DeviceSegmentedRadixSort;
  constexpr int kBits = 8 * sizeof(Key);
  const auto narrow_count = static_cast<int>(sort.count);
  if constexpr (HasValues) {
    if (sort.rows == 1) {
      return Whole::SortPairs(sort.work, sort.work_bytes, keys, values,
                              static_cast<uint32_t>(sort.count), 0, kBits, stream());
    }
    return Rows::SortPairs(sort.work, sort.work_bytes, keys, values, narrow_count, sort.rows,
                           sort.row_starts, sort.row_starts + 1, 0, kBits, stream());
  } else {
    if (sort.rows == 1) {
      return Whole::SortKeys(sort.work, sort.work_bytes, keys, sort.count, 0, kBits, stream());
    }
    return Rows::SortKeys(sort.work, sort.work_bytes, keys, narrow_count, sort.rows,
                          sort.row_starts, sort.row_starts + 1, 0, kBits, stream());
  }
}

template <bool HasValues>
void radix_sort(RadixSort& sort) {
  visit_size(sort.key_bytes, [&]<class Key>(Key) {
    if constexpr (Integer<Key>) {
      cub::DoubleBuffer<Key> keys(reinterpret_cast<Key*>(sort.keys[0]),
                                  reinterpret_cast<Key*>(sort.keys[1]));
      cub::DoubleBuffer<uint32_t> values(sort.values[0], sort.values[1]);
      check(call_cub<Key, HasValues>(sort, keys, values), "sorting");
      if (sort.work == nullptr) return;
      if (keys.selector != 0) std::swap(sort.keys[0], sort.keys[1]);
      if (values.selector != 0) std::swap(sort.values[0], sort.values[1]);
      increment(Counter::Launches);
    }
  });
}

}  // namespace gpuarr::cuda
