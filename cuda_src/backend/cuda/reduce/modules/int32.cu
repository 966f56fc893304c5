#include "backend/cuda/reduce/launch.cuh"

namespace gpuarr::cuda {

template void reduce_elements<int32_t>(const ReductionTask&, const Gpu&, Scratch&);
template void reduce_elements<uint32_t>(const ReductionTask&, const Gpu&, Scratch&);

}  // namespace gpuarr::cuda
