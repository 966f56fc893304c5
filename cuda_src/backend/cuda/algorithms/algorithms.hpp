#pragma once

#include "backend/algorithm_task.hpp"
#include "backend/cuda/gpu.hpp"
#include "core/scratch.hpp"

namespace gpuarr::cuda {

void perform(const MoveTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const MarkLastTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const PackMaskTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const CompactTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const SpreadTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const SortTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const SelectTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const SearchTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const InterpolateTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const ScanTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const FoldTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const CountTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const TallyTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const ProductTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const SlideTask& task, const Gpu& gpu, Scratch& scratch);
void perform(const RandomTask& task, const Gpu& gpu, Scratch& scratch);

// A scan with any ufunc, more slowly.
void scan_by_folding(const ScanTask& task, Scratch& scratch);

}  // namespace gpuarr::cuda
