#pragma once

// Note [Vector loops]
// The CPU's hot loops are plain C++ for the compiler to vectorize. On x86-64 they are compiled
// twice, for any processor and for those with AVX2, and chosen at run time. The source fixes the
// order of every floating-point operation and nothing is contracted, so both give the same bits.

#include "core/portable.hpp"

// Mark the loops that are meant for vectors. GCC would otherwise unroll a short one before it can
// vectorize it, and spend half of its time unrolling the remainders of the long ones. The second
// adds that no turn reads what another writes.
#ifdef __clang__
#define GA_VECTOR_LOOP
#define GA_INDEPENDENT_LOOP
#else
#define GA_VECTOR_LOOP _Pragma("GCC unroll 1")
#define GA_INDEPENDENT_LOOP _Pragma("GCC ivdep") GA_VECTOR_LOOP
#endif

// Only what is inlined into a function marked so gets the wider instructions.
#ifdef __x86_64__
#define GA_AVX2 __attribute__((target("avx2,popcnt"), flatten, noinline))
#endif

namespace gpuarr::cpu {

inline constexpr int64_t kCacheLineBytes = 64;

// Asks for as many bytes a page further on, which may lie outside the array.
GA_INLINE void prefetch_ahead(const void* first, int64_t bytes) {
  const uint64_t ahead = reinterpret_cast<uint64_t>(first) + 4096;
  GA_VECTOR_LOOP
  for (int64_t i = 0; i < bytes; i += kCacheLineBytes)
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + i));
}

#ifdef GA_AVX2
// _GPUARR_AVX2=0 says no whatever the processor has, so that the other loops can be tested.
bool has_avx2();

template <class Loop, class Argument>
GA_AVX2 void run_with_avx2(Loop& loop, const Argument& argument) {
  loop(argument);
}
#endif

// Calls `loop(argument)`, which is GA_INLINE, with the widest vectors that the processor has.
template <class Loop, class Argument>
void run_vectorized(Loop& loop, const Argument& argument) {
#ifdef GA_AVX2
  if (has_avx2()) return run_with_avx2(loop, argument);
#endif
  loop(argument);
}

}  // namespace gpuarr::cpu
