#pragma once

// The elementwise kernels; see Note [Compiled kernels]. For NVRTC.

#include "backend/cuda/compiled/operands.cuh"
#include "backend/cuda/early_launch.cuh"

namespace gpuarr::cuda {

template <class Program, int Width, int Chunks>
__device__ __forceinline__ void map_chunks(const Parameters<Program>& parameters,
                                           typename Program::Index first) {
  Place<Program> places[Chunks];
  Work<Program, Width> work[Chunks];
  GA_UNROLL
  for (int i = 0; i < Chunks; ++i) {
    places[i] = Place<Program>::at(parameters, first + i * (kMapThreads * Width));
    work[i].load(parameters, places[i]);
  }
  GA_UNROLL
  for (int i = 0; i < Chunks; ++i) {
    work[i].compute(parameters, places[i]);
    work[i].store(parameters, places[i]);
  }
}

// A thread takes Chunks chunks of Width consecutive elements. What fills no such block is left to
// further blocks, with one element a thread, so that a small task is never a loop.
template <class Program, int Width, int Chunks>
__global__ void __launch_bounds__(kMapThreads)
    map(const __grid_constant__ Parameters<Program> parameters) {
  using Index = typename Program::Index;
  constexpr Index kBlockElements = kMapThreads * Width * Chunks;
  const Index whole_blocks = parameters.size() / kBlockElements;
  await_earlier_kernels();
  if (blockIdx.x < whole_blocks) {
    map_chunks<Program, Width, Chunks>(parameters,
                                       blockIdx.x * kBlockElements + threadIdx.x * Width);
    return;
  }
  const Index index =
      whole_blocks * kBlockElements + (blockIdx.x - whole_blocks) * kMapThreads + threadIdx.x;
  if (index < parameters.size()) map_chunks<Program, 1, 1>(parameters, index);
}

// A square of the two fastest axes, whose lengths are the parameter's sizes.
template <class Program, int Side>
struct Square {
  using Index = typename Program::Index;
  static constexpr int kRowsAtOnce = kMapThreads / Side;
  static constexpr int kTurns = Side / kRowsAtOnce;

  Place<Program> corner;
  int last[2];  // within the square, along each axis

  // The first two divisors count squares.
  __device__ __forceinline__ explicit Square(const Parameters<Program>& parameters)
      : corner(Place<Program>::at(parameters, blockIdx.x)) {
    GA_UNROLL
    for (int axis = 0; axis < 2; ++axis) {
      corner.coordinates[axis] *= Side;
      last[axis] = lesser<Index>(parameters.size(axis) - corner.coordinates[axis], Side) - 1;
    }
  }

  // Places past an edge repeat the one on it, so loads need no guard.
  __device__ __forceinline__ Place<Program> at(int first, int second) const {
    Place<Program> place = corner;
    place.coordinates[0] += lesser(first, last[0]);
    place.coordinates[1] += lesser(second, last[1]);
    return place;
  }

  static __device__ __forceinline__ int column() { return static_cast<int>(threadIdx.x % Side); }
  static __device__ __forceinline__ int row(int turn) {
    return static_cast<int>(threadIdx.x / Side) + turn * kRowsAtOnce;
  }
};

template <class Input, int Side, bool = Input::kReading == Reading::Staged>
struct Stage {
  template <class Program>
  __device__ __forceinline__ void fill(const Parameters<Program>&, const Square<Program, Side>&) {}

  template <class Program>
  __device__ __forceinline__ void load(Loaded<Input, 1>& target,
                                       const Parameters<Program>& parameters,
                                       const Place<Program>& place, int /*turn*/) const {
    target.load(parameters, place, 1);
  }
};

// Is filled with neighbouring threads along the second axis, and read with them along the first.
template <class Input, int Side>
struct Stage<Input, Side, true> {
  using T = typename Input::Type;

  // The padding puts the elements of a column in different banks.
  T values[Side][Side + greater<int>(1, 4 / sizeof(T))];

  template <class Program>
  __device__ __forceinline__ void fill(const Parameters<Program>& parameters,
                                       const Square<Program, Side>& square) {
    GA_UNROLL
    for (int turn = 0; turn < Square<Program, Side>::kTurns; ++turn) {
      values[square.row(turn)][square.column()] =
          *Input::address(parameters, square.at(square.row(turn), square.column()));
    }
  }

  template <class Program>
  __device__ __forceinline__ void load(Loaded<Input, 1>& target, const Parameters<Program>&,
                                       const Place<Program>&, int turn) const {
    using Tile = Square<Program, Side>;
    target.lanes.values[0] = values[Tile::column()][Tile::row(turn)];
  }
};

template <class Program, int Side, class = typename Program::Inputs>
struct Stages;

template <class Program, int Side, class... In>
struct Stages<Program, Side, TypeList<In...>> : Stage<In, Side>... {
  __device__ __forceinline__ void fill(const Parameters<Program>& parameters,
                                       const Square<Program, Side>& square) {
    (Stage<In, Side>::fill(parameters, square), ...);
  }

  __device__ __forceinline__ void load(Work<Program, 1>& work,
                                       const Parameters<Program>& parameters,
                                       const Place<Program>& place, int turn) const {
    (Stage<In, Side>::load(work, parameters, place, turn), ...);
  }
};

// For inputs that are transposed: a block takes a square, so that all loads and stores coalesce.
template <class Program, int Side, int Chunks>
__global__ void __launch_bounds__(kMapThreads)
    map_squares(const __grid_constant__ Parameters<Program> parameters) {
  __shared__ Stages<Program, Side> stages;
  const Square<Program, Side> square(parameters);
  await_earlier_kernels();
  stages.fill(parameters, square);
  __syncthreads();
  if (square.column() > square.last[0]) return;

  GA_NO_UNROLL
  for (int turn = 0; turn < Square<Program, Side>::kTurns; turn += Chunks) {
    Place<Program> places[Chunks];
    Work<Program, 1> work[Chunks];
    GA_UNROLL
    for (int i = 0; i < Chunks; ++i) {
      places[i] = square.at(square.column(), square.row(turn + i));
      stages.load(work[i], parameters, places[i], turn + i);
    }
    GA_UNROLL
    for (int i = 0; i < Chunks; ++i) {
      work[i].compute(parameters, places[i]);
      if (square.row(turn + i) <= square.last[1]) work[i].store(parameters, places[i]);
    }
  }
}

}  // namespace gpuarr::cuda
