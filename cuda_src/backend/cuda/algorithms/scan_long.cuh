#pragma once

// Scans of a few long lines, which read each element once.
//
// Note [Scanning a tile behind]
// Blocks draw tickets for consecutive tiles. A block posts the total of each tile as it arrives,
// but holds the tile back for one round, by which time the earlier tiles' totals are posted too.
// Thread k joins those of tiles k, k + kThreads and so on of the line, in its *strand*, and the
// strands add up to all that precedes the tile. Unlike in a look-back, the order of these joins
// does not depend on which block has which tile, or when, and so neither do the bits.

#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cuda/atomic>

#include "backend/cuda/algorithms/launch.cuh"
#include "backend/cuda/warp.hpp"
#include "ops/running.hpp"

namespace gpuarr::cuda::long_scan {

// Every block reads every total, so blocks are few and tiles large. On an H100, 1 GiB of float32
// takes 750 us with these and one block a multiprocessor, 830 with 60 bytes, and 900 with two.
inline constexpr int kThreads = 512;
inline constexpr int kBytesEach = 92;
inline constexpr int kWarps = kThreads / kWarpSize;

// Odd, so that threads which are this far apart use different banks of shared memory.
template <class T>
inline constexpr int kRows = kBytesEach / greater<int>(sizeof(T), 4);
// The consecutive elements of a tile that one warp takes.
template <class T>
inline constexpr int kShare = kWarpSize* kRows<T>;

// Starts as zeros. Each part of the total travels with its own flag, so no fence is needed.
template <class Carry>
class Mailbox {
 public:
  __device__ void post(Carry total) {
    const auto parts = bit_cast<Parts>(total);
#pragma unroll
    for (int k = 0; k < kParts; ++k) slot(k).store(kPosted | parts.of[k], kRelaxed);
  }

  __device__ Carry await() {
    for (int poll = 0; poll < kMostPolls; ++poll) {
      Parts parts;
      uint64_t posted = kPosted;
#pragma unroll
      for (int k = 0; k < kParts; ++k) {
        const uint64_t seen = slot(k).load(kRelaxed);
        parts.of[k] = static_cast<uint32_t>(seen);
        posted &= seen;
      }
      if (posted != 0) return bit_cast<Carry>(parts);
    }
    __trap();
  }

 private:
  static constexpr int kParts = sizeof(Carry) / sizeof(uint32_t);
  static constexpr uint64_t kPosted = uint64_t{1} << 32;
  static constexpr auto kRelaxed = ::cuda::memory_order_relaxed;
  // Only a running block draws a ticket, and it awaits none but earlier tiles, so a wait lasts
  // microseconds. One of many seconds means a fault, and ends in an error rather than a hung card.
  static constexpr int kMostPolls = 1 << 26;

  struct Parts {
    uint32_t of[kParts];
  };

  __device__ auto slot(int k) {
    return ::cuda::atomic_ref<uint64_t, ::cuda::thread_scope_device>(slots_[k]);
  }

  uint64_t slots_[kParts];
};

template <class Monoid, class T>
struct Plan {
  const T* input;
  T* output;
  int64_t length;
  int tiles_each;
  int tiles;  // of all lines
  int* next_ticket;
  Mailbox<typename Monoid::Carry>* totals;

  // Calls `visit(k, index)` on the thread's elements of its warp's share, as they lie in memory.
  template <class Visit>
  __device__ void visit_share(int tile, Visit visit) const {
    if (tile < 0 || tile >= tiles) return;
    const int64_t share = int64_t{tile % tiles_each} * kWarps + this_thread() / kWarpSize;
    const int64_t first = share * kShare<T> + this_thread() % kWarpSize;
    const auto left = static_cast<int>(lesser<int64_t>(length - first, kShare<T>));
    const int64_t start = tile / tiles_each * length + first;
#pragma unroll
    for (int k = 0; k < kRows<T>; ++k) {
      if (k * kWarpSize < left) visit(k, start + k * kWarpSize);
    }
  }
};

template <class Monoid>
struct Strand {
  typename Monoid::Carry total = Monoid::identity();
  int unread = 0;
  int line_end = 0;

  template <class T>
  __device__ void advance_to(int tile, const Plan<Monoid, T>& plan) {
    if (tile >= line_end) {
      const int line_start = tile - tile % plan.tiles_each;
      *this = {Monoid::identity(), line_start + this_thread(), line_start + plan.tiles_each};
    }
    for (; unread < tile; unread += kThreads) {
      total = Monoid::join(total, plan.totals[unread].await());
    }
  }
};

// In each round one tile is *fresh* from memory, the one before it is *held*, and the next is on
// its way. What lies beyond the end of a line reaches no result, so it may be anything.
template <class Monoid, class T>
__global__ void __launch_bounds__(kThreads, 1) scan_behind(const Plan<Monoid, T> plan) {
  using Carry = typename Monoid::Carry;
  struct Notes {
    Carry shares[kWarps];
    Carry strands[kWarps];
    int ticket;
  };
  __shared__ Notes all_notes[2];  // used in turn, which saves a barrier
  __shared__ T shares[kWarps][kShare<T>];
  __shared__ typename cub::WarpScan<Carry>::TempStorage scan_room[kWarps];
  __shared__ typename cub::WarpReduce<Carry>::TempStorage reduce_room[kWarps];

  const int warp = this_thread() / kWarpSize;
  const int lane = this_thread() % kWarpSize;
  // The share, as the thread moves it to and from memory, and as it scans it.
  T* const spread = shares[warp] + lane;
  T* const adjacent = shares[warp] + lane * kRows<T>;
  const auto join = [](Carry a, Carry b) { return Monoid::join(a, b); };

  T coming[kRows<T>] = {};
  const auto load = [&](int tile) {
    plan.visit_share(tile, [&](int k, int64_t index) { coming[k] = plan.input[index]; });
    return tile;
  };
  if (this_thread() == 0) all_notes[1].ticket = atomicAdd(plan.next_ticket, 1);
  __syncthreads();
  int fresh_tile = load(all_notes[1].ticket);

  int held_tile = -1;
  T held[kRows<T>] = {};
  Carry held_before = Monoid::identity();  // the thread's elements, within their tile
  Strand<Monoid> strand;
  for (int side = 0; held_tile < plan.tiles; side = 1 - side) {
    Notes& notes = all_notes[side];
    const int ticket = this_thread() == 0 ? atomicAdd(plan.next_ticket, 1) : 0;

    T fresh[kRows<T>];
    Carry own = Monoid::identity();
#pragma unroll
    for (int k = 0; k < kRows<T>; ++k) spread[k * kWarpSize] = coming[k];
    __syncwarp();
#pragma unroll
    for (int k = 0; k < kRows<T>; ++k) {
      fresh[k] = adjacent[k];
      own = join(own, running::to_carry<Carry>(fresh[k]));
    }
    Carry through, before;
    cub::WarpScan<Carry>(scan_room[warp]).Scan(own, through, before, Monoid::identity(), join);
    if (lane == kWarpSize - 1) notes.shares[warp] = through;

    strand.advance_to(held_tile, plan);
    const Carry strands = cub::WarpReduce<Carry>(reduce_room[warp]).Reduce(strand.total, join);
    if (lane == 0) notes.strands[warp] = strands;
    if (this_thread() == 0) notes.ticket = ticket;
    __syncthreads();

    const int coming_tile = load(notes.ticket);
    for (int other = warp - 1; other >= 0; --other) before = join(notes.shares[other], before);
    if (this_thread() == kThreads - 1 && fresh_tile < plan.tiles) {
      plan.totals[fresh_tile].post(join(before, own));
    }

    Carry total = notes.strands[0];
    for (int other = 1; other < kWarps; ++other) total = join(total, notes.strands[other]);
    total = join(total, held_before);
#pragma unroll
    for (int k = 0; k < kRows<T>; ++k) {
      total = join(total, running::to_carry<Carry>(held[k]));
      adjacent[k] = running::from_carry<T>(total);
      held[k] = fresh[k];
    }
    __syncwarp();
    plan.visit_share(held_tile,
                     [&](int k, int64_t index) { plan.output[index] = spread[k * kWarpSize]; });
    held_before = before;
    held_tile = fresh_tile;
    fresh_tile = coming_tile;
  }
}

// Otherwise too much of the last tiles would be empty, or a block for each line fills the card.
template <class T>
bool suits(const Lines& lines) {
  return lines.inner == 1 && lines.length > greater<int64_t>(kWarps * kShare<T>, 128 * lines.outer);
}

template <class Monoid, class T>
void scan(const Lines& lines, const T* input, T* output, const Gpu& gpu, Scratch& scratch) {
  using Box = Mailbox<typename Monoid::Carry>;
  const auto tiles_each = static_cast<int>(ceil_div<int64_t>(lines.length, kWarps * kShare<T>));
  const auto tiles = static_cast<int>(lines.outer * tiles_each);
  // The place of one more holds the next ticket.
  Box* const boxes = scratch.allocate_array<Box>(tiles + 1);
  check(cudaMemsetAsync(boxes, 0, (tiles + 1) * sizeof(Box), stream()), "starting a scan");
  launch(scan_behind<Monoid, T>, {lesser(tiles, gpu.multiprocessors), kThreads},
         Plan<Monoid, T>{input, output, lines.length, tiles_each, tiles,
                         reinterpret_cast<int*>(boxes + tiles), boxes});
}

}  // namespace gpuarr::cuda::long_scan
