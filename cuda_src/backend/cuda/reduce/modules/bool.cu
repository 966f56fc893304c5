#include "backend/cuda/reduce/launch.cuh"

namespace gpuarr::cuda {

template void reduce_elements<bool>(const ReductionTask&, const Gpu&, Scratch&);

}  // namespace gpuarr::cuda
