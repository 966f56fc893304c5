#pragma once

// The work that is neither elementwise nor a reduction. Pointers are to the device, and to dense
// elements unless there are strides. A task has at least one element, and nothing here need outlive
// the call that queues it. Back ends take all of their scratch memory before they write a result,
// so a task that ran out of memory can be run again.

#include <array>
#include <span>
#include <variant>

#include "backend/product_task.hpp"
#include "backend/random_task.hpp"
#include "core/dtype.hpp"
#include "core/iteration_plan.hpp"
#include "core/lines.hpp"
#include "ops/sort_key.hpp"
#include "ops/ufunc_table.hpp"

namespace gpuarr {

// Copies between a plain array and the elements of another that index arrays pick.
struct MoveTask {
  static constexpr size_t kMaxIndices = 4;
  // The plan's operands. The first only sets the order of the walk.
  enum Operand : uint8_t { kWalk, kPlain, kPicked, kMask, kFirstIndex };

  // Adds `stride` times its element, plus `length` if that is negative, to the picked address.
  // A length of zero stands for offsets in bytes, which have no bounds.
  struct Index {
    const std::byte* data;
    DType dtype;
    int64_t length;
    int64_t stride;
  };

  bool gathers;  // into `plain`; otherwise from it
  int64_t itemsize;
  IterationPlan plan;
  std::byte* plain;
  std::byte* picked;
  const std::byte* mask;  // of the elements to move; null for all
  std::span<const Index> indices;
};

// Says of each key whether no later one equals it.
struct MarkLastTask {
  int64_t count;
  const int64_t* keys;
  bool* is_last;
};

// A mask with a bit for each flag, in whole *stretches*.
struct PackedMask {
  static constexpr int kWordBits = 32;
  static constexpr int kStretchWords = 32;
  static constexpr int kStretchBits = kStretchWords * kWordBits;

  int64_t stretches;
  uint32_t* words;
  int64_t* ends;  // how many bits are set up to the end of each stretch
};

// Sets a bit for each of the `flags` that is not zero.
struct PackMaskTask {
  int64_t count;
  const uint8_t* flags;
  PackedMask mask;
};

// Keeps the elements whose bit is set, in order.
struct CompactTask {
  PackedMask mask;
  int64_t itemsize;
  const std::byte* input;  // null for the elements' positions, as int64
  std::byte* output;
};

// The reverse: gives the elements whose bit is set the inputs, in order.
struct SpreadTask {
  PackedMask mask;
  int64_t itemsize;
  const std::byte* input;
  std::byte* output;
};

// Lines that are longer than this must be rows, with an `inner` of 1, to be sorted or selected in.
constexpr int64_t longest_strided_line(DType dtype, bool gives_positions) {
  return gives_positions && itemsize(dtype) == 8 ? 2048 : 4096;
}

// Sorts each line of real numbers.
struct SortTask {
  DType dtype;
  Lines lines;
  bool gives_positions;  // as int64, in a stable order; the lines are then shorter than 2^32
  const std::byte* input;
  std::byte* output;  // may be `input`, unless it gives positions
  bool descends = false;
  // Unless this is zero, `output` already holds an order of each line, in which ties are to stay.
  // The lines are then long rows, and the input's elements are this many apart.
  int64_t refining_step = 0;

  template <class Bits>
  KeyCodec<Bits> codec() const {
    const KeyCodec<Bits> rising(dtype, gives_positions);
    return descends ? rising.reversed() : rising;
  }
};

// Finds in each line of real numbers those that a sort would put at some ranks, and just after.
struct SelectTask {
  DType dtype;
  Lines lines;
  const std::byte* input;
  int64_t rank_count;
  const int64_t* ranks;  // of shape (rank_count), or (rank_count, lines); they are clipped
  bool has_ranks_per_line;
  bool nan_wins;     // whether a line with a NaN gives NaN
  std::byte* lower;  // both of shape (rank_count, lines)
  std::byte* upper;

  GA_INLINE int64_t rank_of(int64_t which, int64_t line) const {
    const int64_t rank = ranks[has_ranks_per_line ? which * lines.count() + line : which];
    return greater<int64_t>(0, lesser(rank, lines.length - 1));
  }
};

// Left and Right are where a value would be inserted, as int64. Found is a bool.
enum class SearchAnswer : uint8_t { Left, Right, Found };

struct SearchTask {
  DType dtype;
  SearchAnswer answer;
  int64_t length;  // may be zero
  const std::byte* sorted;
  int64_t count;
  const std::byte* values;
  std::byte* answers;
};

// The line through some points, at each of the `places`.
struct InterpolateTask {
  int64_t length;    // at least one
  const double* xs;  // rising
  const double* ys;
  const double* below;  // the result before the first point
  const double* above;  // and after the last
  int64_t count;
  const double* places;
  double* results;  // may be `places`
};

// `ufunc.accumulate` along each line. The ufunc's loop takes two of `dtype` and gives one.
struct ScanTask {
  Ufunc ufunc;
  DType dtype;
  Lines lines;
  const std::byte* input;
  std::byte* output;  // may be `input`
};

// `ufunc.reduceat` along each line, with a loop as for a scan.
struct FoldTask {
  Ufunc ufunc;
  DType dtype;
  DType kept_as;  // in a seeded fold, a total is cast to this and back between steps
  Lines lines;
  const std::byte* input;
  int64_t segments;
  const int64_t* starts;  // null for one segment that is the whole line
  bool is_seeded;         // whether `results` holds the values to start from
  const uint8_t* mask;    // null, or which elements take part in a seeded fold
  std::byte* results;     // of shape (outer, segments, inner)

  GA_INLINE bool is_stepwise() const { return mask != nullptr || kept_as != dtype; }
};

// A histogram of real numbers. Those outside it are not counted.
struct CountTask {
  DType dtype;
  int64_t count;
  const std::byte* values;
  int64_t bins;
  const std::byte* edges;  // bins + 1 of `edge_dtype(dtype)`; null if integers name their bins
  int64_t* counts;
};

constexpr DType edge_dtype(DType values) {
  return values == DType::Float16 || values == DType::Float32 ? DType::Float32 : DType::Float64;
}

// The sum of the weights in each bin, which does not depend on their order. An empty bin gets -0.
struct TallyTask {
  static constexpr int64_t kScratchPerBin = 32;

  DType dtype;            // int64 or float64
  int64_t count;          // below 2^31
  const int64_t* labels;  // each weight's bin, perhaps from the end; others are not counted
  const std::byte* weights;
  int64_t bins;
  std::byte* totals;
};

// Result i is the sum over k of `signal[i + k - before] * kernel[k]`, where both exist.
struct SlideTask {
  DType dtype;  // of all three: inexact but not float16, or uint32 or uint64
  int64_t length;
  const std::byte* signal;
  int64_t taps;
  const std::byte* kernel;
  int64_t before;
  int64_t count;
  std::byte* results;
};

using AlgorithmTask =
    std::variant<MoveTask, MarkLastTask, PackMaskTask, CompactTask, SpreadTask, SortTask,
                 SelectTask, SearchTask, InterpolateTask, ScanTask, FoldTask, CountTask, TallyTask,
                 ProductTask, SlideTask, RandomTask>;

// For a profiler.
inline const char* name_of(const AlgorithmTask& task) {
  constexpr std::array kNames{"index", "mark last", "pack mask", "compact",         "spread",
                              "sort",  "select",    "search",    "interpolate",     "scan",
                              "fold",  "count",     "tally",     "integer product", "sliding sums",
                              "random"};
  static_assert(kNames.size() == std::variant_size_v<AlgorithmTask>);
  return kNames[task.index()];
}

}  // namespace gpuarr
