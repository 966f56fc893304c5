#pragma once

// Reduces plans whose `inner` is 1; see Note [CPU reducers].

#include "backend/cpu/reduce/reducer.hpp"
#include "backend/cpu/reduce/windows.hpp"

namespace gpuarr::cpu {

template <class Reducer>
class RowLoop {
  using Input = typename Reducer::Input;
  using Partial = typename Reducer::Partial;

  // A row is taken in by runs of this size. What has to be gathered is gathered a run at a time:
  // in 4 KiB, `a[::3].max()` takes a quarter less than in 64.
  static constexpr int64_t kRunBytes = VectorReducer<Reducer> ? 4096 : Windows::kBytes;
  static constexpr int64_t kRunLength = kRunBytes / sizeof(Input);

 public:
  RowLoop(const Reducer& reducer, const ReductionTask& task)
      : reducer_(reducer),
        results_(task.results),
        windows_(task, task.plan.contiguous ? Windows::kBytes : kRunBytes, 1, kRunLength) {}

  void run() {
    while (const Window* window = windows_.next()) run_loop<Reducer>(*this, *window);
  }

  // By value here and below, so that the compiler need not fear that results overwrite them.
  GA_INLINE void operator()(const Window window) {
    const Reducer reducer = reducer_;
    const Partial before = window.opens ? reducer.summarize(reducer.start(), {0, 1}) : carried_;
    for (int64_t row = 0; row < window.outer.count; ++row) {
      Partial total = before;
      const bool is_settled = take_in(reducer, total, window.slab<Input>(row), window.length);
      if (!window.closes) {
        carried_ = total;
        if (!is_settled) return;
        windows_.close();
      }
      finish(reducer, total, results_, window.outer.first + row);
    }
  }

 private:
  // Returns whether the rest of the row does not matter.
  static GA_INLINE bool take_in(const Reducer& reducer, Partial& total, const Input* values,
                                Producer::Range range) {
    int64_t done = 0;
    do {
      const int64_t position = range.first + done;
      int64_t taken = std::min(range.count - done, kRunLength);
      // Looks often at first, when most rows that settle at all do so.
      if constexpr (Settling<Reducer>) taken = std::min(taken, 64 + 7 * position);
      reducer.accumulate_run(total, values + done, taken, position);
      if constexpr (Settling<Reducer>) {
        if (reducer.is_settled(total)) return true;
      }
      done += taken;
    } while (done < range.count);
    return false;
  }

  Reducer reducer_;
  std::byte* results_;
  Windows windows_;
  Partial carried_{};
};

}  // namespace gpuarr::cpu
