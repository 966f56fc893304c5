#pragma once

// Finding, loading and storing a program's operands; see Note [Compiled kernels]. For NVRTC.

#include "backend/cuda/compiled/conventions.hpp"
#include "backend/cuda/reduce/chunk.cuh"
#include "ops/operation.hpp"

namespace gpuarr::cuda {

template <class Program>
struct Parameters {
  char* pointers[Program::kPointers];
  uint64_t words[Program::kWords];

  template <class T>
  __device__ __forceinline__ T get(int word) const {
    if constexpr (sizeof(T) <= sizeof(uint64_t)) {
      return bit_cast<T>(static_cast<UnsignedOfSize<sizeof(T)>>(words[word]));
    } else {
      uint64_t parts[sizeof(T) / sizeof(uint64_t)];
      GA_UNROLL
      for (int i = 0; i < static_cast<int>(sizeof(T) / sizeof(uint64_t)); ++i) {
        parts[i] = words[word + i];
      }
      return bit_cast<T>(parts);
    }
  }

  __device__ __forceinline__ auto size(int which = 0) const {
    return get<typename Program::Index>(which);
  }
};

// One element of the shape that a program walks.
template <class Program>
struct Place {
  using Index = typename Program::Index;

  Index index;
  Index coordinates[Program::kRank];

  static __device__ __forceinline__ Place at(const Parameters<Program>& parameters, Index index) {
    Place place{index, {}};
    GA_UNROLL
    for (int axis = 0; axis < Program::kRank - 1; ++axis) {
      const auto length = parameters.template get<Divisor>(kSizeWords + axis * kDivisorWords);
      const Index rest = sizeof(Index) == 4 ? length.divide_narrow(index) : length.divide(index);
      place.coordinates[axis] = index - rest * static_cast<Index>(length.value());
      index = rest;
    }
    place.coordinates[Program::kRank - 1] = index;
    return place;
  }
};

// An operand without Strides is dense: its offset is the index, and no coordinate is computed.
template <int Pointer, class T, Reading How, int... Strides>
struct Operand {
  using Type = T;
  static constexpr Reading kReading = How;

  template <class Program>
  static __device__ __forceinline__ T* address(const Parameters<Program>& parameters,
                                               const Place<Program>& place, int further = 0) {
    using Index = typename Program::Index;
    // Unsigned, so that negative strides wrap round.
    Index offset = place.index + further;
    if constexpr (sizeof...(Strides) > 0) {
      const Index strides[] = {(Strides <= kUnitStride ? Strides : parameters.size(Strides))...};
      offset = further * strides[0];
      GA_UNROLL
      for (int axis = 0; axis < Program::kRank; ++axis) {
        offset += place.coordinates[axis] * strides[axis];
      }
    }
    using Offset = Conditional<sizeof(Index) == 4, int32_t, int64_t>;
    return reinterpret_cast<T*>(parameters.pointers[Pointer]) + static_cast<Offset>(offset);
  }
};

template <class T, int N>
struct Lanes {
  T values[N];
};

// N consecutive elements in as few loads or stores as they allow.
template <class T, int N>
struct Vectors {
  static constexpr int kBytes = lesser<int>(16, N * sizeof(T));
  static constexpr int kCount = N * sizeof(T) / kBytes;

  Bits<kBytes> parts[kCount];

  static __device__ __forceinline__ Lanes<T, N> load(const T* address) {
    Vectors vectors;
    GA_UNROLL
    for (int i = 0; i < kCount; ++i) {
      vectors.parts[i] = reinterpret_cast<const Bits<kBytes>*>(address)[i];
    }
    return bit_cast<Lanes<T, N>>(vectors);
  }

  static __device__ __forceinline__ void store(T* address, const Lanes<T, N>& lanes) {
    const auto vectors = bit_cast<Vectors>(lanes);
    GA_UNROLL
    for (int i = 0; i < kCount; ++i) reinterpret_cast<Bits<kBytes>*>(address)[i] = vectors.parts[i];
  }
};

// What a program stores to one element.
template <class T>
struct Result {
  T value;
  bool is_wanted;
};

// Up to N elements of an input, from a place on along the fastest axis.
template <class Input, int N>
struct Loaded {
  using T = typename Input::Type;

  Lanes<T, N> lanes;

  // Lanes from `count` on repeat the one before.
  template <class Program>
  __device__ __forceinline__ void load(const Parameters<Program>& parameters,
                                       const Place<Program>& place, int count) {
    if constexpr (N > 1 && Input::kReading == Reading::Vectors) {
      lanes = Vectors<T, N>::load(Input::address(parameters, place));
    } else {
      GA_UNROLL
      for (int i = 0; i < N; ++i) {
        lanes.values[i] = *Input::address(parameters, place, lesser(i, count - 1));
      }
    }
  }
};

template <class Output, int N>
struct Computed {
  using T = typename Output::Type;

  Result<T> results[N];

  template <class Program>
  __device__ __forceinline__ void store(const Parameters<Program>& parameters,
                                        const Place<Program>& place) const {
    if constexpr (N > 1 && Output::kReading == Reading::Vectors) {
      Lanes<T, N> lanes;
      GA_UNROLL
      for (int i = 0; i < N; ++i) lanes.values[i] = results[i].value;
      Vectors<T, N>::store(Output::address(parameters, place), lanes);
    } else {
      GA_UNROLL
      for (int i = 0; i < N; ++i) {
        if (results[i].is_wanted) *Output::address(parameters, place, i) = results[i].value;
      }
    }
  }
};

// A program at work on N consecutive elements. The three steps are apart, so that a thread can
// start the loads of several before it waits for the first.
template <class Program, int N, class = typename Program::Inputs, class = typename Program::Outputs>
struct Work;

template <class Program, int N, class... In, class... Out>
struct Work<Program, N, TypeList<In...>, TypeList<Out...>> : Loaded<In, N>..., Computed<Out, N>... {
  __device__ __forceinline__ void load(const Parameters<Program>& parameters,
                                       const Place<Program>& place, int count = N) {
    (Loaded<In, N>::load(parameters, place, count), ...);
  }

  __device__ __forceinline__ void compute(const Parameters<Program>& parameters,
                                          const Place<Program>& place) {
    GA_UNROLL
    for (int i = 0; i < N; ++i) {
      Program::run(parameters, place.index + i, Loaded<In, N>::lanes.values[i]...,
                   Computed<Out, N>::results[i]...);
    }
  }

  __device__ __forceinline__ void store(const Parameters<Program>& parameters,
                                        const Place<Program>& place) const {
    (Computed<Out, N>::store(parameters, place), ...);
  }
};

// For costly operations in a kernel that would have so many copies of them that it compiled slowly.
template <class Op, int Output, class... In>
__device__ __noinline__ auto evaluate_apart(In... inputs) {
  return Op::template evaluate<Output>(inputs...);
}

}  // namespace gpuarr::cuda
