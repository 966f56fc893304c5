#pragma once

// Note [Windows]
// The CPU reduces its operand one cache-sized window at a time. A window is read in place if it can
// be, and is otherwise gathered, or computed by the task's producer, into one buffer. Windows
// end only where the loops would pause anyway, so all three ways give the same bits; see
// Note [Order of additions].

#include <memory>

#include "backend/producer.hpp"
#include "backend/reduction_task.hpp"

namespace gpuarr::cpu {

struct alignas(64) CacheLine {
  std::byte bytes[64];
};

// Leaves the memory as it finds it.
inline std::unique_ptr<CacheLine[]> allocate_lines(size_t bytes) {
  return std::make_unique_for_overwrite<CacheLine[]>(ceil_div(bytes, sizeof(CacheLine)));
}

// A part of (outer, length, inner). Elements are adjacent along the last of the three that the plan
// has, and along `length` too if `inner` is less than `Windows::kDenseWidth`.
struct Window : Producer::Tile {
  const std::byte* values;
  int64_t outer_pitch;  // in elements, like the next
  int64_t row_pitch;
  bool opens;   // whether it holds the first values of its outputs
  bool closes;  // or the last

  template <class T>
  const T* slab(int64_t index) const {
    return reinterpret_cast<const T*>(values) + index * outer_pitch;
  }
};

// Covers the operand once. The windows of the same outputs follow one another, in order.
class Windows {
 public:
  // Stays in any second-level cache, and is large enough to repay planning a producer's tasks.
  static constexpr int64_t kBytes = int64_t{64} * 1024;
  static constexpr int64_t kDenseWidth = 128;

  // A window has at most `most_columns` columns. Unless it closes, its rows are a multiple of
  // `row_multiple`. That many rows of the widest window must fit in `bytes`.
  Windows(const ReductionTask& task, int64_t bytes, int64_t most_columns, int64_t row_multiple);

  // Gives null after the last. The window before is gone.
  const Window* next();

  // Leaves out what remains of the current outputs' values.
  void close() { window_.closes = true; }

 private:
  bool advance();
  bool find_in_place();
  void fill_buffer();
  void gather(int64_t index, int64_t count, std::byte* destination) const;

  const ReductionTask& task_;
  const ReductionPlan& plan_;
  int64_t itemsize_;
  int64_t most_outers_ = 1;
  int64_t most_rows_;
  int64_t most_columns_;
  Window window_{};
  std::unique_ptr<CacheLine[]> buffer_;
};

}  // namespace gpuarr::cpu
