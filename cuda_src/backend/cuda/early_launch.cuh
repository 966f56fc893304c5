#pragma once

// Portable to NVRTC.

namespace gpuarr::cuda {

// The first statement of a kernel that `queue` launches; see Note [Early launches].
__device__ __forceinline__ void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace gpuarr::cuda
