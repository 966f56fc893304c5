#pragma once

// Sums, means and counts. Portable; see Note [Reducers].

#include "ops/reducers/reducer.hpp"

namespace gpuarr::reducers {

// Exact modulo 2^64. Serves the mean too, for integers so small that the sum cannot wrap.
template <class T>
struct IntegerSum : Mergeable<uint64_t> {
  using Input = T;
  ReductionSpec spec;

  GA_INLINE State start() const { return 0; }

  template <int N>
  GA_INLINE void accumulate(State& total, const T (&values)[N], int count, Positions) const {
    Conditional<(sizeof(T) < 4), int32_t, uint64_t> sum = 0;
    GA_UNROLL
    for (int i = 0; i < N; ++i) sum += i < count ? values[i] : T{0};
    total += sum;
  }

  GA_INLINE Partial merge(Partial a, Partial b) const { return a + b; }

  GA_INLINE void finish(Partial total, void* results, int64_t index) const {
    if (spec.statistic == Statistic::Mean) {
      const auto sum = static_cast<double>(static_cast<int64_t>(total));
      store_real(results, index, spec.result,
                 divide_by_count(sum, static_cast<double>(spec.length)));
    } else {
      static_cast<uint64_t*>(results)[index] = total;
    }
  }
};

struct PlainTotal {
  double sum;

  GA_INLINE void add(double value) { sum += value; }
  GA_INLINE void add(PlainTotal other) { sum += other.sum; }
  GA_INLINE double value() const { return sum; }
};

// Keeps what each addition rounds away (Knuth's two-sum).
struct CompensatedTotal {
  double sum;
  double lost;

  GA_INLINE void add(double value) {
    const double total = sum + value;
    const double added = total - sum;
    lost += (sum - (total - added)) + (value - added);
    sum = total;
  }

  GA_INLINE void add(CompensatedTotal other) {
    add(other.sum);
    lost += other.lost;
  }

  // An infinite sum makes `lost` NaN.
  GA_INLINE double value() const { return lost == lost ? sum + lost : sum; }
};

template <class T>
using TotalFor = Conditional<kNarrow<T>, PlainTotal, CompensatedTotal>;

template <class T, bool SkipNan>
struct FloatTotals {
  TotalFor<T> parts[kParts<T>];
};

template <class T>
struct FloatTotals<T, true> : FloatTotals<T, false> {
  int64_t count;
};

// Carries more precision than the result has, so the error does not grow with the length.
template <class T, bool SkipNan>
struct FloatSum : Mergeable<FloatTotals<T, SkipNan>> {
  using Input = T;
  using Totals = FloatTotals<T, SkipNan>;
  ReductionSpec spec;

  GA_INLINE Totals start() const { return {}; }

  template <int N>
  GA_INLINE void accumulate(Totals& totals, const T (&values)[N], int count, Positions) const {
    // Conversions to double are too slow to make one for every two bytes read.
    using Term = Conditional<is_same<T, Half>, float, double>;
    [[maybe_unused]] int taken = 0;
    GA_UNROLL
    for (int part = 0; part < kParts<T>; ++part) {
      Term terms[N];
      GA_UNROLL
      for (int i = 0; i < N; ++i) {
        const bool take = i < count && !(SkipNan && math::is_nan(values[i]));
        terms[i] = static_cast<Term>(take ? part_of<T>(values[i], part) : 0);
        if (part == 0) taken += take;
      }
      totals.parts[part].add(static_cast<double>(sum_pairwise(terms)));
    }
    if constexpr (SkipNan) totals.count += taken;
  }

  GA_INLINE Totals merge(Totals a, const Totals& b) const {
    GA_UNROLL
    for (int part = 0; part < kParts<T>; ++part) a.parts[part].add(b.parts[part]);
    if constexpr (SkipNan) a.count += b.count;
    return a;
  }

  GA_INLINE void finish(const Totals& totals, void* results, int64_t index) const {
    int64_t count = spec.length;
    if constexpr (SkipNan) count = totals.count;
    GA_UNROLL
    for (int part = 0; part < kParts<T>; ++part) {
      double value = totals.parts[part].value();
      if (spec.statistic == Statistic::Mean)
        value = divide_by_count(value, static_cast<double>(count));
      store_real(results, index * kParts<T> + part, spec.result, value);
    }
  }
};

// Counts what is not zero, which answers `any`, `all`, and the sum and mean of bools. It looks at
// bits alone, so one reducer serves every dtype of a size.
template <class Bits>
struct Count : Mergeable<int64_t> {
  using Input = Bits;
  ReductionSpec spec;
  uint64_t significant;  // every bit but the signs of floating-point numbers

  GA_INLINE State start() const { return 0; }

  template <int N>
  GA_INLINE void accumulate(State& total, const Bits (&values)[N], int count, Positions) const {
    int nonzero = 0;
    GA_UNROLL
    for (int i = 0; i < N; ++i) nonzero += i < count && is_nonzero(values[i]);
    total += nonzero;
  }

  GA_INLINE Partial merge(Partial a, Partial b) const { return a + b; }

  GA_INLINE void finish(Partial total, void* results, int64_t index) const {
    if (spec.statistic == Statistic::Mean) {
      store_real(results, index, spec.result,
                 divide_by_count(static_cast<double>(total), static_cast<double>(spec.length)));
    } else if (spec.statistic == Statistic::Count) {
      static_cast<int64_t*>(results)[index] = total;
    } else {
      static_cast<bool*>(results)[index] =
          spec.statistic == Statistic::Any ? total != 0 : total == spec.length;
    }
  }

  GA_INLINE bool is_nonzero(Bits value) const {
    if constexpr (sizeof(Bits) == 16) {
      return ((value.real | value.imag) & significant) != 0;
    } else if constexpr (sizeof(Bits) == 1) {
      return value != 0;
    } else {
      return (value & static_cast<Bits>(significant)) != 0;
    }
  }
};

}  // namespace gpuarr::reducers
