#include "backend/cuda/reduce/launch.cuh"

namespace gpuarr::cuda {

template void reduce_elements<double>(const ReductionTask&, const Gpu&, Scratch&);

}  // namespace gpuarr::cuda
