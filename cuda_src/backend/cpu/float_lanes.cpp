// Floating-point operations whose shared functors keep a CPU from using vectors, or waste them.

#include "backend/cpu/lanes.hpp"
#include "backend/cpu/vectors.hpp"
#include "ops/compute.hpp"

namespace gpuarr::cpu {
namespace {

// The math library's is a call for each element. This one works in double, to within 1e-11, so it
// rounds correctly but for about one argument in 150,000.
GA_INLINE float exponential(float argument) {
  // Beyond these the result is 0 or infinite anyway. NaN passes through.
  const double x = lesser(greater(argument, -110.0F), 90.0F);
  // The addition rounds x / ln 2 to a whole number n, and leaves that in the lowest bits.
  constexpr double kRounder = 0x1.8p52;
  const double shifted = x * math::kLog2E + (kRounder + 1023);
  const double rest = x - (shifted - (kRounder + 1023)) * math::kLn2;
  const auto two_to_the_n = bit_cast<double>(bit_cast<uint64_t>(shifted) << 52);
  // Taylor's series, in halves that the processor can work on together.
  const double square = rest * rest;
  const double even =
      1 + square * (1.0 / 2 + square * (1.0 / 24 + square * (1.0 / 720 + square * (1.0 / 40320))));
  const double odd =
      1 +
      square * (1.0 / 6 + square * (1.0 / 120 + square * (1.0 / 5040 + square * (1.0 / 362880))));
  return static_cast<float>((even + rest * odd) * two_to_the_n);
}

template <class T>
struct Exponential {
  using Inputs = TypeList<T>;
  using Indices = FirstIndices<1>;

  template <int Output>
  static GA_INLINE T evaluate(T x) {
    return cast<T>(exponential(cast<float>(x)));
  }
};

// Changing a sign needs no trip through float.
template <uint16_t Kept, uint16_t Flipped>
struct HalfSign {
  using Inputs = TypeList<uint16_t>;
  using Indices = FirstIndices<1>;

  template <int Output>
  static GA_INLINE uint16_t evaluate(uint16_t bits) {
    return (bits & Kept) ^ Flipped;
  }
};

template <class Op>
struct Mapping {
  GA_INLINE void operator()(const Lanes& lanes) const { map_lanes<Op>(lanes); }
};

template <class Op>
bool run(const Lanes& lanes) {
  Mapping<Op> mapping;
  run_vectorized(mapping, lanes);
  return true;
}

}  // namespace

bool try_float_lanes(const Instruction& instruction, const Lanes& lanes) {
  if (instruction.opcode != Opcode::Apply) return false;
  const bool is_half = instruction.dtype == DType::Float16;
  switch (instruction.ufunc) {
    case Ufunc::Exp:
      if (is_half) return run<Exponential<Half>>(lanes);
      return instruction.dtype == DType::Float32 && run<Exponential<float>>(lanes);
    case Ufunc::Negative:
      return is_half && run<HalfSign<0xffff, 0x8000>>(lanes);
    case Ufunc::Absolute:
    case Ufunc::Fabs:
      return is_half && run<HalfSign<0x7fff, 0>>(lanes);
    case Ufunc::Positive:
      return is_half && run<HalfSign<0xffff, 0>>(lanes);
    default:
      return false;
  }
}

}  // namespace gpuarr::cpu
