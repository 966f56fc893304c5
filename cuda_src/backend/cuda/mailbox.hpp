#pragma once

#include <mutex>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/cuda/handles.hpp"
#include "backend/host_buffer.hpp"

namespace gpuarr::cuda {

// Pinned memory through which single numbers reach the host. A kernel writes them there while the
// host watches. On an H100, `float(a.sum())` takes 12 to 14 us this way and 13 to 21 with a copy
// in the kernel's place. That copy takes 2 us more if the driver waits, and 4 into pageable memory.
// Unlike a copy, the kernel waits its turn while another stream fills the card.
class Mailbox {
 public:
  Mailbox(CUcontext context, const Gpu& gpu);

  // Downloads after all queued work. Returns false instead if the range is too long, or another
  // thread is waiting here. The context must be current.
  bool fetch(const CopyRange& range);

 private:
  const Gpu& gpu_;
  CUfunction post_ = nullptr;
  std::mutex mutex_;
  HostBuffer pages_;
  Pinning pinning_;
  void* as_the_gpu_sees_it_ = nullptr;
};

}  // namespace gpuarr::cuda
