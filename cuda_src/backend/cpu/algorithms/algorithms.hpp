#pragma once

#include "backend/algorithm_task.hpp"
#include "core/scratch.hpp"

namespace gpuarr::cpu {

void perform(const MoveTask& task, Scratch& scratch);
void perform(const MarkLastTask& task, Scratch& scratch);
void perform(const PackMaskTask& task, Scratch& scratch);
void perform(const CompactTask& task, Scratch& scratch);
void perform(const SpreadTask& task, Scratch& scratch);
void perform(const SortTask& task, Scratch& scratch);
void perform(const SelectTask& task, Scratch& scratch);
void perform(const SearchTask& task, Scratch& scratch);
void perform(const InterpolateTask& task, Scratch& scratch);
void perform(const ScanTask& task, Scratch& scratch);
void perform(const FoldTask& task, Scratch& scratch);
void perform(const CountTask& task, Scratch& scratch);
void perform(const TallyTask& task, Scratch& scratch);
void perform(const ProductTask& task, Scratch& scratch);
void perform(const SlideTask& task, Scratch& scratch);
void perform(const RandomTask& task, Scratch& scratch);

// A scan with any ufunc, more slowly.
void scan_by_folding(const ScanTask& task, Scratch& scratch);

// See Note [Shared loops].
struct Each {
  template <class Body>
  void operator()(int64_t count, Body body) const {
    for (int64_t i = 0; i < count; ++i) body(i);
  }
};

}  // namespace gpuarr::cpu
