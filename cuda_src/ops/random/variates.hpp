#pragma once

// Random bits to uniform, exponential and normal numbers and to bounded integers. Portable; see
// Note [Portable headers].

#include "ops/random/philox.hpp"
#include "ops/real.hpp"

namespace gpuarr::random {

// No kernel may loop without a bound. Every rejection sampler accepts more than a fifth of its
// candidates, so it runs out of attempts less than once in 10^24 draws.
inline constexpr int kMostAttempts = 256;

template <class T>
struct Two {
  T first;
  T second;
};

// In [0, 1), and exact, so the same on every device.
GA_INLINE float unit(uint32_t bits) { return static_cast<float>(bits >> 8) * 0x1p-24F; }
GA_INLINE double unit(uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

// In (0, 1), and symmetric about a half, which it never is.
GA_INLINE double open_unit(uint64_t bits) {
  return bit_cast<double>(bit_cast<uint64_t>(1.0) | bits >> 12) - (1 - 0x1p-53);
}

#ifdef __CUDACC__
// Taylor's coefficients, for powers of x^2.
struct Series {
  // Of sin(pi x) / x and cos(pi x), enough for |x| <= 1/4.
  double sine[8] = {};
  double cosine[9] = {1};
  // Of log((1 + x) / (1 - x)) / x, enough for |x| <= 0.172.
  double logarithm[10] = {};

  constexpr Series() {
    for (int k = 0; k < 8; ++k) {
      sine[k] = cosine[k] * math::kPi / (2 * k + 1);
      cosine[k + 1] = sine[k] * -math::kPi / (2 * k + 2);
    }
    for (int k = 0; k < 10; ++k) logarithm[k] = 2.0 / (2 * k + 1);
  }
};

// In constant memory a coefficient is an operand. CUDA's `sincospi` and `log` spend two
// instructions on each.
static __constant__ Series series{};

template <int Count>
__device__ __forceinline__ double horner(const double (&coefficients)[Count], double x) {
  double sum = coefficients[Count - 1];
  GA_UNROLL
  for (int k = Count - 2; k >= 0; --k) sum = fma(sum, x, coefficients[k]);
  return sum;
}
#endif

// The sine and cosine of pi times `x`, which is in [-1, 1].
GA_INLINE Two<double> sine_and_cosine(double x) {
#ifdef __CUDA_ARCH__
  constexpr double kRounder = 0x1.8p52;
  const double rounded = fma(x, 2.0, kRounder);
  const int quarters = __double2loint(rounded);
  const double rest = fma(rounded - kRounder, -0.5, x);
  const double sine = rest * horner(series.sine, rest * rest);
  const double cosine = horner(series.cosine, rest * rest);
  const auto turned = [&](int by) {
    const double value = (by & 1) == 0 ? sine : cosine;
    return __hiloint2double(__double2hiint(value) ^ (by & 2) << 30, __double2loint(value));
  };
  return {turned(quarters), turned(quarters + 1)};
#else
  return {math::sin(math::kPi * x), math::cos(math::kPi * x)};
#endif
}

// Of `x` in (0, 1), which is not subnormal.
GA_INLINE double logarithm(double x) {
#ifdef __CUDA_ARCH__
  constexpr int kRootOfHalf = 0x3FE6A09E;  // its high word
  const int exponent = (__double2hiint(x) - kRootOfHalf) >> 20;
  const double near_one = __hiloint2double(__double2hiint(x) - (exponent << 20), __double2loint(x));
  // A division would test for operands that cannot occur.
  double inverse = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(near_one + 1));
  const double error = fma(-inverse, near_one + 1, 1.0);
  const double ratio = (near_one - 1) * fma(inverse, fma(error, error, error), inverse);
  return fma(ratio, horner(series.logarithm, ratio * ratio), exponent * math::kLn2);
#else
  return math::log(x);
#endif
}

// Note [Special function units]
// To keep up with its memory, a GPU has about 150 instructions for four float32 numbers, and Philox
// takes 40. So these use its one-instruction approximations, which are within 10^-6 in this range.
namespace quick {

#ifdef __CUDA_ARCH__
GA_INLINE float log2(float x) { return __log2f(x); }
GA_INLINE float sqrt(float x) { return x * rsqrtf(x); }
GA_INLINE float sin(float x) { return __sinf(x); }
GA_INLINE float cos(float x) { return __cosf(x); }
#else
using math::cos, math::log2, math::sin, math::sqrt;
#endif

}  // namespace quick

// Both are positive.
GA_INLINE double exponential(uint64_t bits) { return -logarithm(open_unit(bits)); }
GA_INLINE float exponential(uint32_t bits) {
  const float u = static_cast<float>(bits) * 0x1p-32F + 0x1p-33F;
  // Near 1, a float has too few digits of 1 - u, and the logarithm too few of its own.
  const float rest = static_cast<float>(~bits) * 0x1p-32F + 0x1p-33F;
  const float series = rest * (1 + rest * (0.5F + rest * (1.0F / 3)));
  const float logarithm = quick::log2(u) * static_cast<float>(-math::kLn2);
  return rest < 0x1p-6F ? series : logarithm;
}

// By the Box-Muller transform.
GA_INLINE Two<double> normals(uint64_t radius_bits, uint64_t angle_bits) {
  const double radius = math::sqrt(2 * exponential(radius_bits));
  const auto [sine, cosine] = sine_and_cosine(2 * open_unit(angle_bits) - 1);
  return {radius * sine, radius * cosine};
}
GA_INLINE Two<float> normals(uint32_t radius_bits, uint32_t angle_bits) {
  const float radius = quick::sqrt(2 * exponential(radius_bits));
  const float angle = static_cast<float>(static_cast<int32_t>(angle_bits ^ 0x80000000U)) *
                      static_cast<float>(math::kPi * 0x1p-31);
  return {radius * quick::sin(angle), radius * quick::cos(angle)};
}

GA_INLINE uint32_t high_product(uint32_t a, uint32_t b) {
  return static_cast<uint32_t>(uint64_t{a} * b >> 32);
}
GA_INLINE uint64_t high_product(uint64_t a, uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

// The integers below `count`, without bias: Lemire, "Fast random integer generation in an interval"
// (2019). A count of 0 stands for all that the word holds.
template <class Word>
struct Below {
  Word count;

  // How many words are rejected, so that each integer comes from as many of the others.
  GA_INLINE Word surplus() const { return count == 0 ? 0 : (Word{0} - count) % count; }
  // `bits` are rejected if this is less than the surplus.
  GA_INLINE Word remainder(Word bits) const { return bits * count; }
  GA_INLINE Word operator()(Word bits) const {
    return count == 0 ? bits : high_product(bits, count);
  }
};

// The blocks of one position, turn by turn; see Note [Random counters]. Compilers order the
// operands of an expression as they like, so never draw twice in one.
class Turns {
 public:
  GA_INLINE Turns(const Philox& philox, uint64_t position) : philox_(philox), position_(position) {}

  GA_INLINE Two<uint64_t> words() {
    const Block block = philox_(position_, turn_++);
    return {block.get<uint64_t>(0), block.get<uint64_t>(1)};
  }

  // In (0, 1).
  GA_INLINE Two<double> uniforms() {
    const auto [first, second] = words();
    return {open_unit(first), open_unit(second)};
  }
  GA_INLINE double uniform() { return uniforms().first; }
  GA_INLINE double exponential() { return random::exponential(words().first); }
  GA_INLINE double normal() {
    const auto [first, second] = words();
    return normals(first, second).first;
  }

 private:
  const Philox& philox_;
  uint64_t position_;
  uint32_t turn_ = 0;
};

}  // namespace gpuarr::random
