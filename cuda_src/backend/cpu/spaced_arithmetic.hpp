#pragma once

#include "backend/elementwise_task.hpp"

namespace gpuarr::cpu {

// Runs the task where its elements lie, if it is one of the four basic operations and an operand
// has gaps. Gathering first would read and write memory in turns, which takes twice as long.
bool try_spaced_arithmetic(const ElementwiseTask& task);

}  // namespace gpuarr::cpu
