#pragma once

// What the interpreter's kernel is told, and how a task is cut up for it.
//
// Note [Tiles on the GPU]
// Each warp takes a tile of consecutive elements of the plan and runs the whole program over it.
// The program's registers are arrays in shared memory, which unlike real registers can be indexed
// by an instruction. Warps share nothing, so no block ever waits at a barrier.

#include <cstddef>

#include "backend/cuda/gpu.hpp"
#include "backend/cuda/warp.hpp"
#include "backend/elementwise_task.hpp"
#include "core/divisor.hpp"

namespace gpuarr::cuda {

inline constexpr int kInterpreterWarps = 4;   // in a block
inline constexpr int kInterpreterBlocks = 8;  // on a multiprocessor, which leaves 64 registers each

// The kernel's one parameter. It is copied whole at every launch, so it has room for only so many
// axes; any slower ones are stepped through on the host.
struct InterpreterLaunch {
  static constexpr int kMaxAxes = 16;
  static constexpr int kMaxStrides = 64;

  int64_t size;
  int64_t first_position;
  int32_t tile_elements;
  uint32_t register_bytes;
  uint32_t warp_bytes;
  int32_t instruction_count;
  int32_t ndim;
  uint32_t even_operands;  // a bit for each operand whose elements are evenly spaced throughout
  Instruction instructions[kMaxInstructions];
  std::byte* operands[kMaxOperands];
  WideWord arguments[kMaxArguments];
  // Unlike in a plan, the fastest axis comes first.
  Divisor lengths[kMaxAxes - 1];  // the slowest axis needs none
  int64_t strides[kMaxStrides];   // `ndim` for each operand
};

// Describes the first launch of a task. It covers the fastest `ndim` axes of the plan.
InterpreterLaunch describe_launch(const ElementwiseTask& task, const Gpu& gpu);

// Moves on to the next part of the task; false if there is none.
bool advance_launch(InterpreterLaunch& launch, const ElementwiseTask& task);

}  // namespace gpuarr::cuda
