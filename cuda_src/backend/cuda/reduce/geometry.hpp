#pragma once

// How the kernels share out a plan's (outer, length, inner) among threads. Portable.
// Everything here bears on the order of additions; see Note [Order of additions].

#include "backend/cuda/warp.hpp"
#include "core/divisor.hpp"

namespace gpuarr::cuda {

inline constexpr int kReduceThreads = 256;

// How many blocks of a kernel a multiprocessor holds, which bounds their registers.
inline constexpr int kRowBlocksResident = 4;
inline constexpr int kThinBlocksResident = 4;

// What a thread loads at a time. It keeps about 64 bytes in flight, which covers the latency of
// memory at the occupancy that these kernels reach.
struct Batching {
  int row_chunk;      // consecutive elements of a row
  int row_chunks;     // how many of those are in flight
  int column_width;   // neighbouring columns
  int column_rows;    // how many rows of those are in flight
  int column_blocks;  // how many blocks of the column kernel are resident
  int thin_elements;  // single elements, of several outputs
  int itemsize;
  int partial_bytes;  // the size of the reducer's Partial
};

// How many of a thin thread's elements belong to one output; otherwise it is all of them. The
// shorter the axis, the more outputs a thread takes on instead of computing masks.
inline constexpr int kShallowDepth = 2;
inline constexpr int kMiddleDepth = 4;

GA_INLINE constexpr Batching batching_for(int itemsize, int partial_bytes) {
  Batching batching{};
  batching.row_chunk = greater(4, 16 / itemsize);
  batching.row_chunks = 64 / (batching.row_chunk * itemsize);
  // Each column's state takes registers, and then shared memory.
  batching.column_width = lesser(8, 16 / itemsize);
  while (batching.column_width * partial_bytes > 128) batching.column_width /= 2;
  // The largest states spill unless there are fewer blocks, which then need more in flight.
  const bool crowded = batching.column_width * partial_bytes == 128;
  batching.column_blocks = crowded ? 2 : 3;
  batching.column_rows = crowded || batching.column_width * itemsize < 16 ? 8 : 4;
  batching.thin_elements = lesser(16, 64 / itemsize);
  batching.itemsize = itemsize;
  batching.partial_bytes = partial_bytes;
  return batching;
}

template <class Reducer>
inline constexpr Batching kBatching = batching_for(sizeof(typename Reducer::Input),
                                                   sizeof(typename Reducer::Partial));

// When outputs are too few to fill the GPU, the reduced axis is cut into spans, and a second kernel
// merges their partial results.
struct Split {
  Divisor spans;
  int64_t span_length;
};

// `inner` is 1. A team of 2^team_bits threads takes one span of one row.
struct RowGeometry {
  int64_t rows;
  int64_t length;
  int team_bits;
  Divisor step;  // from one of a thread's chunks to its next
  Split split;
};

// A block takes one span of a tile of columns, `fold` rows at a time. A tile as wide as `inner`
// makes those rows one run of elements, which a thread's chunk may cross.
struct ColumnGeometry {
  int64_t length;
  int64_t inner;
  Divisor tiles;
  int tile_width;
  int fold;
  Divisor step;
  Split split;
};

// Each thread reduces whole outputs on its own.
struct ThinGeometry {
  int64_t outputs;
  int length;
  int depth;
  Divisor inner;
};

// A block merges all the spans of 2^width_bits outputs.
struct MergeGeometry {
  int64_t outputs;
  int64_t spans;
  int width_bits;
};

}  // namespace gpuarr::cuda
