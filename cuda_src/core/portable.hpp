#pragma once

// Note [Portable headers]
// g++, nvcc and NVRTC all read the headers that say they are portable. NVRTC ships no standard
// library, so such a header includes only others like it, and this one stands in for the little
// of <cstdint> and <type_traits> that they need.

#ifdef __CUDACC__
#define GA_INLINE __host__ __device__ __forceinline__
#define GA_NOINLINE __host__ __device__ __noinline__
#else
#define GA_INLINE inline __attribute__((always_inline))
#define GA_NOINLINE __attribute__((noinline))
#endif

#ifdef __CUDA_ARCH__
#define GA_UNROLL _Pragma("unroll")
#define GA_NO_UNROLL _Pragma("unroll 1")
#else
#define GA_UNROLL
#define GA_NO_UNROLL
#endif

namespace gpuarr {

using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned int;
using uint64_t = unsigned long;
using size_t = decltype(sizeof(0));
static_assert(sizeof(int64_t) == 8, "gpuarr needs an LP64 platform");

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T, class... Candidates>
inline constexpr bool is_any_of = (is_same<T, Candidates> || ...);

template <bool Condition, class IfTrue, class IfFalse>
struct Choice {
  using Type = IfTrue;
};
template <class IfTrue, class IfFalse>
struct Choice<false, IfTrue, IfFalse> {
  using Type = IfFalse;
};
template <bool Condition, class IfTrue, class IfFalse>
using Conditional = typename Choice<Condition, IfTrue, IfFalse>::Type;

template <size_t Bytes>
using UnsignedOfSize =
    Conditional<Bytes == 1, uint8_t,
                Conditional<Bytes == 2, uint16_t, Conditional<Bytes == 4, uint32_t, uint64_t>>>;

template <class To, class From>
GA_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#ifdef __CUDA_ARCH__
  memcpy(&to, &from, sizeof(To));
#else
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
#endif
  return to;
}

template <class T>
GA_INLINE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
GA_INLINE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
GA_INLINE constexpr T ceil_div(T dividend, T divisor) {
  return (dividend + divisor - 1) / divisor;
}

template <class T>
GA_INLINE constexpr T round_up(T value, T multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace gpuarr
