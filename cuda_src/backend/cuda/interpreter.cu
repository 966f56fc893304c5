// The one kernel that runs any program; see Note [Tiles on the GPU].

#include "backend/cuda/interpreter.hpp"

#include "backend/cuda/interpreter_launch.hpp"
#include "core/counters.hpp"
#include "ops/compute.hpp"

namespace gpuarr::cuda {
namespace {

constexpr int kLanes = kWarpSize;
constexpr int kThreads = kInterpreterWarps * kLanes;

#define GA_ITEMSIZE(Name, Type, text) sizeof(Type),
__constant__ const uint8_t kItemsizes[] = {GA_FOR_EACH_DTYPE(GA_ITEMSIZE)};
#undef GA_ITEMSIZE

__device__ __forceinline__ int this_lane() { return static_cast<int>(threadIdx.x % kLanes); }

// Registers go by their offsets, since a pointer passed to a function that is not inlined would
// forget that it points to shared memory.
template <class T>
__device__ __forceinline__ T* shared_at(uint32_t offset) {
  extern __shared__ WideWord register_file[];
  return reinterpret_cast<T*>(reinterpret_cast<char*>(register_file) + offset);
}

// The registers of one instruction, whose elements a warp's lanes take in turn.
struct Lanes {
  static constexpr int kStep = kLanes;

  uint32_t target_offset;
  uint32_t source_offsets[kMaxSources];
  int count;

  __device__ static int first() { return this_lane(); }
  __device__ void* target() const { return shared_at<char>(target_offset); }
  __device__ const void* source(int k) const { return shared_at<char>(source_offsets[k]); }
};

struct Tile {
  int64_t first;
  int count;
};

// Bytes from an operand's first element to its element `index`.
__device__ __forceinline__ int64_t offset_of(const InterpreterLaunch& launch, int operand,
                                             int64_t index) {
  const int first_stride = operand * launch.ndim;
  const int slowest = launch.ndim - 1;
  int64_t offset = 0;
#pragma unroll 1
  for (int axis = 0; axis < slowest; ++axis) {
    const int64_t outer = launch.lengths[axis].divide(index);
    offset += (index - outer * launch.lengths[axis].value()) * launch.strides[first_stride + axis];
    index = outer;
  }
  return offset + index * launch.strides[first_stride + slowest];
}

__device__ __forceinline__ bool is_within_one_row(const InterpreterLaunch& launch, Tile tile) {
  const int64_t length = launch.lengths[0].value();
  return tile.first - launch.lengths[0].divide(tile.first) * length + tile.count <= length;
}

// Calls `move(word, count, address_of)` to move an operand's part of a tile as `count` values of
// the type of `word`. Where `MayWiden`, contiguous and aligned elements move sixteen bytes at once.
template <bool MayWiden, class Move>
__device__ __forceinline__ void transfer(const InterpreterLaunch& launch,
                                         const Instruction& instruction, Tile tile, Move move) {
  const int operand = instruction.detail;
  const int itemsize = kItemsizes[static_cast<int>(instruction.dtype)];
  const int64_t stride = launch.strides[operand * launch.ndim];
  std::byte* start = launch.operands[operand];

  if (((launch.even_operands >> operand) & 1U) != 0) {
    start += tile.first * stride;
  } else if (is_within_one_row(launch, tile)) {
    start += offset_of(launch, operand, tile.first);
  } else {
    const auto scattered = [&](int i) {
      return start + offset_of(launch, operand, tile.first + i);
    };
    visit_word(itemsize, [&](auto word) { move(word, tile.count, scattered); });
    return;
  }

  if constexpr (MayWiden) {
    constexpr int kWide = sizeof(WideWord);
    const int bytes = tile.count * itemsize;
    if (stride == itemsize && (reinterpret_cast<uint64_t>(start) | bytes) % kWide == 0) {
      move(WideWord{}, bytes / kWide, [&](int i) { return start + i * kWide; });
      return;
    }
  }
  const auto even = [&](int i) { return start + i * stride; };
  visit_word(itemsize, [&](auto word) { move(word, tile.count, even); });
}

__device__ __forceinline__ void load(const InterpreterLaunch& launch,
                                     const Instruction& instruction, Tile tile, uint32_t target) {
  transfer<true>(launch, instruction, tile, [&](auto word, int count, auto address_of) {
    using Word = decltype(word);
    // A lane starts several loads before it waits for the first.
    constexpr int kBatch = sizeof(Word) <= 4 ? 8 : 4;
#pragma unroll 1
    for (int first = this_lane(); first < count; first += kBatch * kLanes) {
      Word batch[kBatch] = {};
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const int i = first + k * kLanes;
        if (i < count) batch[k] = *reinterpret_cast<const Word*>(address_of(i));
      }
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        const int i = first + k * kLanes;
        if (i < count) shared_at<Word>(target)[i] = batch[k];
      }
    }
  });
}

template <bool Masked>
__device__ __forceinline__ void store(const InterpreterLaunch& launch,
                                      const Instruction& instruction, Tile tile, Lanes lanes) {
  transfer<!Masked>(launch, instruction, tile, [&](auto word, int count, auto address_of) {
    using Word = decltype(word);
#pragma unroll 1
    for (int i = this_lane(); i < count; i += kLanes) {
      if (Masked && !read_lane<bool>(lanes.source(1), i)) continue;
      *reinterpret_cast<Word*>(address_of(i)) = read_lane<Word>(lanes.source(0), i);
    }
  });
}

__device__ __forceinline__ void repeat(WideWord value, DType dtype, Lanes lanes) {
  visit_word(kItemsizes[static_cast<int>(dtype)], [&](auto word) {
    memcpy(&word, &value, sizeof(word));
#pragma unroll 1
    for (int i = this_lane(); i < lanes.count; i += kLanes) {
      shared_at<decltype(word)>(lanes.target_offset)[i] = word;
    }
  });
}

__device__ __forceinline__ void count_from(int64_t first, Lanes lanes) {
#pragma unroll 1
  for (int i = this_lane(); i < lanes.count; i += kLanes) {
    shared_at<int64_t>(lanes.target_offset)[i] = first + i;
  }
}

__device__ __forceinline__ void execute(const InterpreterLaunch& launch, Instruction instruction,
                                        Tile tile) {
  const uint32_t registers = threadIdx.x / kLanes * launch.warp_bytes;
  const auto offset = [&](uint32_t index) { return registers + index * launch.register_bytes; };
  const Lanes lanes{offset(instruction.target),
                    {offset(instruction.sources[0]), offset(instruction.sources[1]),
                     offset(instruction.sources[2])},
                    tile.count};
  switch (instruction.opcode) {
    case Opcode::Load:
      return load(launch, instruction, tile, lanes.target_offset);
    case Opcode::Argument:
      return repeat(launch.arguments[instruction.detail], instruction.dtype, lanes);
    case Opcode::Position:
      return count_from(launch.first_position + tile.first, lanes);
    case Opcode::Cast:
    case Opcode::Apply:
      return compute(instruction, lanes);
    case Opcode::Pass:
    case Opcode::Call:
      return;  // never interpreted; see Note [Formulas]
    case Opcode::Store:
      return store<false>(launch, instruction, tile, lanes);
    case Opcode::StoreWhere:
      return store<true>(launch, instruction, tile, lanes);
  }
}

__global__ void __launch_bounds__(kThreads, kInterpreterBlocks)
    interpret_tiles(const __grid_constant__ InterpreterLaunch launch) {
  const int64_t warp = (blockIdx.x * kThreads + threadIdx.x) / kLanes;
  const int64_t step = int64_t{gridDim.x} * kInterpreterWarps * launch.tile_elements;
  for (int64_t first = warp * launch.tile_elements; first < launch.size; first += step) {
    const Tile tile{first,
                    static_cast<int>(lesser<int64_t>(launch.size - first, launch.tile_elements))};
#pragma unroll 1
    for (int i = 0; i < launch.instruction_count; ++i) {
      execute(launch, launch.instructions[i], tile);
      // Which lane touches a byte of a register depends on the width of the values.
      __syncwarp();
    }
  }
}

}  // namespace

void interpret(const ElementwiseTask& task, const Gpu& gpu) {
  // Enough waves of blocks that the last, which may leave the card half idle, matters little.
  constexpr int64_t kMaxWaves = 32;
  InterpreterLaunch launch = describe_launch(task, gpu);
  const auto needed = ceil_div<int64_t>(launch.size, kInterpreterWarps * launch.tile_elements);
  const auto blocks =
      static_cast<unsigned>(lesser(needed, kMaxWaves * kInterpreterBlocks * gpu.multiprocessors));
  do {
    interpret_tiles<<<blocks, kThreads, kInterpreterWarps * launch.warp_bytes, stream()>>>(launch);
    check(cudaGetLastError(), "launching an elementwise kernel");
    increment(Counter::Launches);
  } while (advance_launch(launch, task));
}

}  // namespace gpuarr::cuda
