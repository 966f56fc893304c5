#pragma once

// Variance and standard deviation in one pass. Portable; see Note [Reducers].
//
// Each thread measures its values from the first one that it sees, its *origin*, so that a large
// common offset is gone before anything is rounded. Threads' results are merged by the formula of
// Chan, Golub and LeVeque.

#include "ops/reducers/sum.hpp"

namespace gpuarr::reducers {

template <int Parts, class Total = PlainTotal>
struct Moments {
  double origin[Parts];
  double mean[Parts];  // from the origin
  Total squares;       // the sum of squared distances from the mean
  double count;

  // `other` may not be empty, and this one only if the origins are the same.
  GA_INLINE void absorb(const Moments<Parts>& other) {
    const double total = count + other.count;
    const double share = other.count / total;
    double distance = 0;
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) {
      const double delta = (other.origin[part] - origin[part]) + (other.mean[part] - mean[part]);
      mean[part] += delta * share;
      distance += delta * (delta * (count * share));
    }
    squares.add(other.squares.value() + distance);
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
  using Partial = Moments<Parts>;
  using State = Conditional<kNarrow<T>, PowerSums<Parts>, Moments<Parts, CompensatedTotal>>;
  ReductionSpec spec;

  GA_INLINE State start() const { return {}; }

  template <int N>
  GA_INLINE void accumulate(State& state, const Input (&values)[N], int count, Positions) const {
    bool take[N];
    int taken = 0;
    GA_UNROLL
    for (int i = 0; i < N; ++i) {
      take[i] = i < count && !(SkipNan && has_nan<T>(values[i]));
      taken += take[i];
    }
    if (state.count == 0) set_origin(state, values, take);

    double distances[Parts][N];
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) {
      GA_UNROLL
      for (int i = 0; i < N; ++i) {
        const double distance = static_cast<double>(part_of<T>(values[i], part)) - state.origin[part];
        distances[part][i] = take[i] ? distance : 0;
      }
    }
    add(state, distances, take, taken);
  }

  GA_INLINE Partial summarize(const State& state) const {
    Partial moments{};
    if (state.count == 0) return moments;
    moments.count = state.count;
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) moments.origin[part] = state.origin[part];
    if constexpr (kNarrow<T>) {
      const double reciprocal = 1 / moments.count;
      // count * squares - sum^2, with the products exact, so that integers lose nothing.
      double scaled = 0;
      GA_UNROLL
      for (int part = 0; part < Parts; ++part) {
        const double sum = state.sum[part];
        const double rounded = sum * sum;
        const double minuend = part == 0 ? multiply_add(moments.count, state.squares, -rounded)
                                         : scaled - rounded;
        scaled = minuend - multiply_add(sum, sum, -rounded);
        moments.mean[part] = sum * reciprocal;
      }
      moments.squares = {scaled < 0 ? 0 : scaled * reciprocal};
    } else {
      GA_UNROLL
      for (int part = 0; part < Parts; ++part) moments.mean[part] = state.mean[part];
      moments.squares = {state.squares.value()};
    }
    return moments;
  }

  GA_INLINE Partial merge(Partial a, const Partial& b) const {
    if (a.count == 0) return b;
    if (b.count != 0) a.absorb(b);
    return a;
  }

  GA_INLINE void finish(const Partial& moments, void* results, int64_t index) const {
    const double freedom = moments.count - spec.ddof;
    double result = moments.squares.value() / greater(freedom, 0.0);
    if (SkipNan && freedom <= 0) result = not_a_number<double>();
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

  template <int N>
  static GA_INLINE void set_origin(State& state, const Input (&values)[N], const bool (&take)[N]) {
    Input first = values[0];
    if constexpr (SkipNan) {
      GA_UNROLL
      for (int i = N - 1; i >= 0; --i) first = take[i] ? values[i] : first;
    }
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) {
      state.origin[part] = static_cast<double>(part_of<T>(first, part));
    }
  }

  template <int N>
  static GA_INLINE void add(PowerSums<Parts>& sums, double (&distances)[Parts][N],
                            const bool (&/*take*/)[N], int taken) {
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) {
      double squares[N];
      GA_UNROLL
      for (int i = 0; i < N; ++i) squares[i] = distances[part][i] * distances[part][i];
      sums.squares += sum_pairwise(squares);
      sums.sum[part] += sum_pairwise(distances[part]);
    }
    sums.count += taken;
  }

  // Makes two passes over the batch, which is in registers.
  template <int N>
  static GA_INLINE void add(Moments<Parts, CompensatedTotal>& moments, const double (&distances)[Parts][N],
                            const bool (&take)[N], int taken) {
    if (taken == 0) return;
    Partial batch{};
    batch.count = taken;
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) {
      double terms[N];
      GA_UNROLL
      for (int i = 0; i < N; ++i) terms[i] = distances[part][i];
      batch.origin[part] = moments.origin[part];
      batch.mean[part] = sum_pairwise(terms) / batch.count;
      GA_UNROLL
      for (int i = 0; i < N; ++i) {
        const double deviation = take[i] ? distances[part][i] - batch.mean[part] : 0;
        terms[i] = deviation * deviation;
      }
      batch.squares.add(sum_pairwise(terms));
    }
    moments.absorb(batch);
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
