#pragma once

#include <mutex>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/cuda/handles.hpp"
#include "backend/host_buffer.hpp"

namespace gpuarr::cuda {

// Pinned memory through which single numbers reach the host. A launch and the download of its
// result take 8.7 us this way, 10.8 if the driver does the waiting, and 12.8 to pageable memory.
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
