#pragma once

// Work on arrays across processes. Every rank must make the same calls, on dense arrays of the same
// sizes. Each returns once the result is there, or raises a System error (ETIMEDOUT) after
// `seconds`, from when on the group is of no use. Release the GIL.

#include <memory>

#include "array/vendor_call.hpp"
#include "backend/peer_sums.hpp"
#include "backend/vendor/nccl_api.hpp"

namespace gpuarr {

// Evaluates and resumes the arrays, and waits for the work on them, so that no deadline includes
// it.
void make_ready(const Array& source, const Array& result);

// See Note [Peer sums].
std::unique_ptr<PeerSums> open_peer_sums(Device device);
void sum_over_peers(PeerSums& peers, const Array& terms, const Array& result, double seconds);

enum class Combiner : uint8_t { Sum, Product, Max, Min };

// An NCCL communicator. It combines float32, float64 and integers of 8, 32 and 64 bits.
class NcclGroup {
 public:
  // For one rank to make, and all to join with.
  static std::string new_id();

  NcclGroup(Device device, const std::string& id, int rank, int ranks);
  NcclGroup(const NcclGroup&) = delete;
  NcclGroup& operator=(const NcclGroup&) = delete;
  // Only once every rank has finished its last call.
  ~NcclGroup();

  void all_reduce(const Array& source, const Array& result, Combiner combiner, double seconds);
  void reduce_scatter(const Array& source, const Array& result, Combiner combiner, double seconds);
  void broadcast(const Array& source, const Array& result, int root, double seconds);
  void all_gather(const Array& source, const Array& result, double seconds);

 private:
  void run(const Array& source, const Array& result, double seconds,
           const std::function<void(const void* from, void* to)>& start);
  void wait(double seconds);
  void abort() noexcept;

  Backend& backend_;
  vendor::NcclApi api_;
  void* communicator_ = nullptr;
};

}  // namespace gpuarr
