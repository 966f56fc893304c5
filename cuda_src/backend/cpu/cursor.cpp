#include "backend/cpu/cursor.hpp"

#include <cstring>

#include "backend/cpu/runs.hpp"
#include "core/dtype.hpp"

namespace gpuarr::cpu {

Tiling choose_tiling(const Dims& shape, int64_t capacity) {
  // Runs are cheap to gather, so it pays to take several until they fill an eighth of a tile.
  const int64_t fewest =
      std::max(Tiling::kMinElements, shape.back() < Tiling::kShortestRun ? 0 : capacity / 8);
  Tiling tiling{shape.size() - 1, 1, 0};
  while (tiling.axis > 0 && tiling.step_elements * shape[tiling.axis] < fewest) {
    tiling.step_elements *= shape[tiling.axis--];
  }
  tiling.steps = std::min(shape[tiling.axis], capacity / tiling.step_elements);
  return tiling;
}

void Cursor::open(const ElementwiseTask& task, size_t operand, const Tiling& tiling,
                  std::byte* buffer) {
  first_ = task.operands[operand];
  itemsize_ = itemsize(task.program.operand_dtypes[operand]);
  stride_ = task.plan.strides.at(operand, task.plan.shape.size() - 1);
  run_length_ = 0;
  offset_count_ = 0;
  buffer_ = buffer;
  buffered_first_ = nullptr;
  buffered_count_ = 0;
  if (!task.plan.is_even_from(operand, tiling.axis)) tabulate_offsets(task.plan, operand, tiling);
}

void Cursor::tabulate_offsets(const IterationPlan& plan, size_t operand, const Tiling& tiling) {
  const bool by_runs = plan.shape.back() >= Tiling::kShortestRun;
  run_length_ = by_runs ? static_cast<int>(plan.shape.back()) : 1;
  const int64_t step_runs = tiling.step_elements / run_length_;
  const int64_t steps = std::min<int64_t>(tiling.steps, offsets_.size() / step_runs);
  offsets_[0] = 0;
  int64_t known = 1;
  for (size_t axis = plan.shape.size() - (by_runs ? 1 : 0); axis-- > tiling.axis;) {
    const int64_t stride = plan.strides.at(operand, axis);
    const int64_t total = known * (axis == tiling.axis ? steps : plan.shape[axis]);
    for (int64_t i = known; i < total; ++i) offsets_[i] = offsets_[i - known] + stride;
    known = total;
  }
  offset_count_ = static_cast<int>(known);
  period_ = steps * plan.strides.at(operand, tiling.axis);
}

// Calls `visit(index, address, length)`, where `index` is that of the run's first element.
template <class Visit>
GA_INLINE void Cursor::for_each_run(int count, Visit visit) const {
  if (offset_count_ == 0) return visit(0, first_, count);
  const int64_t length = run_length_;
  const int64_t runs = count / run_length_;
  for (int64_t done = 0, base = 0; done < runs; done += offset_count_, base += period_) {
    std::byte* const first = first_ + base;
    const int64_t taken = std::min<int64_t>(offset_count_, runs - done);
    if (length == 1) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < taken; ++i) visit(done + i, first + offsets_[i], 1);
    } else {
      for (int64_t i = 0; i < taken; ++i) visit((done + i) * length, first + offsets_[i], length);
    }
  }
}

const std::byte* Cursor::gather(int count) {
  if (first_ == buffered_first_ && count <= buffered_count_) return buffer_;
  visit_word(itemsize_, [&]<class Word>(Word) {
    for_each_run(count, [values = buffer_, this](int64_t i, const std::byte* run, int64_t length) {
      if (length == 1) {
        std::memcpy(values + i * sizeof(Word), run, sizeof(Word));
      } else {
        gather_run(run, stride_, sizeof(Word), length, values + i * sizeof(Word));
      }
    });
  });
  buffered_first_ = first_;
  buffered_count_ = count;
  return buffer_;
}

void Cursor::scatter(const std::byte* values, int count) const {
  if (values == first_ && is_contiguous()) return;
  visit_word(itemsize_, [&]<class Word>(Word) {
    for_each_run(count, [values, this](int64_t i, std::byte* run, int64_t length) {
      if (length == 1) {
        std::memcpy(run, values + i * sizeof(Word), sizeof(Word));
      } else {
        scatter_run(run, stride_, sizeof(Word), length, values + i * sizeof(Word));
      }
    });
  });
}

void Cursor::scatter_where(const std::byte* mask, const std::byte* values, int count) const {
  visit_word(itemsize_, [&]<class Word>(Word) {
    for_each_run(count, [=, stride = stride_](int64_t first, std::byte* run, int64_t length) {
      for (int64_t i = first; i < first + length; ++i, run += stride) {
        if (mask[i] != std::byte{0}) std::memmove(run, values + i * sizeof(Word), sizeof(Word));
      }
    });
  });
}

}  // namespace gpuarr::cpu
