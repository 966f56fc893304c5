#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/cuda/mailbox.hpp"

namespace gpuarr::cuda {

// Copies between pageable memory and a GPU at the speed of the link. The GPU can reach only pinned
// memory, and pinning costs more than copying, so threads stage pieces through a few pinned buffers
// that are kept for the life of the process.
class PinnedRing {
 public:
  PinnedRing(CUcontext context, const Gpu& gpu);
  PinnedRing(const PinnedRing&) = delete;
  PinnedRing& operator=(const PinnedRing&) = delete;
  ~PinnedRing();

  // As Backend::copy. The context must be current.
  void copy(Direction direction, std::span<const CopyRange> ranges, const CopyHooks& hooks);

 private:
  class Lane;

  void copy_small(Direction direction, const CopyRange& range);

  CUcontext context_;
  Mailbox mailbox_;
  std::mutex mutex_;  // one large copy fills the link, so they take turns
  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace gpuarr::cuda
