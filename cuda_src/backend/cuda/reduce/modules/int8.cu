#include "backend/cuda/reduce/launch.cuh"

namespace gpuarr::cuda {

template void reduce_elements<int8_t>(const ReductionTask&, const Gpu&, Scratch&);
template void reduce_elements<uint8_t>(const ReductionTask&, const Gpu&, Scratch&);

}  // namespace gpuarr::cuda
