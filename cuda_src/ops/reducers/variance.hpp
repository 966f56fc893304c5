#pragma once

// Variance and standard deviation in one pass. Portable; see Note [Reducers].
//
// Each thread measures its values from an *origin* among them, so that a large common offset is
// gone before anything is rounded. Results are merged by the formula of Chan, Golub and LeVeque.

#include "ops/reducers/sum.hpp"

namespace gpuarr::reducers {

template <int Parts, class Total>
struct Moments {
  double origin[Parts];
  double mean[Parts];  // from the origin
  Total squares;       // the sum of squared distances from the mean
  double count;

  // Neither side may be empty.
  GA_INLINE void absorb(const Moments& other) {
    const double total = count + other.count;
    const double share = divide_by_count(other.count, total);
    double distance = 0;
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) {
      const double delta = (other.origin[part] - origin[part]) + (other.mean[part] - mean[part]);
      mean[part] += delta * share;
      distance += delta * (delta * (count * share));
    }
    // Means that are not finite come with squares that already say whether inf or NaN is right.
    if constexpr (is_same<Total, CompensatedTotal>) distance = distance == distance ? distance : 0;
    squares.add(other.squares);
    squares.add(distance);
    count = total;
  }
};

// Plain sums of distances from the origin and of their squares. They are cheaper than Moments, and
// cancel some bits at the end, which narrow types can afford.
template <int Parts>
struct PowerSums {
  double origin[Parts];
  double sum[Parts];
  double squares;
  int count;
};

template <class T, bool SkipNan>
struct Variance {
  static constexpr int Parts = kParts<T>;
  using Input = Loaded<T>;
  using Partial = Moments<Parts, TotalFor<T>>;
  using State = Conditional<kNarrow<T>, PowerSums<Parts>, Partial>;
  ReductionSpec spec;

  GA_INLINE State start() const { return {}; }

  template <int N>
  GA_INLINE void accumulate(State& state, const Input (&values)[N], int count, Positions) const {
    bool take[N];
    int taken = 0;
    GA_UNROLL
    for (int i = 0; i < N; ++i) {
      take[i] = i < count && !(SkipNan && math::is_nan(values[i]));
      taken += take[i];
    }
    add(state, values, take, taken);
  }

  GA_INLINE Partial summarize(const Partial& moments) const { return moments; }

  GA_INLINE Partial summarize(const PowerSums<Parts>& sums) const {
    Partial moments{};
    moments.count = sums.count;
    const double divisor = greater(moments.count, 1.0);
    // count * squares - sum^2, with the products exact, so that integers lose nothing.
    double scaled = 0;
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) {
      const double sum = sums.sum[part];
      const double rounded = sum * sum;
      scaled = part == 0 ? multiply_add(moments.count, sums.squares, -rounded) : scaled - rounded;
      scaled -= multiply_add(sum, sum, -rounded);
      moments.origin[part] = sums.origin[part];
      moments.mean[part] = divide_by_count(sum, divisor);
    }
    moments.squares = {divide_by_count(scaled < 0 ? 0 : scaled, divisor)};
    return moments;
  }

  GA_INLINE Partial merge(Partial a, const Partial& b) const {
    if (a.count == 0) return b;
    if (b.count != 0) a.absorb(b);
    return a;
  }

  GA_INLINE void finish(const Partial& moments, void* results, int64_t index) const {
    const double freedom = moments.count - spec.ddof;
    double result = divide_by_count(moments.squares.value(), greater(freedom, 0.0));
    if (SkipNan && freedom <= 0) result = math::quiet_nan<double>();
    if (spec.statistic == Statistic::Deviation) result = square_root(result);
    store_real(results, index, spec.result, result);
  }

 private:
  static GA_INLINE double square_root(double value) {
#ifdef __CUDA_ARCH__
    return __dsqrt_rn(value);
#else
    return __builtin_sqrt(value);
#endif
  }

  static GA_INLINE double number(Input value, int part) {
    return static_cast<double>(part_of<T>(value, part));
  }

  template <int N>
  static GA_INLINE void set_origin(State& state, const Input (&values)[N], const bool (&take)[N]) {
    Input first = values[0];
    if constexpr (SkipNan) {
      GA_UNROLL
      for (int i = N - 1; i >= 0; --i) first = take[i] ? values[i] : first;
    }
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) {
      state.origin[part] = number(first, part);
    }
  }

  template <int N>
  static GA_INLINE void add(PowerSums<Parts>& sums, const Input (&values)[N], const bool (&take)[N],
                            int taken) {
    if (sums.count == 0) set_origin(sums, values, take);
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) {
      double distances[N];
      GA_UNROLL
      for (int i = 0; i < N; ++i)
        distances[i] = take[i] ? number(values[i], part) - sums.origin[part] : 0;
      add_squares(sums.squares, distances);
      sums.sum[part] += sum_pairwise(distances);
    }
    sums.count += taken;
  }

  // A GPU is short of double-precision instructions, and a CPU of independent ones.
  template <int N>
  static GA_INLINE void add_squares(double& total, const double (&terms)[N]) {
#ifdef __CUDA_ARCH__
    GA_UNROLL
    for (int i = 0; i < N; ++i) total = multiply_add(terms[i], terms[i], total);
#else
    double squares[N];
    for (int i = 0; i < N; ++i) squares[i] = terms[i] * terms[i];
    total += sum_pairwise(squares);
#endif
  }

  // Makes two passes over the batch, which is in registers.
  template <int N>
  GA_INLINE void add(Partial& moments, const Input (&values)[N], const bool (&take)[N],
                     int taken) const {
    if (taken == 0) return;
    const auto average = [&](double sum) {
      return taken == N ? sum * (1.0 / N) : divide_by_count(sum, taken);
    };
    Partial batch{};
    batch.count = taken;
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) {
      double terms[N];
      GA_UNROLL
      for (int i = 0; i < N; ++i) terms[i] = take[i] ? number(values[i], part) : 0;
      batch.origin[part] = average(sum_pairwise(terms));
      double squares[N];
      GA_UNROLL
      for (int i = 0; i < N; ++i) {
        terms[i] = take[i] ? number(values[i], part) - batch.origin[part] : 0;
        squares[i] = terms[i] * terms[i];
      }
      const double residue = sum_pairwise(terms);
      batch.mean[part] = average(residue);
      // The correction is the smaller, and must not turn squares that overflowed into NaN.
      const double correction = lesser(residue * batch.mean[part], math::Limits<double>::kLargest);
      batch.squares.sum += sum_pairwise(squares) - correction;
    }
    moments = merge(moments, batch);
    // The origin follows the mean, or an outlier in first place would cost bits ever after.
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) {
      const double origin = moments.origin[part] + moments.mean[part];
      moments.mean[part] += moments.origin[part] - origin;
      moments.origin[part] = origin;
    }
  }
};

}  // namespace gpuarr::reducers
