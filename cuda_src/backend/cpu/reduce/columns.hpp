#pragma once

// Reduces plans whose `inner` is more than 1; see Note [CPU reducers].

#include <vector>

#include "backend/cpu/reduce/reducer.hpp"
#include "backend/cpu/reduce/windows.hpp"

namespace gpuarr::cpu {

// Where the states of a row of columns are.
template <class State>
struct StateRow {
  State* states;
  int64_t width;

  GA_INLINE State get(int64_t column) const { return states[column]; }
  GA_INLINE void set(int64_t column, const State& state) const { states[column] = state; }
};

// Each word of the states has an array of its own.
template <class Word, int Count>
struct StateRow<Words<Word, Count>> {
  Word* words;
  int64_t width;

  GA_INLINE Words<Word, Count> get(int64_t column) const {
    Words<Word, Count> state;
    for (int k = 0; k < Count; ++k) state.word[k] = words[k * width + column];
    return state;
  }

  GA_INLINE void set(int64_t column, const Words<Word, Count>& state) const {
    for (int k = 0; k < Count; ++k) words[k * width + column] = state.word[k];
  }
};

template <WithPlainResult Reducer>
GA_INLINE auto* plain_results(const Reducer& reducer, std::byte* results) {
  return reinterpret_cast<decltype(reducer.plain_result({}))*>(results);
}

// Too few columns would leave vectors empty, so 2^fold_bits rows are then taken as one *line*, and
// the states of each column are merged afterwards.
template <class Reducer>
class ColumnLoop {
  using Input = typename Reducer::Input;
  using State = typename Reducer::State;
  using Partial = typename Reducer::Partial;

  // Lines to each load and store of a state.
  static constexpr int kBatch = 4;
  // States must stay in the first-level cache beside the input: with 32 KiB of them, wide sums
  // take a third longer.
  static constexpr int64_t kMostColumns =
      std::min(Windows::kBytes / (kBatch * sizeof(Input)), 16 * 1024 / sizeof(State)) / 64 * 64;
  static_assert(Reducer::kLeafLength % kBatch == 0 && kMostColumns >= Windows::kDenseWidth);
  static constexpr int64_t kStripColumns = 512 / sizeof(Input);

  struct Lines {
    const Input* values;
    int64_t pitch;
    int64_t width;
    int64_t first;
    int count;
  };

 public:
  ColumnLoop(const Reducer& reducer, const ReductionTask& task)
      : reducer_(reducer),
        task_(task),
        fold_bits_(choose_fold_bits(task.plan)),
        most_states_(round_up<int64_t>(std::min(kMostColumns, task.plan.inner) << fold_bits_, 64)),
        memory_(allocate_lines(most_states_ * sizeof(State))) {}

  void run() {
    Windows windows(task_, Windows::kBytes, kMostColumns, kBatch << fold_bits_);
    while (const Window* window = windows.next()) run_loop<Reducer>(*this, *window);
  }

  // By value here and below, so that the compiler need not fear that states overwrite them.
  GA_INLINE void operator()(const Window window) {
    const Reducer reducer = reducer_;
    if constexpr (requires { Reducer::kIgnoresRepeats; }) {
      const bool is_one_batch = task_.plan.length > 0 && task_.plan.length <= kBatch;
      if (is_one_batch && has_plain_result(reducer)) return reduce_one_batch(reducer, window);
    }
    // With few rows, starting and finishing are much of the work, and going strip by strip lets
    // them overlap with the reads.
    const bool by_strips = window.opens && window.closes && window.length.count <= 2 * kBatch;
    const int64_t step = by_strips ? kStripColumns : window.inner.count;
    for (int64_t slab = 0; slab < window.outer.count; ++slab) {
      const int64_t output = first_output(window, slab);
      for (int64_t column = 0; column < window.inner.count; column += step) {
        const int64_t columns = std::min(step, window.inner.count - column);
        take_in(reducer, window, window.slab<Input>(slab) + column, columns);
        if (window.closes) finish_columns(reducer, output + column, columns);
      }
    }
  }

 private:
  // Keeps the states in registers. The last row stands in for any that are missing.
  GA_INLINE void reduce_one_batch(const Reducer& reducer, const Window& window) const {
    for (int64_t slab = 0; slab < window.outer.count; ++slab) {
      const Input* rows[kBatch];
      for (int k = 0; k < kBatch; ++k) {
        rows[k] = window.slab<Input>(slab) +
                  lesser<int64_t>(k, window.length.count - 1) * window.row_pitch;
      }
      auto* const results = plain_results(reducer, task_.results) + first_output(window, slab);
      GA_INDEPENDENT_LOOP
      for (int64_t column = 0; column < window.inner.count; ++column) {
        Input batch[kBatch];
        for (int k = 0; k < kBatch; ++k) batch[k] = rows[k][column];
        State state = reducer.start();
        reducer.accumulate(state, batch, kBatch, {0, 1});
        results[column] = reducer.plain_result(reducer.summarize(state, {0, 1}));
      }
    }
  }

  GA_INLINE void take_in(const Reducer& reducer, const Window& window, const Input* values,
                         int64_t columns) {
    const int64_t width = columns << fold_bits_;
    const int64_t pitch = window.row_pitch << fold_bits_;
    const int64_t end_row = window.length.first + window.length.count;
    // The hardware does not prefetch for several streams in one page: in batches, a sum over 200
    // columns of float32 takes 2.7 times as long.
    const bool by_single_lines = VectorReducer<Reducer> && task_.plan.inner * sizeof(Input) <= 4096;
    if (window.opens) begin_leaf(reducer, 0, width);
    for (int64_t line = window.length.first >> fold_bits_; line << fold_bits_ < end_row;) {
      if (line - leaf_line_ == Reducer::kLeafLength) {
        end_leaf(columns);
        begin_leaf(reducer, line, width);
      }
      const int64_t rows_left = end_row - (line << fold_bits_);
      Lines lines{values, pitch, width, line, kBatch};
      if (rows_left >> fold_bits_ >= kBatch && !by_single_lines) {
        accumulate<kBatch>(reducer, lines);
      } else if constexpr (VectorReducer<Reducer>) {
        lines.count = 1;
        lines.width = std::min(width, rows_left * columns);
        accumulate<1>(reducer, lines);
      } else {
        lines.count = static_cast<int>(rows_left);
        accumulate<kBatch>(reducer, lines);
      }
      line += lines.count;
      values += lines.count * pitch;
    }
  }

  // Seeks lines of whole vectors, and of enough of them to repay a loop. Merging a state costs
  // about what accumulating 32 values into it does.
  static int choose_fold_bits(const ReductionPlan& plan) {
    if (!VectorReducer<Reducer> || plan.inner >= Windows::kDenseWidth) return 0;
    int bits = 0;
    for (int64_t bytes = plan.inner * sizeof(Input); bytes < 512 || bytes % 32 != 0; bytes *= 2) {
      if (plan.length < 64 << bits) break;
      ++bits;
    }
    return bits;
  }

  GA_INLINE int64_t first_output(const Window& window, int64_t slab) const {
    return (window.outer.first + slab) * task_.plan.inner + window.inner.first;
  }

  GA_INLINE StateRow<State> state_row() const {
    if constexpr (VectorReducer<Reducer>) {
      return {reinterpret_cast<typename State::Word*>(memory_.get()), most_states_};
    } else {
      return {reinterpret_cast<State*>(memory_.get()), most_states_};
    }
  }

  GA_INLINE void begin_leaf(const Reducer& reducer, int64_t line, int64_t width) {
    leaf_line_ = line;
    const StateRow<State> states = state_row();
    GA_INDEPENDENT_LOOP
    for (int64_t column = 0; column < width; ++column) states.set(column, reducer.start());
  }

  template <int N>
  GA_INLINE void accumulate(const Reducer& reducer, const Lines lines) const {
    const StateRow<State> states = state_row();
    const Input* values[N];
    for (int k = 0; k < N; ++k) values[k] = lines.values + (k < lines.count ? k * lines.pitch : 0);
    for (int64_t first = 0; first < lines.width; first += kStripColumns) {
      const int64_t end = std::min(lines.width, first + kStripColumns);
      if constexpr (N == 1) prefetch_ahead(values[0] + first, (end - first) * sizeof(Input));
      GA_INDEPENDENT_LOOP
      for (int64_t column = first; column < end; ++column) {
        Input batch[N];
        for (int k = 0; k < N; ++k) batch[k] = values[k][column];
        State state = states.get(column);
        reducer.accumulate(state, batch, lines.count, {lines.first, 1});
        states.set(column, state);
      }
    }
  }

  GA_NOINLINE void end_leaf(int64_t columns) {
    const Reducer reducer = reducer_;
    const StateRow<State> states = state_row();
    totals_.resize(columns);
    Partial* const totals = totals_.data();
    const int64_t fold = int64_t{1} << fold_bits_;
    for (int64_t part = 0; part < fold; ++part) {
      const Positions where{leaf_line_ * fold + part, fold};
      GA_INDEPENDENT_LOOP
      for (int64_t column = 0; column < columns; ++column) {
        const Partial leaf = reducer.summarize(states.get(part * columns + column), where);
        totals[column] = where.first == 0 ? leaf : reducer.merge(totals[column], leaf);
      }
    }
  }

  GA_INLINE void finish_columns(const Reducer& reducer, int64_t output, int64_t columns) {
    if constexpr (WithPlainResult<Reducer>) {
      if (leaf_line_ == 0 && fold_bits_ == 0 && has_plain_result(reducer)) {
        const StateRow<State> states = state_row();
        auto* const results = plain_results(reducer, task_.results) + output;
        GA_INDEPENDENT_LOOP
        for (int64_t column = 0; column < columns; ++column) {
          results[column] = reducer.plain_result(reducer.summarize(states.get(column), {0, 1}));
        }
        return;
      }
    }
    finish_totals(output, columns);
  }

  GA_NOINLINE void finish_totals(int64_t output, int64_t columns) {
    end_leaf(columns);
    const Reducer reducer = reducer_;
    GA_INDEPENDENT_LOOP
    for (int64_t column = 0; column < columns; ++column) {
      finish(reducer, totals_[column], task_.results, output + column);
    }
  }

  Reducer reducer_;
  const ReductionTask& task_;
  int fold_bits_;
  int64_t most_states_;
  std::unique_ptr<CacheLine[]> memory_;
  std::vector<Partial> totals_;  // of the leaves before the current one
  int64_t leaf_line_ = 0;        // where the current leaf began
};

}  // namespace gpuarr::cpu
