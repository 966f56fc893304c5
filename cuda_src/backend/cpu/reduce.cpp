#include "backend/cpu/reduce.hpp"

#include <cstring>
#include <vector>

#include "backend/reduction_task.hpp"
#include "ops/reducers/table.hpp"

namespace gpuarr::cpu {
namespace {

// A state sees at most this many values before it is merged pairwise with its neighbours, so that
// rounding errors grow with the logarithm of the length.
constexpr int64_t kLeafLength = 256;
constexpr int kRowBatch = 16;
constexpr int kColumnBatch = 4;
constexpr int64_t kTileWidth = 512;

// Gives `count` consecutive elements of the plan: in place if it can, or else in `buffer`.
template <class T>
const T* read(const ReductionTask& task, int64_t index, int64_t count, T* buffer) {
  if (task.plan.contiguous) return reinterpret_cast<const T*>(task.input) + index;
  const int64_t stride = task.plan.elements.axes[0].stride;
  for (int64_t done = 0; done < count;) {
    const auto [offset, run] = task.plan.elements.locate(index + done);
    const std::byte* source = task.input + offset;
    if (stride == sizeof(T) && run >= count && done == 0) return reinterpret_cast<const T*>(source);
    for (const int64_t end = std::min(count, done + run); done < end; ++done, source += stride) {
      std::memcpy(buffer + done, source, sizeof(T));
    }
  }
  return buffer;
}

int64_t middle_of(int64_t begin, int64_t end) {
  return begin + round_up((end - begin) / 2, kLeafLength);
}

template <class Reducer>
class Reduction {
  using Input = typename Reducer::Input;
  using State = typename Reducer::State;
  using Partial = typename Reducer::Partial;

 public:
  Reduction(const Reducer& reducer, const ReductionTask& task)
      : reducer_(reducer), task_(task), plan_(task.plan) {}

  void reduce_rows() const {
    Input buffer[kLeafLength];
    for (int64_t row = 0; row < plan_.outer; ++row) {
      reducer_.finish(reduce_row(row * plan_.length, 0, plan_.length, buffer), task_.results, row);
    }
  }

  void reduce_columns() const {
    const int64_t widest = std::min(kTileWidth, plan_.inner);
    int64_t levels = 1;
    for (int64_t length = kLeafLength; length < plan_.length; length *= 2) ++levels;
    Workspace work{std::vector<Input>(kColumnBatch * widest), std::vector<State>(widest)};
    std::vector<Partial> partials(levels * widest);
    for (int64_t outer = 0; outer < plan_.outer; ++outer) {
      for (int64_t column = 0; column < plan_.inner; column += kTileWidth) {
        const Tile tile{outer * plan_.length * plan_.inner + column,
                        std::min(kTileWidth, plan_.inner - column)};
        reduce_tile(tile, 0, plan_.length, partials.data(), work);
        for (int64_t i = 0; i < tile.width; ++i) {
          reducer_.finish(partials[i], task_.results, outer * plan_.inner + column + i);
        }
      }
    }
  }

 private:
  struct Tile {
    int64_t first;
    int64_t width;
  };

  struct Workspace {
    std::vector<Input> buffer;
    std::vector<State> states;
  };

  Partial reduce_row(int64_t first, int64_t begin, int64_t end, Input* buffer) const {
    if (end - begin > kLeafLength) {
      const int64_t middle = middle_of(begin, end);
      const Partial left = reduce_row(first, begin, middle, buffer);
      return reducer_.merge(left, reduce_row(first, middle, end, buffer));
    }
    const Input* values = read(task_, first + begin, end - begin, buffer);
    State state = reducer_.start();
    Input batch[kRowBatch] = {};
    for (; end - begin >= kRowBatch; begin += kRowBatch, values += kRowBatch) {
      std::memcpy(batch, values, sizeof(batch));
      reducer_.accumulate(state, batch, kRowBatch, {begin, 1});
    }
    for (Input rest[kColumnBatch] = {}; begin < end; begin += kColumnBatch) {
      const auto count = static_cast<int>(std::min<int64_t>(kColumnBatch, end - begin));
      for (int i = 0; i < count; ++i) rest[i] = *values++;
      reducer_.accumulate(state, rest, count, {begin, 1});
    }
    return reducer_.summarize(state);
  }

  // `partials` has room for one more tile at each level of the recursion.
  void reduce_tile(Tile tile, int64_t begin, int64_t end, Partial* partials,
                   Workspace& work) const {
    if (end - begin > kLeafLength) {
      const int64_t middle = middle_of(begin, end);
      Partial* right = partials + tile.width;
      reduce_tile(tile, begin, middle, partials, work);
      reduce_tile(tile, middle, end, right, work);
      for (int64_t i = 0; i < tile.width; ++i) partials[i] = reducer_.merge(partials[i], right[i]);
      return;
    }
    State* states = work.states.data();
    std::fill_n(states, tile.width, reducer_.start());
    for (; end - begin >= kColumnBatch; begin += kColumnBatch) {
      accumulate_rows(tile, begin, kColumnBatch, work);
    }
    if (begin < end) accumulate_rows(tile, begin, static_cast<int>(end - begin), work);
    for (int64_t i = 0; i < tile.width; ++i) partials[i] = reducer_.summarize(states[i]);
  }

  GA_INLINE void accumulate_rows(Tile tile, int64_t begin, int count, Workspace& work) const {
    const Input* rows[kColumnBatch] = {};
    for (int row = 0; row < kColumnBatch; ++row) {
      rows[row] = row < count ? read(task_, tile.first + (begin + row) * plan_.inner, tile.width,
                                     work.buffer.data() + row * tile.width)
                              : rows[0];
    }
    State* __restrict states = work.states.data();
    for (int64_t i = 0; i < tile.width; ++i) {
      Input batch[kColumnBatch];
      for (int row = 0; row < kColumnBatch; ++row) batch[row] = rows[row][i];
      reducer_.accumulate(states[i], batch, count, {begin, 1});
    }
  }

  const Reducer reducer_;
  const ReductionTask& task_;
  const ReductionPlan& plan_;
};

}  // namespace

void reduce(const ReductionTask& task) {
  const auto run = [&]<class Reducer>(const Reducer& reducer) {
    const Reduction<Reducer> reduction(reducer, task);
    if constexpr (!reducers::WholeArraysOnly<Reducer>) {
      if (task.plan.inner > 1) return reduction.reduce_columns();
    }
    reduction.reduce_rows();
  };
  reducers::visit_family(task.spec, [&]<reducers::Family F>(reducers::FamilyTag<F>) {
    reducers::visit_reducer<F>(task.spec, task.plan.positions, run);
  });
}

}  // namespace gpuarr::cpu
