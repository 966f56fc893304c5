#pragma once

// The computing instructions, as both interpreters run them. Portable; see Note [Portable headers].
//
// `Lanes` says where the instruction's registers are and which of their elements are the calling
// thread's. It has `target()`, `source(k)`, `first()`, `count` and a constant `kStep`.

#include "ops/instruction.hpp"
#include "ops/operation.hpp"

#if defined(__CUDA_ARCH__)
// There are a thousand of these loops, and other warps hide their latency.
#define GA_LANE_LOOP _Pragma("unroll 1")
#elif defined(__CUDACC__) || defined(__clang__)
#define GA_LANE_LOOP
#else
// The target may be a source exactly, when an output coincides with an input, but never partly.
// Unrolling the remainders of the vectorized loops would only cost time to compile.
#define GA_LANE_LOOP _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

namespace gpuarr {

template <class T>
GA_INLINE T read_lane(const void* values, int lane) {
  if constexpr (Boolean<T>) {
    // A view can put any byte in a boolean array.
    return static_cast<const uint8_t*>(values)[lane] != 0;
  } else {
    return static_cast<const T*>(values)[lane];
  }
}

template <class Op, int Output, class Lanes, class... In, int... K>
GA_INLINE void map_lanes(Lanes lanes, TypeList<In...>, IndexList<K...>) {
  GA_LANE_LOOP
  for (int lane = lanes.first(); lane < lanes.count; lane += Lanes::kStep) {
    auto result = Op::template evaluate<Output>(read_lane<In>(lanes.source(K), lane)...);
    static_cast<decltype(result)*>(lanes.target())[lane] = result;
  }
}

template <class Op, int Output = 0, class Lanes>
GA_INLINE void map_lanes(Lanes lanes) {
  map_lanes<Op, Output>(lanes, typename Op::Inputs{}, typename Op::Indices{});
}

template <Ufunc U, class T, class Lanes>
GA_INLINE void apply_loop(int output, Lanes lanes) {
  if constexpr (has_loop<U, T>) {
    if constexpr (Operation<U, T>::kOutputCount == 2) {
      if (output == 1) return map_lanes<Operation<U, T>, 1>(lanes);
    }
    map_lanes<Operation<U, T>>(lanes);
  }
}

// The two below are not inlined because compilers take far longer over one huge function than
// over a hundred small ones.

template <Ufunc U, class Lanes>
GA_NOINLINE void apply_ufunc(DType dtype, int output, Lanes lanes) {
  switch (dtype) {
#define GA_CASE(Name, Type, text) \
  case DType::Name:               \
    return apply_loop<U, Type>(output, lanes);
    GA_FOR_EACH_DTYPE(GA_CASE)
#undef GA_CASE
  }
}

template <class To, class Lanes>
GA_NOINLINE void convert_to(DType from, Lanes lanes) {
  switch (from) {
#define GA_CASE(Name, Type, text) \
  case DType::Name:               \
    return map_lanes<Conversion<Type, To>>(lanes);
    GA_FOR_EACH_DTYPE(GA_CASE)
#undef GA_CASE
  }
}

// Runs a Cast or an Apply.
template <class Lanes>
GA_INLINE void compute(const Instruction& instruction, Lanes lanes) {
  if (instruction.opcode == Opcode::Cast) {
    switch (instruction.dtype) {
#define GA_CASE(Name, Type, text) \
  case DType::Name:               \
    return convert_to<Type>(static_cast<DType>(instruction.detail), lanes);
      GA_FOR_EACH_DTYPE(GA_CASE)
#undef GA_CASE
    }
  } else {
    switch (instruction.ufunc) {
#define GA_CASE(Name, ...) \
  case Ufunc::Name:        \
    return apply_ufunc<Ufunc::Name>(instruction.dtype, instruction.detail, lanes);
      GA_FOR_EACH_UFUNC(GA_CASE)
#undef GA_CASE
    }
  }
}

}  // namespace gpuarr
