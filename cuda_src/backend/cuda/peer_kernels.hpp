#pragma once

// See Note [Peer sums].

#include "backend/peer_sums.hpp"
#include "ops/instruction.hpp"

namespace gpuarr::cuda {

// All of a launch's blocks wait at once, so they must fit on any GPU together.
inline constexpr int kMaxPeerBlocks = 32;
inline constexpr int kBarriersPerTurn = 3;

struct PeerBuffer {
  static constexpr int64_t kPackets = kPeerCapacityBytes / sizeof(WideWord);

  uint64_t arrivals[kMaxPeerBlocks][kMaxPeers];  // the last barrier that each peer has come to
  uint32_t has_timed_out;
  WideWord terms[kPackets];
  WideWord sums[kPackets];
};

struct PeerTurn {
  PeerBuffer* buffers[kMaxPeers];
  int rank;
  int ranks;
  int packets;
  uint64_t first_barrier;
  uint64_t patience_nanoseconds;
};

// Otherwise the first launch would, while the other ranks wait.
void load_peer_kernels();

// From each rank's `terms` into this one's `sums`.
void launch_peer_sum(const PeerTurn& turn, DType dtype);

}  // namespace gpuarr::cuda
