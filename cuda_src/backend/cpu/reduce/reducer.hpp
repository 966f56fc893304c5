#pragma once

// Note [CPU reducers]
// The loops here take a reducer as in Note [Reducers], with these additions:
//
//   kLeafLength             how many values a State may take before it is summarized
//   summarize(state, where) also learns where the state's values were
//   accumulate_run(partial, values, count, first)
//                           takes in adjacent values, from position `first` on; a vector reducer
//                           gets at most 4 KiB of them
//   is_settled(partial)     optional: whether no further value could change the result
//   kIgnoresRepeats         optional: says that a value may be taken in twice
//
// The shared reducers suit a GPU's thread, which has one state. `Shared` adapts any of them. For
// real dtypes the common statistics have *vector reducers* instead, whose State is Words and which
// have no branches, so that neighbouring columns share an instruction. Their batches are always
// full. Most of their results are simple enough to be vectorized too:
//
//   plain_result(partial)   what to store, in place of `finish`
//   has_plain_result()      whether that serves, if it does not always

#include <algorithm>
#include <cstring>

#include "backend/cpu/vectors.hpp"
#include "ops/reducers/reducer.hpp"

namespace gpuarr::cpu {

template <class W, int Count>
struct Words {
  using Word = W;
  static constexpr int kCount = Count;
  W word[Count];
};

template <class Reducer>
concept VectorReducer = requires {
  typename Reducer::State::Word;
};

// Only vector reducers gain from being compiled twice.
template <class Reducer, class Loop, class Argument>
void run_loop(Loop& loop, const Argument& argument) {
  if constexpr (VectorReducer<Reducer>) {
    run_vectorized(loop, argument);
  } else {
    loop(argument);
  }
}

template <class Reducer>
concept Settling = requires {
  &Reducer::is_settled;
};

// A leaf that no array fills.
inline constexpr int64_t kAnyLength = int64_t{1} << 62;

template <class Reducer>
struct Shared : Reducer {
  using typename Reducer::Input;
  using typename Reducer::Partial;
  using typename Reducer::State;

  // A variance's state may cancel as many bits as this number has.
  static constexpr int64_t kLeafLength = 256;

  GA_INLINE Partial summarize(const State& state, Positions) const {
    return Reducer::summarize(state);
  }

  void accumulate_run(Partial& total, const Input* values, int64_t count, int64_t first) const {
    Partial run = reduce_leaf(values, std::min(count, kLeafLength), first);
    for (int64_t done = kLeafLength; done < count; done += kLeafLength) {
      const int64_t length = std::min(count - done, kLeafLength);
      run = this->merge(run, reduce_leaf(values + done, length, first + done));
    }
    total = first == 0 ? run : this->merge(total, run);
  }

 private:
  Partial reduce_leaf(const Input* values, int64_t count, int64_t first) const {
    constexpr int kBatch = 16;
    constexpr int kLastBatch = 4;
    State state = this->start();
    int64_t done = 0;
    for (Input batch[kBatch] = {}; count - done >= kBatch; done += kBatch) {
      std::memcpy(batch, values + done, sizeof(batch));
      this->accumulate(state, batch, kBatch, {first + done, 1});
    }
    for (Input batch[kLastBatch] = {}; done < count; done += kLastBatch) {
      const auto taken = static_cast<int>(std::min<int64_t>(kLastBatch, count - done));
      for (int i = 0; i < kLastBatch; ++i) batch[i] = values[done + (i < taken ? i : 0)];
      this->accumulate(state, batch, taken, {first + done, 1});
    }
    return Reducer::summarize(state);
  }
};

template <class Reducer>
concept WithPlainResult = requires {
  &Reducer::plain_result;
};

template <WithPlainResult Reducer>
GA_INLINE bool has_plain_result(const Reducer& reducer) {
  if constexpr (requires { reducer.has_plain_result(); }) return reducer.has_plain_result();
  return true;
}

template <class Reducer>
GA_INLINE void finish(const Reducer& reducer, const typename Reducer::Partial& partial,
                      std::byte* results, int64_t index) {
  if constexpr (WithPlainResult<Reducer>) {
    if (has_plain_result(reducer)) {
      const auto result = reducer.plain_result(partial);
      std::memcpy(results + index * sizeof(result), &result, sizeof(result));
      return;
    }
  }
  if constexpr (requires { &Reducer::finish; }) reducer.finish(partial, results, index);
}

}  // namespace gpuarr::cpu
