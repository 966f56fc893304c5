// Histograms. Integer atomics give the same counts in any order.

#include <algorithm>

#include "backend/cuda/algorithms/launch.cuh"
#include "backend/loops/atomics.hpp"
#include "backend/loops/binning.hpp"
#include "backend/loops/tally.hpp"

namespace gpuarr::cuda {
namespace {

// What a kernel may have without asking.
constexpr size_t kMostSharedBytes = size_t{48} << 10;

__device__ __forceinline__ void add_count(const CountTask& task, int64_t bin, uint32_t count) {
  loops::add_to(reinterpret_cast<loops::AtomicWord*>(task.counts) + bin, count);
}

template <bool HasEdges, class Edge>
__device__ __forceinline__ auto binning_of(const Edge* edges, int64_t bins) {
  if constexpr (HasEdges) {
    return loops::Binning(edges, bins);
  } else {
    return loops::OwnBins{bins};
  }
}

// Each block has its own counts, and a copy of the edges, in shared memory.
template <class T, bool HasEdges>
__global__ void __launch_bounds__(kBlockThreads) count_in_blocks(const CountTask task) {
  using Edge = loops::EdgeOf<T>;
  extern __shared__ double block_memory[];
  const auto bins = static_cast<int>(task.bins);
  const int edge_count = HasEdges ? bins + 1 : 0;
  auto* edges = reinterpret_cast<Edge*>(block_memory);
  auto* counts = reinterpret_cast<uint32_t*>(edges + edge_count);
  for (int i = this_thread(); i < edge_count; i += kBlockThreads) {
    edges[i] = reinterpret_cast<const Edge*>(task.edges)[i];
  }
  for (int bin = this_thread(); bin < bins; bin += kBlockThreads) counts[bin] = 0;
  __syncthreads();

  const auto binning = binning_of<HasEdges>(edges, bins);
  read_batches(reinterpret_cast<const T*>(task.values), task.count, this_block(), gridDim.x,
               [&](T value, int64_t) {
                 const auto bin = static_cast<int>(binning.bin_of(value));
                 if (bin >= 0) atomicAdd(counts + bin, 1U);
               });
  __syncthreads();
  for (int bin = this_thread(); bin < bins; bin += kBlockThreads) add_count(task, bin, counts[bin]);
}

// A thread adds up its runs first, so that constant data do not queue at one address.
template <class T, bool HasEdges>
__global__ void __launch_bounds__(kBlockThreads) count_directly(const CountTask task) {
  const auto binning =
      binning_of<HasEdges>(reinterpret_cast<const loops::EdgeOf<T>*>(task.edges), task.bins);
  const auto* values = reinterpret_cast<const T*>(task.values);
  const int64_t step = int64_t{gridDim.x} * kBlockThreads;
  int64_t run_bin = 0;
  uint32_t run = 0;
  for (int64_t i = this_block() * kBlockThreads + this_thread(); i < task.count; i += step) {
    const int64_t bin = binning.bin_of(values[i]);
    if (bin < 0) continue;
    if (bin != run_bin) {
      add_count(task, run_bin, run);
      run_bin = bin;
      run = 0;
    }
    ++run;
  }
  add_count(task, run_bin, run);
}

template <class T, bool HasEdges>
void count(const CountTask& task, const Gpu& gpu) {
  const size_t shared_bytes =
      task.bins * sizeof(uint32_t) + (HasEdges ? (task.bins + 1) * sizeof(loops::EdgeOf<T>) : 0);
  // Enough blocks to fill the card, and that none can count to 2^32.
  const int64_t blocks =
      lesser(ceil_div(task.count, kBlockBatch<T>),
             greater<int64_t>(kResidentBlocks * gpu.multiprocessors, (task.count >> 31) + 1));
  if (shared_bytes > kMostSharedBytes) return launch(count_directly<T, HasEdges>, {blocks}, task);
  launch(count_in_blocks<T, HasEdges>, {blocks, kBlockThreads, shared_bytes}, task);
}

// Shared memory has no 64-bit addition. The carry may come late, but no one looks until the end.
__device__ __forceinline__ void add_by_halves(uint32_t* halves, int64_t value) {
  const auto low = static_cast<uint32_t>(value);
  const uint32_t carry = low != 0 && atomicAdd(halves, low) + low < low ? 1 : 0;
  const uint32_t high = static_cast<uint32_t>(value >> 32) + carry;
  if (high != 0) atomicAdd(halves + 1, high);
}

// Each block has `copies` of every bin's limbs in shared memory, a power of two.
__global__ void __launch_bounds__(kBlockThreads)
    tally_in_blocks(const __grid_constant__ loops::AddWeight tally, int copies) {
  extern __shared__ double block_memory[];
  auto* halves = reinterpret_cast<uint32_t*>(block_memory);
  const int words = static_cast<int>(tally.task.bins) * tally.kLimbs;
  for (int i = this_thread(); i < 2 * words * copies; i += kBlockThreads) halves[i] = 0;
  __syncthreads();

  const int own = this_thread() & (copies - 1);
  const int64_t step = int64_t{gridDim.x} * kBlockThreads;
  for (int64_t i = this_block() * kBlockThreads + this_thread(); i < tally.task.count; i += step) {
    tally.cut(i, [&](int64_t bin, int k, int64_t limb) {
      add_by_halves(halves + 2 * ((static_cast<int>(bin) * tally.kLimbs + k) * copies + own), limb);
    });
  }
  __syncthreads();
  for (int word = this_thread(); word < words; word += kBlockThreads) {
    uint64_t sum = 0;
    for (int i = word * copies; i < (word + 1) * copies; ++i) {
      sum += uint64_t{halves[2 * i + 1]} << 32 | halves[2 * i];
    }
    loops::add_to(tally.limbs_of(word / tally.kLimbs, this_block()) + word % tally.kLimbs,
                  static_cast<int64_t>(sum));
  }
}

// Runs a tally's loops, and adds up within blocks first if the bins are few.
struct EachOfTally : Each {
  const Gpu& gpu;

  using Each::operator();

  void operator()(int64_t count, const loops::AddWeight& tally) const {
    const size_t bytes = tally.task.bins * tally.kLimbs * sizeof(loops::AtomicWord);
    if (bytes > kMostSharedBytes) return Each::operator()(count, tally);
    // Half of the shared memory leaves room for a full multiprocessor of blocks.
    const size_t copies = std::bit_floor(std::clamp<size_t>(kMostSharedBytes / 2 / bytes, 1, 16));
    const int64_t blocks =
        lesser<int64_t>(ceil_div(count, kBlockBatch<float>), kResidentBlocks * gpu.multiprocessors);
    launch(tally_in_blocks, {blocks, kBlockThreads, copies * bytes}, tally,
           static_cast<int>(copies));
  }
};

}  // namespace

void perform(const CountTask& task, const Gpu& gpu, Scratch& /*scratch*/) {
  check(cudaMemsetAsync(task.counts, 0, task.bins * sizeof(int64_t), stream()), "clearing counts");
  loops::visit_counted(task, [&]<class T>(TypeTag<T>) {
    if constexpr (Integer<T>) {
      if (task.edges == nullptr) return count<T, false>(task, gpu);
    }
    count<T, true>(task, gpu);
  });
}

void perform(const TallyTask& task, const Gpu& gpu, Scratch& scratch) {
  loops::tally(task, scratch, EachOfTally{{}, gpu});
}

}  // namespace gpuarr::cuda
