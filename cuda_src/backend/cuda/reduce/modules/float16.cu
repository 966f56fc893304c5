#include "backend/cuda/reduce/launch.cuh"

namespace gpuarr::cuda {

template void reduce_elements<Half>(const ReductionTask&, const Gpu&, Scratch&);

}  // namespace gpuarr::cuda
