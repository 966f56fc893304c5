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

using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Destroyer<cudaEventDestroy>>;
using Stream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Destroyer<cudaStreamDestroy>>;
using Pinning = std::unique_ptr<void, Destroyer<cudaHostUnregister>>;

inline Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  return Event(event);
}

// The stream does not wait for the default one.
inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Stream(stream);
}

// `host` must be whole pages of its own.
inline Pinning pin(void* host, size_t bytes) {
  // After a fork, older kernels would move our next write to a page that the GPU knows nothing of.
  madvise(host, bytes, MADV_DONTFORK);
  check(cudaHostRegister(host, bytes, cudaHostRegisterDefault), "pinning host memory");
  return Pinning(host);
}

}  // namespace gpuarr::cuda
