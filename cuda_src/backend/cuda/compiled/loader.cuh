#pragma once

// Computes the operand of a reduction as its kernel asks for it. For NVRTC.

#include "backend/cuda/compiled/operands.cuh"
#include "backend/cuda/reduce/columns.cuh"
#include "backend/cuda/reduce/rows.cuh"
#include "ops/reducers/position.hpp"
#include "ops/reducers/product.hpp"
#include "ops/reducers/variance.hpp"

namespace gpuarr::cuda {

// Has StoredLoader's methods, with a flat index for a cursor. The parameter's sizes are the number
// of elements and the step from one of a thread's chunks to its next.
template <class Program, class T, Chunking How>
struct ProgramLoader {
  using Index = typename Program::Index;

  Parameters<Program> parameters;

  __device__ __forceinline__ Index seek(int64_t index) const { return static_cast<Index>(index); }

  template <bool MayWrap>
  __device__ __forceinline__ bool is_regular(Index /*cursor*/, int /*width*/) const {
    return true;
  }

  template <int Chunks, int N, bool MayWrap>
  __device__ __forceinline__ Batch<T, Chunks, N> load_regular(Index& cursor, int width) const {
    Batch<T, Chunks, N> batch;
    GA_UNROLL
    for (int i = 0; i < Chunks; ++i, cursor += step()) {
      if constexpr (How == Chunking::Scattered) {
        gather(batch.values[i], cursor, 1, width);
      } else {
        take_run(batch.values[i], cursor, N);
      }
      if (!MayWrap) pin(batch.values[i]);
    }
    return batch;
  }

  // Chunks past the last repeat it, which lets all the loads start together.
  template <int Chunks, int N>
  __device__ __forceinline__ Batch<T, Chunks, N> load(Index& cursor, Remainder remainder) const {
    Batch<T, Chunks, N> batch;
    GA_UNROLL
    for (int i = 0; i < Chunks; ++i) {
      const int chunk = lesser(i, remainder.chunks - 1);
      if constexpr (How == Chunking::Whole) {
        take_run(batch.values[i], cursor + chunk * step(), N);
      } else {
        gather(batch.values[i], cursor + chunk * step(), 1, remainder.width_of(chunk));
      }
      pin(batch.values[i]);
    }
    cursor += Chunks * step();
    return batch;
  }

  // For the thin kernel: the next `count` elements of one output.
  template <int N>
  __device__ __forceinline__ void take(T (&values)[N], Index first, int count) const {
    if constexpr (How == Chunking::Scattered) {
      gather(values, first, step(), count);
    } else {
      take_run(values, first, How == Chunking::Whole ? N : count);
    }
  }

  __device__ __forceinline__ Index step() const { return parameters.size(1); }

 private:
  // Has a chunk computed here, and packed. Otherwise the compiler moves the work to where the
  // values are used: into branches that wait for one load at a time, or past all the loads, which
  // spills.
  template <int N>
  static __device__ __forceinline__ void pin(T (&values)[N]) {
    auto packed = bit_cast<Words<sizeof(values) / 4>>(values);
    GA_UNROLL
    for (uint32_t& word : packed.words) asm volatile("" : "+r"(word));
    const auto lanes = bit_cast<Lanes<T, N>>(packed);
    GA_UNROLL
    for (int i = 0; i < N; ++i) values[i] = lanes.values[i];
  }

  template <int N>
  __device__ __forceinline__ void take_run(T (&values)[N], Index first, int count) const {
    const auto place = Place<Program>::at(parameters, first);
    Work<Program, N> work;
    work.load(parameters, place, count);
    work.compute(parameters, place);
    GA_UNROLL
    for (int i = 0; i < N; ++i) values[i] = bit_cast<T>(work.results[i].value);
  }

  template <int N>
  __device__ __forceinline__ void gather(T (&values)[N], Index first, Index distance,
                                         int count) const {
    GA_UNROLL
    for (int i = 0; i < N; ++i) {
      T value[1];
      take_run(value, first + lesser(i, count - 1) * distance, 1);
      values[i] = value[0];
    }
  }
};

// Gives a reducer the same batches as reduce_thin. That one addresses single elements, where this
// finds each operand's place once for a whole batch.
template <int Depth, class Reducer, class Loader>
__global__ void __launch_bounds__(kReduceThreads, kThinBlocksResident)
    reduce_thin_program(const __grid_constant__ Reducer reducer,
                        const __grid_constant__ Loader loader, const ThinGeometry geometry,
                        const Sink<Reducer> sink) {
  await_earlier_kernels();
  using Index = typename Loader::Index;
  constexpr int kOutputs = kBatching<Reducer>.thin_elements / Depth;
  const Index first_output = Index{blockIdx.x} * (kOutputs * kReduceThreads) + threadIdx.x;
  const auto outputs = static_cast<Index>(geometry.outputs);
  if (first_output >= outputs) return;

  // Outputs past the end repeat the thread's first.
  Index cursors[kOutputs];
  typename Reducer::State states[kOutputs];
  GA_UNROLL
  for (int k = 0; k < kOutputs; ++k) {
    Index output = first_output + k * kReduceThreads;
    if (output >= outputs) output = first_output;
    const Index outer =
        sizeof(Index) == 4 ? geometry.inner.divide_narrow(output) : geometry.inner.divide(output);
    cursors[k] = output + outer * (geometry.length - 1) * loader.step();
    states[k] = reducer.start();
  }

  const auto take = [&](int position, int count) {
    typename Reducer::Input values[kOutputs][Depth];
    GA_UNROLL
    for (int k = 0; k < kOutputs; ++k) {
      loader.take(values[k], cursors[k] + position * loader.step(), count);
    }
    GA_UNROLL
    for (int k = 0; k < kOutputs; ++k) {
      reducer.accumulate(states[k], values[k], count, {position, 1});
    }
  };
  int position = 0;
  GA_NO_UNROLL
  for (; position + Depth <= geometry.length; position += Depth) take(position, Depth);
  if (position < geometry.length) take(position, geometry.length - position);

  GA_UNROLL
  for (int k = 0; k < kOutputs; ++k) {
    const Index output = first_output + k * kReduceThreads;
    if (output < outputs) reducer.finish(reducer.summarize(states[k]), sink.results, output);
  }
}

}  // namespace gpuarr::cuda
