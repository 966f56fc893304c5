#include "backend/cuda/interpreter_launch.hpp"

#include <bit>
#include <cstring>

namespace gpuarr::cuda {
namespace {

// With this much shared memory a warp, a full multiprocessor uses at most 128 KiB, and the loads of
// a short program keep about 32 KiB in flight there: twice what an H100 needs to fill its bus.
constexpr int64_t kWarpBytes = 4096;

// Beyond 48 KiB a block, a kernel has to ask for its shared memory.
static_assert(sizeof(WideWord) * kMaxRegisters * kWarpSize * kInterpreterWarps <= 48 << 10);
static_assert(InterpreterLaunch::kMaxStrides >= kMaxOperands);

// A power of two, so that tiles seldom straddle rows and registers are aligned for wide copies.
int32_t choose_tile_elements(const Program& program, int64_t size, const Gpu& gpu) {
  const int64_t fitting = kWarpBytes / (program.register_count * program.widest_itemsize);
  // A small task is over sooner if it is spread across all the warps.
  const int64_t fair_share = size / (gpu.multiprocessors * kInterpreterBlocks * kInterpreterWarps);
  const int64_t elements = std::max<int64_t>(std::min(fitting, fair_share), kWarpSize);
  return std::bit_floor(static_cast<uint32_t>(elements));
}

void describe_axes(const IterationPlan& plan, InterpreterLaunch& launch) {
  const size_t operand_count = plan.strides.operand_count();
  const size_t ndim = std::min({plan.shape.size(), size_t{InterpreterLaunch::kMaxAxes},
                                InterpreterLaunch::kMaxStrides / operand_count});
  const size_t last = plan.shape.size() - 1;
  launch.ndim = static_cast<int32_t>(ndim);
  launch.size = 1;
  for (size_t axis = 0; axis < ndim; ++axis) {
    launch.size *= plan.shape[last - axis];
    if (axis + 1 < ndim) launch.lengths[axis] = Divisor(plan.shape[last - axis]);
  }
  for (size_t operand = 0; operand < operand_count; ++operand) {
    if (plan.is_even_from(operand, last + 1 - ndim)) launch.even_operands |= 1U << operand;
    for (size_t axis = 0; axis < ndim; ++axis) {
      launch.strides[operand * ndim + axis] = plan.strides.at(operand, last - axis);
    }
  }
}

}  // namespace

InterpreterLaunch describe_launch(const ElementwiseTask& task, const Gpu& gpu) {
  const Program& program = task.program;
  InterpreterLaunch launch{};
  describe_axes(task.plan, launch);
  launch.tile_elements = choose_tile_elements(program, launch.size, gpu);
  launch.register_bytes = launch.tile_elements * program.widest_itemsize;
  launch.warp_bytes = launch.register_bytes * program.register_count;
  launch.instruction_count = static_cast<int32_t>(program.instructions.size());
  std::ranges::copy(program.instructions, launch.instructions);
  std::ranges::copy(task.operands, launch.operands);
  for (size_t i = 0; i < task.arguments.size(); ++i) {
    const Scalar& argument = task.arguments[i];
    std::memcpy(&launch.arguments[i], argument.bytes(), itemsize(argument.dtype()));
  }
  return launch;
}

bool advance_launch(InterpreterLaunch& launch, const ElementwiseTask& task) {
  const IterationPlan& plan = task.plan;
  launch.first_position += launch.size;
  if (launch.first_position == element_count(plan.shape)) return false;
  std::ranges::copy(task.operands, launch.operands);
  int64_t part = launch.first_position / launch.size;
  for (size_t axis = plan.shape.size() - launch.ndim; axis-- > 0; part /= plan.shape[axis]) {
    for (size_t operand = 0; operand < task.operands.size(); ++operand) {
      launch.operands[operand] += part % plan.shape[axis] * plan.strides.at(operand, axis);
    }
  }
  return true;
}

}  // namespace gpuarr::cuda
