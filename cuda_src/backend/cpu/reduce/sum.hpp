#pragma once

// The vector reducers for sums, means and counts; see Note [CPU reducers].

#include "backend/cpu/reduce/reducer.hpp"
#include "ops/cast.hpp"
#include "ops/reducers/sum.hpp"

namespace gpuarr::cpu {

template <class T>
struct IntegerSum : reducers::IntegerSum<T> {
  using Partial = uint64_t;
  using Wide = Conditional<SignedInteger<T>, int32_t, uint32_t>;
  using Narrow = Conditional<SignedInteger<T>, int16_t, uint16_t>;
  using Word = Conditional<sizeof(T) == 1, Narrow, Conditional<sizeof(T) == 2, Wide, uint64_t>>;
  using State = Words<Word, 1>;
  // As many as cannot overflow a word of twice the size.
  static constexpr int64_t kLeafLength = sizeof(T) == 1 ? 256 : sizeof(T) == 2 ? 65536 : kAnyLength;

  GA_INLINE State start() const { return {}; }

  template <int N>
  GA_INLINE void accumulate(State& state, const T (&values)[N], int, Positions) const {
    for (int i = 0; i < N; ++i) state.word[0] += values[i];
  }

  GA_INLINE Partial summarize(State state, Positions) const { return state.word[0]; }

  GA_INLINE void accumulate_run(Partial& total, const T* values, int64_t count, int64_t) const {
    Conditional<(sizeof(T) < 4), Wide, uint64_t> sum = 0;
    GA_VECTOR_LOOP
    for (int64_t i = 0; i < count; ++i) sum += values[i];
    total += sum;
  }

  GA_INLINE bool has_plain_result() const { return this->spec.statistic == Statistic::Sum; }
  GA_INLINE uint64_t plain_result(Partial total) const { return total; }
};

template <class Total>
inline constexpr bool kCompensated = is_same<Total, reducers::CompensatedTotal>;

// Adds up `term(0)` to `term(count - 1)`, in eight lanes whatever the width of a vector.
template <class Total, class Term>
GA_INLINE void add_terms(Total& total, int64_t count, const Term& term) {
  constexpr int64_t kLanes = 8;
  int64_t done = 0;
  if (count >= 4 * kLanes) {
    double sums[kLanes] = {};
    double lost[kLanes] = {};
    for (; count - done >= 4 * kLanes; done += 4 * kLanes) {
      GA_VECTOR_LOOP
      for (int64_t lane = 0; lane < kLanes; ++lane) {
        const int64_t i = done + lane;
        const double four =
            (term(i) + term(i + kLanes)) + (term(i + 2 * kLanes) + term(i + 3 * kLanes));
        if constexpr (kCompensated<Total>) {
          Total running{sums[lane], lost[lane]};
          running.add(four);
          sums[lane] = running.sum;
          lost[lane] = running.lost;
        } else {
          sums[lane] += four;
        }
      }
    }
    if constexpr (kCompensated<Total>) {
      for (const double sum : sums) total.add(sum);
      total.lost += reducers::sum_pairwise(lost);
    } else {
      total.add(reducers::sum_pairwise(sums));
    }
  }
  for (; count - done >= 4; done += 4) {
    total.add((term(done) + term(done + 1)) + (term(done + 2) + term(done + 3)));
  }
  GA_VECTOR_LOOP
  for (; done < count; ++done) total.add(term(done));
}

// The words are the sum, what it lost if that is kept, and how many numbers if NaN is skipped.
template <class T, bool SkipNan>
struct FloatSum : reducers::FloatSum<T, SkipNan> {
  using Total = reducers::TotalFor<T>;
  using Partial = reducers::FloatTotals<T, SkipNan>;
  using State = Words<double, 1 + int{kCompensated<Total>} + int{SkipNan}>;
  static constexpr int64_t kLeafLength = kAnyLength;
  static constexpr int kLast = State::kCount - 1;

  GA_INLINE State start() const { return {}; }

  template <int N>
  GA_INLINE void accumulate(State& state, const T (&values)[N], int, Positions) const {
    double terms[N];
    for (int i = 0; i < N; ++i) {
      terms[i] = term_of(values[i]);
      if constexpr (SkipNan) state.word[kLast] += math::is_nan(values[i]) ? 0.0 : 1.0;
    }
    Total total = total_of(state);
    total.add(reducers::sum_pairwise(terms));
    state.word[0] = total.sum;
    if constexpr (kCompensated<Total>) state.word[1] = total.lost;
  }

  GA_INLINE Partial summarize(const State& state, Positions) const {
    Partial totals;
    totals.parts[0] = total_of(state);
    if constexpr (SkipNan) totals.count = static_cast<int64_t>(state.word[kLast]);
    return totals;
  }

  GA_INLINE void accumulate_run(Partial& totals, const T* values, int64_t count, int64_t) const {
    add_terms(totals.parts[0], count, [values](int64_t i) { return term_of(values[i]); });
    if constexpr (SkipNan) {
      if (this->spec.statistic != Statistic::Mean) return;
      math::Bits<T> nans = 0;
      GA_VECTOR_LOOP
      for (int64_t i = 0; i < count; ++i) nans += math::is_nan(values[i]) ? 1 : 0;
      totals.count += count - nans;
    }
  }

  GA_INLINE bool has_plain_result() const {
    return this->spec.statistic == Statistic::Sum && this->spec.result == dtype_of<T>;
  }
  GA_INLINE T plain_result(const Partial& totals) const { return cast<T>(totals.parts[0].value()); }

 private:
  static GA_INLINE double term_of(T value) {
    const auto number = reducers::part_of<T>(value);
    return static_cast<double>(SkipNan && math::is_nan(number) ? 0 : number);
  }

  static GA_INLINE Total total_of(const State& state) {
    Total total{};
    total.sum = state.word[0];
    if constexpr (kCompensated<Total>) total.lost = state.word[1];
    return total;
  }
};

template <class Bits>
struct Count : reducers::Count<Bits> {
  using Partial = int64_t;
  using State = Words<Bits, 1>;
  // The largest multiple of a batch that a word can count to.
  static constexpr int64_t kLeafLength = lesser<uint64_t>(Bits(~Bits{3}), kAnyLength);

  GA_INLINE State start() const { return {}; }

  template <int N>
  GA_INLINE void accumulate(State& state, const Bits (&values)[N], int, Positions) const {
    for (int i = 0; i < N; ++i) state.word[0] += this->is_nonzero(values[i]) ? 1 : 0;
  }

  GA_INLINE Partial summarize(State state, Positions) const { return state.word[0]; }

  GA_INLINE void accumulate_run(Partial& total, const Bits* values, int64_t count, int64_t) const {
    Conditional<sizeof(Bits) == 1, uint16_t, Bits> nonzero = 0;
    GA_VECTOR_LOOP
    for (int64_t i = 0; i < count; ++i) nonzero += this->is_nonzero(values[i]) ? 1 : 0;
    total += nonzero;
  }

  GA_INLINE bool has_plain_result() const { return this->spec.statistic == Statistic::Count; }
  GA_INLINE int64_t plain_result(Partial total) const { return total; }
};

// `any` and `all`, which look for one witness: a value that is not zero, or one that is.
template <class Bits>
struct Witness {
  using Input = Bits;
  using State = Words<Bits, 1>;
  using Partial = Bits;  // 1 once there is one
  static constexpr int64_t kLeafLength = kAnyLength;
  static constexpr bool kIgnoresRepeats = true;

  Bits significant;
  Bits seeks_zero;  // 1 or 0

  GA_INLINE State start() const { return {}; }

  template <int N>
  GA_INLINE void accumulate(State& state, const Bits (&values)[N], int, Positions) const {
    for (int i = 0; i < N; ++i) state.word[0] |= testimony(values[i]);
  }

  GA_INLINE Partial summarize(State state, Positions) const { return state.word[0]; }
  GA_INLINE Partial merge(Partial a, Partial b) const { return a | b; }

  GA_INLINE void accumulate_run(Partial& found, const Bits* values, int64_t count, int64_t) const {
    Bits seen = found;
    GA_VECTOR_LOOP
    for (int64_t i = 0; i < count; ++i) seen |= testimony(values[i]);
    found = seen;
  }

  GA_INLINE bool is_settled(Partial found) const { return found != 0; }
  GA_INLINE uint8_t plain_result(Partial found) const { return found ^ seeks_zero; }

 private:
  GA_INLINE Bits testimony(Bits value) const {
    return lesser<Bits>(value & significant, 1) ^ seeks_zero;
  }
};

}  // namespace gpuarr::cpu
