#pragma once

// The vector reducers for extrema and their positions; see Note [CPU reducers]. They compare
// floating-point numbers as integer *keys*, for which the order of the comparisons cannot matter,
// so the compiler is free to choose it.

#include <limits>

#include "backend/cpu/reduce/reducer.hpp"
#include "ops/cast.hpp"
#include "ops/reducers/position.hpp"

namespace gpuarr::cpu {

template <class T>
using SignedKey = std::make_signed_t<math::Bits<T>>;

template <class Key>
inline constexpr Key kLowest = std::numeric_limits<Key>::min();
template <class Key>
inline constexpr Key kHighest = std::numeric_limits<Key>::max();

template <Floating T>
inline constexpr SignedKey<T> kInfinityKey = math::Limits<T>::kInfinityBits;

// These give all ones or none. GCC turns a choice before a maximum into a branch, and gives up.

template <class Key>
GA_INLINE Key sign_mask(Key bits) {
  return bits >> (8 * sizeof(Key) - 1);
}

template <Floating T>
GA_INLINE SignedKey<T> nan_mask(SignedKey<T> bits) {
  return sign_mask<SignedKey<T>>(kInfinityKey<T> - (bits & kHighest<SignedKey<T>>));
}

// Calls `widen(low, high, value)` for each value. In a long run each place in a cache line has
// bounds of its own, so that no comparison waits for the one before, and the lines are asked for
// ahead. On a Xeon that reads 11 GB/s of 8-byte numbers, and one pair of bounds 7.
template <class Key, class Input, class Widen>
GA_INLINE Words<Key, 2> widen_by_run(Words<Key, 2> bounds, const Input* values, int64_t count,
                                     const Widen& widen) {
  constexpr int64_t kLanes = kCacheLineBytes / sizeof(Input);
  auto [low, high] = bounds.word;
  int64_t done = 0;
  if (count >= 8 * kLanes) {
    Key lows[kLanes];
    Key highs[kLanes];
    std::fill_n(lows, kLanes, low);
    std::fill_n(highs, kLanes, high);
    GA_VECTOR_LOOP
    for (; count - done >= kLanes; done += kLanes) {
      prefetch_ahead(values + done, kCacheLineBytes);
      GA_VECTOR_LOOP
      for (int64_t lane = 0; lane < kLanes; ++lane) {
        widen(lows[lane], highs[lane], values[done + lane]);
      }
    }
    GA_VECTOR_LOOP
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      low = std::min(low, lows[lane]);
      high = std::max(high, highs[lane]);
    }
  }
  GA_VECTOR_LOOP
  for (; done < count; ++done) widen(low, high, values[done]);
  return {low, high};
}

// A float's key puts -0 just below 0, and NaN beyond the infinity of its sign. T is never a signed
// integer: flipping the sign bit makes one of those a key.
template <class T, bool SkipNan>
struct Extrema {
  using Input = T;
  using Key = Conditional<Floating<T>, SignedKey<T>, T>;
  using State = Words<Key, 2>;  // the lowest and the highest
  using Partial = State;
  static constexpr int64_t kLeafLength = kAnyLength;
  static constexpr bool kIgnoresRepeats = true;

  Statistic statistic;
  Key flipped_bits;

  GA_INLINE State start() const { return {kHighest<Key>, kLowest<Key>}; }

  template <int N>
  GA_INLINE void accumulate(State& state, const T (&values)[N], int, Positions) const {
    for (int i = 0; i < N; ++i) widen(state.word[0], state.word[1], values[i]);
  }

  GA_INLINE Partial summarize(State state, Positions) const { return state; }

  GA_INLINE Partial merge(Partial a, Partial b) const {
    return {lesser(a.word[0], b.word[0]), greater(a.word[1], b.word[1])};
  }

  GA_INLINE void accumulate_run(Partial& bounds, const T* values, int64_t count, int64_t) const {
    bounds = widen_by_run(bounds, values, count,
                          [this](Key& low, Key& high, T value) { widen(low, high, value); });
  }

  GA_INLINE bool has_plain_result() const { return statistic != Statistic::Range; }

  // The bits of the minimum or the maximum.
  GA_INLINE Key plain_result(Partial bounds) const {
    const Key key = statistic == Statistic::Min ? bounds.word[0] : bounds.word[1];
    if constexpr (Floating<T>) {
      return gives_nan(bounds) ? bit_cast<Key>(math::quiet_nan<T>()) : mirror(key);
    } else {
      return key ^ flipped_bits;
    }
  }

  // The range.
  GA_INLINE void finish(Partial bounds, void* results, int64_t index) const {
    const auto [low, high] = bounds.word;
    T& result = static_cast<T*>(results)[index];
    if constexpr (Floating<T>) {
      const auto value = [](Key key) { return reducers::part_of<T>(bit_cast<T>(mirror(key))); };
      result = gives_nan(bounds) ? math::quiet_nan<T>() : cast<T>(value(high) - value(low));
    } else {
      result = high - low;
    }
  }

 private:
  // From a float's bits to its key, and back.
  static GA_INLINE Key mirror(Key bits) { return bits ^ (bits < 0 ? kHighest<Key> : Key{0}); }

  static GA_INLINE bool gives_nan(Partial bounds) {
    const auto [low, high] = bounds.word;
    return SkipNan ? high < low : greater<Key>(~low, high) > kInfinityKey<T>;
  }

  GA_INLINE void widen(Key& low, Key& high, T value) const {
    Key key = bit_cast<Key>(value);
    Key skipped = 0;
    if constexpr (SkipNan) skipped = nan_mask<T>(key);
    if constexpr (Floating<T>) {
      key = mirror(key);
    } else {
      key ^= flipped_bits;
    }
    low = std::min<Key>(low, (key & ~skipped) | (kHighest<Key> & skipped));
    high = std::max<Key>(high, (key & ~skipped) | (kLowest<Key> & skipped));
  }
};

// Finds the first largest key, as reducers::Position does. Here the two zeros have one key, and NaN
// has the highest. T is never a signed integer.
template <class T>
struct Position {
  using Input = reducers::Loaded<T>;
  using Key = SignedKey<T>;
  using Index = math::Bits<T>;
  using State = Words<Key, 2>;  // the largest key, and the low bits of the line that it was in
  static constexpr int64_t kLeafLength = lesser<uint64_t>(kHighest<Index>, kAnyLength - 1) + 1;

  struct Partial {
    Key key;
    int64_t position;
  };

  Key flipped_bits;

  explicit Position(const reducers::Position<T, false>& shared)
      : flipped_bits(static_cast<Key>(
            Floating<T> ? (shared.spec.statistic == Statistic::ArgMin ? kLowest<Key> : 0)
                        : shared.flipped_bits ^ math::kSignBit<T>)) {}

  GA_INLINE State start() const { return {kLowest<Key>, 0}; }

  template <int N>
  GA_INLINE void accumulate(State& state, const Input (&values)[N], int, Positions where) const {
    for (int i = 0; i < N; ++i) {
      const Key key = key_of(values[i]);
      state.word[1] = key > state.word[0] ? static_cast<Key>(where.first + i) : state.word[1];
      state.word[0] = greater(state.word[0], key);
    }
  }

  GA_INLINE Partial summarize(State state, Positions where) const {
    const int64_t line = static_cast<Index>(state.word[1]);
    return {state.word[0], where.first + line * where.step};
  }

  GA_INLINE Partial merge(Partial a, Partial b) const {
    return b.key > a.key || (b.key == a.key && b.position < a.position) ? b : a;
  }

  // Few runs of a long row take the lead, and only those are read again to see where.
  GA_INLINE void accumulate_run(Partial& leader, const Input* values, int64_t count,
                                int64_t first) const {
    const auto raise = [this](Key&, Key& high, Input value) {
      high = greater(high, key_of(value));
    };
    const Key best = widen_by_run<Key>({0, leader.key}, values, count, raise).word[1];
    if (best > leader.key) leader = {best, first + find(best, values, count)};
  }

  GA_INLINE int64_t plain_result(Partial leader) const { return leader.position; }

 protected:
  GA_INLINE Key key_of(Input value) const {
    if constexpr (Floating<T>) {
      const Key bits = bit_cast<Key>(value) ^ flipped_bits;
      const Key magnitude = bits & kHighest<Key>;
      const Key key = (magnitude ^ sign_mask(bits)) - sign_mask(bits);
      const Key nan = nan_mask<T>(bits);
      return (key & ~nan) | (kHighest<Key> & nan);
    } else if constexpr (Boolean<T>) {
      return static_cast<Key>(lesser<Input>(value, 1)) ^ flipped_bits;
    } else {
      return static_cast<Key>(value) ^ flipped_bits;
    }
  }

 private:
  // Searches a whole stretch at once, which needs no branch for each value.
  GA_INLINE int64_t find(Key key, const Input* values, int64_t count) const {
    constexpr int64_t kStretch = 128;
    for (int64_t done = 0;; done += kStretch) {
      const int64_t length = std::min(kStretch, count - done);
      Index found = kHighest<Index>;
      Index index = 0;
      GA_VECTOR_LOOP
      for (int64_t i = 0; i < length; ++i, ++index) {
        const Index mismatch = key_of(values[done + i]) == key ? 0 : kHighest<Index>;
        found = lesser<Index>(found, index | mismatch);
      }
      if (found < kStretch) return done + found;
    }
  }
};

// Nothing beats the first true value, or for a minimum the first false one.
struct BoolPosition : Position<bool> {
  using Position::Position;

  GA_INLINE bool is_settled(Partial leader) const {
    return leader.key == greater(key_of(0), key_of(1));
  }
};

}  // namespace gpuarr::cpu
