#include "backend/cpu/reduce.hpp"

#include <cstring>
#include <vector>

#include "backend/cpu/windows.hpp"
#include "ops/reducers/table.hpp"

namespace gpuarr::cpu {
namespace {

// A state sees at most this many values before it is summarized, which bounds its rounding errors.
constexpr int64_t kLeafLength = 256;
constexpr int kRowBatch = 16;
constexpr int kColumnBatch = 4;
constexpr int64_t kTileWidth = 512;

template <class Reducer, class Input>
auto reduce_leaf(const Reducer& reducer, const Input* values, int64_t begin, int64_t end) {
  auto state = reducer.start();
  Input batch[kRowBatch] = {};
  for (; end - begin >= kRowBatch; begin += kRowBatch, values += kRowBatch) {
    std::memcpy(batch, values, sizeof(batch));
    reducer.accumulate(state, batch, kRowBatch, {begin, 1});
  }
  for (Input rest[kColumnBatch] = {}; begin < end; begin += kColumnBatch) {
    const auto count = static_cast<int>(std::min<int64_t>(kColumnBatch, end - begin));
    for (int i = 0; i < count; ++i) rest[i] = *values++;
    reducer.accumulate(state, rest, count, {begin, 1});
  }
  return reducer.summarize(state);
}

template <class Reducer>
void reduce_rows(const Reducer& reducer, const ReductionTask& task) {
  const auto nothing = reducer.summarize(reducer.start());
  auto total = nothing;
  Windows windows(task, 1, kLeafLength);
  while (const Window* window = windows.next()) {
    const auto [first, count] = window->length;
    for (int64_t row = 0; row < window->outer.count; ++row) {
      const auto* values = window->slab<typename Reducer::Input>(row);
      auto part = nothing;
      for (int64_t done = 0; done < count; done += kLeafLength) {
        const int64_t end = first + std::min(count, done + kLeafLength);
        const auto leaf = reduce_leaf(reducer, values + done, first + done, end);
        part = done == 0 ? leaf : reducer.merge(part, leaf);
      }
      total = window->opens ? part : reducer.merge(total, part);
      if (window->closes) reducer.finish(total, task.results, window->outer.first + row);
    }
  }
}

template <class Reducer, class Input>
GA_INLINE void accumulate_rows(const Reducer& reducer, typename Reducer::State* __restrict states,
                               const Input* values, const Window& window, int64_t row, int count) {
  const Input* rows[kColumnBatch];
  for (int k = 0; k < kColumnBatch; ++k) rows[k] = values + (k < count ? k : 0) * window.row_pitch;
  for (int64_t i = 0, width = window.inner.count; i < width; ++i) {
    Input batch[kColumnBatch];
    for (int k = 0; k < kColumnBatch; ++k) batch[k] = rows[k][i];
    reducer.accumulate(states[i], batch, count, {row, 1});
  }
}

template <class Reducer>
void reduce_columns(const Reducer reducer, const ReductionTask& task) {
  const int64_t widest = std::min(kTileWidth, task.plan.inner);
  std::vector<typename Reducer::State> states(widest, reducer.start());
  std::vector<typename Reducer::Partial> totals(widest);
  const auto end_leaf = [&](int64_t width, bool is_first) {
    for (int64_t i = 0; i < width; ++i) {
      const auto leaf = reducer.summarize(std::exchange(states[i], reducer.start()));
      totals[i] = is_first ? leaf : reducer.merge(totals[i], leaf);
    }
  };
  Windows windows(task, kTileWidth, kColumnBatch);
  while (const Window* window = windows.next()) {
    const auto [column, width] = window->inner;
    const int64_t end = window->length.first + window->length.count;
    for (int64_t slab = 0; slab < window->outer.count; ++slab) {
      const auto* values = window->slab<typename Reducer::Input>(slab);
      for (int64_t row = window->length.first; row < end; row += kColumnBatch) {
        if (row > 0 && row % kLeafLength == 0) end_leaf(width, row == kLeafLength);
        const auto* batch = values + (row - window->length.first) * window->row_pitch;
        if (end - row >= kColumnBatch) {
          accumulate_rows(reducer, states.data(), batch, *window, row, kColumnBatch);
        } else {
          accumulate_rows(reducer, states.data(), batch, *window, row, static_cast<int>(end - row));
        }
      }
      if (!window->closes) continue;
      end_leaf(width, end <= kLeafLength);
      const int64_t output = (window->outer.first + slab) * task.plan.inner + column;
      for (int64_t i = 0; i < width; ++i) reducer.finish(totals[i], task.results, output + i);
    }
  }
}

}  // namespace

void reduce(const ReductionTask& task) {
  const auto run = [&]<class Reducer>(const Reducer& reducer) {
    if constexpr (!reducers::WholeArraysOnly<Reducer>) {
      if (task.plan.inner > 1) return reduce_columns(reducer, task);
    }
    reduce_rows(reducer, task);
  };
  reducers::visit_family(task.spec, [&]<reducers::Family F>(reducers::FamilyTag<F>) {
    reducers::visit_reducer<F>(task.spec, task.plan.positions, run);
  });
}

}  // namespace gpuarr::cpu
