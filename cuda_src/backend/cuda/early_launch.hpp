#pragma once

// Note [Early launches]
// From sm_90 on, a kernel may be started before the stream's last one has been retired, if it then
// waits for that itself. That cuts a launch from 3.4 to 2.8 us of the host's time. The wait does
// not stop the compiler from moving a read-only load ahead of it, so such loads stand under a
// condition, as they do in any kernel that checks its bounds.

#include <initializer_list>
#include <type_traits>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/cuda/gpu.hpp"

namespace gpuarr::cuda {

// Whether this build's kernels do wait on that card. PTX for an older one has lost the wait.
bool can_start_early(const GpuStatus& gpu);

// Of a kernel that nvcc compiled, in the current context. Loads it if need be.
CUfunction function_of(const void* kernel);

using ArgumentPointers = std::initializer_list<const void*>;

// Launches a kernel that begins with `await_earlier_kernels` on the current stream.
void queue(CUfunction function, const Grid& grid, const Gpu& gpu, ArgumentPointers arguments);
// For one that stands in for a copy, and so is no launch to the counters.
void queue_uncounted(CUfunction function, const Grid& grid, const Gpu& gpu,
                     ArgumentPointers arguments);

template <class... Types>
void queue(void (*kernel)(Types...), const Grid& grid, const Gpu& gpu,
           const std::type_identity_t<Types>&... arguments) {
  queue(function_of(reinterpret_cast<const void*>(kernel)), grid, gpu, {&arguments...});
}

}  // namespace gpuarr::cuda
