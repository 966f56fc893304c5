#pragma once

// Owners of the CUDA runtime's objects.

#include <sys/mman.h>

#include <memory>
#include <type_traits>

#include "backend/cuda/gpu.hpp"

namespace gpuarr::cuda {

template <auto Destroy>
struct Destroyer {
  void operator()(auto* handle) const noexcept { Destroy(handle); }
};

template <class Handle, auto Destroy>
using Holder = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

using OwnedEvent = Holder<cudaEvent_t, cudaEventDestroy>;
using OwnedStream = Holder<cudaStream_t, cudaStreamDestroy>;
using Pinning = Holder<void*, cudaHostUnregister>;

inline OwnedEvent new_event(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return OwnedEvent(event);
}

// The stream does not wait for the default one.
inline OwnedStream new_stream() {
  cudaStream_t created = nullptr;
  check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "creating a stream");
  return OwnedStream(created);
}

// `host` must be whole pages of its own.
inline Pinning pin(void* host, size_t bytes) {
  // After a fork, older kernels would move our next write to a page that the GPU knows nothing of.
  madvise(host, bytes, MADV_DONTFORK);
  check(cudaHostRegister(host, bytes, cudaHostRegisterDefault), "pinning host memory");
  return Pinning(host);
}

}  // namespace gpuarr::cuda
