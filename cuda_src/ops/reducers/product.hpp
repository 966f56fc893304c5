#pragma once

// Portable; see Note [Reducers].

#include "ops/reducers/reducer.hpp"

namespace gpuarr::reducers {

// Exact modulo 2^64.
template <class T>
struct IntegerProduct : Mergeable<uint64_t> {
  using Input = T;
  ReductionSpec spec;

  GA_INLINE State start() const { return 1; }

  template <int N>
  GA_INLINE void accumulate(State& product, const T (&values)[N], int count, Positions) const {
    uint64_t factors[N];
    GA_UNROLL
    for (int i = 0; i < N; ++i) {
      factors[i] =
          i < count ? values[i] : 1;  // NOLINT(bugprone-signed-char-misuse): it is a number
    }
    product *= fold_pairwise(factors, [](uint64_t a, uint64_t b) { return a * b; });
  }

  GA_INLINE Partial merge(Partial a, Partial b) const { return a * b; }

  GA_INLINE void finish(Partial product, void* results, int64_t index) const {
    static_cast<uint64_t*>(results)[index] = product;
  }
};

// A real or complex number times 2^exponent.
template <int Parts>
struct Scaled {
  double parts[Parts];
  int64_t exponent;

  GA_INLINE void multiply(const Scaled& other) {
    const auto& factor = other.parts;
    exponent += other.exponent;
    if constexpr (Parts == 1) {
      parts[0] *= factor[0];
    } else {
      const double real = parts[0] * factor[0] - parts[1] * factor[1];
      parts[1] = parts[0] * factor[1] + parts[1] * factor[0];
      parts[0] = real;
    }
  }

  // Brings the larger part near 1. Zeros, infinities and NaN stay what they are.
  GA_INLINE void normalize() {
    const int biased = greater(biased_exponent(parts[0]), biased_exponent(parts[Parts - 1]));
    shift(lesser(biased - 1022, 1022));
  }

  // Brings the exponent to 0, or the parts to 0 or infinity.
  GA_INLINE void denormalize() {
    for (int step = 0; step < 3; ++step) {
      shift(static_cast<int>(greater<int64_t>(-1022, lesser<int64_t>(-exponent, 1022))));
    }
  }

  // Moves a factor of 2^bits from the parts to the exponent.
  GA_INLINE void shift(int bits) {
    const auto scale = bit_cast<double>(static_cast<uint64_t>(1023 - bits) << 52);
    GA_UNROLL
    for (int part = 0; part < Parts; ++part) parts[part] *= scale;
    exponent += bits;
  }

  static GA_INLINE int biased_exponent(double value) {
    return static_cast<int>(bit_cast<uint64_t>(value) >> 52) & 0x7ff;
  }
};

// Keeps the exponent apart. Otherwise one thread's share could overflow while another's holds a
// zero, and a product that is 0 in NumPy would be NaN.
template <class T>
struct FloatProduct : Mergeable<Scaled<kParts<T>>> {
  using Input = T;
  using Product = Scaled<kParts<T>>;
  ReductionSpec spec;

  GA_INLINE Product start() const { return {{1.0}, 0}; }

  template <int N>
  GA_INLINE void accumulate(Product& product, const T (&values)[N], int count, Positions) const {
    GA_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i < count && !(spec.skip_nan && math::is_nan(values[i]))) {
        Product factor{};
        GA_UNROLL
        for (int part = 0; part < kParts<T>; ++part)
          factor.parts[part] = part_of<T>(values[i], part);
        if constexpr (!kNarrow<T>) factor.normalize();
        product.multiply(factor);
      }
      // Four floats cannot leave the range of a double.
      if (i % 4 == 3 || i == N - 1) product.normalize();
    }
  }

  GA_INLINE Product merge(Product a, const Product& b) const {
    a.multiply(b);
    a.normalize();
    return a;
  }

  GA_INLINE void finish(Product product, void* results, int64_t index) const {
    product.denormalize();
    GA_UNROLL
    for (int part = 0; part < kParts<T>; ++part) {
      store_real(results, index * kParts<T> + part, spec.result, product.parts[part]);
    }
  }
};

}  // namespace gpuarr::reducers
