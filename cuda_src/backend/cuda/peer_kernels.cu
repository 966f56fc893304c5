#include "backend/cuda/algorithms/launch.cuh"
#include "backend/cuda/peer_kernels.hpp"
#include "core/dtype.hpp"
#include "ops/cast.hpp"

namespace gpuarr::cuda {
namespace {

constexpr int kThreads = 512;

// From where reading less repays the extra barrier. These are the sizes that inference servers use
// over NVLink, and have not been measured here.
bool takes_two_shots(const PeerTurn& turn) {
  const int64_t bytes = turn.packets * int64_t{sizeof(WideWord)};
  return turn.ranks > 2 && bytes >= (turn.ranks <= 4 ? 512 << 10 : 256 << 10);
}

__device__ __forceinline__ uint64_t nanoseconds_now() {
  uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

// What each rank's block wrote before is visible to all of them after. False if one is too late.
__device__ bool meet(const PeerTurn& turn, uint64_t barrier, uint64_t deadline) {
  PeerBuffer& own = *turn.buffers[turn.rank];
  bool is_late = false;
  __syncthreads();
  if (const int peer = this_thread(); peer < turn.ranks) {
    uint64_t* theirs = &turn.buffers[peer]->arrivals[blockIdx.x][turn.rank];
    const uint64_t* ours = &own.arrivals[blockIdx.x][peer];
    asm volatile("st.release.sys.u64 [%0], %1;" ::"l"(theirs), "l"(barrier) : "memory");
    while (!is_late) {
      uint64_t reached = 0;
      asm volatile("ld.acquire.sys.u64 %0, [%1];" : "=l"(reached) : "l"(ours) : "memory");
      // A quick peer may be at the next one already.
      if (reached >= barrier) break;
      is_late = nanoseconds_now() > deadline;
    }
    if (is_late) own.has_timed_out = 1;
  }
  return __syncthreads_or(is_late ? 1 : 0) == 0;
}

// Past this multiprocessor's cache, which knows nothing of other processes' writes.
__device__ __forceinline__ WideWord fetch(const WideWord& packet) {
  return bit_cast<WideWord>(__ldcv(reinterpret_cast<const uint4*>(&packet)));
}

template <class T>
__device__ WideWord sum_of(const PeerTurn& turn, int packet) {
  constexpr int kCount = sizeof(WideWord) / sizeof(T);
  struct Lanes {
    T values[kCount];
  };
  using Sum = Conditional<is_same<T, Half>, float, T>;

  WideWord terms[kMaxPeers] = {};
#pragma unroll
  for (int peer = 0; peer < kMaxPeers; ++peer) {
    if (peer < turn.ranks) terms[peer] = fetch(turn.buffers[peer]->terms[packet]);
  }
  Lanes sums;
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    Sum sum = cast<Sum>(bit_cast<Lanes>(terms[0]).values[i]);
#pragma unroll
    for (int peer = 1; peer < kMaxPeers; ++peer) {
      if (peer < turn.ranks) sum += cast<Sum>(bit_cast<Lanes>(terms[peer]).values[i]);
    }
    sums.values[i] = cast<T>(sum);
  }
  return bit_cast<WideWord>(sums);
}

// With one slice this is one shot. Otherwise there is a slice for each rank, and a packet has the
// same block in every rank, since barriers join only those.
template <class T>
__global__ void __launch_bounds__(kThreads)
    sum_over_peers(const __grid_constant__ PeerTurn turn, int slices) {
  const uint64_t deadline = nanoseconds_now() + turn.patience_nanoseconds;
  WideWord* const sums = turn.buffers[turn.rank]->sums;
  const auto for_slice = [&](int slice, auto use) {
    const int length = ceil_div(turn.packets, slices);
    const int end = lesser(turn.packets, (slice + 1) * length);
    const int first = slice * length + static_cast<int>(this_block()) * kThreads + this_thread();
    for (int packet = first; packet < end; packet += static_cast<int>(gridDim.x) * kThreads) {
      use(packet);
    }
  };

  if (!meet(turn, turn.first_barrier, deadline)) return;
  for_slice(turn.rank % slices, [&](int packet) { sums[packet] = sum_of<T>(turn, packet); });
  if (slices > 1) {
    if (!meet(turn, turn.first_barrier + 1, deadline)) return;
    for (int step = 1; step < slices; ++step) {
      const int peer = (turn.rank + step) % slices;
      for_slice(peer, [&](int packet) { sums[packet] = fetch(turn.buffers[peer]->sums[packet]); });
    }
  }
  // No rank may refill its buffer while another still reads it.
  meet(turn, turn.first_barrier + 2, deadline);
}

auto kernel_for(DType dtype) {
  if (dtype == DType::Float16) return sum_over_peers<Half>;
  if (is_inexact(dtype)) {
    return real_dtype(dtype) == DType::Float32 ? sum_over_peers<float> : sum_over_peers<double>;
  }
  // Signs make no difference to a sum's bits.
  const int64_t bytes = itemsize(dtype);
  return bytes == 1   ? sum_over_peers<uint8_t>
         : bytes == 2 ? sum_over_peers<uint16_t>
         : bytes == 4 ? sum_over_peers<uint32_t>
                      : sum_over_peers<uint64_t>;
}

}  // namespace

void load_peer_kernels() {
  for (int dtype = 0; dtype < kDTypeCount; ++dtype) {
    cudaFuncAttributes unused{};
    check(cudaFuncGetAttributes(&unused, kernel_for(static_cast<DType>(dtype))), "loading kernels");
  }
}

void launch_peer_sum(const PeerTurn& turn, DType dtype) {
  const int slices = takes_two_shots(turn) ? turn.ranks : 1;
  const int blocks = lesser(kMaxPeerBlocks, ceil_div(turn.packets, slices * kThreads));
  launch(kernel_for(dtype), {blocks, kThreads}, turn, slices);
}

}  // namespace gpuarr::cuda
