#include "backend/cpu/algorithms/algorithms.hpp"
#include "backend/loops/interpolate.hpp"
#include "backend/loops/mark_last.hpp"
#include "backend/loops/move.hpp"
#include "backend/loops/search.hpp"

namespace gpuarr::cpu {

void perform(const MoveTask& task, Scratch& /*scratch*/) { loops::move(task, Each{}); }

void perform(const MarkLastTask& task, Scratch& scratch) {
  loops::mark_last(task, scratch, Each{});
}

void perform(const SearchTask& task, Scratch& /*scratch*/) { loops::search(task, Each{}); }

void perform(const InterpolateTask& task, Scratch& /*scratch*/) {
  Each{}(task.count, loops::InterpolateOne{task});
}

}  // namespace gpuarr::cpu
