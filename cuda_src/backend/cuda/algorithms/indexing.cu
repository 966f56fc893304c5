#include "backend/cuda/algorithms/launch.cuh"
#include "backend/loops/interpolate.hpp"
#include "backend/loops/mark_last.hpp"
#include "backend/loops/move.hpp"
#include "backend/loops/search.hpp"

namespace gpuarr::cuda {

void perform(const MoveTask& task, const Gpu& /*gpu*/, Scratch& /*scratch*/) {
  loops::move(task, Each{});
}

void perform(const MarkLastTask& task, const Gpu& /*gpu*/, Scratch& scratch) {
  loops::mark_last(task, scratch, Each{});
}

void perform(const SearchTask& task, const Gpu& /*gpu*/, Scratch& /*scratch*/) {
  loops::search(task, Each{});
}

void perform(const InterpolateTask& task, const Gpu& /*gpu*/, Scratch& /*scratch*/) {
  Each{}(task.count, loops::InterpolateOne{task});
}

}  // namespace gpuarr::cuda
