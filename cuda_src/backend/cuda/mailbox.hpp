#pragma once

#include <mutex>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/cuda/handles.hpp"
#include "backend/host_buffer.hpp"

namespace gpuarr::cuda {

// Pinned memory through which single numbers reach the host. A kernel writes them there while the
// host watches. On an H100, `float(a.sum())` takes 12 to 14 us this way and 13 to 21 with a copy
// in the kernel's place. Letting the driver wait adds 2 us, and pageable memory 2 more.
// Unlike a copy, the kernel waits its turn while another stream fills the card.
class Mailbox {
 public:
  Mailbox(CUcontext context, const Gpu& gpu);

  // Downloads after all queued work. Returns false instead if the range is too long, or another
  // thread is waiting here. The context must be current.
  bool fetch(const CopyRange& range);

 private:
  CUfunction post_ = nullptr;
  bool starts_early_;
  std::mutex mutex_;
  HostBuffer pages_;
  Pinning pinning_;
  void* as_the_gpu_sees_it_ = nullptr;
};

}  // namespace gpuarr::cuda
