// Selection by a mask. A warp takes a stretch, and each of its lanes holds one word of that.
//
// The result's size must be known first, and counting gives each stretch its place too. CUB's
// DeviceSelect would find those again, and on an H100 takes 882 us for half of 2^28 float32.

#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include "backend/cuda/algorithms/launch.cuh"
#include "backend/cuda/warp.hpp"
#include "ops/word_size.hpp"

namespace gpuarr::cuda {
namespace {

static_assert(PackedMask::kWordBits == kWarpSize && PackedMask::kStretchWords == kWarpSize);

constexpr int kWarps = kBlockThreads / kWarpSize;

__device__ __forceinline__ int this_warp() { return this_thread() / kWarpSize; }
__device__ __forceinline__ int this_lane() { return this_thread() % kWarpSize; }
__device__ __forceinline__ int64_t this_stretch() { return this_block() * kWarps + this_warp(); }

Grid grid_for(const PackedMask& mask) { return {ceil_div<int64_t>(mask.stretches, kWarps)}; }

// Leaves in `ends` the count of each stretch alone.
__global__ void __launch_bounds__(kBlockThreads) pack_flags(const PackMaskTask task) {
  using Reduce = cub::WarpReduce<int>;
  __shared__ Reduce::TempStorage room[kWarps];
  const int64_t stretch = this_stretch();
  if (stretch >= task.mask.stretches) return;

  const int64_t first = stretch * PackedMask::kStretchBits + this_lane();
  const auto left = static_cast<int>(lesser<int64_t>(task.count - first, PackedMask::kStretchBits));
  uint32_t flags[kWarpSize];
#pragma unroll
  for (int k = 0; k < kWarpSize; ++k) {
    flags[k] = k * kWarpSize < left ? task.flags[first + k * kWarpSize] : 0;
  }
  uint32_t own = 0;
#pragma unroll
  for (int k = 0; k < kWarpSize; ++k) {
    const uint32_t word = __ballot_sync(~0U, flags[k] != 0);
    if (k == this_lane()) own = word;
  }
  task.mask.words[stretch * kWarpSize + this_lane()] = own;
  const int count = Reduce(room[this_warp()]).Sum(__popc(own));
  if (this_lane() == 0) task.mask.ends[stretch] = count;
}

// Moves the elements whose bit is set together, or with `Spreads` apart.
template <bool Spreads, class Element, class Input>
__global__ void __launch_bounds__(kBlockThreads)
    move_set(const PackedMask mask, const Input input, Element* output) {
  using Scan = cub::WarpScan<int>;
  __shared__ Scan::TempStorage room[kWarps];
  const int64_t stretch = this_stretch();
  if (stretch >= mask.stretches) return;

  const uint32_t own = mask.words[stretch * kWarpSize + this_lane()];
  const int64_t set_before = stretch > 0 ? mask.ends[stretch - 1] : 0;
  int own_start = 0;
  Scan(room[this_warp()]).ExclusiveSum(__popc(own), own_start);

  const int64_t first = stretch * PackedMask::kStretchBits + this_lane();
  const uint32_t bit = 1U << this_lane();
  const auto apart = [&](int word) { return first + word * kWarpSize; };
  const auto together = [&](int word, uint32_t bits) {
    return set_before + (__shfl_sync(~0U, own_start, word) + __popc(bits & (bit - 1)));
  };
#pragma unroll 1
  for (int from = 0; from < kWarpSize; from += kBatch<Element>) {
    uint32_t words[kBatch<Element>];
    Element batch[kBatch<Element>] = {};
#pragma unroll
    for (int k = 0; k < kBatch<Element>; ++k) {
      words[k] = __shfl_sync(~0U, own, from + k);
      const int64_t place = Spreads ? together(from + k, words[k]) : apart(from + k);
      if ((words[k] & bit) != 0) batch[k] = input[place];
    }
#pragma unroll
    for (int k = 0; k < kBatch<Element>; ++k) {
      const int64_t place = Spreads ? apart(from + k) : together(from + k, words[k]);
      if ((words[k] & bit) != 0) output[place] = batch[k];
    }
  }
}

struct Positions {
  __device__ int64_t operator[](int64_t position) const { return position; }
};

template <class Element, class Input>
void compact(const CompactTask& task, Input input) {
  launch(move_set<false, Element, Input>, grid_for(task.mask), task.mask, input,
         reinterpret_cast<Element*>(task.output));
}

}  // namespace

void perform(const PackMaskTask& task, const Gpu& gpu, Scratch& scratch) {
  launch(pack_flags, grid_for(task.mask), task);
  if (task.mask.stretches == 1) return;
  auto* ends = reinterpret_cast<std::byte*>(task.mask.ends);
  perform(ScanTask{Ufunc::Add, DType::Int64, {1, task.mask.stretches, 1}, ends, ends}, gpu,
          scratch);
}

void perform(const CompactTask& task, const Gpu& /*gpu*/, Scratch& /*scratch*/) {
  if (task.input == nullptr) return compact<int64_t>(task, Positions{});
  visit_size(task.itemsize, [&]<class Element>(Element) {
    compact<Element>(task, reinterpret_cast<const Element*>(task.input));
  });
}

void perform(const SpreadTask& task, const Gpu& /*gpu*/, Scratch& /*scratch*/) {
  visit_size(task.itemsize, [&]<class Element>(Element) {
    launch(move_set<true, Element, const Element*>, grid_for(task.mask), task.mask,
           reinterpret_cast<const Element*>(task.input), reinterpret_cast<Element*>(task.output));
  });
}

}  // namespace gpuarr::cuda
