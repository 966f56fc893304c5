#pragma once

// How the interpreter cuts a task into tiles, and reaches an operand's part of one.

#include <array>

#include "backend/elementwise_task.hpp"

namespace gpuarr::cpu {

// A tile is up to `steps` steps along `axis`, each with the whole of all the faster axes. So an
// operand's elements lie in the same pattern in every tile.
struct Tiling {
  // Shorter runs do not repay decoding the program, so a tile takes several of them.
  static constexpr int64_t kMinElements = 64;
  // A call for a whole run costs about as much as moving this many elements one by one.
  static constexpr int64_t kShortestRun = 16;

  size_t axis;
  int64_t step_elements;
  int64_t steps;

  int64_t elements() const { return steps * step_elements; }
};

// `capacity` is at least `Tiling::kMinElements`.
Tiling choose_tiling(const Dims& shape, int64_t capacity);

// One operand's part of the current tile. It has no constructor, since a task opens few of the
// interpreter's cursors and should not pay for the others.
class Cursor {
 public:
  // `buffer` has room for a tile.
  void open(const ElementwiseTask& task, size_t operand, const Tiling& tiling, std::byte* buffer);
  void move(int64_t bytes) { first_ += bytes; }

  std::byte* first() const { return first_; }
  bool is_contiguous() const { return offset_count_ == 0 && stride_ == itemsize_; }

  // An operand that is broadcast across tiles is gathered only once.
  const std::byte* gather(int count);
  void scatter(const std::byte* values, int count) const;
  void scatter_where(const std::byte* mask, const std::byte* values, int count) const;

 private:
  void tabulate_offsets(const IterationPlan& plan, size_t operand, const Tiling& tiling);

  template <class Visit>
  void for_each_run(int count, Visit visit) const;

  std::byte* first_;
  int64_t itemsize_;
  int64_t stride_;

  // Unless the whole tile is `stride_` apart, it is made of runs of `run_length_` elements that
  // are. Their offsets in bytes repeat, `period_` further on each time.
  int run_length_;
  int offset_count_;
  int64_t period_;
  std::array<int64_t, 2 * Tiling::kMinElements> offsets_;

  std::byte* buffer_;
  const std::byte* buffered_first_;
  int buffered_count_;
};

}  // namespace gpuarr::cpu
