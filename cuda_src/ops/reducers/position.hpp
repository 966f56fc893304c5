#pragma once

// argmin and argmax. Portable; see Note [Reducers].

#include "core/index_map.hpp"
#include "ops/reducers/extrema.hpp"

namespace gpuarr::reducers {

// What nanargmin and nanargmax give where there is nothing but NaN.
inline constexpr int64_t kNoPosition = -1;

template <class T>
struct Leader {
  using Key = Conditional<Inexact<T>, Compared<T>, Conditional<sizeof(T) == 8, uint64_t, uint32_t>>;

  Key key;
  int saw_number;  // kept only when NaN is skipped
  int64_t position;
};

// Finds the first largest *key*. Keys are the values turned over for a minimum, and moved up for
// signed integers, so T is never one of those.
template <class T, bool SkipNan>
struct Position : Mergeable<Leader<T>> {
  using Input = Loaded<T>;
  using Key = typename Leader<T>::Key;
  ReductionSpec spec;
  uint64_t flipped_bits;  // what turns an integer into its key

  GA_INLINE Leader<T> start() const { return {Key{}, 0, kNoPosition}; }

  template <int N>
  GA_INLINE void accumulate(Leader<T>& leader, const Input (&values)[N], int count,
                            Positions positions) const {
    Key best = key_of(values[0]);
    int best_index = 0;
    GA_UNROLL
    for (int i = 1; i < N; ++i) {
      const Key key = key_of(values[i]);
      if (i < count && beats(key, best)) {
        best = key;
        best_index = i;
      }
    }
    if (leader.position < 0 || beats(best, leader.key)) {
      leader.key = best;
      leader.position = positions.first + best_index * positions.step;
    }
    note_numbers(leader, values, count);
  }

  GA_INLINE Leader<T> merge(Leader<T> a, const Leader<T>& b) const {
    if (b.position >= 0) challenge(a, b.key, b.position);
    if constexpr (SkipNan) a.saw_number |= b.saw_number;
    return a;
  }

  GA_INLINE void finish(const Leader<T>& leader, void* results, int64_t index) const {
    const bool only_nan = SkipNan && leader.saw_number == 0;
    static_cast<int64_t*>(results)[index] = only_nan ? kNoPosition : leader.position;
  }

  GA_INLINE Key key_of(Input value) const {
    if constexpr (Inexact<T>) {
      using Real = decltype(part_of<T>(value));
      const Real sign = spec.statistic == Statistic::ArgMax ? 1 : -1;
      // As in NumPy, a skipped NaN stands in for the far infinity, and so can tie with it.
      const bool skipped = SkipNan && math::is_nan(value);
      const Real real = skipped ? -math::infinity<Real>() : sign * part_of<T>(value, 0);
      if constexpr (ComplexFloating<T>) {
        return {real, skipped ? 0 : sign * value.imag};
      } else {
        return real;
      }
    } else {
      return static_cast<Key>(part_of<T>(value)) ^ static_cast<Key>(flipped_bits);
    }
  }

  // NaN beats everything but another NaN.
  static GA_INLINE bool beats(Key a, Key b) {
    if constexpr (ComplexFloating<T>) {
      return !math::is_nan(b) && (math::is_nan(a) || precedes(b, a));
    } else if constexpr (Floating<T>) {
      return !(a <= b) && !math::is_nan(b);
    } else {
      return a > b;
    }
  }

  // For candidates that come in any order.
  static GA_INLINE void challenge(Leader<T>& leader, Key key, int64_t position) {
    if (leader.position < 0 || beats(key, leader.key) ||
        (!beats(leader.key, key) && position < leader.position)) {
      leader.key = key;
      leader.position = position;
    }
  }

  template <int N>
  static GA_INLINE void note_numbers(Leader<T>& leader, const Input (&values)[N], int count) {
    if constexpr (SkipNan) {
      GA_UNROLL
      for (int i = 0; i < N; ++i) leader.saw_number |= i < count && !math::is_nan(values[i]);
    }
  }
};

// For a whole array that is not stored in C order. It is read in the order of memory, and only
// values that may take the lead have their position in C order worked out.
template <class T, bool SkipNan>
struct PermutedPosition : Position<T, SkipNan> {
  using Base = Position<T, SkipNan>;
  static constexpr bool kWholeArraysOnly = true;
  IndexMap c_order;

  template <int N>
  GA_INLINE void accumulate(Leader<T>& leader, const Loaded<T> (&values)[N], int count,
                            Positions positions) const {
    GA_UNROLL
    for (int i = 0; i < N; ++i) {
      const auto key = this->key_of(values[i]);
      if (i < count && (leader.position < 0 || !Base::beats(leader.key, key))) {
        Base::challenge(leader, key, in_c_order(c_order, positions.first + i * positions.step));
      }
    }
    Base::note_numbers(leader, values, count);
  }

  static GA_NOINLINE int64_t in_c_order(const IndexMap& map, int64_t position) {
    return map.locate(position).offset;
  }
};

}  // namespace gpuarr::reducers
