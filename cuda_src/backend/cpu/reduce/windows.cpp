#include "backend/cpu/reduce/windows.hpp"

#include "backend/cpu/interpreter.hpp"
#include "backend/cpu/runs.hpp"
#include "core/dtype.hpp"

namespace gpuarr::cpu {

Windows::Windows(const ReductionTask& task, int64_t bytes, int64_t most_columns,
                 int64_t row_multiple)
    : task_(task),
      plan_(task.plan),
      itemsize_(itemsize(task.spec.input)),
      most_rows_(plan_.length),
      most_columns_(std::min(most_columns, plan_.inner)) {
  const int64_t fitting_rows = bytes / (itemsize_ * most_columns_);
  if (fitting_rows < plan_.length) {
    most_rows_ = fitting_rows / row_multiple * row_multiple;
  } else if (most_columns_ == plan_.inner) {
    most_outers_ = std::min(plan_.outer, fitting_rows / std::max<int64_t>(plan_.length, 1));
  }
}

const Window* Windows::next() {
  if (!advance()) return nullptr;
  if (plan_.length > 0 && !find_in_place()) fill_buffer();
  return &window_;
}

bool Windows::advance() {
  const auto end_of = [](Producer::Range range) { return range.first + range.count; };
  int64_t outer = window_.outer.first;
  int64_t column = window_.inner.first;
  const int64_t row = window_.closes ? 0 : end_of(window_.length);
  if (window_.closes) {
    column = end_of(window_.inner);
    if (column == plan_.inner) {
      column = 0;
      outer = end_of(window_.outer);
    }
  }
  if (outer == plan_.outer) return false;
  window_.outer = {outer, std::min(most_outers_, plan_.outer - outer)};
  window_.length = {row, std::min(most_rows_, plan_.length - row)};
  window_.inner = {column, std::min(most_columns_, plan_.inner - column)};
  window_.opens = row == 0;
  window_.closes = end_of(window_.length) == plan_.length;
  return true;
}

bool Windows::find_in_place() {
  const IndexMap& map = plan_.elements;
  if (task_.producer != nullptr || map.axes[0].stride != itemsize_) return false;
  const auto index_of = [&](int64_t outer, int64_t row, int64_t column) {
    return (outer * plan_.length + row) * plan_.inner + column;
  };
  const int64_t first = index_of(window_.outer.first, window_.length.first, window_.inner.first);
  const int64_t span =
      index_of(window_.outer.count - 1, window_.length.count - 1, window_.inner.count);
  const auto [offset, run] = map.locate(first);
  window_.values = task_.input + offset;
  window_.row_pitch = plan_.inner;
  window_.outer_pitch = plan_.length * plan_.inner;
  if (plan_.contiguous || run >= span) return true;

  // What remains is a cropped matrix, with gaps between its rows or between its slabs.
  if (map.rank != 2 || map.axes[1].stride % itemsize_ != 0) return false;
  const int64_t pitch = map.axes[1].stride / itemsize_;
  if (map.axes[0].length.value() == window_.outer_pitch) {
    window_.outer_pitch = pitch;
    return true;
  }
  window_.row_pitch = pitch;
  window_.outer_pitch = plan_.length * pitch;
  return map.axes[0].length.value() == plan_.inner && plan_.inner >= kDenseWidth;
}

void Windows::fill_buffer() {
  if (!buffer_) buffer_ = allocate_lines(most_outers_ * most_rows_ * most_columns_ * itemsize_);
  auto* const buffer = reinterpret_cast<std::byte*>(buffer_.get());
  const int64_t width = window_.inner.count;
  window_.values = buffer;
  window_.row_pitch = width;
  window_.outer_pitch = window_.length.count * width;
  if (task_.producer != nullptr) return task_.producer->produce(window_, buffer, interpret);

  const int64_t first_row = window_.outer.first * plan_.length + window_.length.first;
  if (width == plan_.inner) return gather(first_row * width, window_.size(), buffer);
  for (int64_t row = 0; row < window_.length.count; ++row) {
    gather((first_row + row) * plan_.inner + window_.inner.first, width,
           buffer + row * width * itemsize_);
  }
}

void Windows::gather(int64_t index, int64_t count, std::byte* destination) const {
  const IndexMap& map = plan_.elements;
  for (const int64_t end = index + count; index < end;) {
    const auto [offset, run] = map.locate(index);
    const int64_t taken = map.rank == 1 ? end - index : std::min(run, end - index);
    gather_run(task_.input + offset, map.axes[0].stride, itemsize_, taken, destination);
    destination += taken * itemsize_;
    index += taken;
  }
}

}  // namespace gpuarr::cpu
