#pragma once

// Note [Peer sums]
// The processes of one host add their arrays through buffers that each maps into all the others.
// Every element is summed in the order of the ranks, so all get the same bits.
//   - One shot: each rank reads every buffer whole.
//   - Two shots: each sums one slice, and then fetches the others' slices, which reads less.
// Blocks of equal number meet at barriers, none of which waits beyond a deadline. The buffers are
// outside the pool, since pausing memory that others have mapped would free nothing.

#include <cstddef>
#include <string>
#include <vector>

#include "core/element.hpp"

namespace gpuarr {

inline constexpr int kMaxPeers = 8;
// Of one turn. Longer arrays take several.
inline constexpr int64_t kPeerCapacityBytes = int64_t{8} << 20;

class PeerSums {
 public:
  virtual ~PeerSums() = default;

  // What the others need to map this rank's buffer.
  virtual std::string handle() const = 0;
  // With every rank's handle.
  virtual void connect(const std::vector<std::string>& handles, int rank) = 0;
  // Unmaps the others' buffers, which every rank should do before any frees its own.
  virtual void disconnect() = 0;

  // Returns once the results are there. False if a peer has kept a turn waiting for `seconds`;
  // then the ranks are out of step for good. Not for bool.
  [[nodiscard]] virtual bool sum(const std::byte* terms, std::byte* results, int64_t bytes,
                                 DType dtype, double seconds) = 0;
};

}  // namespace gpuarr
