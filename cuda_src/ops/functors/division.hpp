#pragma once

// Division with a remainder. An integer divided by zero gives zero, as in NumPy.
// Portable; see Note [Portable headers].

#include "ops/functors/arithmetic.hpp"
#include "ops/pair.hpp"

namespace gpuarr::functors {

// Quotient and remainder as C++ has them, without the two cases that trap.
template <Integer T>
GA_INLINE Pair<T, T> divide_towards_zero(T a, T b) {
  if (b == 0) return {0, 0};
  if constexpr (SignedInteger<T>) {
    if (b == -1) return {negative(a), 0};
  }
  return {static_cast<T>(a / b), static_cast<T>(a % b)};
}

template <class T>
GA_INLINE Pair<T, T> divmod(T a, T b) {
  if constexpr (UnsignedInteger<T>) {
    return divide_towards_zero(a, b);
  } else if constexpr (SignedInteger<T>) {
    const Pair<T, T> result = divide_towards_zero(a, b);
    if (result.second == 0 || (result.second < 0) == (b < 0)) return result;
    return {subtract(result.first, T{1}), add(result.second, b)};
  } else {
    T rest = math::fmod(a, b);
    if (b == 0) return {a / b, rest};
    // Taking the exact remainder off first leaves a quotient that is all but whole.
    T quotient = (a - rest) / b;
    if (rest == 0) {
      rest = math::copysign(T{0}, b);
    } else if ((rest < 0) != (b < 0)) {
      rest += b;
      quotient -= 1;
    }
    if (quotient == 0) return {math::copysign(T{0}, a / b), rest};
    const T whole = math::floor(quotient);
    return {quotient - whole > static_cast<T>(0.5) ? whole + 1 : whole, rest};
  }
}

template <class T>
GA_INLINE T floor_divide(T a, T b) {
  return divmod(a, b).first;
}

template <class T>
GA_INLINE T remainder(T a, T b) {
  return divmod(a, b).second;
}

template <class T>
GA_INLINE T fmod(T a, T b) {
  if constexpr (Integer<T>) {
    return divide_towards_zero(a, b).second;
  } else {
    return math::fmod(a, b);
  }
}

// Exact even for the most negative integer.
template <Integer T>
GA_INLINE math::Bits<T> unsigned_magnitude(T x) {
  return static_cast<math::Bits<T>>(absolute(x));
}

template <class T>
GA_INLINE T gcd(T a, T b) {
  auto divisor = unsigned_magnitude(a);
  for (auto rest = unsigned_magnitude(b); rest != 0;) {
    const auto dividend = divisor;
    divisor = rest;
    rest = dividend % divisor;
  }
  return static_cast<T>(divisor);
}

template <class T>
GA_INLINE T lcm(T a, T b) {
  const auto cofactor = floor_divide(unsigned_magnitude(a), unsigned_magnitude(gcd(a, b)));
  return static_cast<T>(multiply(cofactor, unsigned_magnitude(b)));
}

}  // namespace gpuarr::functors
