#pragma once

// The table of elementwise operations. Portable; see Note [Portable headers].
//
// Note [Adding a ufunc]
// Write a function template in one of ops/functors/*.hpp and give it a row here. The number and
// types of its inputs and outputs are read from its signature. The enumerator, the loops of both
// interpreters, the Python object and its public name all come from the row.

#include "core/element.hpp"

namespace gpuarr {

// The dtypes for which a functor is instantiated, one bit each.
using DTypeSet = uint32_t;

template <class... Types>
inline constexpr DTypeSet dtype_set = ((1U << static_cast<int>(dtype_of<Types>)) | ...);

namespace loops {
inline constexpr DTypeSet kBool = dtype_set<bool>;
inline constexpr DTypeSet kInts =
    dtype_set<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>;
inline constexpr DTypeSet kFloats = dtype_set<Half, float, double>;
inline constexpr DTypeSet kWideFloats = dtype_set<float, double>;
inline constexpr DTypeSet kDoubles = dtype_set<double, Complex<double>>;
inline constexpr DTypeSet kInexact = kFloats | dtype_set<Complex<float>, Complex<double>>;
inline constexpr DTypeSet kBits = kBool | kInts;
inline constexpr DTypeSet kReals = kInts | kFloats;
inline constexpr DTypeSet kNumbers = kInts | kInexact;
inline constexpr DTypeSet kAll = kBool | kNumbers;
// The functor takes Half itself. Without this, float16 is computed in float and rounded back.
inline constexpr DTypeSet kOwnHalf = 1U << kDTypeCount;
}  // namespace loops

// How a call picks its loop.
enum class LoopRule : uint8_t {
  Safe,     // the first to which every input casts safely
  NoBool,   // likewise, but refuses inputs that are all boolean
  Divide,   // likewise, but integers are divided in float64
  Compare,  // likewise, but integers compare exactly whatever their signs and sizes
  Truth,    // inputs of different dtypes become bool
};

// What a reduction over no elements gives. Nil means that it is an error.
enum class Identity : uint8_t { Nil, Zero, One, AllBits, Falsity, Truth, MinusInfinity };

// Enumerator, functor (also the public name), loops, LoopRule, Identity, roughly how many additions
// it takes as long as, and what it computes.
// clang-format off
#define GA_FOR_EACH_NUMPY_UFUNC(X)                                                                 \
  /* functors/arithmetic.hpp */                                                                    \
  X(Add, add, kAll, Safe, Zero, 1, "The sum x1 + x2")                                              \
  X(Subtract, subtract, kNumbers, NoBool, Nil, 1, "The difference x1 - x2")                        \
  X(Multiply, multiply, kAll, Safe, One, 1, "The product x1 * x2")                                 \
  X(Divide, divide, kInexact, Divide, Nil, 8, "The quotient x1 / x2")                              \
  X(Negative, negative, kNumbers, NoBool, Nil, 1, "The negation -x")                               \
  X(Positive, positive, kAll, Safe, Nil, 1, "A copy of x")                                         \
  X(Absolute, absolute, kAll, Safe, Nil, 1, "The magnitude of x")                                  \
  X(Sign, sign, kNumbers, NoBool, Nil, 1, "x over its magnitude, or zero where x is zero")         \
  X(Conjugate, conjugate, kNumbers, Safe, Nil, 1, "The complex conjugate of x")                    \
  X(Square, square, kNumbers, Safe, Nil, 1, "The product x * x")                                   \
  X(Reciprocal, reciprocal, kNumbers, Safe, Nil, 8, "1 / x, in the dtype of x")                    \
  /* functors/division.hpp */                                                                      \
  X(FloorDivide, floor_divide, kReals, Safe, Nil, 16, "The quotient x1 / x2, rounded down")        \
  X(Remainder, remainder, kReals, Safe, Nil, 16, "The remainder of x1 // x2, with the sign of x2") \
  X(Divmod, divmod, kReals, Safe, Nil, 16, "Both x1 // x2 and x1 % x2")                            \
  X(Fmod, fmod, kReals, Safe, Nil, 16, "The remainder of x1 / x2, with the sign of x1")            \
  X(Gcd, gcd, kInts, NoBool, Zero, 16, "The greatest common divisor of x1 and x2")                 \
  X(Lcm, lcm, kInts, NoBool, Nil, 16, "The least common multiple of x1 and x2")                    \
  /* functors/comparison.hpp */                                                                    \
  X(Equal, equal, kAll, Compare, Nil, 1, "Whether x1 == x2")                                       \
  X(NotEqual, not_equal, kAll, Compare, Nil, 1, "Whether x1 != x2")                                \
  X(Less, less, kAll, Compare, Nil, 1, "Whether x1 < x2")                                          \
  X(LessEqual, less_equal, kAll, Compare, Nil, 1, "Whether x1 <= x2")                              \
  X(Greater, greater, kAll, Compare, Nil, 1, "Whether x1 > x2")                                    \
  X(GreaterEqual, greater_equal, kAll, Compare, Nil, 1, "Whether x1 >= x2")                        \
  X(Maximum, maximum, kAll, Safe, Nil, 1, "The larger of x1 and x2; NaN if either is")             \
  X(Minimum, minimum, kAll, Safe, Nil, 1, "The smaller of x1 and x2; NaN if either is")            \
  X(Fmax, fmax, kAll, Safe, Nil, 1, "The larger of x1 and x2; NaN only if both are")               \
  X(Fmin, fmin, kAll, Safe, Nil, 1, "The smaller of x1 and x2; NaN only if both are")              \
  X(Clip, clip, kAll, Safe, Nil, 1, "x1, raised to x2 and then lowered to x3")                     \
  X(Where, where, kAll | kOwnHalf, Safe, Nil, 1, "x2 where x1 is true, and otherwise x3")          \
  /* functors/logic.hpp */                                                                         \
  X(LogicalAnd, logical_and, kAll, Truth, Truth, 1, "Whether both x1 and x2 are nonzero")          \
  X(LogicalOr, logical_or, kAll, Truth, Falsity, 1, "Whether x1 or x2 is nonzero")                 \
  X(LogicalXor, logical_xor, kAll, Truth, Falsity, 1, "Whether just one of x1 and x2 is nonzero")  \
  X(LogicalNot, logical_not, kAll, Safe, Nil, 1, "Whether x is zero")                              \
  X(BitwiseAnd, bitwise_and, kBits, Safe, AllBits, 1, "The bits set in both x1 and x2")            \
  X(BitwiseOr, bitwise_or, kBits, Safe, Zero, 1, "The bits set in x1 or x2")                       \
  X(BitwiseXor, bitwise_xor, kBits, Safe, Zero, 1, "The bits set in exactly one of x1 and x2")     \
  X(Invert, invert, kBits, Safe, Nil, 1, "The bits not set in x")                                  \
  X(LeftShift, left_shift, kInts, Safe, Nil, 1, "x1 shifted left by x2 bits")                      \
  X(RightShift, right_shift, kInts, Safe, Nil, 1, "x1 shifted right by x2 bits")                   \
  X(BitwiseCount, bitwise_count, kInts, Safe, Nil, 1, "The number of bits set in abs(x)")          \
  /* functors/floating.hpp */                                                                      \
  X(Isnan, isnan, kAll, Safe, Nil, 1, "Whether x is NaN")                                          \
  X(Isinf, isinf, kAll, Safe, Nil, 1, "Whether x is infinite")                                     \
  X(Isfinite, isfinite, kAll, Safe, Nil, 1, "Whether x is neither infinite nor NaN")               \
  X(Signbit, signbit, kFloats | kOwnHalf, Safe, Nil, 1, "Whether the sign bit of x is set")        \
  X(Fabs, fabs, kFloats, Safe, Nil, 1, "The magnitude of x, as a float")                           \
  X(Copysign, copysign, kFloats | kOwnHalf, Safe, Nil, 1, "x1 with the sign of x2")                \
  X(Heaviside, heaviside, kFloats, Safe, Nil, 1, "0, x2 or 1 where x1 is below, at or above zero") \
  X(Nextafter, nextafter, kFloats | kOwnHalf, Safe, Nil, 1, "The float next to x1, towards x2")    \
  X(Spacing, spacing, kFloats | kOwnHalf, Safe, Nil, 1, "The step from x to the next float")       \
  X(Ldexp, ldexp, kFloats, Safe, Nil, 1, "The product x1 * 2**x2")                                 \
  X(Frexp, frexp, kFloats, Safe, Nil, 1, "The mantissa and the binary exponent of x")              \
  X(Modf, modf, kFloats, Safe, Nil, 1, "The fractional and the whole part of x")                   \
  X(Floor, floor, kBool | kReals, Safe, Nil, 1, "x rounded down")                                  \
  X(Ceil, ceil, kBool | kReals, Safe, Nil, 1, "x rounded up")                                      \
  X(Trunc, trunc, kBool | kReals, Safe, Nil, 1, "x rounded towards zero")                          \
  X(Rint, rint, kInexact, Safe, Nil, 1, "x rounded to the nearest whole number, ties to even")     \
  /* functors/exponential.hpp */                                                                   \
  X(Power, power, kNumbers, Safe, Nil, 16, "x1 to the power x2")                                   \
  X(FloatPower, float_power, kDoubles, Safe, Nil, 16, "x1 to the power x2, in double precision")   \
  X(Sqrt, sqrt, kInexact, Safe, Nil, 8, "The square root of x")                                    \
  X(Cbrt, cbrt, kFloats, Safe, Nil, 16, "The cube root of x")                                      \
  X(Exp, exp, kInexact, Safe, Nil, 16, "e to the power x")                                         \
  X(Exp2, exp2, kInexact, Safe, Nil, 16, "2 to the power x")                                       \
  X(Expm1, expm1, kInexact, Safe, Nil, 16, "exp(x) - 1, accurate near zero")                       \
  X(Log, log, kInexact, Safe, Nil, 16, "The natural logarithm of x")                               \
  X(Log2, log2, kInexact, Safe, Nil, 16, "The logarithm of x to base 2")                           \
  X(Log10, log10, kInexact, Safe, Nil, 16, "The logarithm of x to base 10")                        \
  X(Log1p, log1p, kInexact, Safe, Nil, 16, "log(1 + x), accurate near zero")                       \
  X(Logaddexp, logaddexp, kFloats, Safe, MinusInfinity, 16, "log(exp(x1) + exp(x2)), safely")      \
  X(Logaddexp2, logaddexp2, kFloats, Safe, MinusInfinity, 16, "log2(2**x1 + 2**x2), safely")       \
  /* functors/trigonometric.hpp */                                                                 \
  X(Sin, sin, kInexact, Safe, Nil, 16, "The sine of x radians")                                    \
  X(Cos, cos, kInexact, Safe, Nil, 16, "The cosine of x radians")                                  \
  X(Tan, tan, kInexact, Safe, Nil, 16, "The tangent of x radians")                                 \
  X(Arcsin, arcsin, kInexact, Safe, Nil, 16, "The inverse sine of x")                              \
  X(Arccos, arccos, kInexact, Safe, Nil, 16, "The inverse cosine of x")                            \
  X(Arctan, arctan, kInexact, Safe, Nil, 16, "The inverse tangent of x")                           \
  X(Sinh, sinh, kInexact, Safe, Nil, 16, "The hyperbolic sine of x")                               \
  X(Cosh, cosh, kInexact, Safe, Nil, 16, "The hyperbolic cosine of x")                             \
  X(Tanh, tanh, kInexact, Safe, Nil, 16, "The hyperbolic tangent of x")                            \
  X(Arcsinh, arcsinh, kInexact, Safe, Nil, 16, "The inverse hyperbolic sine of x")                 \
  X(Arccosh, arccosh, kInexact, Safe, Nil, 16, "The inverse hyperbolic cosine of x")               \
  X(Arctanh, arctanh, kInexact, Safe, Nil, 16, "The inverse hyperbolic tangent of x")              \
  X(Arctan2, arctan2, kFloats, Safe, Nil, 16, "The angle of the point (x2, x1)")                   \
  X(Hypot, hypot, kFloats, Safe, Zero, 16, "The distance of the point (x1, x2) from the origin")   \
  X(Deg2rad, deg2rad, kFloats, Safe, Nil, 1, "x degrees in radians")                               \
  X(Rad2deg, rad2deg, kFloats, Safe, Nil, 1, "x radians in degrees")                               \
  X(Radians, radians, kFloats, Safe, Nil, 1, "x degrees in radians")                               \
  X(Degrees, degrees, kFloats, Safe, Nil, 1, "x radians in degrees")

// Those of scipy.special, which become members of gpuarr.special.
#define GA_FOR_EACH_SPECIAL_UFUNC(X)                                                               \
  /* functors/special.hpp */                                                                       \
  X(Erf, erf, kWideFloats, Safe, Nil, 16, "The error function")                                    \
  X(Erfc, erfc, kWideFloats, Safe, Nil, 16, "1 - erf(x), accurate for large x")                    \
  X(Erfinv, erfinv, kWideFloats, Safe, Nil, 16, "The inverse of erf")                              \
  X(Erfcinv, erfcinv, kWideFloats, Safe, Nil, 16, "The inverse of erfc")                           \
  X(Ndtr, ndtr, kWideFloats, Safe, Nil, 16, "The standard normal distribution function")           \
  X(Ndtri, ndtri, kWideFloats, Safe, Nil, 16, "The inverse of ndtr")                               \
  X(Gamma, gamma, kWideFloats, Safe, Nil, 16, "The gamma function")                                \
  X(Gammaln, gammaln, kWideFloats, Safe, Nil, 16, "The logarithm of abs(gamma(x))")                \
  X(I0, i0, kWideFloats, Safe, Nil, 16, "The modified Bessel function of order 0")                 \
  X(J0, j0, kWideFloats, Safe, Nil, 16, "The Bessel function of order 0")                          \
  X(J1, j1, kWideFloats, Safe, Nil, 16, "The Bessel function of order 1")                          \
  X(Expit, expit, kWideFloats, Safe, Nil, 16, "The logistic function 1 / (1 + exp(-x))")           \
  X(Logit, logit, kWideFloats, Safe, Nil, 16, "The inverse of expit")                              \
  X(Xlogy, xlogy, kWideFloats, Safe, Nil, 16, "x1 * log(x2), or zero where x1 is zero")
// clang-format on

#define GA_FOR_EACH_UFUNC(X) GA_FOR_EACH_NUMPY_UFUNC(X) GA_FOR_EACH_SPECIAL_UFUNC(X)

enum class Ufunc : uint8_t {
#define GA_ENUMERATOR(Name, ...) Name,
  GA_FOR_EACH_UFUNC(GA_ENUMERATOR)
#undef GA_ENUMERATOR
};

}  // namespace gpuarr
