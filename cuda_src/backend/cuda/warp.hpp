#pragma once

// Portable; see Note [Portable headers].

namespace gpuarr::cuda {

// CUDA's own `warpSize` is not a constant expression.
inline constexpr int kWarpSize = 32;

}  // namespace gpuarr::cuda
